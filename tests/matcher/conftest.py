import pytest
import spacy

from spacy_medssl.text import blank_pipeline


@pytest.fixture(scope="session")
def matcher_nlp():
    nlp = blank_pipeline()
    nlp.add_pipe("hpo_matcher")
    return nlp


@pytest.fixture(scope="session")
def stock_matcher_nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("hpo_matcher")
    return nlp


@pytest.fixture(scope="session")
def terms(matcher_nlp, stock_matcher_nlp):
    """The names of a text's terms, which both tokenizers must agree on."""

    def find(text):
        docs = matcher_nlp(text), stock_matcher_nlp(text)
        ours, stock = (sorted(span.label_ for span in d.spans["hpo"]) for d in docs)
        assert ours == stock
        return ours

    return find
