"""Exports from Twitter, Bluesky, Mastodon and Reddit become tables of `id`, `text`, `author` and a point.

`PLATFORMS` says where each keeps these. `unwrap` finds the posts in a JSON object, and `exported_posts`
takes their fields.
"""

import html
import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from isogloss.posts.columns import find_column, find_columns
from isogloss.tables.json import RAGGED
from isogloss.tables.table import Record, as_column, as_text, dig, nested_field, python_values

GONE = ("[deleted]", "[removed]")
# What Reddit leaves in place of a text or a title.
_REMOVED = re.compile(r"\[(deleted|removed|deleted by user| ?Removed by (Reddit|moderator)\b.*)\]\s*")
_TOWN_TYPES = ("city", "neighborhood", "poi")
_TOWN_DEGREES = 1  # the widest box that passes for a town's, where a file does not give the type of place


class Platform(NamedTuple):
    """Each list names fields, nested ones as `a.b`. The first field that a row has counts."""

    # A file is this platform's if it has all the fields of one mark. A mark's first field is not passed
    # on, so that what we write is never taken for an export and unescaped again.
    marks: list[list[str]]
    id: list[str]
    text: list[str]
    author: list[str]
    plain_text: Callable[[str], str] = str
    title: str = ""  # goes before the text
    original: str = ""  # the post that a repost repeats, whose words, author and place these are
    point: str = ""  # longitude, latitude
    reversed_point: str = ""
    box: str = ""  # around the place that the author chose
    place_type: str = ""


def _unescaped(text: str) -> str:
    """Twitter and Reddit escape just these three, so `&copy=1` in a link must stay."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _from_twarc_csv(text: str) -> str:
    return _unescaped(text.replace("\\n", "\n"))


def _from_html(text: str) -> str:
    """Mastodon's server cleans its HTML down to a few simple tags."""
    lines = re.sub(r"<br\s*/?>|</li>", "\n", re.sub(r"</(p|blockquote|pre|h\d)>", "\n\n", text))
    return html.unescape(re.sub(r"<[^<>]*>", "", lines)).strip()


_V2_MARK = "edit_history_tweet_ids"
_REFERENCES = ("referenced_posts", "referenced_tweets")

TWITTER_V1 = Platform(  # an account's archive too
    marks=[
        ["id_str", field]
        for field in ("full_text", "truncated", "retweet_count", "user.id_str", "user.screen_name", "place")
    ]
    + [["id_str", "coordinates"], ["id_str", "retweeted_status"], ["extended_tweet.full_text"]],
    id=["id_str", "id"],
    text=["extended_tweet.full_text", "full_text", "text"],
    author=["user.id_str", "user.id", "user.screen_name"],
    plain_text=_unescaped,
    original="retweeted_status",
    point="coordinates.coordinates",
    reversed_point="geo.coordinates",
    box="place.bounding_box.coordinates",
    place_type="place.place_type",
)
TWITTER_V2 = Platform(  # X's present names say `post` where the older ones say `tweet`
    marks=[[_V2_MARK], ["edit_history_post_ids"]]
    + [["geo.place_id"], ["geo.coordinates.coordinates"], ["geo.geo.bbox"]]
    + [
        ["author_id", field]
        for field in (*_REFERENCES, "public_metrics", "note_tweet", "note_post", "__twarc")
    ],
    id=["id"],
    text=["note_post.text", "note_tweet.text", "text"],
    author=["retweeted_user_id", "author_id", "author.id"],
    plain_text=_unescaped,
    original="retweeted_status",
    point="geo.coordinates.coordinates",
    box="geo.geo.bbox",
    place_type="geo.place_type",
)
TWARC_CSV = TWITTER_V2._replace(
    marks=[
        ["geo.coordinates.coordinates"],
        ["geo.geo.bbox"],
        ["__twarc.version"],
        ["public_metrics.like_count"],
    ],
    plain_text=_from_twarc_csv,
)
BLUESKY = Platform(
    marks=[["record.text", "uri"], ["record.text", "author.did"], ["value.text", "uri"], ["time_us", "did"]],
    id=["uri"],
    text=["record.text", "value.text", "commit.record.text"],
    author=["author.did", "did", "author.handle"],
)
MASTODON = Platform(
    marks=[["content", "account.id"], ["content", "account.acct"], ["content", "attributedTo"]],
    id=["uri", "id"],  # each server has ids of its own for the same post and the same person
    text=["content"],
    author=["account.uri", "account.url", "account.id", "account.acct", "attributedTo"],
    plain_text=_from_html,
    original="reblog",
)
REDDIT = Platform(
    marks=[["body", "subreddit"], ["body", "link_id"], ["selftext", "title"]],
    id=["id"],
    text=["body", "selftext"],
    author=["author"],
    plain_text=_unescaped,
    title="title",
)
PLATFORMS = [TWITTER_V1, TWITTER_V2, BLUESKY, MASTODON, REDDIT]

