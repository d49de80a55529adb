import os
from pathlib import Path

import pytest

import spacy_medssl
from spacy_medssl.ontology import bundled_ontology

REPO = Path(__file__).parents[1]


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["MEDSSL_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def repo():
    return REPO


@pytest.fixture(scope="session")
def assets():
    if not (REPO / "assets" / "hp.obo").exists():
        pytest.skip("needs the assets: spacy project assets")
    return REPO / "assets"


@pytest.fixture(scope="session")
def ontology():
    return bundled_ontology()


@pytest.fixture(scope="session")
def nlp():
    return spacy_medssl.load()


@pytest.fixture(scope="session")
def fast_nlp():
    return spacy_medssl.load(fast=True)
