"""Spelling, inflection and derivation, as rules on the ends of words."""

import re
import string
import unicodedata

_PIECE = re.compile(r"and/or|b/l|\d+\.\d+|[^\W_]+|'[st]\b|\S")

_MARKS = dict.fromkeys([*range(0x300, 0x370), 0xAD, *range(0x200B, 0x200E)]) | {
    **dict.fromkeys(map(ord, "‐‑‒–−"), "-"),
    ord("’"): "'",
    ord("æ"): "ae",
    ord("œ"): "oe",
    ord("α"): "alpha",
    ord("β"): "beta",
    ord("γ"): "gamma",
}
# One leading character class lets the regex engine skip the letters in between.
_BRITISH = re.compile(
    r"[aousp](?:(?<=[ao])[ao]*(?=e(?!s?$|d$))"
    r"|(?<=\w\wou)(?=r(?:s|ed|al|ing|ation|able)?$)"
    r"|(?<=\w\w\wis)(?=(?:e|ed|es|ing|ations?)$)|(?<=lys)(?=ed$|ing$)|(?<=sulp)h)"
)
_AMERICAN = {"s": "z", "ph": "f"}

# An ending, the one that replaces it, and the fewest letters that must come before.
_Rule = tuple[str, str, int]
_LETTERS = string.ascii_lowercase + string.digits


def _rules(*groups: tuple[int, str]) -> dict[str, list[_Rule]]:
    """The rules that may apply to a word, by its last two letters."""
    by_ending: dict[str, list[_Rule]] = {}
    for least, pairs in groups:
        for pair in pairs.split():
            old, new = pair.split(">")
            for ending in [old[-2:]] if old[1:] else [x + old for x in _LETTERS]:
                by_ending.setdefault(ending, []).append((old, new, least))
    return by_ending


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
_DOUBLED = re.compile(r"([bdgmnprtl])\1(?<=\w{4})(?:ed|ing)")


def pieces(text: str) -> list[str]:
    """The words and marks of a text, without accents, soft hyphens and typography.

    They are finer than any tokenizer's tokens, so names and text are cut alike.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).translate(_MARKS)
    return [text] if text.isalnum() else _PIECE.findall(text)


def respell(lower: str) -> str:
    """A word in lower case, with British and American spellings made one."""
    return _BRITISH.sub(_american, lower)


def singulars(word: str) -> list[str]:
    """What this might be the plural of. Most guesses are not words."""
    return [] if word.endswith(("ss", "us", "is")) else _apply(_INFLECTIONS, word)


def bases(word: str) -> list[str]:
    """What this might be derived from. Most guesses are not words."""
    guesses = _apply(_DERIVATIONS, word)
    if ("ed" in word or "ing" in word) and (doubled := _DOUBLED.search(word)):
        guesses.insert(0, word[: doubled.end(1)])
    return guesses


def _american(found: re.Match[str]) -> str:
    return _AMERICAN.get(found[0], "")


def _apply(rules: dict[str, list[_Rule]], word: str) -> list[str]:
    guesses = []
    for old, new, least in rules.get(word[-2:], ()):
        if word.endswith(old) and len(word) - len(old) >= least:
            guesses.append(word[: -len(old)] + new)
    return guesses
