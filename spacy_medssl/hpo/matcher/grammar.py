"""Judge whether words that lie near each other form one phrase.

A shape is the kinds of a stretch of words (see `lexicon.KINDS`), in capitals for
the words of the name: "long fingers and toes" is `QscS` for Long toe.
"""

import re
from enum import IntEnum
from functools import lru_cache


class Link(IntEnum):
    """How two words of a name are joined in the text, the safest first."""

    ADJACENT = 0
    GLUED = 1
    MODIFIED = 2
    STACKED = 3
    COORDINATED = 4
    NARROWED = 5
    ATTACHED = 6


_PARTS = {
    "ANY": "[A-Z]",
    "AND": "(?:,?c|/)",
    "SEP": "(?:,?c|[/,])",
    "PRE": "(?:[tm]|m-m|mcm)*",
    "OF": "(?:v*[op])",
    "QUAL": "(?:m*(?:[qjuy]-?)?[qj])",
    "SITE": "(?:[tmy]*(?:[sadxy]-?){0,2}[sady])",
    "FIND": "(?:m*q?l)",
}
_RULES = [
    (Link.ADJACENT, "{ANY}-?{ANY}"),
    (Link.ADJACENT, "D[,/c]D"),
    (Link.GLUED, "[LQXM]{OF}t?[SAXYDMJL]"),
    (Link.GLUED, "Sot?[SAYDM]"),
    (Link.GLUED, "[SXLD]v+[QJ]"),
    (Link.GLUED, "[SXLD]v+M"),
    (Link.MODIFIED, "[QLJMAYD]m(?:[-c]?m)*{ANY}"),
    (Link.MODIFIED, "[SX]m+[QLM]"),
    (Link.MODIFIED, "[LQXS]m*{OF}{PRE}[SAXYD]"),
    (Link.MODIFIED, "[SXL]m*v[vm]*[QJ]"),
    (Link.MODIFIED, r"[LQXSA]\([um]\){ANY}"),
    (Link.STACKED, "[QJ](?:,?{QUAL}){{1,3}}m*[SAXYD]"),
    (Link.STACKED, "[QJ],m*[QJ]"),
    (Link.COORDINATED, "[QJ](?:,?{QUAL}){{0,3}}{AND}{QUAL}{{1,2}}m*[SAXYDL]"),
    (Link.COORDINATED, "[SX][vm]*(?:{QUAL}{SEP}){{1,3}}m*[QM]"),
    (Link.COORDINATED, "[QLJ]{OF}?(?:{SITE}{SEP}){{0,4}}{SITE}{AND}{OF}?{PRE}[SAYD]"),
    (Link.COORDINATED, "[QLJ]{OF}?(?:{SITE},){{1,4}}{PRE}[SAYD]"),
    (Link.COORDINATED, "[SAYD]-?(?:,{SITE}){{0,4}}{AND}{SITE}[LSAX]"),
    (Link.COORDINATED, "L(?:,{FIND}){{0,3}}{AND}{FIND}{OF}{PRE}[SAYDX]"),
    (Link.COORDINATED, "[SA](?:{FIND},){{0,3}}{FIND}{AND}m*[LQ]"),
    (Link.COORDINATED, "[JX](?:,[jx]){{0,3}}{AND}[jx][LX]"),
    (Link.COORDINATED, "Q(?:x,){{0,3}}x{AND}X"),
    (Link.NARROWED, "[QLJ]{OF}?{PRE}(?:[yd](?:[c/]?[yd])?|a)m*[SA]"),
    (Link.NARROWED, "[SA][sa]L"),
    (Link.ATTACHED, "S,?w{PRE}[QL]"),
]
_LINKS = [(link, re.compile(rule.format(**_PARTS))) for link, rule in _RULES]


@lru_cache(maxsize=20_000)
def link_between(shape: str) -> Link | None:
    """How the first and last word of a shape are joined, if they are."""
    shape = shape.replace("_", "")
    return next((link for link, rule in _LINKS if rule.fullmatch(shape)), None)
