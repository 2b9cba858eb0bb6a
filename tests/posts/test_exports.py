"""Every file holds the same two posts, which are model-written."""

import bz2
import gzip
import io
import json
import lzma
import zipfile
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pytest

from isogloss.errors import InputError
from isogloss.posts.read import read_gold, read_posts
from isogloss.posts.stream import stream_rows
from isogloss.posts.write import write_shards
from isogloss.tables import read

CASES = Path(__file__).parent / "cases"
ROME, VENICE = TEXTS = [
    "Daje che stasera se magna bene\ne poi tutti a dormì",
    "Ancuo no go voia de far gnente & stago casa",
]
ESCAPED = VENICE.replace("&", "&amp;")
POINTS = [[41.89, 12.48], [45.44, 12.32]]
TABLE = pd.DataFrame({"text": TEXTS, "latitude": [41.89, 45.44], "longitude": [12.48, 12.32]})
WITHOUT_POINTS = {"bluesky.jsonl", "mastodon.jsonl", "reddit.zst", "tweets.js"}
WITH_AUTHORS = {"twitter-v1.jsonl", "twitter-v2-pages.jsonl", "twarc.csv"} | WITHOUT_POINTS - {"tweets.js"}
TABLES = {
    "feature-ids.geojson",
    "geoparquet-utm.parquet",
    "pandas-columns.json",
    "posts.csv.bz2",
    "sentence-column.csv",
}
each_case = pytest.mark.parametrize(
    "path",
    [CASES / name for name in sorted(WITHOUT_POINTS | WITH_AUTHORS | TABLES)],
    ids=lambda path: path.name,
)


def check(posts, *, points=True, authors=False):
    assert posts["text"].tolist() == TEXTS
    expected = POINTS if points else np.full((2, 2), np.nan)
    np.testing.assert_allclose(posts[["latitude", "longitude"]], expected, atol=1e-7)
    assert posts["author"].fillna("").str[-3:].tolist() == (["501", "502"] if authors else ["", ""])


def pipe(monkeypatch, content):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))


@pytest.fixture
def lines(tmp_path):
    def save(*records):
        (tmp_path / "p.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        return tmp_path / "p.jsonl"

    return save


@each_case
def test_each_case_gives_the_two_posts_by_name_or_piped(path, monkeypatch):
    posts = read_posts(path)
    check(posts, points=path.name not in WITHOUT_POINTS, authors=path.name in WITH_AUTHORS)
    pipe(monkeypatch, path.read_bytes())
    [piped], [named] = stream_rows("-"), stream_rows(path)
    pd.testing.assert_frame_equal(piped, named)
    pd.testing.assert_frame_equal(named[["id", "text"]], posts[["id", "text"]])


@each_case
def test_a_shard_reads_back_as_it_was_written(path, tmp_path):
    write_shards(path, 10, tmp_path / "shards")
    [again], [named] = stream_rows(*(tmp_path / "shards").iterdir()), stream_rows(path)
    pd.testing.assert_frame_equal(again, named, check_dtype=False)


def test_features_keep_their_ids():
    assert read_gold(CASES / "feature-ids.geojson")["id"].tolist() == ["f11", "f12"]


def zipped(content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("folder/posts.csv", content)
        archive.writestr("__MACOSX/folder/._posts.csv", "")
    return file.getvalue()


def long_window_frames(content):
    zstd = read.zstd
    packers = [zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31}) for _ in range(2)]
    parts = content[:30], content[30:]
    return b"".join(
        packer.compress(part) + packer.flush() for packer, part in zip(packers, parts, strict=True)
    )


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, long_window_frames, zipped])
def test_compressed_files_are_read_whole_or_refused(pack, monkeypatch):
    pipe(monkeypatch, packed := pack(TABLE.to_csv(index=False).encode()))
    check(read_posts("-"))
    pipe(monkeypatch, packed[:-9])
    with pytest.raises(InputError, match="Cannot read standard input"):
        read_posts("-")


@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table"])
@pytest.mark.parametrize("indent", [0, 2])
def test_what_pandas_writes(orient, indent, monkeypatch):
    pipe(monkeypatch, TABLE.set_axis(["a", "b"]).to_json(orient=orient, indent=indent).encode())
    check(read_posts("-"))


@pytest.mark.parametrize("name", ["p.gpkg", "p.shp", "p.shp.zip", "p.geojson", "p.geojsonl", "arrow.parquet"])
def test_points_in_any_coordinate_system(name, tmp_path):
    points = geopandas.points_from_xy(TABLE["longitude"], TABLE["latitude"], crs=4326)
    layer = geopandas.GeoDataFrame(TABLE[["text"]], geometry=points).to_crs(3035)
    if name.endswith("parquet"):
        layer.to_parquet(tmp_path / name, geometry_encoding="geoarrow")
    else:
        layer.to_file(tmp_path / name, driver="ESRI Shapefile" if ".shp" in name else None)
    check(read_posts(tmp_path / name))


def place(kind):
    box = [[[12.3, 45.42], [12.3, 45.46], [12.34, 45.46], [12.34, 45.42]]]
    return {"place_type": kind, "bounding_box": {"coordinates": box}}


def test_twitter_s_stream_with_notices_repeats_and_a_retweet(lines, caplog):
    caplog.set_level("INFO", "isogloss")
    point = {"coordinates": ["12.48", "41.89"]}
    first = {"id_str": "1", "text": ROME, "user": {"id_str": "501"}, "coordinates": point}
    original = {"extended_tweet": {"full_text": ESCAPED}, "user": {"id_str": "502"}, "place": place("city")}
    retweet = {"id_str": "2", "text": "RT @b: Ancuo…", "user": {"id_str": "9"}, "retweeted_status": original}
    path = lines({"limit": {"track": 3}}, first, {"delete": {"status": {"id": 7}}}, first, retweet)
    check(read_posts(path), authors=True)
    assert "skipped 3 rows" in caplog.text


