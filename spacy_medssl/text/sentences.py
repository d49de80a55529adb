"""Find where sentences start, in prose and in notes laid out by line."""

import re

_BREAK = r"\r\n|[\n\r\v\f\x85\u2028\u2029]"
_CANDIDATE = re.compile(
    r"""[.!?][.!?]*["'”’)\]]*\s*|[\n\r\v\f\x85\u2028\u2029]\s*|[•●▪]\s*"""
)
_LINE_BREAK = re.compile(_BREAK)
_LAST_WORD = re.compile(r"[\w.]*$")
_ALWAYS_SHORTENED = frozenset(
    "al approx cf dr drs e.g eg esp fig figs i.e ie incl mr mrs prof resp st viz "
    "vs y.o".split()
)
_SHORTENED_BEFORE_LOWER_CASE = frozenset(
    "abd abn bil bilat ca dec decr etc ext hr hrs inc incr lt max min mo mos ms pt "
    "rt sp spp susp temp wk wks wt yr yrs".split()
)
_LIST_ITEM_OR_HEADING = re.compile(
    r"[-–—*•●▪+>#]|\(?(?:\d{1,2}|[a-z])[.)]\s|[^\W\d][\w /&'()-]{0,39}:(?!\d)"
)
_UNFINISHED_LINE = re.compile(
    r"(?:,|[^\W\d]-|(?<![:=?-]\s)(?<![:=?/-])\b(?i:an|and|any|are|as|at|but|by|denies"
    r"|for|from|had|has|have|in|is|neither|nor|of|or|the|to|was|were|with|without)"
    r"|\b(?:[Tt]here (?:is|are|was|were)|ha[sd]|with|and|but|showed) not?|\ba)$"
)
_WRAPPED_WIDTHS = range(50, 133)


def sentence_offsets(text: str) -> list[int]:
    """The character offset of each sentence, the first included."""
    offsets = [0] if text else []
    for candidate in _CANDIDATE.finditer(text):
        start, end = candidate.span()
        if end < len(text) and start > offsets[-1] and _ends_sentence(text, start, end):
            offsets.append(end)
    return offsets


def _ends_sentence(text: str, start: int, end: int) -> bool:
    breaks = len(_LINE_BREAK.findall(text, start, end))
    if breaks > 1 or text[start] in "•●▪":
        return True
    if text[start] in ".!?":
        if breaks and _LIST_ITEM_OR_HEADING.match(text, end):
            return True
        return _is_full_stop(text, start, end, line_ends=bool(breaks))
    return not _is_wrapped(text, start, end)


def _is_full_stop(text: str, start: int, end: int, *, line_ends: bool) -> bool:
    before = text[max(0, start - 12) : start]
    following = text[end]
    if text[start] != ".":
        # "?seizures" and "(?) seizures" mark doubt within a sentence.
        return text[end - 1].isspace() and before[-1].isalnum()
    last_word = _LAST_WORD.search(before)
    word = last_word[0].lower() if last_word else ""
    if word in _ALWAYS_SHORTENED:
        return False
    if not text[end - 1].isspace():
        # A forgotten space, as against 36.8, p.Arg12Cys or www.example.org.
        return len(word) > 2 and "." not in word and text[end : end + 2].istitle()
    if line_ends or following.isupper():
        return True
    if word == "no":
        return not following.isdigit()
    is_initial = word.isalpha() and len(word) == 1
    is_dotted = "." in word and not word[0].isdigit()
    return not (is_initial or is_dotted or word in _SHORTENED_BEFORE_LOWER_CASE)


def _is_wrapped(text: str, start: int, end: int) -> bool:
    """Whether a single line break falls inside a sentence, as in hard-wrapped text."""
    if _LIST_ITEM_OR_HEADING.match(text, end):
        return False
    before = text[max(0, start - _WRAPPED_WIDTHS.stop) : start]
    line = _LINE_BREAK.split(before)[-1].rstrip()
    if _UNFINISHED_LINE.search(line, max(0, len(line) - 20)):
        return True
    return len(line) in _WRAPPED_WIDTHS and line[-1] != ":" and text[end].islower()
