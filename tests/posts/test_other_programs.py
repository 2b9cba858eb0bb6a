"""Files as other programs write them. The texts are model-written."""

import csv
import json
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

from isogloss.errors import InputError
from isogloss.geo.boundaries import build_area
from isogloss.posts.read import read_posts, read_rows

FILES = Path(__file__).parent / "other_programs"


def cells(path, *columns):
    return read_posts(FILES / path)[list(columns)].to_numpy().tolist()


def saved(path, content):
    path.write_text(content, encoding="utf-8")
    return path


def test_hugging_face_s_classes_have_their_names():
    assert cells("hf-classlabel.parquet", "region")[:3] == [["BS"], ["ZH"], ["BS"]]


def test_r_escapes_quotation_marks():
    assert cells("r-write-table.tsv", "id", "text")[:2] == [["a1", "daje"], ["a2", 'dice "aò" lui']]


def test_r_s_row_names_have_no_header(tmp_path):
    path = saved(tmp_path / "p.tsv", '"text"\t"region"\n"1"\t"daje"\t"Lazio"\n')
    assert cells(path, "text", "region") == [["daje", "Lazio"]]


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize("text", ['"a", b', 'tall 5"', 'a "b"\nc', 'a \\"b\\", "c"', "a\\"])
def test_r_s_quoting_is_told_from_the_usual(text, separator, tmp_path):
    rows = [["text", "id"], [text, "1"]]
    with (tmp_path / "usual").open("w", newline="") as file:
        csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(rows)
    assert cells(tmp_path / "usual", "text", "id") == rows[1:]
    lines = [separator.join('"' + cell.replace('"', '\\"') + '"' for cell in row) for row in rows]
    assert cells(saved(tmp_path / "r", "\n".join(lines)), "text", "id") == rows[1:]


def test_a_geopackage_s_key_is_its_id():
    assert cells("feature-ids.gpkg", "id", "text") == [["7", "xe ora"], ["101", "daje"]]


def test_a_crs_may_follow_the_features():
    points = cells("crs-last.geojson", "latitude", "longitude")
    np.testing.assert_allclose(points, [[41.89, 12.49], [45.46, 9.19]], atol=0.02)


@pytest.mark.parametrize("encoding", ["UTF-8", "CP1252"])
def test_a_shapefile_with_no_cpg_has_the_right_names_or_is_refused(encoding, tmp_path):
    path, names = tmp_path / "p.shp", ["Genève", "Zürich"]
    shapes = [shapely.box(6, 46, 7, 47), shapely.box(7, 46, 8, 47)]
    geopandas.GeoDataFrame({"name": names, "text": names}, geometry=shapes, crs=4326).to_file(
        path, encoding=encoding
    )
    readers = [lambda: list(read_posts(path)["text"]), lambda: list(build_area(str(path), "name").regions)]
    assert [read() for read in readers] == [names, names]
    path.with_suffix(".cpg").unlink()
    for read in readers:
        if encoding == "UTF-8":
            assert read() == names
        else:
            with pytest.raises(InputError, match=r"ends in \.cpg"):
                read()


def test_x_s_present_names():
    assert cells("x-posts.json", "text", "author") == [
        ["inizio del testo lungo, e tutto il resto", "7"],
        ["uè guagliù che ffaje", "nap"],
    ]
    assert cells("x-posts.json", "latitude", "longitude")[1] == [40.85, 14.25]


def test_reddit_s_nested_replies():
    replies = [[f"c{n}", f"commento {n}", f"u{n}"] for n in range(1, 6)]
    assert cells("reddit-thread.json", "id", "text", "author") == [["a", "Titolo\ntesto", "op"], *replies]


def test_reddit_s_removed_posts(tmp_path):
    rows = [
        {"body": "[ Removed by Reddit ]"},
        {"title": "[deleted by user]", "selftext": "[removed]"},
        {"title": "[ Removed by moderator ]", "selftext": ""},
        {"body": "[removed] is all I see"},
    ]
    path = saved(tmp_path / "p.json", json.dumps([row | {"subreddit": "s"} for row in rows]))
    assert cells(path, "text") == [["[removed] is all I see"]]


def test_jetstream_s_second_version():
    assert cells("jetstream-v2.jsonl", "id", "text", "author") == [
        ["at://did:plc:a1/app.bsky.feed.post/k1", "daje regà", "did:plc:a1"],
        ["at://did:plc:a3/app.bsky.feed.post/k3", "xe ora", "did:plc:a3"],
    ]


def test_a_toot_seen_on_two_servers_is_one():
    assert cells("mastodon-two-servers.jsonl", "text", "author") == [["daje", "https://social.example/@ana"]]


def test_an_author_is_one_however_a_file_writes_them(tmp_path):
    first = saved(tmp_path / "a.csv", "text,user\na,@eva\nb,123\nc,1.5\n")
    second = saved(tmp_path / "b.csv", "text,user\nd,Eva\ne,123.0\n")
    assert read_posts([first, second])["author"].tolist() == ["eva", "123", "1.5", "eva", "123"]


def test_fasttext_s_labels(tmp_path):
    posts = cells("fasttext.txt", "region", "text")
    assert posts[0] == ["BS", "und derno go drämmle"]
    assert {region for region, _ in posts} == {"BE", "BS", "ZH"}
    for content in "__label__BE\tu när\n", "u när __label__BE\n", "label,text\n__label__BE,u när\n":
        assert cells(saved(tmp_path / "p.txt", content), "region", "text") == [["BE", "u när"]]
    with pytest.raises(InputError, match="line 1: this post has 2 labels"):
        read_posts(saved(tmp_path / "p.txt", "__label__BE __label__ZH u när\n"))


def test_a_blind_test_named_tsv(tmp_path):
    lines = (FILES / "blind_test.tsv").read_text(encoding="utf-8").splitlines()
    assert read_posts(FILES / "blind_test.tsv")["text"].tolist() == lines
    with pytest.raises(InputError, match="--text-column"):
        read_posts(saved(tmp_path / "p.tsv", "frase\nciao a te\n"))


def test_an_object_of_lists_is_a_table(tmp_path):
    path = saved(tmp_path / "p.json", '{"text": ["a", "b"], "label": ["BE", "ZH"]}')
    assert cells(path, "text", "region") == [["a", "BE"], ["b", "ZH"]]
    with pytest.raises(InputError, match="'text' is a list"):
        read_posts(saved(path, '{"text": ["a", "b"], "label": ["BE"]}'))


def test_na_is_never_silently_a_label(tmp_path, caplog):
    path = saved(tmp_path / "p.csv", "text,region\na,ZH\nb,NA\nc,BE\n")
    assert pd.isna(read_posts(path)["region"]).tolist() == [False, True, False]
    assert "read as unknown" in caplog.text
    shapes = [shapely.box(n, 46, n + 1, 47) for n in range(3)]
    geopandas.GeoDataFrame({"name": ["ZH", "NA", "BE"]}, geometry=shapes, crs=4326).to_file(
        tmp_path / "a.gpkg"
    )
    assert read_rows(path, build_area(str(tmp_path / "a.gpkg"), "name"))["region"][1] == "NA"
    assert "read as a region" in caplog.text
