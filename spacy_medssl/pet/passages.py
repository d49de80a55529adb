"""Cut a long post into passages, each as long as a tweet, for the classifier."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from spacy.tokens import Doc

from ..text import analyse
from .objectives import Floats
from .own_words import has_words, without_quoted_lines

_PASSAGE_WORDS = 40
"""A post of up to this many words is read whole."""
_PART_WORDS = 16
"""A sentence that is too long for a passage is cut into parts of this length."""
_PASSAGE_PENALTY = 0.25
"""Each passage of a long post is a chance of a false alarm."""
_NEIGHBOUR_PENALTY = 1.0
"""A passage with a neighbour loses more, as that may tell of something else."""
_NO_WORDS_PENALTY = 20.0
"""A review that is only a rating reports nothing."""

_QUOTES = "\"'“”„‘’«» \t\r\n"
_REVIEW = re.compile(r"Review of ([^:\n]{1,80}): ")
_WORD = re.compile(r"\S+")
_UNNAMED_MEDICINE = re.compile(
    r"""\b(?:
    med(?:s|icines?|ications?)? | drugs? | pills? | tablets? | capsules? | syrup
    | dos(?:es?|age) | injections? | jabs? | infusions? | inhalers? | patch(?:es)?
    | anti\W?(?:biotic|depressant|histamine|psychotic)s? | pain\W?killers? | s[sn]ris?
    | steroids? | statins? | benzos? | chemo\w* | hrt | blockers? | birth\ control
    | (?<!ice\ )creams? | ointments? | sprays? | (?:eye|ear)\W?drops | suppositor\w+
    | (?:the|my|flu|covid)\ (?:shots?|drip|iv|implant) | vaccin\w+ | iud | epidural
    | relax(?:er|ant)s? | thinners? | stabili[sz]ers? | inhibitors? | sleep\ aids?
    | opi(?:oid|ate)s? | nsaids? | ppis? | laxatives? | antacids? | decongestants?
    | sedatives? | stimulants? | diuretics? | biologics? | contracepti\w+
    | ana?esthe\w+ | anti\W?(?:inflammator|fungal|viral|coagulant|convulsant)\w*
    | side\W?[ae]ff?ects? | withdrawals? | prescri\w+ | taper\w* | \d+\ ?(?:mg|mcg)
    | (?:tak(?:e|ing)|took|start(?:ed|ing)|stopp(?:ed|ing)|been\ on)\ (?:it|them)
    )\b""",
    re.VERBOSE,
)


class Passage(NamedTuple):
    text: str
    """What the classifier reads."""
    offsets: tuple[int, int] | None = None
    """Its characters in the post, or None if it is the whole post."""
    penalty: float = 0.0
    """What is taken off the log-odds that it is a PET."""


class _Sentence(NamedTuple):
    start: int
    end: int
    words: int


def as_review(medicine: str | None, text: str) -> str:
    """Return a text with the medicine that it is a review of, if there is one."""
    name = " ".join((medicine or "").replace(":", " ").split())[:80]
    return f"Review of {name}: {text}" if name else text


def refers_to_medicine(text: str, names_a_medicine: Callable[[str], bool]) -> bool:
    """Return whether a text has a medicine's name, or a word such as "pills"."""
    return bool(_UNNAMED_MEDICINE.search(text.lower())) or names_a_medicine(text)


def mostly_about_medicines(
    texts: Iterable[str], names_a_medicine: Callable[[str], bool]
) -> bool:
    """Return whether most of the first texts refer to a medicine.

    If most posts labelled "yes" do not, the label means something other than PET.
    """
    found = [refers_to_medicine(text, names_a_medicine) for text in islice(texts, 500)]
    return 2 * sum(found) > len(found)


def whole_post(doc: Doc) -> Passage:
    """Return a post as one passage, without the quotation marks at its ends."""
    text = analyse(doc).original.strip(_QUOTES)
    return Passage(as_review(doc._.reviewed_medicine, text))


