import json
from collections import Counter

import numpy
import pytest
import spacy
from spacy.cli.train import train as spacy_train

from spacy_medssl.formats import ReadOptions
from spacy_medssl.pet import PostClassifier
from spacy_medssl.training.pet import methods, screening
from spacy_medssl.training.pet.posts import Labelled, Post, read_labelled
from spacy_medssl.training.pet.settings import PRESETS, read_preset
from spacy_medssl.training.pet.stages import Run


@pytest.fixture
def f1(pet, files, capsys):
    def evaluate(model, test=files / "test.jsonl"):
        capsys.readouterr()
        assert pet("evaluate", model, test, "--format", "json") == 0
        return json.loads(capsys.readouterr().out)["f1"]

    return evaluate


@pytest.fixture
def final_stage(monkeypatch, tmp_path):
    """What a method trains on, if teachers give `pain` posts 0.9 and others 0.2."""

    def teach(run, name, texts, member=0):
        scores = numpy.array([0.9 if "pain" in text else 0.2 for text in texts])
        return numpy.c_[scores, 1 - scores]

    monkeypatch.setattr(Run, "teach", teach)
    monkeypatch.setattr(
        Run, "fit", lambda run, name, rows, loss=None, keep=False: (rows, loss)
    )
    monkeypatch.setattr(screening, "add_screen", lambda *arguments: None)
    posts = [Post(f"post {n}", "PET" if n < 20 else "NOT_PET") for n in range(80)]

    def train(method, pool, finds_pets=False, **changes):
        changes = {"held_out": {"share": 0.25}, **changes}
        preset = read_preset("default", changes, finds_pets=finds_pets)
        (rows, loss), held_out = methods.train_classifier(
            Labelled(posts, ["PET"]), pool, tmp_path, preset=preset, method=method
        )
        assert len(held_out) == 20
        assert not {post.text for post in held_out} & {row["text"] for row in rows}
        return rows, loss

    return train


def pool_of(positives, negatives):
    repeats = [f"post {n}" for n in range(80)]
    painful = [f"pain {n}" for n in range(positives)]
    return painful + [f"chat {n}" for n in range(negatives)] + repeats


@pytest.mark.parametrize(
    ("positives", "negatives", "wanted"),
    [(50, 200, (30, 10)), (12, 200, (12, 4)), (50, 2, (6, 2)), (0, 200, (0, 0))],
)
def test_pseudo_labels_invert_the_class_ratio(
    final_stage, positives, negatives, wanted
):
    pool = pool_of(positives, negatives)
    rows, _ = final_stage("pseudo-label", pool, pseudo_label={"kept": 40})
    guessed = Counter((row["text"][:4], row["cats"]["PET"]) for row in rows[60:])
    assert (guessed["pain", 1], guessed["chat", 0]) == wanted
    assert len(rows) == 60 + sum(wanted)


def test_three_classes_invert_too():
    kept = methods.invert_ratio(numpy.arange(300) % 3, [10, 20, 40], 70)
    assert Counter(position % 3 for position in kept) == {0: 40, 1: 20, 2: 10}


def test_consistency_is_scaled_by_the_labelled_share(final_stage):
    stage = {"consistency": {"batch_size": 10}}
    rows, loss = final_stage("consistency", pool_of(40, 200), stages=stage)
    assert sum("cats" in row for row in rows) == 60
    assert loss["labelled_share"] == 60 / 300
    assert loss["ramp_up_steps"] == 3 * 30


def test_the_student_gets_soft_labels_and_remixes(final_stage):
    settings = {"teachers": {"ngrams": 0}, "pool_size": 50, "label_weight": 0.5}
    rows, _ = final_stage("self-training", pool_of(5, 15), self_training=settings)
    targets = [round(row["cats"]["PET"], 6) for row in rows]
    assert Counter(targets[:60]) == {0.6: 15, 0.1: 45}
    assert Counter(targets[60:80]) == {0.9: 5, 0.2: 15}
    assert len(rows) == 60 + 50


@pytest.mark.parametrize(("needed", "wanted"), [(60, 0.5), (61, 0.9)])
def test_a_teacher_needs_its_labels(final_stage, monkeypatch, needed, wanted):
    def teach(run, name, texts, member=0):
        return numpy.tile(
            [0.1, 0.9] if name == "stock" else [0.9, 0.1], (len(texts), 1)
        )

    monkeypatch.setattr(Run, "teach", teach)
    changes = {"self_training.teachers.ngrams": 0, "stages.stock.min_labels": needed}
    rows, _ = final_stage("self-training", [], finds_pets=True, **changes)
    assert rows[0]["cats"]["PET"] == pytest.approx(wanted)
    assert [row["cats"] for row in rows[120:]] == [{"PET": 0}] * 500


def test_teachers_are_blended_in_log_odds():
    opinions = [numpy.array([[0.9, 0.1]]), numpy.array([[0.5, 0.5]])]
    assert methods.blend(opinions, [2, 2])[0] == pytest.approx([0.75, 0.25])


@pytest.mark.parametrize("name", PRESETS)
def test_presets_are_valid(name):
    assert read_preset(name).stages["consistency"].batch_size == 128


