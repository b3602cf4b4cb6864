"""The real trainers, on a tiny model with random weights. Nothing is downloaded."""

import os

import pytest

from corpora import rows
from leaning import ROOT, records, wilf
from wilf.corpus.examples import read_corpus
from wilf.train.schedule import Schedule

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
pytest.importorskip("trl", reason='needs the `train` extra: pip install ".[train]"')

TEMPLATE = (
    "{% for m in messages %}{{ m.role }}: {{ m.content }}<end>{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)


@pytest.fixture
def model(corpus, tmp_path):
    from tokenizers import ByteLevelBPETokenizer
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast, set_seed

    pieces = ByteLevelBPETokenizer()
    texts = [turn["content"] for row in rows(corpus) for turn in row["messages"]]
    pieces.train_from_iterator(texts, 600, special_tokens=["<end>"], show_progress=False)
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=pieces._tokenizer, eos_token="<end>", chat_template=TEMPLATE
    )
    set_seed(0)
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=1,
        num_attention_heads=2,
        eos_token_id=tokenizer.eos_token_id,
    )
    LlamaForCausalLM(config).save_pretrained(tmp_path / "tiny")
    tokenizer.save_pretrained(tmp_path / "tiny")
    return str(tmp_path / "tiny")


def test_all_three_stages_run_and_the_model_learns(corpus, model, tmp_path):
    done = wilf(
        *("train", corpus, tmp_path / "run", "--model", model, "--json", "--lora", 0),
        *("--epochs", 30, "--learning-rate", 0.01, "--rounds", 1, "--steps", 2, "--samples", 2),
        *("--problems", 3, "--batch", 2, "--reply-tokens", 16),
    )
    assert done.returncode == 0, done.stderr
    passed = {r["key"]: sum(a["passed"] for a in r["attempts"]) for r in records(done)}
    assert list(passed) == ["fixed", "base", "sft", "round-1", "dapo"]
    assert passed["base"] == 0 < passed["sft"]
    assert (tmp_path / "run/dapo/model.safetensors").exists()


def test_dapo_moves_the_weights_and_goes_on_from_a_checkpoint(model, tmp_path):
    from safetensors.torch import load_file

    from wilf.train.learner import TrlLearner

    problems = read_corpus(ROOT / "tests/data/frozen/corpus-0.2.0.jsonl")[:1]
    learner = TrlLearner(Schedule(model, steps=30, samples=4, lora=2, reply_tokens=200))
    calls = []

    def reward(attempts):
        calls.append(len(attempts))
        if len(calls) == 14:
            raise KeyboardInterrupt
        return [float(len(reply) % 2) for _, reply in attempts]

    with pytest.raises(KeyboardInterrupt):
        learner.reinforce(model, problems, reward, tmp_path / "work")
    learner.reinforce(model, problems, reward, tmp_path / "work")
    assert len(calls) < 20  # a whole run asks 15 times
    old, new = (load_file(f"{each}/model.safetensors") for each in (model, tmp_path / "work/model"))
    assert old.keys() == new.keys()
    assert any(not old[name].equal(new[name]) for name in old)