def split_post(
    doc: Doc, names_a_medicine: Callable[[str], bool], no_medicine_penalty: float = 0.0
) -> list[Passage]:
    """Return the passages that could tell of an experience with a medicine.

    They are the sentences that refer to a medicine, alone and with each neighbour.
    A review, or a post with no such sentence, is covered from start to end, and the
    latter gets `no_medicine_penalty`. Lines that the post quotes are left out.
    """
    analysis = analyse(doc)
    text = without_quoted_lines(analysis.original).rstrip(_QUOTES)
    medicine = doc._.reviewed_medicine
    first = len(text) - len(text.lstrip(_QUOTES))
    whole = as_review(medicine, text[first:])
    if not medicine and (review := _REVIEW.match(text, first)):
        medicine, first = review[1], review.end()
    if not has_words(text[first:]):
        return [Passage(whole, penalty=_NO_WORDS_PENALTY)]
    base = no_medicine_penalty
    if base and (medicine or refers_to_medicine(analysis.original, names_a_medicine)):
        base = 0.0
    if len(text[first:].split(None, _PASSAGE_WORDS)) <= _PASSAGE_WORDS:
        return [Passage(whole, penalty=base)]
    starts = (doc[token].idx for token in analysis.bounds[:-1])
    # A sentence begins after a star, which in a post may be that of *MEDICINE*.
    starts = (start - text.endswith("*", 0, start) for start in starts)
    inner = (start for start in starts if first < start < len(text))
    sentences = list(_sentences(text, [first, *inner, len(text)]))
    anchors = [
        number
        for number, (start, end, _) in enumerate(() if medicine else sentences)
        if refers_to_medicine(text[start:end], names_a_medicine)
    ]
    passages = []
    for a, b in _around(anchors, sentences) if anchors else _covering(sentences):
        start, end = sentences[a].start, sentences[b].end
        penalty = _NEIGHBOUR_PENALTY if anchors and a < b else base + _PASSAGE_PENALTY
        read = as_review(medicine, text[start:end])
        passages.append(Passage(read, (start, end), penalty))
    return passages


def best_rows(scores: Floats, passages: list[list[Passage]]) -> list[int]:
    """Return the row of each post's best passage, given the scores of all in a row."""
    values = scores.tolist()
    bounds = accumulate(map(len, passages), initial=0)
    return [max(range(*own), key=values.__getitem__) for own in pairwise(bounds)]


def _sentences(text: str, bounds: list[int]) -> Iterator[_Sentence]:
    for start, end in pairwise(bounds):
        sentence = text[start:end]
        count = len(sentence.split())
        if count > _PASSAGE_WORDS:
            words = [word.span() for word in _WORD.finditer(text, start, end)]
            for first in range(0, count, _PART_WORDS):
                part = words[first : first + _PART_WORDS]
                yield _Sentence(part[0][0], part[-1][1], len(part))
        elif count:
            left = end - len(sentence.lstrip())
            yield _Sentence(left, start + len(sentence.rstrip()), count)


def _around(anchors: list[int], sentences: list[_Sentence]) -> list[tuple[int, int]]:
    """Return the first and the last sentence of each passage."""
    ranges = ((n + a, n + b) for n in anchors for a, b in ((0, 0), (0, 1), (-1, 0)))
    return [
        (a, b)
        for a, b in dict.fromkeys(ranges)
        if a >= 0 and b <= _last_to_fit(a, sentences)
    ]


def _covering(sentences: list[_Sentence]) -> Iterator[tuple[int, int]]:
    first = 0
    while first < len(sentences):
        yield first, (last := _last_to_fit(first, sentences))
        first = last + 1


def _last_to_fit(first: int, sentences: list[_Sentence]) -> int:
    last, words = first, sentences[first].words
    while last + 1 < len(sentences):
        words += sentences[last + 1].words
        if words > _PASSAGE_WORDS:
            break
        last += 1
    return last
