"""Read growth that is given in standard deviations or centiles."""

import re
from collections.abc import Iterator, Sequence

from .names import Name
from .note import Note
from .quantities import LESS, MORE, Quantity
from .readings import Reading
from .units import CENTILE, SD

_ORDINALS = {"first": 1, "second": 2, "third": 3, "fifth": 5, "tenth": 10}
_ORDINALS |= {"ninetieth": 90, "two": 2, "three": 3, "four": 4, "five": 5}
_FIGURE = rf"\d{{1,3}}(?:[.,]\d{{1,3}})?(?!\d)|{'|'.join(_ORDINALS)}"
_DEVIATIONS = r"sds?\b|s\.d\.?|standard deviations?(?: scores?)?|z[ -]?scores?|z\b"
_CENTILES = r"(?:per)?centiles?|%[ -]?t?ile|pc\b|perc\b"
_SCORE = re.compile(
    rf"(?:(?:(?P<z_first>{_DEVIATIONS})|(?P<centile_first>{_CENTILES}))"
    r"(?:[ :=,]|of |was |is ){0,4})?"
    rf"(?:(?:(?P<less>{LESS})|(?P<more>{MORE})) ?(?:the )?)?"
    r"(?P<p>p(?=\d))?(?P<sign>[-+] ?|minus |plus )?"
    rf"(?P<figure>{_FIGURE})(?P<th> ?(?:st|nd|rd|th)\b)?[ -]?"
    rf"(?:(?P<z>{_DEVIATIONS})(?:'s)?|(?P<centile>{_CENTILES}|%(?= ?[),;])))?"
    r"(?: (?:(?P<below>below|under|less than)|(?P<above>above|over|greater than))\b)?"
)
_LINK = re.compile(
    r"(?:[ \t:=|,;(\[~)]|- |\d[\d.,]{0,6} ?(?:cm|m|kg|g|gm?s?|grams?|lbs?|pounds?|oz"
    r"|ounces?|inch(?:es)?|in|ft|feet|kg/m\^?2|centimet(?:er|re)s|kilograms|['\"])"
    r"(?![a-z/])|\d[\d.]{1,5}(?= ?\()"
    r"|(?:at|by) (?:the )?(?:age (?:of )?)?\d[\d.]{0,3} (?:day|week|month|year)s?"
    r"|(?:was|is|were|are|of|at|on|in|the|a|an|both|all|for|age|and sex|and gender|now"
    r"|birth|well|far|just|still|currently|today|measured|measuring|measures|which"
    r"|corresponding|corresponds|to|with|lies|lay|falls|fell|dropped|remained|remains"
    r"|has|had|been|plots|plotted|tracking|his|her|approximately|about|only|being"
    r"|consistently|patient|child|presentation|examination|admission"
    r"|gestational|i\.e\.)(?![a-z])){0,30}"
)
_JOINER = re.compile(r"(?:[ ,/&]|(?:and|for|in|his|her)\b){1,10}")
_SCORE_FIRST = re.compile(
    r"(?: the (?:mean|median|average))?(?: for age)?"
    r" (?:for|in) (?:both )?(?:his |her )?$"
)
_SCORE_START = re.compile(r"(?<![\w.,+-])[\w<>+-]")
_INTERVAL = re.compile(r" ?(?:-|to |and ) ?(?:the )?")
# "Femur length" and "target height" are endless, so what may come first is listed.
_QUALIFIER = re.compile(
    r"\b(?!(?:his|her|their|the|an?|and|with|for|in|of|s|body|current|standing|adult"
    r"|final|both|but|had|has|was|were|is|showed|shows|revealed|low|short|small|large"
    r"|cm|kg|g|sds?|\w*centile|whose|while|recent|admission|years?|months?|age|birth"
    r"|examination|exam|time|when|today|supine|actual|patient|parameters)[ -]$)"
    r"[a-z]+[ -]$"
)


def find_growth(note: Note, names: Sequence[Name]) -> Iterator[Reading]:
    """Readings for those of the names that are growth measures."""
    text, taken = note.text, 0
    for listed in _lists(note, names):
        readings = _score_first(note, listed, taken) or _scores_last(text, listed)
        if readings:
            taken = max(reading.end for reading in readings)
        yield from readings


