"""Tell from the words around a reading whether it is a result, and of what."""

import re
from functools import lru_cache

from .note import Note, fold, passages
from .readings import Reading
from .table import Test

_SPECIMEN = re.compile(
    r"\b(?:(?P<blood>serum|plasma|labs|laboratory|cbc|fbc|bmp|cmp|abg|ha?emogram"
    r"|(?<!urine )(?<!urinary )(?:electrolytes|chemistr(?:y|ies))|metabolic panel"
    r"|(?:arterial|venous|peripheral|whole|the) blood|blood(?=:?\s*\n)"
    r"|(?<!white )blood (?:tests?|counts?|work|gas(?:es)?|glucose|sugars?"
    r"|results|urea))"
    r"|(?P<csf>csf|cerebrospinal(?: fluid)?|spinal (?:fluid|tap)|lumbar puncture|lp)"
    r"|(?P<urine>urinalysis|u/?a|dipstick|urin(?:e|ary)(?! (?:output|out|culture|tox"
    r"|drug|preg|tract|freq|urg|incont|retent|symp|cath|bladder|infect|hcg|is|was"
    r"|and)|[,.]))|(?P<sweat>sweat)"
    r"|(?P<other>(?:pleural|ascitic|peritoneal|synovial|joint|pericardial|amniotic"
    r"|cyst|drain|the) fluid|fluid(?= analysis| studies|:)|\w+centesis|aspirat(?:e|ion)"
    r"(?! pneum)|dialysate|lavage|bal|marrow|stool(?= studies| analysis|:)|semen))\b"
)
_BRACKETED = re.compile(r"\([^()]*\)(?=[,;.]| and)")
_HEADING_GAP = re.compile(r":\s*\n")
_FINISHED = re.compile(r"\b(?:normal|negative|unremarkable|clear)\b")
_SPECIMEN_AFTER = re.compile(r" in (?:the )?")
_ANOTHER_KIND = re.compile(
    r"(?:\b(?:fo?etal|maternal|cord|dietary|vitamin|anti|non|pre|mean|median|delta"
    r"|fa?ecal|stool|salivary|gastric|vaginal|pleural|ascitic|synovial|fluid|hepatic"
    r"|liver|tissue|intravenous|iv|supplemental|given?|received?|taking|takes|started"
    r"|administered|infused|containing|contains|expected|predicted|activity in"
    r")[ -]|[a-z]{3}/|[a-z]-to-)$"
)
_CONDITION = re.compile(
    r"\b(?:if|unless|until|should|whenever|goals?|targets?|targeting|aim(?:ing)?|keep"
    r"|(?<!to )maintain|to maintain|titrated?|threshold|cut-?off|defined as|criteri"
    r"(?:a|on)|in case|hold|prn|as needed|solution|desired)\b"
)
_RULE = re.compile(
    r"(?<!able )(?<!cant )\bfor (?:an? |any )?$"
    r"|\b(?:when|call|notify|return|avoid|any|patients|those|subjects|women|men"
    r"|children|transfuse|treat|watch|seek)\b"
)
_CLAUSE_START = re.compile(r";|\n(?![a-z]{1,12}\b(?![:\d]| \d))|\b(?:but|however)\b")
_OWN_GOAL = re.compile(r"\([^()]*\)|\b(?:at|above|below|to) (?:goal|target)\b")
_DIFFERENCE_BEFORE = re.compile(
    r"\b(?:drop|fall|decrease|decline|reduction|rise|increase|change|difference"
    r"|variation|improvement)s? (?:in|of) (?:\w+ ){0,2}$"
)
_NOT_A_RESULT_AFTER = re.compile(
    r" ?(?:±|\+/-|[(\[;,] ?(?:95 ?% ?)?(?:ci|iqr)\b|(?:(?:lower|higher|less|more"
    r"|greater) than|(?:above|below) (?:the |his |her )?(?:baseline|upper|lower)"
    r"|drop|fall|rise|increase|decrease|(?:(?:was|were) )?(?:given|infused"
    r"|administered|added|started)|infusion|solution|(?:is|as) (?:the |a |our )?"
    r"(?:goal|target))\b)"
)
_SIDES = dict.fromkeys(["elevated", "raised", "high", "prolonged"], 1)
_SIDES |= dict.fromkeys(["low", "depressed", "suppressed"], -1) | {"normal": 0}
_MODIFIERS = {"serum", "plasma", "blood", "total", "fasting"}
# In "Na 130 low K 4.0" the adjective belongs to the result before it.
_ENDS_RESULT = re.compile(r"(?:[\d%]|/\w+|^is|^was)$")
_EXTREMES = {"as", "to", "from", "a"}


def is_result(note: Note, reading: Reading, test: Test) -> bool:
    """Whether this is the test's result, not a goal, dose, change or namesake."""
    text, start = note.text, reading.start
    passage = note.passage_before(start, 200)
    if _ANOTHER_KIND.search(note.before(reading.name.start, 20)) and not reading.gap:
        return False
    if _NOT_A_RESULT_AFTER.match(text, reading.end):
        return False
    link = text[reading.name.end : reading.values[0].start]
    if _DIFFERENCE_BEFORE.search(passage[-40:]) and not re.search("to|from", link):
        return False
    clause = _OWN_GOAL.sub("", _CLAUSE_START.split(passage)[-1])
    if _CONDITION.search(clause) or (reading.values[0].bound and _RULE.search(clause)):
        return False
    if test.unless and _any_of(test.unless).search(passage + text[start : reading.end]):
        return False
    return test.specimen is None or test.specimen == _specimen(note, reading)


def described_as(note: Note, reading: Reading) -> int | None:
    """1, -1 or 0 for "elevated ALT of 45", "was low at 3.4" or "was normal at"."""
    if reading.flag is not None or reading.is_change or reading.gap:
        return reading.flag
    name = reading.name
    link = note.text[name.end : reading.values[0].start].replace("-", " ").split()
    if sides := [_SIDES[word] for word in link if word in _SIDES]:
        # "As low as 140" and "a high of 140" compare a value with its neighbours.
        is_extreme = not _EXTREMES.isdisjoint(link)
        return None if is_extreme else min(sides, key=abs)
    words = note.before(name.start, 40).rstrip(" ").split(" ")
    *_, earlier, adjective = "", "", *(w for w in words if w not in _MODIFIERS)
    if adjective in _SIDES and not _ENDS_RESULT.search(earlier):
        return _SIDES[adjective]
    return None


def _specimen(note: Note, reading: Reading) -> str | None:
    """The specimen last named, or blood. None where it may be either."""
    text = note.text
    suffix = _SPECIMEN_AFTER.match(text, reading.end)
    if suffix and (found := _SPECIMEN.match(text, suffix.end())):
        return found.lastgroup
    before = note.before(max(reading.name.end, reading.values[0].start), 400)
    before = _HEADING_GAP.sub(":\n", _BRACKETED.sub("", before))
    for distance, passage in enumerate(passages(before)[:-4:-1]):
        named = list(_SPECIMEN.finditer(passage))
        if not named:
            continue
        specimen, rest = named[-1].lastgroup, passage[named[-1].end() :]
        if distance == 0:
            is_finished = "\n" not in rest and _FINISHED.search(rest[:25])
            return "blood" if is_finished and specimen == "urine" else specimen
        # What a tap showed often follows in a sentence of its own.
        is_open = specimen in ("csf", "other") and not _FINISHED.search(rest)
        return None if is_open else "blood"
    return "blood"


@lru_cache(maxsize=256)
def _any_of(words: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(re.escape(fold(word)) for word in words)})\b")
