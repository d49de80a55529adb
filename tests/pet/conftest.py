import itertools
import json
import random

import pytest

from spacy_medssl.cli import main
from spacy_medssl.text import blank_pipeline

OPENINGS = ["took my", "day 2 on", "the", "ugh", "so", "well", "today", "again"]
DRUGS = ["sertraline", "*MEDICINE*", "Tramadol"]
ENDINGS = {
    "effect": ["fever", "ear pain", "eye pain", "fever and pain", "pain with fever"],
    "advert": ["is 50% off", "is 10% off", "is $5", "is $20 off", "is 2 for $9"],
    "question": ["or no?", "why?", "how long?", "who has?", "is it ok?"],
}
CNN = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "pretrained_vectors": None,
    "width": 16,
    "depth": 1,
    "embed_size": 200,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": False,
}


@pytest.fixture(scope="session")
def invented():
    """Forty distinct invented posts of each kind, in a fixed random order."""
    rng = random.Random(0)
    posts = {}
    for kind, endings in ENDINGS.items():
        pairs = itertools.product(OPENINGS, endings)
        posts[kind] = [f"{a} {rng.choice(DRUGS)} {b}" for a, b in pairs]
        rng.shuffle(posts[kind])
    return posts


@pytest.fixture(scope="session")
def files(invented, tmp_path_factory):
    """Labelled posts, a pool and a test set that do not overlap."""
    folder = tmp_path_factory.mktemp("posts")

    def rows(part):
        for kind in "effect", "advert":
            for text in invented[kind][part]:
                yield json.dumps({"text": text, "label": kind == "effect"}) + "\n"

    (folder / "train.jsonl").write_text("".join(rows(slice(20))))
    (folder / "test.jsonl").write_text("".join(rows(slice(30, 40))))
    pool = invented["effect"][20:30] + invented["advert"][20:30]
    (folder / "pool.txt").write_text("\n".join(pool))
    return folder


@pytest.fixture(scope="session")
def quick(tiny_encoder, tmp_path_factory):
    """Options under which the tiny encoder learns the invented posts in a second."""
    stage = "epochs = 1\nmin_steps = 30\nbatch_size = 16\nlearn_rate = 0.005\n"
    stage += "head_rate = 0.02\nrename_rate = 0.0\n"
    stages = "supervised", "pseudo_label", "consistency", "student"
    preset = tmp_path_factory.mktemp("preset") / "quick.cfg"
    preset.write_text("[stages]\n" + "".join(f"[stages.{s}]\n{stage}" for s in stages))
    return ["--preset", preset, "--encoder", tiny_encoder]


@pytest.fixture(scope="session")
def pet():
    """Run `medssl pet ...` in this process, and give its exit code."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(["pet", *map(str, arguments)])
        return stopped.value.code

    return run


@pytest.fixture(scope="session")
def trained(pet, files, quick, tmp_path_factory):
    model = tmp_path_factory.mktemp("trained") / "model"
    pool = "--unlabelled", files / "pool.txt"
    assert pet("train", files / "train.jsonl", *pool, *quick, "-o", model) == 0
    return model


@pytest.fixture
def make_nlp():
    """A pipeline with a new classifier, by default on a tiny CNN."""

    def make(encoder=CNN, labels=("PET",), nlp=None, **config):
        nlp = nlp or blank_pipeline()
        model = {"@architectures": "medssl.PostClassifier.v1", "encoder": encoder}
        classifier = nlp.add_pipe("pet_textcat", config={"model": model, **config})
        for label in labels:
            classifier.add_label(label)
        return nlp

    return make
