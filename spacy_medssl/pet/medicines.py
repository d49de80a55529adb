"""Find the medicines in a text, and their ingredients."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import compress, count
from typing import NamedTuple

from ..errors import MedsslError
from ..text.hyphens import known_words
from .links import HANDLES, LINK
from .medicine_table import (
    AMPERSAND,
    TOKEN,
    Entry,
    MedicineTable,
    bundled_table,
    combination,
    name_key,
)
from .misspellings import SHORTEST

# Endings that the WHO reserves for classes of drugs, which also cover new ones.
GENERIC_NAME = re.compile(
    r"[a-z]{2,}(?:[iu]mab|tinib|[aio]pril|sartan|(?<!l)olol|vastatin|azepam|azolam"
    r"|oxetine|alopram|triptan|prazole|conazole|cillin|mycin|cycline|floxacin"
    r"|gliptin|gliflozin|glutide|dipine|codone|profen|setron|triptyline|ovir|avir)"
)
_NEXT_TOKEN = re.compile(
    r"(?:(?<=\b(?i:st|no))\. ?| ?(?:[-/+] ?)?|['’](?=s ))"
    rf"({TOKEN.pattern}|{AMPERSAND.pattern})"
)
_IN_A_LIST = re.compile(r"(?:,? (?:and|or|plus|&|\+) |, | ?/ ?)")
_WORDS_AND_GAPS = re.compile(f"({TOKEN.pattern})")
_HASHTAG = re.compile(r"(?<=#)[A-Za-z]{8,50}(?![^\W\d_])")
_CAPITALISED = re.compile("([A-Z]?[a-z]{4,})")
_TAGGED_NAME = re.compile(
    r"""^(?:thanks|thankyou|team|nomore)?([a-z]{4,}?)(?:
    withdrawals? | sideeffects? | journey | life | problems | probs | weightloss | face
    | community | results | dreams? | nights? | days? | time | sucks | shortage | bab.+
    | injury | damage | taper | addict(?:ion)? | diaries | tweets? | update | $
    )$""",
    re.VERBOSE | re.IGNORECASE,
)
_DOSE = r"\d+(?:[.,]\d+)?\ ?(?:mg|mcg|[µμ]g|ug|g|ml|iu|units?|%)(?!\w)"
_CUE_BEFORE = re.compile(
    rf"""(?:\b(?:
    tak(?:e|es|en|ing) | took | prescribed(?:\ me)? | start(?:ed|ing)(?:\ on)?
    | stopp(?:ed|ing) | quit(?:ting)? | popp(?:ed|ing) | switch(?:ed|ing)?\ (?:to|from)
    | (?:been|am|i['’]?m|was|me|back|went|go|going|being|while|days?|weeks?|months?
        |years?)\ (?:on|off)
    | (?:came|come|coming|got|get|getting)\ off(?:\ of)? | (?:doses?|mg)\ of
    | review\ of
    ) | {_DOSE})\ (?:(?:my|some|an?)\ )?\#?$""",
    re.VERBOSE | re.IGNORECASE,
)
_CUE_AFTER = re.compile(
    rf"""\ ?{_DOSE} | \ \(?(?:
    pills? | tab(?:let)?s? | capsules? | supplements? | gumm(?:y|ies) | shots?
    | injections? | infusions? | gel | cream | patch(?:es)? | pessar(?:y|ies) | iud
    | birth\ control | doses? | prescription | side\ effects? | therapy
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)
_STRENGTH = re.compile(rf"(?:\d[\d.]*[-/])*{_DOSE}(?:/\w+)?", re.IGNORECASE)
_LISTED = re.compile(r"\s*[/+;]\s*(?![^(]*\))")
_MISSING = frozenset(
    "n/a,#n/a,na,nan,none,null,unknown,other,not specified,unspecified".split(",")
)
_CACHED_WORDS = 100_000
_NO_MEDICINE = Entry("", "other")


class Medicine(NamedTuple):
    start: int
    end: int
    text: str
    ingredient: str
    """The US generic name without its salt. A combination is "a + b"."""


class MedicineList:
    """The bundled names, or those of another `table`, and a user's `own`.

    Each of the user's is "name" or "name = ingredient", and overrules the table.
    "name =" says that a name is no medicine.
    """

    def __init__(
        self, own: Iterable[str] = (), table: MedicineTable | None = None
    ) -> None:
        self.own = tuple(own)
        self.table = table or bundled_table()
        self._own = dict(map(parse_own_name, self.own))
        self._first_word = lru_cache(_CACHED_WORDS)(self._read_first_word)

    def __reduce__(self) -> tuple[type, tuple[tuple[str, ...], MedicineTable]]:
        return MedicineList, (self.own, self.table)

    def find(self, text: str) -> list[Medicine]:
        """Return the medicines in order, but none inside a link or a handle."""
        return list(self._find(text))

    def occurs_in(self, text: str) -> bool:
        """Return whether a text names a medicine."""
        return any(self._find(text))

    def ingredient_of(self, value: str) -> str | None:
        """Return the ingredient for a cell of a medicine column, or None if blank.

        An unknown medicine keeps its own name, in lower case and without a strength.
        """
        value = _STRENGTH.sub(
            " ", unicodedata.normalize("NFKC", value.replace("™", ""))
        )
        name = " ".join(value.lower().split()).strip(" ,-")
        if not TOKEN.search(name) or name in _MISSING:
            return None
        entry = self._entries.get(name_key(name), _NO_MEDICINE)
        if entry.ingredient:
            return entry.ingredient
        parts = [part for part in _LISTED.split(name) if part]
        found = [list(self._find(part, in_column=True)) for part in parts]
        if not any(found):
            return name
        # An ambiguous name beside another is its salt or its brand's description.
        return combination(
            ingredient
            for part, medicines in zip(parts, found, strict=True)
            for ingredient in [m.ingredient for m in self.find(part) or medicines]
            or ([part] if _could_be_a_name(part) else [])
        )

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        listed = self.table.entries
        entries = dict(listed) if self._own else listed
        for name, given in self._own.items():
            parts = [p.strip() for p in (name if given is None else given).split("+")]
            ingredient = combination(
                listed.get(name_key(part), _NO_MEDICINE).ingredient or part
                for part in parts
            )
            is_common = listed.get(name, _NO_MEDICINE).kind == "common"
            entry = Entry(ingredient, "common" if is_common else "rare")
            entries[name] = entry if ingredient else _NO_MEDICINE
        return entries

    @cached_property
    def _beginnings(self) -> frozenset[str]:
        own = (name[: m.start()] for name in self._own for m in re.finditer(" ", name))
        return self.table.beginnings.union(own)

    def _find(self, text: str, in_column: bool = False) -> Iterator[Medicine]:
        searched = _without_addresses(text)
        if "#" in text:
            searched = _HASHTAG.sub(self._name_in_hashtag, searched)
        # Gaps and words alternate. Few words begin a name, and the cache knows which.
        pieces = _WORDS_AND_GAPS.split(searched)
        places = compress(count(1, 2), map(self._first_word, pieces[1::2]))
        start = counted = covered = last = 0
        for place in places:
            start += sum(map(len, pieces[counted:place]))
            counted = place
            if start < covered:
                continue
            entry, end = self._longest_name(searched, start, start + len(pieces[place]))
            if entry is None:
                continue
            if entry.kind == "other":
                covered = end
            elif (
                entry.kind != "ambiguous"
                or in_column
                or _has_cue(text, start, end)
                or (last and _IN_A_LIST.fullmatch(text, last, start))
            ):
                last = covered = end = self._after_qualifiers(searched, end)
                yield Medicine(start, end, text[start:end], entry.ingredient)

    def _name_in_hashtag(self, hashtag: re.Match[str]) -> str:
        """Strike out what is joined to a common name, as in #zoloftwithdrawal."""
        tag = hashtag[0]
        if not self._entry(tag.lower()):
            for word in *_CAPITALISED.finditer(tag), *_TAGGED_NAME.finditer(tag):
                if self._entries.get(word[1].lower(), _NO_MEDICINE).kind == "common":
                    return ("\0" * word.start(1) + word[1]).ljust(len(tag), "\0")
        return tag

    def _read_first_word(self, word: str) -> tuple[str, Entry | None] | None:
        """Return a word's key and entry, or None if no name begins with it."""
        key = word.lower()
        entry = self._entry(key) or self._guess(key)
        if key in self._beginnings or (entry and entry.kind != "other"):
            return key, entry
        return None

    def _entry(self, key: str) -> Entry | None:
        return self._entries.get(key) or self._entries.get(key.removesuffix("s"))

    def _guess(self, word: str) -> Entry | None:
        """Return the entry for a misspelling, or for a new generic name."""
        entries = {self._entries[n] for n in self.table.misspellings.nearest(word)}
        if len(entries) == 1 and entries != {_NO_MEDICINE}:
            return entries.pop()
        singular = word.removesuffix("s")
        return Entry(singular, "rare") if GENERIC_NAME.fullmatch(singular) else None

    def _longest_name(
        self, text: str, start: int, end: int
    ) -> tuple[Entry | None, int]:
        """Return the entry and end of the name that begins with this word."""
        key, entry = self._first_word(text[start:end]) or ("", None)
        position = end
        while key in self._beginnings and (token := _NEXT_TOKEN.match(text, position)):
            key, position = f"{key} {name_key(token[1])}", token.end()
            if longer := self._entry(key):
                entry, end = longer, position
        return entry, end

    def _after_qualifiers(self, text: str, end: int) -> int:
        while (
            (token := _NEXT_TOKEN.match(text, end))
            and token[0].removesuffix(token[1]) in ("", " ", "-")
            and token[1].lower() in self.table.qualifiers
        ):
            end = token.end()
        return end


def parse_own_name(line: str) -> tuple[str, str | None]:
    """Return the key of a user's name, and its ingredient if the line gives one."""
    name, separator, ingredient = line.partition("=")
    key = name_key(name)
    if len(key) < 2 or not re.search(r"[^\W\d]", key):
        raise MedsslError(
            f'a medicine is "name" or "name = ingredient", not "{line.strip()}"'
        )
    return key, " ".join(ingredient.lower().split()) if separator else None


def _without_addresses(text: str) -> str:
    """Return a text of the same length, with its links and handles struck out."""

    def strike(address: re.Match[str]) -> str:
        return "\0" * len(address[0])

    if "/" in text or "w." in text:
        text = LINK.sub(strike, text)
    return HANDLES.sub(strike, text) if "@" in text else text


def _could_be_a_name(word: str) -> bool:
    return len(word) >= SHORTEST and word.isalpha() and word not in known_words()


def _has_cue(text: str, start: int, end: int) -> bool:
    before = _CUE_BEFORE.search(text, max(start - 30, 0), start)
    return bool(before or _CUE_AFTER.match(text, end))
