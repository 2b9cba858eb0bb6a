import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.lexicon.dialect_text import count_words
from isogloss.text.reader import fold, word_spans, words_of


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[USER] Uè, c'amma FÀ?[URL]", ["uè", "c", "amma", "fà"]),
        ("@tizio_1 #tag daje https://t.co/abc WWW.example.org/x &amp; 4ever x2", ["daje"]),
        ("citta\u0300 ❤️ciao_ciao", ["città", "ciao", "ciao"]),
        ("Шта ћеш [bre]", ["шта", "ћеш", "bre"]),
        ("", []),
    ],
)
def test_words_of(text, words):
    assert words_of(text) == words


@given(st.lists(st.sampled_from(["ab", "È", "e\u0300", "Σ", "İ", *" ,[]@1\n"]), unique=True).map("".join))
def test_spans_cover_the_same_words(text):
    assert [fold(text[start:end]) for start, end in word_spans(text)] == words_of(text)


def test_counts_add_up_over_files(tmp_path):
    rows = [("s", "A", "Jamme a Napule, jamme"), ("s", "B", "jamme"), ("t", "A", "[URL]")]
    pd.DataFrame(rows, columns=["source", "region", "text"]).to_parquet(tmp_path / "a.parquet")
    assert count_words([tmp_path / "a.parquet"] * 2).to_numpy().tolist() == [
        ["A", "jamme", "s", 4, 0],
        ["A", "a", "s", 2, 0],
        ["A", "napule", "s", 2, 2],
        ["B", "jamme", "s", 2, 0],
    ]
    assert count_words([]).columns.tolist() == ["region", "word", "source", "count", "capitalised"]