def _lists(note: Note, names: Sequence[Name]) -> Iterator[list[Name]]:
    """Group the names of "height, weight and head circumference"."""
    listed: list[Name] = []
    for name in names:
        if not any(test.centiles for test in name.tests):
            continue
        if listed and not _JOINER.fullmatch(note.text, listed[-1].end, name.start):
            yield listed
            listed = []
        if listed and note.text[listed[-1].end : name.start].strip() in ("for", "/"):
            name = name._replace(tests=())  # Weight for height is neither of them.
        if len(listed) < 6 and not _QUALIFIER.search(note.before(name.start, 20)):
            listed.append(name)
    if listed:
        yield listed


def _score_first(note: Note, listed: Sequence[Name], taken: int) -> list[Reading]:
    """Read "below the 3rd centile for height and weight"."""
    text, start = note.text, listed[0].start
    link = _SCORE_FIRST.search(text, max(0, start - 40), start)
    if link is None:
        return []
    for word in _SCORE_START.finditer(text, max(taken, link.start() - 50), start):
        scores = _read_scores(text, word.start())
        if scores and scores[-1].end == link.start():
            return [
                Reading(name, scores, gap=(start, name.start) if index else None)
                for index, name in enumerate(listed)
            ]
    return []


def _scores_last(text: str, listed: Sequence[Name]) -> list[Reading]:
    """One score for all the names, or one for each in order."""
    groups: list[list[Quantity]] = []
    at = listed[-1].end
    while len(groups) < len(listed):
        joiner = _JOINER.match(text, at) if groups else None
        link = _LINK.match(text, joiner.end() if joiner else at)
        scores = _read_scores(text, link.end()) if link else []
        if not scores:
            break
        groups.append(scores)
        at = scores[-1].end + text.startswith(")", scores[-1].end)
    if len(groups) == 1:
        is_shared = not any(map(str.isdigit, text[listed[-1].end : groups[0][0].start]))
        listed = listed if is_shared else listed[-1:]
        groups *= len(listed)
    if len(groups) != len(listed):
        return []
    return [
        Reading(name, scores, gap=(name.end, scores[0].start) if listed[1:] else None)
        for name, scores in zip(listed, groups, strict=True)
    ]


def _read_scores(text: str, at: int) -> list[Quantity]:
    """A score, or the two ends of "3rd-10th centile"."""
    first = _SCORE.match(text, at)
    if first is None:
        return []
    dash = _INTERVAL.match(text, len(first[0].rstrip(" -")) + at)
    last = _SCORE.match(text, dash.end()) if dash and "and" not in dash[0] else None
    found = [first, last] if last and (last["z"] or last["centile"]) else [first]
    scores = [_quantity(each, found[-1]) for each in found]
    return [score for score in scores if score] if all(scores) else []


def _quantity(found: re.Match[str], last: re.Match[str]) -> Quantity | None:
    digits = str(_ORDINALS.get(found["figure"], found["figure"])).replace(",", ".")
    bound = -1 if found["less"] else 1 if found["more"] else 0
    start, end = found.start(), found.start() + len(found[0].rstrip(" -"))
    if last["centile"] or found["centile_first"] or found["p"]:
        return Quantity(start, end, digits, CENTILE, bound)
    if not (last["z"] or found["z_first"]):
        return Quantity(start, end, digits, CENTILE, bound) if found["th"] else None
    sign = (found["sign"] or "").strip()
    if last["below"]:
        # "More than 2 SD below the mean" is less than -2.
        return Quantity(start, end, f"-{digits}", SD, bound if sign else -bound)
    if sign in ("-", "minus"):
        return Quantity(start, end, f"-{digits}", SD, bound)
    # An unsigned "3 SD" has often lost its minus sign. A z-score is signed.
    is_above = sign or last["above"] or ">" in found[0] or found["z_first"]
    return Quantity(start, end, digits, SD, bound) if is_above else None
