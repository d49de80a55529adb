"""Judge whether two words that lie near each other belong to one phrase.

A shape is the kinds of the two words and of all between (see `lexicon.KINDS`). In
the rules the two ends are capitals: "long fingers and toes" is `QscS` for Long toe.
No rule lets a negation, a word such as "normal" or a stop lie between.
"""

import re
from enum import IntEnum
from functools import lru_cache

from ...limits import REMEMBERED_WORDS
from .lexicon import SPACE
from .names import bare


class Link(IntEnum):
    """How two words of a name are joined in the text, the safest first."""

    ADJACENT = 0
    GLUED = 1
    """hypoplasia of the thumb; the ears are small"""
    MODIFIED = 2
    """pain in the left knee"""
    STACKED = 3
    """long, slender fingers"""
    SHARES_FIRST = 4
    """cleft lip and palate"""
    SHARES_LAST = 5
    """palmar and plantar pits"""
    NARROWED = 6
    """edema of the lower eyelid"""
    ATTACHED = 7
    """fingers with clinodactyly"""
    DISTANT = 8
    """recurrent encapsulated bacterial infections"""


Joint = tuple[str, Link | None]
"""What stands between two words, and how it joins them, if it does."""

COORDINATED = frozenset({Link.SHARES_FIRST, Link.SHARES_LAST})

_PARTS = {
    "ANY": "[A-Z]",
    "PLACE": "[SAYD]",
    "AND": "(?:,?c|/)",
    "SEP": "(?:,?c|[/,])",
    # Words that may stand before a noun, and those that lead from a finding to it.
    "PRE": "(?:[tm]|m-m|mcm|mpm|zo)*",
    "OF": "(?:m*v*m*[op])",
    "IS": "(?:m*v(?:[vmt]|pv|mpm)*)",
    # Another conjunct.
    "QUAL": "(?:m*(?:[qjuyxs]-|[qjuy])?[qj]z?)",
    "SITE": "(?:[tmy]*(?:[sadxy]-?){0,2}[sady])",
    "FIND": "(?:m*q?l)",
}
_RULES = [
    # low-set; toes 2,3
    (Link.ADJACENT, "{ANY}-?{ANY}|D[,/c~]D"),
    # atrophy of the iris; tip of the nose
    (Link.GLUED, "[LXMZ]v*[op]t?[SAXYDMJL]|Qot?[SAXYDL]|QpZ|Sot?[SAYDM]"),
    # the ears are small
    (Link.GLUED, "[SXLD]v+[QJM]|[SX]fv[QJ]"),
    # short left thumb; neck slightly short
    (Link.MODIFIED, "[QLJMAYD]m(?:[-cp]?m)*{ANY}|Mcm{ANY}|[SX]m+[QLM]"),
    # elevated levels of lactate; cupped-appearing ears
    (Link.MODIFIED, "Q-?[zv]o?{PRE}[SAYX]|[SAX]z(?:{IS}?Q|L)|[SAY]zL"),
    # pain in the left knee
    (Link.MODIFIED, "(?:[LX]z?|Qz){OF}{PRE}[SAXYD]|So{PRE}[SAYD]"),
    # the neck was somewhat short
    (Link.MODIFIED, "[SXL]{IS}[QJ]"),
    # wasting (atrophy) of muscles
    (Link.MODIFIED, r"[LQXSAJ]\([a-fh-mo-z]\)(?:{IS}|[op]t?)?{ANY}"),
    # long, slender fingers
    (Link.STACKED, "[QJ](?:,?{QUAL}){{1,3}}m*[SAXYDJ]|[QJ],m*[QJ]"),
    # recurrent severe bacterial infections
    (Link.STACKED, "[QJM](?:,?[qjm]){{1,2}}L|M,[QJ]|J,?jX"),
    # ears small low-set
    (Link.STACKED, "[SX]{IS}?{QUAL}Q"),
    # broad and short thumbs
    (Link.SHARES_LAST, "[QJ](?:,?{QUAL}){{0,3}}{AND}{QUAL}{{1,2}}m*[SAXYDL]"),
    # palmar and plantar pits
    (Link.SHARES_LAST, "{PLACE}[-~]?(?:,{SITE}){{0,4}}{AND}{SITE}[LSAX]"),
    # thumbs and halluces are broad
    (Link.SHARES_LAST, "{PLACE}(?:,{SITE}){{0,4}}{AND}{SITE}{IS}Q"),
    # atrial and ventricular septal defects
    (Link.SHARES_LAST, "[AJ](?:,[ajxsu]){{0,4}}{AND}[ajxsu][LX]|[SAJX]{AND}j[LXS]"),
    # speech and motor delay
    (Link.SHARES_LAST, "[XS](?:,[xsa]){{0,3}}{AND}[xsa](?:{IS}Q|L)"),
    # weakness and wasting of the muscles
    (Link.SHARES_LAST, "L(?:,{FIND}){{0,3}}{AND}{FIND}{OF}{PRE}[SAYDX]"),
    # the ears are low-set and cupped
    (Link.SHARES_FIRST, "[SX]{IS}?(?:{QUAL}{SEP}){{1,3}}m*[QMY]"),
    # abnormalities of the heart, lungs and kidneys
    (Link.SHARES_FIRST, "(?:[QJL]|[LX]{OF})(?:{SITE}{SEP}){{1,5}}{OF}?{PRE}{PLACE}"),
    # broad and short fingers and toes
    (
        Link.SHARES_FIRST,
        "Q(?:,?{QUAL}){{0,2}}(?:{AND}{QUAL})?(?:{SITE}{SEP}){{1,5}}{OF}?{PRE}{PLACE}",
    ),
    # branchial fistulas or cysts
    (Link.SHARES_FIRST, "[SAJ](?:{FIND},){{0,3}}{FIND}{AND}m*L"),
    # elevated lactate and pyruvate
    (Link.SHARES_FIRST, "(?:Q|L{OF})(?:[xsau]{{1,3}}{SEP}){{1,4}}[XSA]"),
    # edema of the lower eyelid
    (Link.NARROWED, "(?:[QJ]|L{OF}?){PRE}[yd](?:[-,c/]?[yd]){{0,2}}m*[SA]"),
    # knee joint pain
    (Link.NARROWED, "[SA][sa]L|[YD]s[SA]|L{OF}{PRE}[sy]o{PRE}S"),
    # fingers with clinodactyly; hearing loss, sensorineural; lost her appetite
    (Link.ATTACHED, "S,?w{PRE}[QL]|Sf?{IS}[QL]|Sw{PRE}J|L,m*[JA]|LtX"),
    # systolic ejection murmur
    (Link.DISTANT, "[QJMAYXS](?:-?[qjmaysxud]){{1,3}}-?[LSAXQJ]"),
    # tumor in the deep layers of skin
    (Link.DISTANT, "[LS]{OF}{PRE}(?:[qjmaysxud][-o]?t?){{1,3}}[SAD]"),
]
# With its group at the end, a rule is passed over at its first letter.
_ANY_RULE = re.compile("|".join(f"(?:{rule})()" for _, rule in _RULES).format(**_PARTS))

