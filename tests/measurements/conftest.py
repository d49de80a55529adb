import pytest

from spacy_medssl.text import blank_pipeline


@pytest.fixture(scope="session")
def measure():
    nlp = blank_pipeline()
    nlp.add_pipe("hpo_measurements")
    return nlp
