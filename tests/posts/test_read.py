import csv
import gzip
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

from isogloss.config.limits import MAX_LINE_BYTES, MAX_TEXT_CHARACTERS
from isogloss.errors import InputError
from isogloss.geo.names import region_key, speller
from isogloss.posts.read import read_gold, read_posts, read_predictions

COLUMNS = ["id", "text", "region", "latitude", "longitude"]
ROWS = [
    ["007", '"Aò", ma che\tstai\na dì?', "Lazio", 41.89, 12.48],
    ["008", "NA", "Emilia Romagna", 44.49, 11.34],
    ["009", "null", "Valle d'Aosta", 45.74, 7.32],
    ["010", "", "Sicilia", 38.11, 13.36],
]
CLEAN = pd.DataFrame(ROWS, columns=COLUMNS)
POSTS = CLEAN.assign(author=pd.Series(dtype="str"))


def delimited(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return file.getvalue()


CSV = delimited([COLUMNS, *ROWS])
RECORDS = CLEAN.to_dict("records")
JSON_LINES = "".join(json.dumps(row) + "\n" for row in RECORDS)
DECIMAL_COMMAS = [[*row[:3], *(str(cell).replace(".", ",") for cell in row[3:])] for row in ROWS]
SAVED = {
    "plain.csv": CSV,
    "plain.tsv": delimited([COLUMNS, *ROWS], delimiter="\t"),
    "no-ending": CSV,
    "all-quoted.tsv": delimited([COLUMNS, *ROWS], delimiter="\t", quoting=csv.QUOTE_ALL),
    "excel.csv": "\ufeff" + delimited([COLUMNS, *DECIMAL_COMMAS], delimiter=";", lineterminator="\r\n"),
    "mac.csv": delimited([COLUMNS, *ROWS], lineterminator="\r").replace("stai\n", "stai\r"),
    "headers.csv": delimited([["ID", " Text ", "Regione", "Lat", "LNG"], *ROWS]),
    "extra.csv": delimited([["", *COLUMNS, "note", ""], *([1, *row, "x", ""] for row in ROWS)]),
    "title.csv": delimited([["Tweet"], [], COLUMNS, ROWS[0], [], [""] * 5, *ROWS[1:], []]),
    "cat.csv": delimited([COLUMNS, *ROWS[:2], COLUMNS, *ROWS[2:]]),
    "cat-excel.csv": "".join("\ufeff" + delimited([COLUMNS, *rows]) for rows in (ROWS[:2], ROWS[2:])),
    "cat-marked.jsonl": "".join("\ufeff" + line + "\n" for line in JSON_LINES.splitlines()),
    "one-line.json": json.dumps(
        {"type": "FeatureCollection", "features": [{"geometry": None, "properties": row} for row in RECORDS]}
    ),
    "nested.jsonl": JSON_LINES.replace("{", '{"geo": {"type": "FeatureCollection"}, '),
    "spelling.csv": CSV.replace("Emilia Romagna", "emilia-romagna").replace("d'Aosta", "d’Aosta"),
    "official.csv": CSV.replace("d'Aosta", "d'Aosta/Vallée d'Aoste").replace("Lazio", " LAZIO"),
    "no-regions.csv": delimited([row[:2] + row[3:] for row in [COLUMNS, *ROWS]]),
    "plain.jsonl": JSON_LINES,
    "list.json": json.dumps(RECORDS, indent=1),
}


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", SAVED)
def test_a_file_gives_the_same_posts_however_it_was_saved(name, save, italy):
    pd.testing.assert_frame_equal(read_posts(save(name, SAVED[name]), italy), POSTS)


@pytest.mark.parametrize("ending", ["xlsx", "parquet"])
def test_binary_formats_gzipped_or_not(ending, tmp_path, save):
    path = tmp_path / f"posts.{ending}"
    if ending == "xlsx":
        CLEAN.to_excel(path, index=False, startrow=2, startcol=1)
    else:
        CLEAN.set_axis([9, 3, 5, 1]).to_parquet(path)
    for each in path, save(f"{path.name}.gz", gzip.compress(path.read_bytes())):
        pd.testing.assert_frame_equal(read_posts(each), POSTS)


@pytest.mark.parametrize(
    "texts",
    [
        ['"opens', "plain", 'closes"'],
        ['"opens', 'closes"'],
        ['"never closes', "plain"],
        ['"Ciao" disse', '"whole"', 'a "word" inside'],
    ],
)
@pytest.mark.parametrize(
    "layout", ["id\ttext\n|{n}\t{text}\n", "text\tid\n|{text}\tp{n}\n", "|47\t8.5\t{text}\n"]
)
def test_quotation_marks_in_an_unquoted_file_stay_in_their_posts(texts, layout, save):
    header, row = layout.split("|")
    content = header + "".join(row.format(n=n, text=text) for n, text in enumerate(texts))
    assert read_posts(save("posts.tsv", content))["text"].tolist() == texts


def test_a_quoted_text_may_hold_a_line_with_a_tab(save):
    assert read_posts(save("p.tsv", 'id\ttext\n1\t"a\nb\tc"\n'))["text"].tolist() == ["a\nb\tc"]


@pytest.mark.parametrize("separator", ["\t", ","])
def test_rows_and_line_numbers_survive_block_borders(separator, save, monkeypatch):
    monkeypatch.setattr("isogloss.tables.read._BLOCK_BYTES", 64)
    rows = [[n, f'è "{n}"\n' * 5 if n > 20 else "plain"] for n in range(40)]
    content = delimited([["id", "text"], *rows], delimiter=separator)
    assert read_posts(save("p.csv", content))["text"].tolist() == [text for _, text in rows]
    with pytest.raises(InputError, match="line 137: found 1 cells"):  # 1 + 21 + 19 * 6 lines come before
        read_posts(save("p.csv", content + "short\n"))


@pytest.mark.parametrize("content", ["47.5\t8.5\ta, b\t\r\n", '47.5,8.5,"a, b"\n', '"47,5";"8,5";"a, b"\n'])
def test_smg_has_no_header(content, save):
    posts = read_posts(save("train.txt", content * 2))
    assert posts.drop(columns=["region", "author"]).to_numpy().tolist() == [
        [n, "a, b", 47.5, 8.5] for n in "12"
    ]


def test_every_plain_line_is_a_post(save):
    lines = ["tweet", "", '"Hoi', "text", "a\tb", "x\u2028y\rz", "{ not json"]
    posts = read_posts(save("test_blind.txt", "\n".join(lines)))
    assert posts["text"].tolist() == lines
    assert posts[COLUMNS[2:]].isna().all(axis=None)
    assert posts.dtypes.equals(POSTS.dtypes)


HEADER = "id,text,region,lat,lon\n"
BAD = [
    ("p.csv", HEADER + "1,a,Lazio,,\n2,b,Lazzio,,\n", r"p.csv, line 3: 'Lazzio' .* Did you mean 'Lazio'"),
    ("p.csv", HEADER + "1,a,,12.48,41.89\n", "line 2: .* are swapped"),
    ("p.csv", HEADER + "1,a,,52.5,13.4\n2,a,,0,0\n", r"line 2 \(2 rows in all\): .* km outside italy"),
    ("p.csv", HEADER + "1,a,,4640000,290000\n", "line 2: .* not on Earth"),
    ("p.csv", HEADER + "1,a,,41.9,\n", "line 2: give both"),
    ("p.csv", HEADER + "1,a,,41.893.100,12\n", "line 2: lat is '41.893.100'"),
    ("p.csv", HEADER + '7,"a\nb",,,\n7,b,,,\n', "line 4: the id '7' is also on line 2"),
    ("p.csv", HEADER + ",a,,,\n", "line 2: the id is empty"),
    ("p.csv", HEADER + "1,a, b,Lazio,41.9,12.5\n", "line 2: found 6 cells, not 5"),
    ("p.csv", HEADER + '1,a,,,\n2,"b,,,\n3,c,,,\n', "line 3: the quotation marks are broken"),
    ("p.csv", HEADER + '1,"a,,,\n2,b",,,\n', "line 2: .* each look like a row"),
    ("p.tsv", 'text\tregion\n"a\tLazio\nb"\tVeneto\n', "line 2: .* each look like a row"),
    ("p.csv", "1,a,Lazio,41.9,12.5\n" + HEADER, "line 1: .* the header is below it"),
    ("p.csv", HEADER, "holds no posts"),
    ("p.csv", "id,words\n1,a\n", "no 'text' column. Its columns are: id, words"),
    ("p.csv", "text,lat,x\na,41,12\n", "no 'longitude' column"),
    ("p.csv", "text,text\na,b\n", "two columns named 'text'"),
    ("p.txt", "key\twords\n1\ta\n", "no header that names a 'text' column"),
    ("p.txt", "41.9\t12.5\ta\n41.9\t12.5\tb\nc\n", "line 3: found 1 cells"),
    ("p.txt", "41.9\t12.5\ta\tx\n41.9\t12.5\tb\ty\n", "line 1: found 4 cells"),
    ("p.csv", "text\na\ncittà\n".encode("cp1252"), "line 3: this is not UTF-8"),
    ("p.txt", "ciao\n".encode("utf-16"), "not UTF-8"),
    ("p.txt", "ciao\n".encode("utf-16-le"), "not UTF-8"),
    ("p.jsonl", '{"text": "a"}\n\n{"text": \n', "line 3: not valid JSON"),
    ("p.jsonl", '{"text": "a"}\n3\n', "line 2: expected an object"),
    ("p.csv.gz", gzip.compress(CSV.encode())[:-9], "Cannot read"),
    ("p.parquet", CSV, "Cannot read"),
    ("p.xlsx", CSV, "Cannot read"),
    ("p.txt", "a\n" + "b" * (MAX_TEXT_CHARACTERS + 1), "line 2: the text has 100,001 characters"),
    ("p.txt", "a\n" + "b" * (MAX_LINE_BYTES + 1), "line 2: a line may hold"),
]


@pytest.mark.parametrize(("name", "content", "message"), BAD, ids=[message for *_, message in BAD])
def test_bad_input_is_named(name, content, message, save, italy):
    with pytest.raises(InputError, match=message):
        read_posts(save(name, content), italy)


def test_a_point_just_outside_gets_the_nearest_region(save, italy):
    path = save("p.csv", "text,region,lat,lon\nSan Marino,NA,43.97,12.48\nnowhere,,NA,NA\n")
    assert read_posts(path, italy)["region"].fillna("none").tolist() == ["Emilia Romagna", "none"]
    with pytest.raises(InputError, match="outside"):
        read_posts(path, italy, outside_km=0)


def test_complementary_files_are_joined_and_others_appended(save, italy):
    files = [
        save("a.tsv", "id\ttext\tregion\n1\tuno\tMolise\n4\tdue\tLazio\n"),
        save("b.tsv", "id\ttext\tlatitude\tlongitude\n4\tdue\t41.9\t12.5\n1\tuno\t45.46\t9.19\n"),
        save("c.tsv", "id\ttext\tregion\nx\ttre\tVeneto\n"),
    ]
    for order in files, [files[1], files[0], files[2]]:
        posts = read_posts(order, italy)[COLUMNS].fillna(0).sort_values("id")
        assert posts.to_numpy().tolist() == [
            ["1", "uno", "Molise", 45.46, 9.19],  # the given region wins over the boundary's
            ["4", "due", "Lazio", 41.9, 12.5],
            ["x", "tre", "Veneto", 0, 0],
        ]
    with pytest.raises(InputError, match=r"a.tsv, line 2: the id '1' is also in .*same kind of label"):
        read_posts([files[0], files[0]])
    with pytest.raises(
        InputError, match=r"d.csv, line 2: the id '4' is also in .*a.tsv, line 3, with another"
    ):
        read_posts([files[0], save("d.csv", "id,text\n4,altro\n")])


def test_row_numbers_run_on_and_avoid_real_ids(save):
    lines = save("lines.txt", "a\nb\n")
    assert read_posts([lines, lines])["id"].tolist() == ["1", "2", "3", "4"]
    assert read_posts([lines, save("p.csv", "id,text\n2,c\n")])["id"].tolist() == ["1", "row-2", "2"]
    assert list(read_gold(lines)) == list(POSTS)[1:]
    assert list(read_gold(save("p.csv", CSV))) == list(POSTS)


def test_numbered_regions_are_places_in_alphabetical_order(tmp_path, italy):
    path = tmp_path / "copy.parquet"
    CLEAN.assign(region=[6, 4, 18, 14]).to_parquet(path)
    pd.testing.assert_frame_equal(read_posts(path, italy), POSTS)
    pd.testing.assert_frame_equal(read_gold(path), POSTS)
    official_codes = CLEAN.assign(region=[12, 8, 2, 19])
    for table in official_codes, official_codes[COLUMNS[:3]]:
        table.to_parquet(path)
        with pytest.raises(InputError, match="Give the regions by name"):
            read_posts(path, italy)


def test_half_an_emoji_does_not_stop_json(save):
    assert read_posts(save("p.jsonl", '{"text": "ciao \\ud83d"}'))["text"].tolist() == ["ciao ?"]


def test_predictions_need_no_text_or_id(save):
    points = read_predictions(save("smg.txt", "47.5\t8\n46\t7.25\n"))
    assert list(points) == COLUMNS[2:]
    np.testing.assert_array_equal(points[COLUMNS[3:]], [[47.5, 8], [46, 7.25]])
    both = read_predictions(save("p.csv", "id,Lat,Lon,latitude,longitude\na,1,2,3,4\n"))
    assert both.drop(columns="region").to_numpy().tolist() == [["a", 3, 4]]
    with pytest.raises(InputError, match="holds no predictions"):
        read_predictions(save("p.csv", "id,text\n1,a\n"))


def test_authors_are_found_or_named(save):
    path = save("p.csv", "Screen Name,text,region,note\nana,a,Lazio,x\n[deleted],b,Veneto,y\n,c,Veneto,z\n")
    assert read_posts(path)["author"].fillna("?").tolist() == ["ana", "?", "?"]
    posts = read_posts(path, text_column="Note", author_column="region")
    assert posts["text"].tolist() == ["x", "y", "z"]
    assert posts["author"].tolist() == posts["region"].tolist() == ["Lazio", "Veneto", "Veneto"]
    with pytest.raises(InputError, match="no column 'thread'"):
        read_posts(path, author_column="thread")


def test_an_author_has_one_spelling(save):
    path = save("p.csv", "text,user\na,Zoë\nb,ZOE\u0308\nc,NA\n")
    assert read_posts(path)["author"].fillna("?").tolist() == ["Zoë", "Zoë", "?"]
    assert read_posts(path, author_column="user")["author"].tolist() == ["Zoë", "Zoë", "NA"]


def test_region_key():
    assert region_key("Valle d’Aosta") == region_key("VALLE-DʼAOSTA") == "valledaosta"
    assert region_key("Zürich") == "zurich"


def test_real_files_keep_every_row(real_data, italy):
    assert len(read_posts(real_data / "smg-bcms/test_gold.txt")) == 4189
    dev = read_posts([real_data / f"geolingit/dev_{task}.tsv" for task in "ab"], italy)
    assert dev.notna().sum().tolist() == [552] * 5 + [0]
    with (real_data / "geolingit/dev_a.tsv").open(encoding="utf-8", newline="") as file:
        assert dev["text"].tolist() == [row["text"] for row in csv.DictReader(file, delimiter="\t")]


def test_workbook_with_merged_cells_and_other_sheets(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["region", "notes"])
    sheet = book.create_sheet("posts")
    for row in ["id", "text", "region"], [1, "a", "Lazio"], [2, 12]:
        sheet.append(row)
    sheet.merge_cells("C2:C3")
    book.save(tmp_path / "p.xlsx")
    posts = read_posts(tmp_path / "p.xlsx")
    assert posts[COLUMNS[:3]].to_numpy().tolist() == [["1", "a", "Lazio"], ["2", "12", "Lazio"]]
    book.create_sheet("more").append(["text"])
    book.save(tmp_path / "p.xlsx")
    with pytest.raises(InputError, match="Found: posts, more"):
        read_posts(tmp_path / "p.xlsx")


def test_names_are_spelled_in_one_language_or_two_but_never_from_nothing():
    spelled = speller(["Valle d'Aosta/Vallée d'Aoste", "Bern/Jura", "Bern/Biel", "?"])
    assert spelled("valle daosta") == "Valle d'Aosta/Vallée d'Aoste"
    assert [spelled(name) for name in ("Bern", "", "-", "?")] == [None, None, None, "?"]


def test_a_prediction_may_be_anywhere(save, italy):
    assert read_predictions(save("p.csv", "lat,lon\n40,-175\n"), italy)["longitude"].tolist() == [-175]


@pytest.mark.parametrize("line", ["{label}\t{text}\n", "{text}\t{label}\r\n"])
@pytest.mark.parametrize("repeats", [1, 20])
def test_a_label_and_a_text_need_no_header(line, repeats, save):
    rows = [["BE", '"das isch guet'], ["ZH", "message"], ["BS", "党国元老张群王世杰"]] * repeats
    rows = [[label, text + "!" * n * (n > 2)] for n, (label, text) in enumerate(rows)]
    path = save("train.tsv", "".join(line.format(label=label, text=text) for label, text in rows))
    assert read_posts(path)[["region", "text"]].to_numpy().tolist() == rows


@pytest.mark.parametrize(
    "content",
    ["frase\tdialetto\n" + "ciao a te\tLMO\n" * 9, "".join(f"s{n}\tciao a te {n}\n" for n in range(9))],
)
def test_neither_an_unknown_header_nor_ids_pass_for_labels(content, save):
    with pytest.raises(InputError, match="--text-column"):
        read_posts(save("train.txt", content))


def test_labelled_lines_from_a_spreadsheet(save):
    rows = [["BE", 'a "b" c d e f'], ["ZH", "g h i j k l"], ["BE", "m n o p q r"]]
    path = save("train.txt", delimited(rows, delimiter="\t", quoting=csv.QUOTE_ALL))
    assert read_posts(path)[["region", "text"]].to_numpy().tolist() == rows
    with pytest.raises(InputError, match="Its first line is 'My title"):
        read_posts(save("train.txt", delimited([["My title", ""], *rows], delimiter="\t")))


def test_a_label_column_stands_in_for_the_region(save, italy):
    assert read_posts(save("p.csv", "text,Dialect\na,VEC\n"))["region"].tolist() == ["VEC"]
    assert read_posts(save("p.csv", "text,label,region\na,x,y\n"))["region"].tolist() == ["y"]
    assert read_posts(save("p.csv", "text,label,lat,lon\na,1,41.9,12.5\n"))["region"].isna().all()
    path = save("p.csv", "text,label,lat,lon\na,positive,41.9,12.5\n")
    assert read_posts(path, italy)["region"].tolist() == ["Lazio"]


def test_a_shared_task_s_labelled_lines_are_all_read(real_data):
    path = real_data / "dialect-text/itdi/dev.txt"
    rows = [line.rstrip("\t").split("\t", 1) for line in path.read_text(encoding="utf-8").split("\n") if line]
    assert read_posts(path)[["region", "text"]].to_numpy().tolist() == rows
