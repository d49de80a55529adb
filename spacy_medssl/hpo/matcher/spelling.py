"""Spelling, inflection and derivation, as rules on the ends of words."""

import re
import unicodedata
from collections.abc import Iterator

PIECE = re.compile(r"and/or|b/l|\d+\.\d+|[^\W_]+|'[st]\b|\S")
"""Finer than any tokenizer's tokens, so names and text are cut alike."""

_MARKS = dict.fromkeys([*range(0x300, 0x370), 0xAD, *range(0x200B, 0x200E)]) | {
    **dict.fromkeys(map(ord, "‐‑‒–−"), "-"),
    ord("’"): "'",
    ord("æ"): "ae",
    ord("œ"): "oe",
    ord("α"): "alpha",
    ord("β"): "beta",
    ord("γ"): "gamma",
}
_BRITISH = re.compile(
    r"[ao]+(?=e(?!s?$|d$))"
    r"|(?<=\w\wo)u(?=r(?:s|ed|al|ing|ation|able)?$)"
    r"|(?<=\w\w\wi)s(?=(?:e|ed|es|ing|ations?)$)|(?<=ly)s(?=ed$|ing$)|(?<=sul)ph"
)
_AMERICAN = {"s": "z", "ph": "f"}

# An ending, the one that replaces it, and the fewest letters that must come before.
_Rule = tuple[str, str, int]


def _rules(*groups: tuple[int, str]) -> dict[str, list[_Rule]]:
    by_last_letter: dict[str, list[_Rule]] = {}
    for least, pairs in groups:
        for pair in pairs.split():
            old, new = pair.split(">")
            by_last_letter.setdefault(old[-1], []).append((old, new, least))
    return by_last_letter


_INFLECTIONS = _rules(
    (3, "s> ies>y ses>s es>is ae>a i>us ices>ix ices>ex"),
    (2, "xes>x ches>ch shes>sh"),
    (3, "nges>nx mata>ma ves>f"),
    (4, "a>um ia>ion"),
)
_DERIVATIONS = _rules(
    (3, "ed> ed>e ing> ing>e ing>ed ied>y ness> iness>y"),
    (4, "ion>ed ion>e ion>ing ation>ed ation> ment> ment>ed ive>ion ence>ent ency>ent"),
    (4, "ance>ant ancy>ant ity> ity>e bility>ble osity>ous ism>ia ism>y ism>ic ism>"),
    (4, "ic>ia ic>y ic> ic>us ic>a ic>um ic>e ic>on ic>ism tic>sis tic>sia tic>sy"),
    (4, "itic>itis matic>ma matous>ma matosis>ma ous> ous>y ous>ia ous>e ous>um ia>y"),
    (4, "us>ia ical>y al> al>a al>e al>um al>us al>is al>y eal>is eal>us ial> ial>e"),
    (4, "ar>a ar>us ar>um ary>a lary>a ian>y ated>a ation>a ly> ally> y>e stic>sia"),
    (4, "ment>e ement>ed ance> ectic>exia"),
)
_DOUBLED = re.compile(r"(\w\w([bdgmnprtl]))\2(?:ed|ing)")


def plain(text: str) -> str:
    """The text without accents, soft hyphens and typographic marks."""
    return (
        text
        if text.isascii()
        else unicodedata.normalize("NFKD", text).translate(_MARKS)
    )


def respell(piece: str) -> str:
    """Lower case, with British and American spellings made one."""
    return _BRITISH.sub(lambda found: _AMERICAN.get(found[0], ""), piece.lower())


def singulars(word: str) -> Iterator[str]:
    """What this might be the plural of. Most guesses are not words."""
    return iter(()) if word.endswith(("ss", "us", "is")) else _apply(_INFLECTIONS, word)


def bases(word: str) -> Iterator[str]:
    """What this might be derived from. Most guesses are not words."""
    if doubled := _DOUBLED.search(word):
        yield word[: doubled.end(1)]
    yield from _apply(_DERIVATIONS, word)


def shortenings(word: str) -> Iterator[str]:
    """The word, and the word less each letter but its first.

    Two words that share one of these are a slip of the keyboard apart.
    """
    yield word
    yield from (word[:i] + word[i + 1 :] for i in range(1, len(word)))


def _apply(rules: dict[str, list[_Rule]], word: str) -> Iterator[str]:
    for old, new, least in rules.get(word[-1:], ()):
        if word.endswith(old) and len(word) - len(old) >= least:
            yield word[: -len(old)] + new
