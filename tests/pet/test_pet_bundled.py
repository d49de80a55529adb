"""The bundled classifier, and training that starts from it."""

import json

import pytest

import spacy_medssl
from spacy_medssl.hpo.annotator.written_posts import written_posts
from spacy_medssl.pet import classifier_of
from spacy_medssl.pet.passages import as_review
from spacy_medssl.training.pet.evaluation import evaluate_classifier
from spacy_medssl.training.pet.posts import Labelled, Post
from spacy_medssl.training.pet.settings import read_preset

PETS = [
    "day 3 on sertraline and I can't stop yawning",
    "this prednisone is giving me palpitations 😩",
    "Review of Lipitor: muscle pain, cramps, poor memory",
    "Sumatriptan got rid of my migraine in half an hour",
    "my new pills make me sick",
    "this water tablet gives me cramps at night",
    "zorblax made me so dizzy",
]
OTHERS = [
    "I feel so tired and dizzy today",
    "my head is pounding and I can't stop throwing up",
    "Study links tramadol to seizures in older adults https://example.org/study",
    "wish I had a xanax for this meeting",
    "gabapentin made my dad really confused",
    "hope this benadryl knocks me out",
    "couldn't sleep at all last night and now I'm shaking",
    "that coffee gave me the jitters so bad",
    "",
]
NEUTRAL = (
    "We drove over to my sister's place on Sunday and helped her paint the fence. "
    "The weather held up for most of the afternoon, which was a nice surprise. "
    "Her neighbour lent us a ladder and stayed to talk about his tomatoes. "
)
FEW_STEPS = [
    "--set",
    "stages.student.min_steps=2",
    "--set",
    "stages.student.epochs=0.1",
]


@pytest.fixture(scope="module")
def bundled():
    return spacy_medssl.load_pet()


@pytest.fixture(scope="module")
def dev():
    return [
        Post(
            as_review(post.reviewed and post.reviewed.name, post.text),
            "PET" if post.is_pet else "NOT_PET",
        )
        for post in written_posts("dev")
    ]


@pytest.mark.parametrize("text", PETS + OTHERS)
def test_decisions_with_and_without_quotation_marks(bundled, text):
    assert bundled(text)._.pet == (text in PETS)
    assert bundled(f'"{text}"').cats == bundled(f"“{text}”").cats == bundled(text).cats


@pytest.mark.parametrize("text", [*PETS[:2], *OTHERS[2:5]])
def test_a_long_post_is_decided_by_its_sentence(bundled, text):
    doc = bundled(f"{NEUTRAL}{text}. {NEUTRAL}")
    assert doc._.pet == (text in PETS)
    assert not doc._.pet or text in doc._.pet_sentence.text


@pytest.mark.parametrize("around", ["", NEUTRAL])
def test_only_a_post_without_a_medicine_is_penalised(bundled, around):
    def least_penalty(text, reviewed=None):
        doc = bundled.make_doc(f"{around}{text} {around}")
        doc._.reviewed_medicine = reviewed
        return min(passage.penalty for passage in classifier_of(bundled).passages(doc))

    least = least_penalty("I am dizzy.", reviewed="zorblax")
    assert least_penalty("I am dizzy.") == least_penalty("Ice cream hurts.") > least
    for medicine in "Zoloft", "The ointment", "My antifungal":
        assert least_penalty(f"{medicine} made me dizzy.") == least


def test_a_sentence_scores_a_little_lower_in_a_long_post(bundled):
    text = "Zoloft makes me so dizzy."
    alone, inside = (bundled(f"{around}{text} {around}") for around in ("", NEUTRAL))
    assert alone.cats["PET"] - 0.07 < inside.cats["PET"] < alone.cats["PET"]


def test_a_name_of_your_own_scores_like_a_listed_one(pet, bundled, tmp_path, capsys):
    (tmp_path / "names.txt").write_text("zorblax\n")
    own, listed = (f"barely slept on {name}" for name in ("zorblax", "prednisone"))
    options = "--medicines", tmp_path / "names.txt", "--format", "jsonl"
    assert pet("predict", "bundled", "--text", own, *options) == 0
    score = json.loads(capsys.readouterr().out)["score"]
    assert score == pytest.approx(bundled(listed).cats["PET"], abs=1e-3)
    assert score > bundled(own).cats["PET"] + 0.1


