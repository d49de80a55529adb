import json

import pytest
import torch
import transformers

from spacy_medssl.training.pet.language_model import read_pretraining
from spacy_medssl.training.pet.vocabulary import train_vocabulary

TINY = """
[bert]
vocab_size = 150
hidden_size = 16
num_hidden_layers = 1
num_attention_heads = 2
intermediate_size = 32

[training]
steps = 30
batch_size = 8
learn_rate = 0.01
warmup_steps = 2
checkpoint_every = 10
"""


@pytest.fixture
def tiny(tmp_path):
    (tmp_path / "tiny.cfg").write_text(TINY)
    return "--preset", tmp_path / "tiny.cfg"


def test_cleaning_gives_each_post_its_fate(pet, tmp_path, capsys):
    posts = [
        "this sertraline keeps me awake all night https://t.co/a",
        "This Sertraline keeps me awake all night https://t.co/b",
        "zorblax has made me very thirsty",
        "the weather is lovely, see www.example.org/prozac",
        "hoy tomé tramadol y me duele mucho la cabeza",
        "@ann my Xanax wore off early",
    ]
    raw, labelled, names = (tmp_path / n for n in ("raw.txt", "gold.csv", "names.txt"))
    raw.write_text("\n".join(posts), encoding="utf-8")
    labelled.write_text("text,label\nPERSON my *MEDICINE* wore off early,1\n")
    names.write_text("Zorblax\n")
    pool = tmp_path / "pool.jsonl"
    options = "--labelled", labelled, "--medicines", names
    assert pet("clean", raw, *options, "-o", pool) == 0
    kept = [json.loads(line)["text"] for line in pool.read_text().splitlines()]
    assert kept == [posts[0], posts[2]]
    assert capsys.readouterr().out == (
        "2 kept, 1 repeated, 1 without a medicine, 1 not English, 1 labelled\n"
    )


def test_the_vocabulary_is_learnt_and_always_the_same(invented):
    first, second = (train_vocabulary(lambda: invented["effect"], 90) for _ in "12")
    assert first.get_vocab() == second.get_vocab()
    assert first.tokenize("Fever and PAIN") == ["fever", "and", "pain"]


def test_the_papers_sizes():
    paper = read_pretraining("paper")
    assert (paper.bert.vocab_size, paper.bert.num_hidden_layers) == (50_000, 12)
    assert (paper.training.steps, paper.training.batch_size) == (400_000, 512)


def test_pretraining_resumes_learns_and_serves_as_an_encoder(
    pet, files, quick, tiny, tmp_path, monkeypatch
):
    step, losses = transformers.Trainer.training_step, []

    def interrupted_once(*arguments, **options):
        losses.append(float(loss := step(*arguments, **options)))
        if len(losses) == 25:
            raise KeyboardInterrupt
        return loss

    monkeypatch.setattr(transformers.Trainer, "training_step", interrupted_once)
    encoder = tmp_path / "encoder"
    assert pet("pretrain", files / "pool.txt", *tiny, "-o", encoder) == 130
    assert not encoder.exists()
    assert pet("pretrain", files / "pool.txt", *tiny, "-o", encoder) == 0
    assert len(losses) == 25 + 10
    assert sum(losses[-5:]) < 0.85 * sum(losses[:5])
    assert {path.suffix for path in encoder.iterdir()} == {".json", ".safetensors"}
    assert not list(tmp_path.glob(".*"))
    options = "--encoder", encoder, "--method", "supervised", "-o", tmp_path / "model"
    assert pet("train", files / "train.jsonl", *quick, *options) == 0


def test_pretraining_from_a_checkpoint_keeps_its_vocabulary(
    pet, files, tiny, tiny_encoder, tmp_path
):
    options = "--encoder", tiny_encoder, "--set", "training.learn_rate=1e-5"
    assert (
        pet("pretrain", files / "pool.txt", *tiny, *options, "-o", tmp_path / "lm") == 0
    )
    before, after = (
        transformers.AutoModel.from_pretrained(path).get_input_embeddings().weight
        for path in (tiny_encoder, tmp_path / "lm")
    )
    assert not torch.equal(before, after)
    assert torch.allclose(before, after, atol=1e-3)
