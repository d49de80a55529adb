"""Group the ontology's words by inflection, derivation and meaning."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ...ontology import Ontology
from .lexicon import JOINTS, KINDS, OPEN_KINDS, Lexicon, kind_of_form
from .spelling import PIECE, bases, plain, respell, singulars
from .tables import lines, read_table

_SITE = re.compile(r"Abnormality of (?:the )?(.*)|Abnormal (.*) morphology")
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
    names = [name for _, name in names_of(ontology)]
    lexicon = build_lexicon(ontology, names)
    counts = Counter(
        word.lower() for text in (*names, *words) for word in _pieces(text)
    )
    levels: list[dict[str, list[str]]] = [defaultdict(list) for _ in range(3)]
    for spelling, _ in counts.most_common():
        word = lexicon.word(spelling)
        if word.meaning and not word.misspelt:
            keys = word.lemma, word.family, word.meaning
            for level, key in zip(levels, keys, strict=True):
                level[key].append(spelling)
    return WordFamilies(*([g for g in level.values() if g[1:]] for level in levels))


def names_of(ontology: Ontology) -> Iterator[tuple[str, str]]:
    for term in ontology.values():
        yield term.id, term.name
        yield from ((term.id, synonym.text) for synonym in term.synonyms)


def build_lexicon(ontology: Ontology, texts: Iterable[str]) -> Lexicon:
    """A lexicon of the words in `texts` and in words.toml."""
    table = read_table("words.toml")
    listed = {
        word: KINDS[kind]
        for kind, words in reversed(table["kinds"].items())
        for word in _words(words)
    }
    groups = {
        key: [_words(line) for line in lines(table[key])]
        for key in ("irregular", "derived", "equivalent")
    }
    apart = set(_words(table["apart"]))
    counts = Counter(word for text in texts for word in _words(text))
    counts.update(word for group in groups.values() for line in group for word in line)
    counts.update([*listed, *apart])
    closed = apart | {word for word, kind in listed.items() if kind not in OPEN_KINDS}
    open_words = {word for word in counts if word not in closed}

    def by_rule(guess: Callable[[str], Iterable[str]]) -> Iterator[list[str]]:
        """Link words that a rule turns into each other, or into the same word."""
        for word in sorted(open_words):
            yield [word, *(other for other in guess(word) if other in open_words)]

    def singular(word: str) -> list[str]:
        return [guess for guess in singulars(word) if guess in open_words][:1]

    # A plural that the names have only as such still needs its singular.
    for word in sorted(open_words):
        if word.endswith("s") and not singular(word):
            guess = re.sub(r"(?<=\w{3})ies$", "y", word)
            guess = re.sub(r"(?<=\w{3})(?:(?<=[cs]h|ss)es|(?<![siu])s)$", "", guess)
            if guess not in closed:
                open_words.add(guess)
                counts[guess] += 0

    lemma = _merge(
        {w: w for w in counts}, [*by_rule(singular), *groups["irregular"]], counts
    )
    family = _merge(lemma, [*by_rule(bases), *groups["derived"]], counts)
    meaning = _merge(family, groups["equivalent"], counts)

    noun_kinds = {meaning[word]: "s" for word in _site_words(ontology)}
    findings = [
        word for word in counts if listed.get(word) == "l" or _FINDING.search(word)
    ]
    findings += [w[0] for _, name in names_of(ontology) if len(w := _words(name)) == 1]
    noun_kinds |= {meaning[word]: "l" for word in findings}
    noun_kinds |= {meaning[word]: "s" for word, kind in listed.items() if kind in "sa"}
    qualities = set(_words(table["qualities"]))
    noun_kinds |= {meaning[word]: "l" for word in qualities if word in meaning}

    def entry(word: str) -> str:
        kind = listed.get(word, "l")
        if word in qualities:
            kind = "q"
        elif word[0].isdigit() or lemma[word][0].isdigit():
            kind = "d"
        elif kind == "l":
            kind = kind_of_form(word, noun_kinds.get(meaning[word], "x"))
            if word.endswith("ly") and word[:-2] in counts:
                kind = "m"
        has_meaning = kind not in JOINTS or word == "a"
        return f"{meaning[word] * has_meaning} {kind} {family[word]} {lemma[word]}"

    return Lexicon({word: entry(word) for word in sorted(counts)})


def _pieces(text: str) -> list[str]:
    return [p for p in PIECE.findall(plain(text)) if p[0].isalnum() or p == "&"]


def _words(text: str) -> list[str]:
    return [respell(piece) for piece in _pieces(text)]


def _site_words(ontology: Ontology) -> Iterator[str]:
    for term in ontology.values():
        if (found := _SITE.fullmatch(term.name)) and not re.search(
            "metabolism|physiology|circulating|level|concentration", term.name
        ):
            yield from _words(found[1] or found[2])


def _merge(
    heads: dict[str, str], groups: Iterable[list[str]], counts: Counter[str]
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
