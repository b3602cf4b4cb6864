"""Sampling and training, by TRL. Nothing here knows of Lean."""

import gc
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig
from transformers import AutoModelForCausalLM, AutoTokenizer, set_seed
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer
from trl.rewards import get_soft_overlong_punishment

from wilf.corpus.examples import Example
from wilf.errors import WilfError
from wilf.train.judge import Attempt
from wilf.train.schedule import Schedule
from wilf.train.stages import Reward

_REPLIES_AT_ONCE = 16
_CHECKPOINT_STEPS = 25


class TrlLearner:
    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule
        self._gpu: bool = torch.cuda.is_available()
        self._bf16: bool = self._gpu and torch.cuda.is_bf16_supported()
        self._tokenizer = _pretrained(AutoTokenizer, schedule.model, padding_side="left")
        if not self._tokenizer.chat_template:
            raise WilfError(f"{schedule.model} is not a chat model: it has no chat template.")
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token

    def tokens(self, example: Example) -> int:
        chat = [turn.model_dump() for turn in example.messages]
        return len(self._tokenizer.apply_chat_template(chat, return_dict=False))

    def replies(self, model: str, problems: Sequence[Example], greedy: bool) -> list[str]:
        network = self._load(model, frozen=True).to("cuda" if self._gpu else "cpu")
        sampling = {} if greedy else {"temperature": 1.0, "top_p": 1.0, "top_k": 0}
        # Like with like, since a batch lasts as long as its longest prompt and reply.
        order = sorted(
            range(len(problems)), key=lambda i: (problems[i].kind, self.tokens(problems[i]))
        )
        replies: dict[int, str] = {}
        for start in range(0, len(order), _REPLIES_AT_ONCE):
            batch = order[start : start + _REPLIES_AT_ONCE]
            prompts = self._tokenizer.apply_chat_template(
                [problems[i].prompt for i in batch],
                add_generation_prompt=True,
                padding=True,
                return_tensors="pt",
            ).to(network.device)
            tokens = network.generate(
                **prompts,
                **sampling,
                do_sample=not greedy,
                max_new_tokens=self._schedule.reply_tokens,
                pad_token_id=self._tokenizer.pad_token_id,
            )[:, prompts["input_ids"].shape[1] :]
            texts = self._tokenizer.batch_decode(tokens, skip_special_tokens=True)
            replies.update(zip(batch, texts, strict=True))
        return [replies[i] for i in range(len(problems))]

    def fine_tune(self, model: str, chats: Sequence[Attempt], epochs: int, work: Path) -> None:
        rows = [
            {"prompt": problem.prompt, "completion": [{"role": "assistant", "content": reply}]}
            for problem, reply in chats
        ]
        config = SFTConfig(
            **self._config(work, self._schedule.batch),
            num_train_epochs=epochs,
            learning_rate=self._schedule.learning_rate,
            max_length=None,
        )
        self._train(SFTTrainer, model, rows, config, work)

    def reinforce(
        self, model: str, problems: Sequence[Example], reward: Reward, work: Path
    ) -> None:
        schedule = self._schedule

        def gate(completions: list[Any], problem: list[int], **_: Any) -> list[float]:
            pairs = zip(problem, completions, strict=True)
            return reward([(problems[i], turns[-1].get("content") or "") for i, turns in pairs])

        # DAPO (Yu et al. 2025): a loss by token, a higher upper clip, no KL term, and a penalty
        # that grows over the last fifth of the allowed length.
        config = GRPOConfig(
            **self._config(work, min(schedule.batch, len(problems)) * schedule.samples),
            max_steps=schedule.steps,
            learning_rate=schedule.learning_rate / 10,
            lr_scheduler_type="constant",
            loss_type="dapo",
            epsilon=0.2,
            epsilon_high=0.28,
            beta=0.0,
            num_iterations=2,  # clipping acts only from the second update on the same replies
            num_generations=schedule.samples,
            max_completion_length=schedule.reply_tokens,
            mask_truncated_completions=True,
        )
        overlong = get_soft_overlong_punishment(schedule.reply_tokens, schedule.reply_tokens // 5)
        rows = [{"prompt": each.prompt, "problem": i} for i, each in enumerate(problems)]
        self._train(GRPOTrainer, model, rows, config, work, reward_funcs=[gate, overlong])

    def _config(self, work: Path, sequences: int) -> dict[str, Any]:
        at_once = 2 if self._gpu and sequences % 2 == 0 else 1
        return {
            "output_dir": str(work),
            "per_device_train_batch_size": at_once,
            "gradient_accumulation_steps": sequences // at_once,
            "use_cpu": not self._gpu,
            "bf16": self._bf16,
            "activation_checkpointing": self._gpu,
            "save_steps": _CHECKPOINT_STEPS,
            "save_total_limit": 2,
            "report_to": "none",
            "seed": self._schedule.seed,
        }

    def _load(self, model: str, frozen: bool) -> Any:
        gc.collect()  # the last stage's trainer may still hold the GPU's memory
        set_seed(self._schedule.seed)
        dtype = torch.bfloat16 if self._bf16 and frozen else torch.float32
        return _pretrained(AutoModelForCausalLM, model, dtype=dtype)

    def _train(
        self, kind: Any, model: str, rows: list[Any], config: Any, work: Path, **more: Any
    ) -> None:
        rank = self._schedule.lora
        lora = LoraConfig(
            r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM"
        )
        trainer = kind(
            model=self._load(model, frozen=rank > 0),
            args=config,
            train_dataset=Dataset.from_list(rows),
            processing_class=self._tokenizer,
            peft_config=lora if rank else None,
            **more,
        )
        trainer.train(resume_from_checkpoint=_checkpoint(work))
        # Merged in full precision: 16 bits would round small updates away.
        trained = trainer.model.cpu().float()
        trained.config.use_cache = True  # the trainer switched it off
        (trained.merge_and_unload() if rank else trained).save_pretrained(work / "model")
        self._tokenizer.save_pretrained(work / "model")


def _checkpoint(work: Path) -> str | None:
    """The last one that an interruption did not cut short. Its state is written last."""
    whole = [state.parent for state in work.glob("checkpoint-*/trainer_state.json")]
    last = max(whole, key=lambda folder: int(folder.name.partition("-")[2]), default=None)
    return str(last) if last else None


def _pretrained(kind: Any, model: str, **options: Any) -> Any:
    try:
        return kind.from_pretrained(model, **options)
    except (OSError, ValueError) as error:
        raise WilfError(f"Cannot load the model {model}: {error}") from None