def test_a_users_preset_may_have_the_name_of_ours(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pet_default.cfg").write_text("[held_out]\nlimit = 7\n")
    assert read_preset("pet_default.cfg").held_out.limit == 7
    assert read_preset().held_out.limit == 500


def test_the_default_method_learns_and_saves_no_post(trained, f1):
    assert f1(trained) > 0.9
    assert [path.name for path in trained.parent.iterdir()] == ["model"]
    config = (trained / "config.cfg").read_text()
    assert 'backend = "onnx"' in config
    assert "train.jsonl" not in config
    assert json.loads((trained / "vocab" / "strings.json").read_text()) == ["PET"]


@pytest.mark.parametrize("method", ["supervised", "pseudo-label", "consistency"])
def test_the_other_methods_learn(pet, files, quick, f1, tmp_path, method):
    options = "--unlabelled", files / "pool.txt", "--method", method, "--no-export"
    assert pet("train", files / "train.jsonl", *quick, *options, "-o", tmp_path) == 0
    assert f1(tmp_path) > 0.9


def test_three_classes_and_a_users_medicines(pet, invented, quick, f1, tmp_path):
    rows = [f"{text}\t{kind}\n" for kind in invented for text in invented[kind]]
    posts, names = tmp_path / "posts.tsv", tmp_path / "names.txt"
    posts.write_text("Text\tLabel\n" + "".join(rows))
    names.write_text("Zorblax\n")
    options = "--medicines", names, "--set", "stages.student.min_steps=80"
    assert pet("train", posts, *quick, *options, "-o", tmp_path / "model") == 0
    assert f1(tmp_path / "model", posts) > 0.9
    nlp = spacy.load(tmp_path / "model")
    assert nlp("zorblax why?").cats == nlp("Prozac why?").cats


def test_an_interrupted_training_resumes_to_the_same_model(
    pet, files, quick, trained, tmp_path, monkeypatch
):
    update, steps = PostClassifier.finish_update, []

    def fail_in_the_student(classifier, optimizer):
        steps.append(1)
        if len(steps) == 30 + 5:
            raise KeyboardInterrupt
        update(classifier, optimizer)

    monkeypatch.setattr(PostClassifier, "finish_update", fail_in_the_student)
    model = tmp_path / "model"
    pool = "--unlabelled", files / "pool.txt"
    assert pet("train", files / "train.jsonl", *pool, *quick, "-o", model) == 130
    assert not model.exists()
    assert pet("train", files / "train.jsonl", *pool, *quick, "-o", model) == 0
    assert len(steps) == 30 + 5 + 31
    assert spacy.load(model)("ear pain").cats == spacy.load(trained)("ear pain").cats
    assert list(tmp_path.iterdir()) == [model]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--method", "magic"], "not one of supervised"),
        (["--method", "consistency"], "needs posts in --unlabelled"),
        (["--preset", "best"], "neither a file nor one of"),
        (["--set", "stages.student.epoch=3"], "stages.student.epoch"),
        (["--set", "held_out.share=2"], "held_out.share"),
        (["--set", "self_training.teachers.huge=1"], "teacher huge"),
        (["--unlabelled", "missing.txt"], "missing.txt"),
        (["--encoder", "/no/such/folder"], "Cannot load the encoder"),
    ],
)
def test_bad_options_leave_nothing_behind(
    pet, files, quick, tmp_path, capsys, options, message
):
    output = "-o", tmp_path / "model"
    assert pet("train", files / "train.jsonl", *quick, *options, *output) == 1
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert not any(tmp_path.iterdir())


def test_a_model_is_replaced_only_when_asked(pet, files, quick, tmp_path, capsys):
    (tmp_path / "config.cfg").write_text("old")
    command = "train", files / "train.jsonl", *quick, "--method", "supervised"
    assert pet(*command, "-o", tmp_path) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert pet(*command, "-o", files, "--overwrite") == 1
    assert "would replace the input" in capsys.readouterr().err
    assert (tmp_path / "config.cfg").read_text() == "old"
    assert pet(*command, "-o", tmp_path, "--overwrite") == 0
    assert spacy.load(tmp_path).pipe_names == ["pet_textcat"]


def test_spacy_train_runs_the_config_and_calibrates(
    repo, files, tiny_encoder, f1, tmp_path
):
    posts = read_labelled(files / "train.jsonl", ReadOptions()).posts
    rows = [json.dumps({"text": p.text, "cats": p.cats(["PET"])}) for p in posts]
    (tmp_path / "train.jsonl").write_text("\n".join([*rows[::2], '{"text": "a"}']))
    (tmp_path / "dev.jsonl").write_text("\n".join(rows[1::2]))
    overrides = {
        "paths.train": str(tmp_path / "train.jsonl"),
        "paths.dev": str(tmp_path / "dev.jsonl"),
        "vars.encoder": str(tiny_encoder),
        "vars.steps": 40,
        "vars.head_rate": 0.03,
        "vars.rename_rate": 0.0,
    }
    spacy_train(repo / "configs" / "pet.cfg", tmp_path, overrides=overrides)
    assert f1(tmp_path / "model-last") > 0.9
    assert spacy.load(tmp_path / "model-last").get_pipe("pet_textcat").threshold < 0.5


def test_an_encoder_that_cannot_be_exported_is_refused_first_and_can_teach(
    pet, files, quick, tiny_modernbert, tmp_path, capsys
):
    command = "train", files / "train.jsonl", *quick, "-o", tmp_path / "model"
    assert pet(*command, "--encoder", tiny_modernbert) == 1
    errors = capsys.readouterr().err
    assert "Add --no-export" in errors and "Stage" not in errors
    teacher = f"stages.supervised.encoder={tiny_modernbert}"
    assert pet(*command, "--set", teacher) == 0
    assert f"Stage supervised: {tiny_modernbert}" in capsys.readouterr().err