# What shows that a conjunct is an item of its own, from the words beyond it.
_ITEM = r"[-tmysadxuqjl]{1,6}"
_LIST_GOES_ON = re.compile(rf"[saxl]?(?:,{_ITEM}){{0,5}},?[c/]")
_HAS_OWN_PREDICATE = re.compile(r"(?:(?:,[tmys]+){0,4},?c[tmys]+)?m*(?:v[vm]*[qng]|g)")
_HAS_OWN_HEAD = re.compile(r"(?:[qg]|[op]t)[my]*[SAX]|v[vm]*Q")
_CONTEXT = 24


def is_conjunct(link: Link, kinds: str, first: int, last: int, *, opens: bool) -> bool:
    """Whether a coordination holds, given what stands before and after it.

    `opens` says that the first word is also the first of the name.
    """
    between = kinds[first + 1 : last]
    # Two items are not joined by ", and", so that comma parts two phrases.
    has_lone_comma = ",c" in between and between.count(",") == 1
    if link == Link.SHARES_FIRST:
        after = kinds[last + 1 : last + _CONTEXT].replace(SPACE, "")
        if has_lone_comma or _HAS_OWN_PREDICATE.match(after):
            return False
        is_closed = "c" in between or "/" in between or kinds[last] in "qm"
        return is_closed or bool(_LIST_GOES_ON.match(after))
    before = kinds[max(0, first - 5) : first].replace(SPACE, "")
    if has_lone_comma and not re.search(",[tmyqa]*$", before):
        return False
    return not (opens and _HAS_OWN_HEAD.search(before + kinds[first].upper()))


@lru_cache(maxsize=REMEMBERED_WORDS // 8)
def joint_of(shape: str) -> Joint:
    between = shape[1:-1].replace(SPACE, "").replace("c/c", "c")  # and/or
    found = _ANY_RULE.fullmatch(shape[0].upper() + between + shape[-1].upper())
    link = _RULES[found.lastindex - 1][0] if found and found.lastindex else None
    return bare(shape[1:-1]), link
