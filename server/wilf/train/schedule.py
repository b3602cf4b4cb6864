"""What decides the result of a training run. The defaults are for one GPU."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    model: str
    epochs: int = 2
    rounds: int = 2
    steps: int = 200
    practice: float = 0.25
    problems: int = 256
    samples: int = 8
    tests: int = 500
    batch: int = 8
    learning_rate: float = 1e-4
    lora: int = 32
    max_tokens: int = 4096
    reply_tokens: int = 512
    seed: int = 0