@pytest.mark.parametrize("kind", ["country", "admin"])
def test_a_large_place_gives_no_point(kind, lines, tmp_path):
    assert read_posts(lines({"id_str": "1", "text": "a", "place": place(kind)}))["latitude"].isna().all()
    rows = f'1,a,"[12.3, 45.4, 12.4, 45.5]",{kind}\n2,b,"[6.6, 35.5, 18.5, 47.1]",\n'
    (tmp_path / "p.csv").write_text("id,text,geo.geo.bbox,geo.place_type\n" + rows)
    assert read_posts(tmp_path / "p.csv")["latitude"].isna().all()


def test_twitter_s_second_api_streamed_paged_or_flattened(lines):
    town = {"id": "p", "place_type": "city", "geo": {"bbox": [12.3, 45.42, 12.34, 45.46]}}
    long = {"id": "1", "text": "Daje…", "note_tweet": {"text": ROME}, "author_id": "501"}
    long["geo"] = {"coordinates": {"coordinates": [12.48, 41.89]}}
    original = {"id": "0", "text": ESCAPED, "author_id": "502", "geo": {"place_id": "p"}}
    retweet = {
        "id": "2",
        "text": "RT",
        "author_id": "9",
        "referenced_tweets": [{"type": "retweeted", "id": "0"}],
    }
    page = {"data": [retweet], "includes": {"tweets": [original], "places": [town]}}
    path = lines({"data": long, "matching_rules": []}, page, {"meta": {"result_count": 0}})
    check(read_posts(path), authors=True)
    check(read_posts(lines(long, original | {"geo": town | {"place_id": "p"}})), authors=True)


def test_bluesky_s_feed_and_stream(lines):
    feed, events = [], [{"did": "x", "time_us": 1, "kind": "identity"}]
    for author, text in zip(["did:501", "did:502"], TEXTS, strict=True):
        feed.append({"post": {"uri": author, "author": {"did": author}, "record": {"text": text}}})
        for kind, record in ("post", {"text": text}), ("like", {"subject": {}}):
            events.append(
                {"did": author, "time_us": 1, "commit": {"collection": kind, "rkey": "k", "record": record}}
            )
    for records in [{"feed": feed, "cursor": "c"}], events:
        check(read_posts(lines(*records)), points=False, authors=True)


def test_mastodon_s_pages_boosts_and_edits(lines):
    link = '<p>a <a href="x"><span>https://</span><span>b.org</span></a></p><p>&lt;3 l&#39;è</p>'
    status = {"id": "1", "account": {"id": "501"}, "content": link, "reblog": None}
    boost = {"id": "2", "account": {"id": "9"}, "content": "", "reblog": status}
    path = lines([status, boost], [status | {"content": "<p>new</p>"}])
    text = "a https://b.org\n\n<3 l'è"
    for column in None, "content":
        posts = read_posts(path, text_column=column)[["id", "text", "author"]]
        assert posts.to_numpy().tolist() == [["1", text, "501"], ["2", text, "501"], ["1#3", "new", "501"]]


def test_reddit_s_submissions_and_deleted_posts(lines):
    rows = [
        {"id": "a", "author": "u", "subreddit": "s", "title": "T", "selftext": "x &gt; y&copy=1"},
        {"id": "b", "author": "[deleted]", "subreddit": "s", "title": "U", "selftext": "[removed]"},
        {"id": "c", "author": "[deleted]", "subreddit": "s", "body": "[deleted]"},
    ]
    listing = {"kind": "Listing", "data": {"children": [{"kind": "t3", "data": row} for row in rows]}}
    for records in rows, [listing]:
        posts = read_posts(lines(*records))[["text", "author"]].fillna("?")
        assert posts.to_numpy().tolist() == [["T\nx > y&copy=1", "u"], ["U", "?"]]
    assert read_posts(lines(*rows), author_column="subreddit")["author"].tolist() == ["s", "s"]


def test_overlapping_exports_give_each_post_once(lines):
    more = lines(*({"id_str": number, "full_text": text} for number, text in [("12", ESCAPED), ("13", "c")]))
    assert read_posts([CASES / "tweets.js", more])["id"].tolist() == ["11", "12", "13"]


def test_named_and_nested_columns(lines, tmp_path):
    rows = [
        {"text": "other", "data": {"words": text}, "user": {"id": 501 + n}} for n, text in enumerate(TEXTS)
    ]
    pd.DataFrame(rows).to_parquet(tmp_path / "p.parquet")
    for path in lines(*rows), tmp_path / "p.parquet":
        check(read_posts(path, text_column="data.words"), points=False, authors=True)
        [chunk] = stream_rows(path, text_column="data.words")
        assert chunk["input_text"].tolist() == ["other"] * 2
    TABLE[["text"]].set_axis(["Frase"], axis=1).to_csv(tmp_path / "p.csv")
    check(read_posts(tmp_path / "p.csv", text_column="frase"), points=False)


@pytest.mark.parametrize("text", [{"it": "ciao"}, ["ciao"]])
@pytest.mark.parametrize("before", [[], [{"text": "a"}]])
def test_a_text_that_is_an_object_or_a_list_is_refused(text, before, lines):
    with pytest.raises(InputError, match=f"{len(before) + 1}: 'text' is (an object|a list)"):
        list(stream_rows(lines(*before, {"id": 1, "text": text})))
