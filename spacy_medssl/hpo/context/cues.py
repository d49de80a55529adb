"""Cue phrases: their file format, and finding them among words."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import MedsslError
from .triggers import Triggers

FLAGS = ("negated", "family", "uncertain")
REACHES = ("prefix", "word", "item", "direct", "phrase", "list", "clause", "after")
RELATIVES = frozenset({"relative", "female relative", "male relative", "siblings"})
VERBS = frozenset({"verb", "plural verb"})
JOINERS = frozenset({"joiner", "alternative"})
SCOPES = frozenset(f"{flag} {reach}" for flag in FLAGS for reach in REACHES)
FLAGGING = SCOPES | RELATIVES | {"normal"}
BOXES = frozenset({"ticked", "unticked"})
KINDS = frozenset(
    {f"{flag} {place}" for flag in FLAGS for place in ("answer", "heading")}
    | {"normal", "implied", "other time", "ignored", "test"}
    | {"want", "problem", "excess"}
    | {"case series", "having", "informant", "self", "patient"}
    | {"stop", "subject", "preposition", "filler", "assertive"}
    | {"yes", "ticked", "unticked", "heading"}
).union(SCOPES, RELATIVES, VERBS, JOINERS)

# These are looked up in one place only. In running text they would hide the
# shorter cues in them, as the answer "no history" would hide "no".
_ANSWERS = frozenset({"yes", *(f"{flag} answer" for flag in FLAGS)})
_HEADINGS = frozenset({"heading", *(f"{flag} heading" for flag in FLAGS)})
_WORD_LISTS = frozenset({"want", "problem", "excess"})

WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+(?:'t\b)?|'s\b|\S")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_END = ""

Phrases = Mapping[str, Iterable[str]]


class Cue(NamedTuple):
    phrase: str
    length: int
    kinds: frozenset[str]
    scopes: tuple[tuple[str, str], ...] = ()
    """The flags that it sets, each with its reach."""


class Lexicon:
    """Phrases by their words, for the longest match."""

    def __init__(self, cues: Mapping[tuple[str, ...], Cue]) -> None:
        self.trie: dict[str, Any] = {}
        for words, cue in cues.items():
            node = self.trie
            for word in words:
                node = node.setdefault(word, {})
            node[_END] = cue

    def match(self, words: list[str], start: int = 0) -> Cue | None:
        node: Any = self.trie
        found = None
        while start < len(words) and (node := node.get(words[start])):
            found = node.get(_END, found)
            start += 1
        return found


class Cues:
    """Layers of phrases, where a later layer redefines a phrase of an earlier one."""

    def __init__(self, layers: Iterable[Phrases]) -> None:
        table: dict[tuple[str, ...], tuple[str, set[str]]] = {}
        for layer in layers:
            table.update(_kinds_by_words(layer))

        def having(wanted: frozenset[str]) -> list[tuple[str, ...]]:
            return [
                words
                for words, (_, kinds) in table.items()
                if not kinds.isdisjoint(wanted)
            ]

        def select(wanted: frozenset[str]) -> dict[tuple[str, ...], Cue]:
            return {
                words: Cue(phrase, len(words), *_interpret(wanted & kinds))
                for words, (phrase, kinds) in table.items()
                if not kinds.isdisjoint(wanted)
            }

        self.text = Lexicon(select(KINDS - _ANSWERS - _HEADINGS - _WORD_LISTS))
        self.answers = Lexicon(select(_ANSWERS | BOXES))
        self.headings = Lexicon(select(_HEADINGS))
        self.flagging_headings = frozenset(
            w[0] for w in having(_HEADINGS - {"heading"})
        )
        """The first words of the headings that set a flag."""
        signs = [["?"], ["-"], ["−"]]
        self.triggers = Triggers(
            [*having(FLAGGING | BOXES | _ANSWERS - {"yes"}), *signs]
        )
        """Without one of these, nothing in a sentence sets a flag."""
        self.wants = frozenset(w[0] for w in having(frozenset({"want"})))
        self.problems = frozenset(w[0] for w in having(frozenset({"problem"})))
        self.excesses = frozenset(w[0] for w in having(frozenset({"excess"})))


def fold(text: str) -> str:
    """Lower case with plain apostrophes, at the same offsets."""
    return text.replace("İ", "i").lower().replace("’", "'")


def words_of(text: str) -> list[str]:
    return WORD.findall(fold(text))


def read_cues(path: str | Path) -> dict[str, list[str]]:
    """The phrases of a cue file, by kind."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise MedsslError(f"Cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise MedsslError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    phrases: dict[str, list[str]] = {}
    kind = None
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        place = f"{path}, line {number}"
        if header := re.fullmatch(r"\[([^][]{3,})\]\s*(?:#.*)?", line):
            kind = _checked_kind(" ".join(header[1].lower().split()), place)
        elif line and not line.startswith("#"):
            if kind is None:
                raise MedsslError(f"{place}: put a kind such as [negated list] first")
            phrases.setdefault(kind, []).append(_checked_phrase(line, place))
    return checked_cues(phrases, str(path))


def checked_cues(phrases: Phrases, place: str = "The cues") -> dict[str, list[str]]:
    checked = {}
    for kind, listed in phrases.items():
        if isinstance(listed, str):
            raise MedsslError(f"{place}: {kind!r} needs a list of phrases")
        checked[_checked_kind(kind, place)] = [
            _checked_phrase(phrase, place) for phrase in listed
        ]
    if not any(checked.values()):
        raise MedsslError(f"{place}: there is no phrase")
    return checked


@cache
def bundled_phrases() -> Phrases:
    merged: dict[str, list[str]] = {}
    for path in sorted(Path(str(files("spacy_medssl")), "data/context").glob("*.txt")):
        for kind, phrases in read_cues(path).items():
            merged.setdefault(kind, []).extend(phrases)
    return merged


@cache
def bundled_cues() -> Cues:
    return Cues([bundled_phrases()])


def _checked_kind(kind: str, place: str) -> str:
    if kind not in KINDS:
        raise MedsslError(
            f"{place}: {kind!r} is not a kind of cue, as 'negated list' or 'stop' is"
        )
    return kind


def _checked_phrase(phrase: str, place: str) -> str:
    if not isinstance(phrase, str) or not phrase.strip():
        raise MedsslError(f"{place}: a phrase must be text and not empty")
    if re.search(r"[{}|]", _CHOICE.sub("", phrase)):
        raise MedsslError(f"{place}: write choices as {{one|other}}, without nesting")
    return phrase


def _kinds_by_words(phrases: Phrases) -> dict[tuple[str, ...], tuple[str, set[str]]]:
    table: dict[tuple[str, ...], tuple[str, set[str]]] = {}
    for kind, patterns in phrases.items():
        for pattern in patterns:
            choices = (part.split("|") for part in _CHOICE.split(pattern))
            for parts in product(*choices):
                phrase = " ".join(fold("".join(parts)).split()).replace(" :", ":")
                if words := tuple(WORD.findall(phrase)):
                    table.setdefault(words, (phrase, set()))[1].add(kind)
    return table


@cache
def _interpret(
    kinds: frozenset[str],
) -> tuple[frozenset[str], tuple[tuple[str, str], ...]]:
    pairs = (kind.partition(" ")[::2] for kind in sorted(kinds))
    return kinds, tuple((flag, reach) for flag, reach in pairs if flag in FLAGS)