# Where an API's answer keeps its list of posts, and where an item of such a list keeps its post.
_PAGES = ["data", "data.children", "statuses", "posts", "feed", "records", "orderedItems"]
_WRAPPERS = ["data", "tweet", "post", "object", "payload"]
_OUTER_KEYS = {path.partition(".")[0] for path in _PAGES + _WRAPPERS} | {
    *_REFERENCES,
    "commit",
    "rkey",
    "replies",
}


def unwrap(record: Record, text_column: str | None = None) -> list[Any]:
    """The posts in one JSON object."""
    if _OUTER_KEYS.isdisjoint(record):
        return [record]
    texts = [text_column] if text_column else find_columns("text", record)
    if not any(isinstance(dig(record, name), str) for name in texts):
        if {"includes", "matching_rules"} & record.keys() or dig(record, "meta.result_count"):
            return _twitter_page(record)
        for path in _PAGES:
            if isinstance(page := dig(record, path), list) and all(isinstance(item, dict) for item in page):
                return [post for item in page for post in unwrap(item, text_column)]
        for key in _WRAPPERS:
            if isinstance(post := record.get(key), dict):
                record = _without(record, key) | post
                break
    commit = record.get("commit", record)  # Jetstream's first version nests it, and its second does not
    if (key := dig(commit, "rkey")) and "did" in record:  # it gives the id in parts
        return [record | {"uri": f"at://{record['did']}/{dig(commit, 'collection')}/{key}"}]
    if "body" in record and "replies" in record and {"subreddit", "link_id"} & record.keys():
        replies = [post for reply in _objects(record["replies"]) for post in unwrap(reply, text_column)]
        return [_without(record, "replies") if replies else record, *replies]
    return [_with_includes(record, {}, {})]


def _without(record: Record, key: str) -> Record:
    return {name: value for name, value in record.items() if name != key}


def _objects(value: Any) -> list[Record]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def _twitter_page(page: Record) -> list[Record]:
    places, posts, tweets = (
        {str(item.get("id")): item for item in _objects(dig(page, f"includes.{kind}"))}
        for kind in ("places", "posts", "tweets")
    )
    tweets |= posts
    return [{_V2_MARK: []} | _with_includes(tweet, places, tweets) for tweet in _objects(page.get("data"))]


def _with_includes(tweet: Record, places: dict[str, Record], tweets: dict[str, Record]) -> Record:
    """A tweet of API v2, with its place and the tweet that it repeats inside it."""
    if place := places.get(str(dig(tweet, "geo.place_id"))):
        tweet = tweet | {"geo": place | tweet.get("geo", {})}
    for other in (other for key in _REFERENCES for other in _objects(tweet.get(key))):
        original = tweets.get(str(other.get("id")), other)
        if other.get("type") == "retweeted" and "text" in original:
            tweet = tweet | {TWITTER_V2.original: _with_includes(original, places, {})}
    return tweet


def find_platform(table: pd.DataFrame, text_column: str | None) -> Platform | None:
    own_text = "text" in table and table["text"].notna().any()
    for platform in PLATFORMS if table.attrs.get(RAGGED) else [TWARC_CSV, *PLATFORMS]:
        marked = any(all(_has(table, path) for path in mark) for mark in platform.marks)
        has_text = text_column or any(_has(table, path) for path in platform.text)
        if marked and has_text and ("text" in platform.text or not own_text):
            return platform
    return None


def _has(table: pd.DataFrame, path: str) -> bool:
    return path in table or nested_field(table, path) is not None


