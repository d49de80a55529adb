import json
from itertools import islice

import pytest

import spacy_medssl
from spacy_medssl.formats.gold import write_gold
from spacy_medssl.training import loop
from spacy_medssl.training.hpo.labelling import write_lines
from spacy_medssl.training.hpo.supervision.finetuning import count_steps, hold_out
from spacy_medssl.training.hpo.supervision.mixing import make_finetuning_corpus

FEVER, SCOLIOSIS = "HP:0001945", "HP:0002650"


@pytest.fixture
def finetune(command, small_model, quick_config, local_gold, tmp_path):
    def run(name, *options, documents=local_gold):
        write_gold(tmp_path / "gold.jsonl", documents)
        given = "--model", small_model, "--config", quick_config, *options
        return command(
            "finetune", tmp_path / "gold.jsonl", "-o", tmp_path / name, *given
        )

    return run


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def test_it_learns_the_golds_wordings_and_keeps_none(finetune, small_nlp, tmp_path):
    assert FEVER not in small_nlp("She has zzq.")._.hpo_ids
    outcome = finetune("model")
    assert outcome.code == 0
    assert "11 documents, 10 labels to learn from" in outcome.err
    nlp = spacy_medssl.load(tmp_path / "model")
    assert nlp("Noted zzq.")._.hpo_ids == [FEVER]
    assert nlp("She has vvk today. No zzq.")._.hpo_ids == [SCOLIOSIS]
    assert nlp.pipe_names == small_nlp.pipe_names
    assert nlp.get_pipe("hpo_annotator").ontology.release == "2000-01-01"

    files = contents(tmp_path / "model")
    assert b'backend = "onnx"' in files["config.cfg"]
    assert not any(
        b"Quibble" in data or b"medssl-work" in data for data in files.values()
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["gold.jsonl", "model"]


def test_the_seed_decides_the_model(finetune, local_gold, tmp_path):
    for name, seed in ("first", 1), ("again", 1), ("other", 2):
        assert finetune(name, "--seed", seed, documents=local_gold[:1]).code == 0
    first, again, other = (contents(tmp_path / n) for n in ("first", "again", "other"))
    assert first == again
    weights = "hpo_annotator/encoder.safetensors"
    assert first[weights] != other[weights]


def test_a_killed_run_leaves_no_model_and_goes_on(finetune, monkeypatch, tmp_path):
    def report(self, step, losses):
        if step == 7:
            raise KeyboardInterrupt

    monkeypatch.setitem(loop.train_pipeline.__kwdefaults__, "checkpoint_every", 5)
    with monkeypatch.context() as patch:
        patch.setattr(loop.Progress, "report", report)
        assert finetune("model").code != 0
    assert not (tmp_path / "model").exists()
    outcome = finetune("model")
    assert outcome.code == 0
    assert "going on from step 5" in outcome.err


def test_a_folder_is_replaced_only_when_asked(finetune, local_gold, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "mine.txt").write_text("keep")
    outcome = finetune("model")
    assert (outcome.code, contents(tmp_path / "model")) == (1, {"mine.txt": b"keep"})
    assert "--overwrite" in outcome.err

    labels_only = [local_gold[0]._replace(text="She has fever.", spans=None)]
    assert finetune("model", "--overwrite", documents=labels_only).code == 0
    assert "mine.txt" not in contents(tmp_path / "model")
    meta = json.loads((tmp_path / "model" / "meta.json").read_text())
    assert meta["name"] == "hpo_finetuned"


def test_gold_without_a_label_is_refused(finetune, local_gold, tmp_path):
    outcome = finetune("model", documents=local_gold[-1:])
    assert outcome[:] == (1, "", "medssl: The gold has 0 labels to learn from\n")
    assert [path.name for path in tmp_path.iterdir()] == ["gold.jsonl"]


@pytest.mark.parametrize("replay", [0.0, 0.5, 2.0])
def test_replay_has_its_share_of_the_tokens(small_nlp, tmp_path, replay):
    write_lines(tmp_path / "p", [{"text": "He has zzq now", "spans": [[7, 10, FEVER]]}])
    corpus = make_finetuning_corpus(tmp_path / "p", replay, 0)
    examples = list(islice(corpus(small_nlp), 600))
    gold = [example for example in examples if "zzq" in example.text]
    made_up = sum(map(len, examples)) - sum(map(len, gold))
    assert made_up / sum(map(len, gold)) == pytest.approx(replay, abs=0.1)
    assert [(s.text, s.kb_id_) for s in gold[0].y.spans["hpo"]] == [("zzq", FEVER)]


@pytest.mark.parametrize(("tokens", "steps"), [(10, 2), (1000, 100), (10_000, 800)])
def test_the_steps_follow_the_size_of_the_gold(tokens, steps):
    settings = {"epochs": 4, "least_steps": 100, "most_epochs": 10}
    assert count_steps(tokens, settings | {"replay": 1, "batch_tokens": 100}) == steps


def test_no_text_is_both_taught_and_held_out(local_gold):
    taught, held = hold_out(local_gold * 2, 0.2, seed=0)
    assert (len(taught), len(held)) == (14, 4)
    assert {gold.text for gold in taught}.isdisjoint(gold.text for gold in held)
