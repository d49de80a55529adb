"""Find where sentences start, in prose and in notes laid out by line."""

import re

_BREAKS = r"\n\r\v\f\x85\u2028\u2029"
_BULLETS = "•●▪◦"
LINE_BREAK = re.compile(rf"\r\n|[{_BREAKS}]")

# One leading character class lets the regex engine skip the text in between.
# A decimal point is no candidate.
_CANDIDATE = re.compile(
    rf"[.!?{_BREAKS}{_BULLETS}](?!(?<=\.)\d[\d\W])"
    r"""(?:(?<=[.!?])[.!?]*["'”’)\]]*)?\s*"""
)
_LINE = re.compile(rf"[^{_BREAKS}]*")
_LIST_NUMBER = re.compile(r"\d{1,2}\.[ \t]+")
_LAST_WORD = re.compile(r"[\w.]*")
_ALWAYS_SHORTENED = frozenset(
    "approx cf dr drs e.g eg esp fig figs i.e ie incl mrs prof resp st viz vs".split()
)
_TITLES = frozenset({"Mr", "Ms"})
_SHORTENED_BEFORE_LOWER_CASE = frozenset(
    "abd abn al bil bilat ca dec decr dept dx etc ext fam hr hrs hx inc incr lt mat "
    "max min mo mos mr ms neg pat pos poss prob pt rt sp spp susp sx temp wk wks wt "
    "yr yrs".split()
)
_LIST_ITEM_OR_HEADING = re.compile(
    r"[-–—*•●▪◦+>#|☐☑☒□■]|\[.?\]|\([-+x ]\)|\(?(?:\d{1,2}|[a-z])[.)]\s"
    r"|[^\W\d][\w /&'()-]{0,39}:(?!\d)"
)
_LABEL_IN_LOWER_CASE = re.compile(r"[a-z]\S*(?: \S+){3}")
_UNFINISHED_LINE = re.compile(
    r"(?:,|[^\W\d]-|(?<![:=?-]\s)(?<![:=?/-])\b(?i:an|and|any|are|as|at|but|by|denies"
    r"|denied|for|from|had|has|have|her|his|if|in|is|neither|nor|of|or|the|to|was|were"
    r"|with|without)"
    r"|\b(?i:(?:is|are|was|were|ha[sd]|have|been|with|and|but|showed|shows|did|does)"
    r" not?)|\ba)$"
)
_WRAPPED_WIDTHS = range(50, 133)
_RAGGED_EDGE = 8


def sentence_offsets(text: str) -> list[int]:
    """The character offset of each sentence, the first included."""
    offsets = [0] if text else []
    for candidate in _CANDIDATE.finditer(text):
        start, end = candidate.span()
        if end == len(text) or start <= offsets[-1]:
            continue
        if text[start] in _BULLETS:
            offsets.append(start)
        elif start - offsets[-1] < 3 and _LIST_NUMBER.fullmatch(text, offsets[-1], end):
            continue
        elif _ends_sentence(text, start, end, candidate[0]):
            offsets.append(end)
    return offsets


def _ends_sentence(text: str, start: int, end: int, marks: str) -> bool:
    breaks = 0 if marks.isprintable() else len(LINE_BREAK.findall(marks))
    if breaks > 1:
        return True
    if marks[0] in ".!?":
        if breaks and _starts_entry(text, end):
            return True
        return _is_full_stop(text, start, end, line_ends=breaks > 0)
    return not _is_wrapped(text, start, end)


def _starts_entry(text: str, start: int) -> bool:
    """Whether a line opens with a bullet, a check box or a label."""
    entry = _LIST_ITEM_OR_HEADING.match(text, start)
    return entry is not None and not _LABEL_IN_LOWER_CASE.match(entry[0])


def _is_full_stop(text: str, start: int, end: int, *, line_ends: bool) -> bool:
    before = text[max(0, start - 12) : start]
    following = text[end]
    is_spaced = text[end - 1].isspace()
    if text[start] != ".":
        # "?seizures" and "(?) seizures" mark doubt within a sentence.
        return line_ends or (is_spaced and (before[-1].isalnum() or before[-1] == ")"))
    if text.startswith("...", start) and not line_ends:
        # Dots lead from a label to its value, and trail off in speech.
        return False
    last_word = _LAST_WORD.match(before[::-1])
    written = last_word[0][::-1] if last_word else ""
    word = written.lower()
    if written in _TITLES or (
        word in _ALWAYS_SHORTENED and written not in ("ST", "DR")
    ):
        return False
    if not is_spaced:
        # A forgotten space, as against p.Arg12Cys or www.example.org.
        return len(word) > 2 and "." not in word and text[end : end + 2].istitle()
    if following.isupper() or (line_ends and not following.islower()):
        return True
    if word == "no":
        return not following.isdigit()
    is_initial = word.isalpha() and len(word) == 1 and not line_ends
    is_dotted = "." in word and not word[0].isdigit()
    return not (is_initial or is_dotted or word in _SHORTENED_BEFORE_LOWER_CASE)


def _is_wrapped(text: str, start: int, end: int) -> bool:
    """Whether a single line break falls inside a sentence, as in hard-wrapped text."""
    if _starts_entry(text, end):
        return False
    before = text[max(0, start - _WRAPPED_WIDTHS.stop) : start]
    whole_line = before.splitlines()[-1]
    line = whole_line.rstrip()
    is_long = len(line) >= _WRAPPED_WIDTHS.start
    may_go_on = text[end].islower() or is_long
    if _UNFINISHED_LINE.search(line, max(0, len(line) - 20)):
        # A short line in a list may end so too: "Denies", "Vitamin A", "Follow up in".
        return may_go_on or " " in line.strip() or line[-1] in ",-"
    if not is_long or len(whole_line) not in _WRAPPED_WIDTHS or line[-1] == ":":
        return False
    found = _LINE.match(text, end, end + 2 * _WRAPPED_WIDTHS.stop)
    following = found[0].rstrip() if found else ""
    if not (following[:1].islower() or (line.isupper() and following.isupper())):
        return False
    # A line that stops well short of the next one was ended on purpose.
    return len(line) + len(following.split()[0]) + _RAGGED_EDGE >= len(following)
