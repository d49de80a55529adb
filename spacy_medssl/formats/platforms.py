"""Find the text, ID and author in the JSON of X, Bluesky, Mastodon and Reddit."""

import html
import re
from collections.abc import Callable
from typing import Any

from ..deleted import DELETED
from .records import COLUMN_SEPARATOR, value_at

Row = dict[str, Any]

PAGE_KEYS = ("data", "statuses", "posts", "feed")
"""The keys under which a page of results lists its posts."""

_ENVELOPE_KEYS = ("data", "tweet", "post")
_X_NOTICES = frozenset("delete limit scrub_geo status_withheld user_withheld".split())
_LINE_BREAK = re.compile(r"<br ?/?>|</(?:p|li|blockquote|h\d)>")
_TAG = re.compile(r"<[^<>]*>")


class NoPost(Exception):
    """The object holds no post. The message says what it is, in the plural."""


def page_items(row: Row) -> list[Any] | None:
    """Return the posts of a page of results, or None if the object is no page."""
    if row.keys().isdisjoint((*PAGE_KEYS, "meta")):
        return None
    for path in (*PAGE_KEYS, "data.children"):
        items = value_at(row, path)
        if isinstance(items, list) and (not items or isinstance(items[0], dict)):
            return [_with_original(item, row) for item in items]
    return [] if value_at(row, "meta.result_count") == 0 else None


def opened(row: Row) -> Row:
    """Return the keys of an envelope such as `{"data": {...}}` with its post's."""
    for key in _ENVELOPE_KEYS:
        inner = row.get(key)
        if isinstance(inner, dict) and ("text" in inner or _platform_of(inner)):
            return row | _with_original(inner, row)
    return row


def post_keys(row: Row) -> Row:
    """Return the `text`, `id` and `author` of a platform's post, or else nothing.

    A repost has the text and the author of its original.
    """
    platform = _platform_of(row)
    found = platform(row) if platform else {}
    return {key: value for key, value in found.items() if value is not None}


def _platform_of(row: Row) -> Callable[[Row], Row] | None:
    if "id_str" in row or ("full_text" in row and "text" not in row):
        return _x_version_1
    if "author_id" in row or "note_tweet" in row or "referenced_tweets" in row:
        return _x_version_2
    if row.get("text") is not None:
        return None
    if "selftext" in row or ("subreddit" in row and "body" in row):
        return _reddit
    if "account" in row and "content" in row:
        return _mastodon
    if "uri" in row and ("record" in row or "value" in row):
        return _bluesky
    if "did" in row and "kind" in row:
        return _bluesky_event
    return _x_notice if row and row.keys() <= _X_NOTICES else None


def _x_version_1(row: Row) -> Row:
    tweet = row.get("retweeted_status") or row
    return {
        # `text` is cut at 140 characters.
        "text": _first(tweet, "extended_tweet.full_text", "full_text", "text"),
        "id": row.get("id_str"),
        "author": _first(tweet, "user.id_str", "user.id", "user.screen_name"),
    }


def _x_version_2(row: Row) -> Row:
    original = _retweeted(row)
    tweet = original if original and "text" in original else row
    text = _first(tweet, "note_tweet.text", "text")
    return {"text": text, "author": tweet.get("author_id")}


def _retweeted(tweet: Any) -> Row | None:
    """Return a v2 retweet's reference to its original."""
    if not (isinstance(tweet, dict) and "referenced_tweets" in tweet):
        return None
    is_retweet = value_at(tweet, "referenced_tweets.0.type") == "retweeted"
    return value_at(tweet, "referenced_tweets.0") if is_retweet else None


def _with_original(tweet: Any, page: Row) -> Any:
    """A v2 retweet is cut short, and its page may include the whole original."""
    reference = _retweeted(tweet)
    included = reference and value_at(page, "includes.tweets")
    if reference and isinstance(included, list):
        for original in included:
            if isinstance(original, dict) and original.get("id") == reference.get("id"):
                return tweet | {"referenced_tweets": [reference | original]}
    return tweet


def _x_notice(row: Row) -> Row:
    raise NoPost("events that are not posts")


def _reddit(row: Row) -> Row:
    parts = [row.get(key) for key in ("title", "selftext", "body")]
    texts = [part for part in parts if isinstance(part, str) and part not in DELETED]
    if not any(texts):
        raise NoPost("deleted posts")
    return {"text": COLUMN_SEPARATOR.join(filter(None, texts))}


def _mastodon(row: Row) -> Row:
    status = row.get("reblog") or row
    content = value_at(status, "content")
    if isinstance(content, str):
        content = html.unescape(_TAG.sub("", _LINE_BREAK.sub("\n", content))).strip()
    return {"text": content, "author": _first(status, "account.acct", "account.id")}


def _bluesky(row: Row) -> Row:
    return {
        "text": _first(row, "record.text", "value.text"),
        "id": None if "id" in row else row["uri"],
        "author": value_at(row, "author.did"),
    }


def _bluesky_event(row: Row) -> Row:
    kind, key = (value_at(row, f"commit.{name}") for name in ("collection", "rkey"))
    text = value_at(row, "commit.record.text")
    if kind != "app.bsky.feed.post" or text is None:
        raise NoPost("events that are not posts")
    return {"text": text, "id": f"at://{row['did']}/{kind}/{key}", "author": row["did"]}


def _first(row: Any, *paths: str) -> Any:
    return next((v for path in paths if (v := value_at(row, path)) is not None), None)