def test_a_passage_keeps_the_mask_that_begins_it(bundled):
    doc = bundled(f"{NEUTRAL}*MEDICINE* made me so dizzy. {NEUTRAL}")
    assert doc._.pet_sentence.text == "*MEDICINE* made me so dizzy."


def test_written_posts_that_it_never_saw(bundled, dev):
    assert evaluate_classifier(bundled, dev)["auc"] > 0.9


def test_there_are_8000_training_posts_and_none_is_held_out():
    trained = {post.text for post in written_posts("unmarked", "train")}
    assert len(trained) > 8000
    assert not trained & {
        p.text for p in written_posts("dev", "test") if not p.reviewed
    }


def test_only_pet_labels_start_from_it():
    def marks_pets(text, labels):
        return Labelled([Post(text, labels[0]), Post("no", "other")], labels).marks_pets

    assert marks_pets(PETS[0], ["PET"])
    assert not marks_pets("my aunt has diabetes", ["PET"])
    assert not marks_pets(PETS[0], ["effect"])
    assert read_preset().model.start == "bundled"
    stock = read_preset(finds_pets=False)
    assert (stock.model.start, stock.stages["student"].frozen_layers) == (None, 0)
    assert read_preset("default", {"model.encoder": "x"}).stages == stock.stages
    changed = read_preset("default", {"stages.student.epochs": 7}).stages["student"]
    assert (changed.epochs, changed.frozen_layers) == (7, 2)


def test_ten_labels_keep_what_it_knows(pet, dev, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    posts = [p for p in written_posts("train") if p.medicines and len(p.text) < 90]
    chosen = [[p for p in posts if p.is_pet == label][:5] for label in (True, False)]
    rows = [{"text": p.text, "label": p.is_pet} for own in chosen for p in own]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    options = "--method", "supervised", "--set", "stages.supervised.min_steps=2"
    assert pet("train", tmp_path / "a.jsonl", *options, "-o", tmp_path / "model") == 0
    nlp = spacy_medssl.load_pet(tmp_path / "model")
    assert evaluate_classifier(nlp, dev)["auc"] > 0.9
    assert classifier_of(nlp).no_medicine_penalty > 0


def test_it_adapts_to_unlabelled_posts(pet, bundled, tmp_path, capsys):
    texts = [post.text for post in written_posts("unmarked") if len(post.text) < 60]
    pool, model = tmp_path / "pool.txt", tmp_path / "model"
    pool.write_text("\n".join(texts[:50]), "utf-8")
    assert pet("train", "--unlabelled", pool, "-o", model) == 1
    assert "needs at least 500" in capsys.readouterr().err
    pool.write_text("\n".join(texts[:600]), "utf-8")
    assert pet("train", "--unlabelled", pool, *FEW_STEPS, "-o", model) == 0
    nlp = spacy_medssl.load_pet(model)
    assert classifier_of(nlp).threshold == classifier_of(bundled).threshold
    classifier_of(nlp).use_screen = False
    assert [doc._.pet for doc in nlp.pipe([PETS[1], OTHERS[2]])] == [True, False]
    assert nlp(PETS[1]).cats != bundled(PETS[1]).cats


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Name a file of labelled posts"),
        (["--unlabelled", "pool.txt", "--method", "supervised"], "need a file of"),
        (["--unlabelled", "pool.txt", "--encoder", "bert"], "cannot learn without"),
    ],
)
def test_training_without_labels_refuses_what_needs_them(
    pet, files, tmp_path, monkeypatch, capsys, options, message
):
    monkeypatch.chdir(files)
    assert pet("train", *options, "-o", tmp_path / "model") == 1
    assert message in capsys.readouterr().err
    assert not any(tmp_path.iterdir())


def test_it_can_be_put_in_front_of_the_hpo_pipeline(bundled):
    nlp = spacy_medssl.load()
    nlp.add_pipe("pet_textcat", source=bundled, first=True)
    pet, news = nlp.pipe([PETS[1], OTHERS[2]])
    assert (pet._.pet, pet._.hpo_ids, news._.pet) == (True, ["HP:0001962"], False)
