import pickle
import sys

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.attrs import IS_UPPER

from spacy_medssl.text import blank_pipeline
from spacy_medssl.text.lexemes import use_quick_getters

CASES = [
    "Temp |38.5|°|C|, |1,200 |cells",
    "She |doesn|'t|; |it|’s |p|.|Arg12Cys",
    " |a | |b|\n |c |\t|d | ",
    "cafe\u0301|-|au|_|lait",
    "1.5|mg |x1|.|5",
]
WORDS = (
    "Fever ZERO twelfth 21st 1,200 3/4 -5 ±2 a@b.org www.x.org http://x x.com '' `` "
    "Größenwahn ǅ AAAAAAa111111 ...... €"
).split()


@pytest.fixture(scope="module")
def nlp():
    return blank_pipeline()


@pytest.fixture(scope="module")
def getters(nlp):
    stock = spacy.blank("en").vocab.lex_attr_getters
    return [(own, stock[key]) for key, own in nlp.vocab.lex_attr_getters.items()]


def tokens(doc):
    return "|".join(token.text_with_ws for token in doc)


@pytest.mark.parametrize("case", CASES)
def test_tokens_are_the_same_in_a_zone_when_new_and_when_remembered(nlp, case):
    text = case.replace("|", "")
    with nlp.memory_zone():
        assert tokens(nlp(text)) == case
    assert tokens(nlp(text)) == tokens(nlp(text)) == case


def test_a_pickled_tokenizer_works(nlp):
    doc = pickle.loads(pickle.dumps(nlp.tokenizer))("No fever. Cough")
    assert [token.shape_ for token in doc] == ["Xx", "xxxx", ".", "Xxxxx"]


def test_marks_and_words_have_the_attributes_that_spacy_gives(getters):
    marks = [c for c in map(chr, range(sys.maxunicode)) if c.isprintable()]
    words = [*(mark for mark in marks if not mark.isalpha()), *WORDS]
    words += ["a" * 99, "a" * 100, "é" * 60]
    for own, stock in getters:
        assert list(map(own, words)) == list(map(stock, words))


@settings(deadline=None, max_examples=300, derandomize=True, database=None)
@given(st.text(min_size=1))
def test_any_word_has_the_attributes_that_spacy_gives(getters, word):
    assert all(own(word) == stock(word) for own, stock in getters)


def test_a_getter_of_the_user_stays():
    vocab = spacy.blank("en").vocab
    vocab.lex_attr_getters[IS_UPPER] = lambda word: word == "fever"
    use_quick_getters(vocab)
    assert vocab["fever"].is_upper
