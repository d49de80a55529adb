"""Group the ontology's words by inflection, derivation and meaning."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...ontology import Ontology
from .lexicon import (
    FIRST_MEANING,
    JOINTS,
    KINDS,
    NO_MEANING,
    OPEN_KINDS,
    Lexicon,
    kind_of_form,
)
from .names import listed_wordings
from .spelling import bases, pieces, respell, singulars
from .tables import lines, read_table

_SITE = re.compile(r"Abnormality of (?:the )?(.*)|Abnormal (.*) morphology")
_NOT_ANATOMY = re.compile("metabolism|physiology|circulating|level|concentration")
_FINDING = re.compile(
    r"...(?:osis|itis|oma|pathy|plasia|trophy|genesis|megaly|emia|uria|penia|algia"
    r"|ectasia|ectasis|dactyly|cele|plegia|paresis|malacia|tonia|pigmentation)$"
)


class WordFamilies(NamedTuple):
    """Groups of two or more words, as they are spelt, the commonest first."""

    inflections: list[list[str]]
    """phalanx, phalanges; tumor, tumour."""
    derivations: list[list[str]]
    """hypoplasia, hypoplastic, with their inflections."""
    equivalents: list[list[str]]
    """kidney, renal, with their derivations."""


def word_families(ontology: Ontology, words: Iterable[str] = ()) -> WordFamilies:
    """The families among the words of the ontology's names and any further `words`."""
    names = [wording.text for wording in listed_wordings(ontology)]
    lexicon = build_lexicon(ontology, names)
    counts = Counter(w.lower() for text in (*names, *words) for w in _pieces(text))
    levels: list[dict[str, list[str]]] = [defaultdict(list) for _ in range(3)]
    for spelling, _ in counts.most_common():
        word = lexicon.word(spelling)
        if word.meaning != NO_MEANING:
            keys = word.lemma, word.family, word.meaning
            for level, key in zip(levels, keys, strict=True):
                level[key].append(spelling)
    return WordFamilies(*([g for g in level.values() if g[1:]] for level in levels))


def build_lexicon(ontology: Ontology, texts: Iterable[str]) -> Lexicon:
    """A lexicon of the words in `texts` and in words.toml.

    A suffix rule links two words only if both are known, so no stem is invented.
    """
    table = read_table("words.toml")
    listed = {
        word: KINDS[kind]
        for kind, words in reversed(table["kinds"].items())
        for word in _words(words)
    }
    irregular, derived, equivalent = (
        list(map(_words, lines(table[key])))
        for key in ("irregular", "derived", "equivalent")
    )
    closed = set(_words(table["apart"]))
    closed.update(word for word, kind in listed.items() if kind not in OPEN_KINDS)
    counts = Counter(word for text in texts for word in _words(text))
    counts.update(word for group in irregular + derived + equivalent for word in group)
    counts.update([*listed, *closed])
    counts.update(dict.fromkeys(_missing_singulars(set(counts) - closed), 0))
    known = set(counts) - closed

    plurals = [[w, *[s for s in singulars(w) if s in known][:1]] for w in sorted(known)]
    derivations = [[w, *(b for b in bases(w) if b in known)] for w in sorted(known)]
    lemma = _merge({word: word for word in counts}, plurals + irregular, counts)
    family = _merge(lemma, derivations + derived, counts)
    meaning = _merge(family, equivalent, counts)
    noun_kinds = _noun_kinds(ontology, listed, meaning)

    by_lemma = {lemma[w]: kind for w, kind in listed.items() if kind in "szx"}

    heads = sorted(set(meaning.values()))
    character = {head: chr(code) for code, head in enumerate(heads, FIRST_MEANING)}

    def entry(word: str) -> str:
        # A finding's listing covers its family, whose adjectives are qualities.
        kind = listed.get(word) or by_lemma.get(lemma[word], "l")
        if lemma[word][0].isdigit():
            kind = "d"
        elif kind == "l" and word.endswith("ly") and word[:-2] in counts:
            kind = "m"
        elif kind == "l":
            kind = kind_of_form(word, noun_kinds.get(meaning[word], "x"))
        has_meaning = kind not in JOINTS or word == "a"
        own = character[meaning[word]] if has_meaning else NO_MEANING
        return f"{kind} {own} {family[word]} {lemma[word]}"

    return Lexicon({word: entry(word) for word in sorted(counts)})


def _pieces(text: str) -> list[str]:
    return [p for p in pieces(text) if p[0].isalnum() or p == "&"]


def _words(text: str) -> list[str]:
    return [respell(piece.lower()) for piece in _pieces(text)]


def _missing_singulars(known: set[str]) -> Iterator[str]:
    """The singular of each regular plural that the names have only as such."""
    for word in sorted(known):
        if known.isdisjoint(singulars(word)):
            singular = re.sub(r"(?<=\w{3})ies$", "y", word)
            yield re.sub(r"(?<=\w{3})(?:(?<=[cs]h|ss)es|(?<![siu])s)$", "", singular)


def _noun_kinds(
    ontology: Ontology, listed: dict[str, str], meaning: dict[str, str]
) -> dict[str, str]:
    """Whether a meaning is a site or a finding, where anything tells."""
    sites = [
        word
        for term in ontology.values()
        if (found := _SITE.fullmatch(term.name)) and not _NOT_ANATOMY.search(term.name)
        for word in _words(found[1] or found[2])
    ]
    names = (_words(wording.text) for wording in listed_wordings(ontology))
    one_word_names = [name[0] for name in names if len(name) == 1]
    findings = list(filter(_FINDING.search, meaning))
    findings += (word for word, kind in listed.items() if kind in "lq")
    return (
        {meaning[word]: "l" for word in one_word_names}
        | {meaning[word]: "s" for word in sites}
        | {meaning[word]: "l" for word in findings}
        | {meaning[word]: "s" for word, kind in listed.items() if kind in "sa"}
    )


def _merge(
    heads: dict[str, str], groups: list[list[str]], counts: Counter[str]
) -> dict[str, str]:
    """Join the classes of each group's words, under the commonest head."""
    parent: dict[str, str] = {}

    def root(word: str) -> str:
        head = heads[word]
        while head in parent:
            head = parent[head]
        return head

    for group in groups:
        best, *others = sorted({*map(root, group)}, key=lambda w: (-counts[w], w))
        parent.update(dict.fromkeys(others, best))
    return {word: root(word) for word in heads}
