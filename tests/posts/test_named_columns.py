"""Any export is read by naming its fields."""

import json
from pathlib import Path

import pandas as pd
import pytest

from isogloss.errors import InputError
from isogloss.posts.columns import ColumnNames
from isogloss.posts.read import read_corpus, read_posts, read_test_posts, read_unlabelled

FILES = Path(__file__).parent / "other_programs"
POSTS = [["k1", "daje", "Lazio", 41.9, 12.5], ["k2", "xe ora", "Veneto", 45.4, 12.3]]
RECORDS = [
    {"id": 0, "key": key, "text": text, "region": "EU", "about": {"variety": label, "at": [east, north]}}
    for key, text, label, north, east in POSTS
]
NAMES = ColumnNames(
    id_column="key", label_column="about.variety", latitude_column="about.at.1", longitude_column="about.at.0"
)


def saved(path, content):
    path.write_text(content, encoding="utf-8")
    return path


def rows(posts):
    return posts.drop(columns="author").to_numpy().tolist()


def test_named_fields_win_over_the_usual_ones(tmp_path):
    pd.DataFrame(RECORDS).to_parquet(tmp_path / "p.parquet")
    for path in saved(tmp_path / "p.json", json.dumps(RECORDS)), tmp_path / "p.parquet":
        assert rows(read_posts(path, **NAMES._asdict())) == POSTS
        with pytest.raises(InputError, match=r"no column 'about\.dialect'"):
            read_posts(path, label_column="about.dialect")


def test_test_and_unlabelled_files_need_only_the_text(tmp_path, italy):
    path = saved(tmp_path / "p.csv", "id,text,label\na,daje,positive\n")
    posts = read_test_posts(path, italy, NAMES, area_was_named=True)
    assert rows(posts.fillna({"region": "?", "latitude": 0, "longitude": 0})) == [["a", "daje", "?", 0, 0]]
    assert read_unlabelled([path], NAMES)["text"].tolist() == ["daje"]


def test_two_numbers_in_one_cell(tmp_path):
    posts = read_posts(FILES / "4cat.csv", longitude_column="long_lat.0", latitude_column="long_lat.1")
    assert posts.loc[0, ["latitude", "longitude"]].tolist() == [47.5459, 7.58]
    path = saved(tmp_path / "p.csv", "WKT,text\nPOINT (-7.5 47),a\n,b\nBern,c\n")
    with pytest.raises(InputError, match="line 4: latitude is 'Bern'"):
        read_posts(path, longitude_column="WKT.0", latitude_column="WKT.1")


def test_a_file_with_no_header():
    posts = read_posts(FILES / "user_info.train", columns="user,lat,lon,text")
    lines = [line.split("\t") for line in (FILES / "user_info.train").read_text("utf-8").splitlines()]
    expected = [[user, float(north), float(east), text] for user, north, east, text in lines]
    assert posts[["author", "latitude", "longitude", "text"]].to_numpy().tolist() == expected


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('BE,x,"a, b"\nZH,y,c\n', ["a, b", "c"]),
        ("BE\tx\tmessage\nZH\ty\tc\n", ["message", "c"]),
        ("id,text\n1,a\n", ["a"]),
        ("a, b, c\nd e\nf g\n", ["a, b, c", "d e", "f g"]),
    ],
)
def test_given_columns_apply_only_to_a_table_with_no_header(content, texts, tmp_path):
    path = saved(tmp_path / "p.txt", content)
    assert read_posts(path, columns=["label", "other", "text"])["text"].tolist() == texts


def test_too_few_given_columns_are_refused():
    with pytest.raises(InputError, match="line 1: found 4 cells, not 3"):
        read_posts(FILES / "user_info.train", columns="lat,lon,text")


def test_training_without_labels_suggests_fields(tmp_path):
    with pytest.raises(InputError, match=r"--latitude-column .* long_lat\.0 \('7.58'\), long_lat\.1"):
        read_corpus({"train": FILES / "4cat.csv"}, None)
    records = [{"text": str(n), "about": {"canton": label}} for n, label in enumerate(["BE", "ZH"] * 2)]
    with pytest.raises(InputError, match=r"--label-column .* about\.canton \('BE'\)"):
        read_corpus({"train": saved(tmp_path / "p.json", json.dumps(records))}, None)


def test_points_that_go_unread_are_told_of(tmp_path, caplog):
    path = saved(tmp_path / "p.csv", "X,Y,text,region\n12.5,41.9,daje,Lazio\n")
    read_posts(path)
    assert "--longitude-column" in caplog.text
    assert "X ('12.5'), Y ('41.9')" in caplog.text
    assert rows(read_posts(path, longitude_column="X", latitude_column="Y")) == [["1", *POSTS[0][1:]]]