def exported_posts(table: pd.DataFrame, platform: Platform, text_column: str | None) -> pd.DataFrame:
    """The text is null in a row that is no post: a notice, a like, or what a deleted post leaves."""
    if text_column and text_column not in platform.text:
        platform = platform._replace(text=[text_column], title="")
    used = [*platform.id, *platform.text, *platform.author, platform.title, platform.point, platform.box]
    fields = [*used, platform.original, platform.reversed_point, platform.place_type]
    needed = [name for name in table if name and any(f"{path}.".startswith(f"{name}.") for path in fields)]
    columns = [python_values(table[name]) for name in needed]
    rows = [dict(zip(needed, cells, strict=True)) for cells in zip(*columns, strict=True)]
    rows = rows or [{}] * len(table)
    posts = [original if isinstance(original := row.get(platform.original), dict) else row for row in rows]
    lines = pd.RangeIndex(len(table))
    found = {
        "id": as_text([_first(row, platform.id) for row in rows], lines),
        "text": as_column([_text(post, platform) for post in posts], lines),
        "author": as_text([_first(post, platform.author) for post in posts], lines),
    }
    if platform.point and not find_column("latitude", table.columns):
        points = np.array([_point(post, platform) for post in posts]).reshape(-1, 2)
        found |= {"latitude": pd.Series(points[:, 1]), "longitude": pd.Series(points[:, 0])}
    if not any(name in table for name in platform.id) and found["id"].isna().all():
        del found["id"]
    if find_column("author", table.columns) and not any(_has(table, path) for path in platform.author):
        del found["author"]  # the file names them in a column of its own
    spent = {*found, *used, *(mark[0] for mark in platform.marks)} - ({"author"} - found.keys())
    others = table.drop(columns=[name for name in table if name in spent])
    return pd.concat([pd.DataFrame(found), others.reset_index(drop=True)], axis=1).set_axis(table.index)


def _first(post: Record, paths: list[str]) -> Any:
    return next((value for path in paths if (value := dig(post, path)) not in (None, "")), None)


def _text(post: Record, platform: Platform) -> Any:
    text, title = _first(post, platform.text), post.get(platform.title)
    if isinstance(text, dict | list):
        return text  # to be refused with its line
    parts = [str(part) for part in (title, text) if part and not _REMOVED.fullmatch(str(part))]
    if not parts and (text or title or all(dig(post, path) is None for path in platform.text)):
        return None
    return platform.plain_text("\n".join(parts))


def _point(post: Record, platform: Platform) -> tuple[float, float]:
    """Longitude and latitude: the exact ones, or else the middle of a town."""
    for path, order in (platform.point, 1), (platform.reversed_point, -1):
        if len(point := _corners(post, path)) == 1 and point.any():
            east, north = point[0, ::order]
            return east, north
    if len(corners := _corners(post, platform.box)):
        low, high = corners.min(axis=0), corners.max(axis=0)
        place_type = dig(post, platform.place_type)
        if place_type in _TOWN_TYPES if place_type else (high - low).max() <= _TOWN_DEGREES:
            east, north = ((low + high) / 2).round(8)
            return east, north
    return np.nan, np.nan


def _corners(post: Record, path: str) -> Any:
    """The pairs of numbers in a field, however they are nested. A CSV file holds them as JSON."""
    value = dig(post, path) if path else None
    if not value:
        return ()
    try:
        return np.array(json.loads(value) if isinstance(value, str) else value, float).reshape(-1, 2)
    except (ValueError, TypeError):
        return ()


def without_repeats(posts: pd.DataFrame, seen: set[int]) -> pd.DataFrame:
    """A repeat loses its text. A post that was edited comes again with its id, and gets `#line` after it."""
    if "id" not in posts or posts["text"].dtype == object:
        return posts
    ids, texts = python_values(posts["id"]), python_values(posts["text"])
    for row, (post_id, text) in enumerate(zip(ids, texts, strict=True)):
        if post_id is None or text is None:
            continue
        if hash((post_id, text)) in seen:
            texts[row] = None
        elif hash(post_id) in seen:
            ids[row] = f"{post_id}#{posts.index[row]}"
        seen.update((hash(post_id), hash((post_id, text))))
    return posts.assign(id=as_text(ids, posts.index), text=as_text(texts, posts.index))
