"""Tell a writer's own words from what a platform, a repost or a quotation adds."""

import re

from ..deleted import DELETED
from .links import HANDLES, LINK

_ADDED = re.compile(
    rf"(?i:{LINK.pattern}|^\W*rt\b)|(?i:\b(?:rt|mt|via)\W*)?{HANDLES.pattern}:?"
)
_AT_THE_ENDS = re.compile(
    r"""\A[\s"“”]+|["“”]\s*\Z|(?<!\S)#\w+(?:\s+#\w+){0,30}\s*\Z"""
)
_QUOTED_LINE = re.compile(r"^ {0,3}(?:>|&gt;)(?! ?\d).*", re.MULTILINE)
_WORD = re.compile(r"\w+")
_WORD_OR_EMOJI = re.compile(r"[\w\u2600-\U0001faff]")
_RETWEET = re.compile(r"\W*rt\b", re.IGNORECASE)
_OPENING_WORDS = 10
"""A retweet that is cut at 140 characters keeps at least these."""
_SHORT_REVIEW_WORDS = 5
"""Many people write a review such as "weight gain", and none has copied another."""


def without_addresses(text: str) -> str:
    """Return a text of the same length, with spaces for links, handles and "RT"."""
    return _ADDED.sub(_spaces, text)


def without_decoration(text: str) -> str:
    """Also put spaces for enclosing quotation marks, and for hashtags at the end."""
    return _AT_THE_ENDS.sub(_spaces, without_addresses(text))


def without_quoted_lines(text: str) -> str:
    """Put spaces for the lines that begin with ">", unless there are no others."""
    if ">" not in text and "&gt;" not in text:
        return text
    own = _QUOTED_LINE.sub(_spaces, text)
    return text if own.isspace() else own


def has_words(text: str) -> bool:
    """Return whether a text is more than punctuation, or a platform's "[deleted]"."""
    return bool(_WORD_OR_EMOJI.search(text)) and text.strip() not in DELETED


def repost_key(text: str, reviewed: str | None, writer: str) -> str:
    """Return a key that a post shares with its reposts and copies.

    It ignores case, punctuation, handles, links and "RT".
    reviewed: The ingredient that the post is a review of.
    writer: What tells short reviews apart, such as the author.
    """
    words = _words(text)
    is_short_review = reviewed and len(words) <= _SHORT_REVIEW_WORDS
    return "\n".join([reviewed or "", writer if is_short_review else "", *words])


def opening_key(text: str) -> str:
    """Return a key that a post shares with a retweet of it that is cut short."""
    return "\n".join(_words(text)[:_OPENING_WORDS])


def is_cut_retweet(text: str) -> bool:
    """Return whether a text begins with "RT" and ends in an ellipsis."""
    return bool(_RETWEET.match(text)) and text.rstrip('"” \r\n').endswith(("…", "..."))


def _words(text: str) -> list[str]:
    return _WORD.findall(without_addresses(text).casefold())


def _spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])
