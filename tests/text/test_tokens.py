"""The compiled loops, against regular expressions and sets."""

import re
import unicodedata
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.text.hashing import ABSENT, HashIndex, pair_hashes, scrambled
from isogloss.text.matrix import WordMatrix
from isogloss.text.reader import Reading, chunks
from isogloss.text.tokens import CUT

TEXTS = st.lists(st.text("abAB èÈe\u0300'’@_1,!😀\n", max_size=30), max_size=6)
UNCLEANED = Reading(handles=True, noise=True)


def plain_tokens(text):
    folded = unicodedata.normalize("NFC", text).lower().replace("’", "'")
    return re.findall(r"[\w'@\u0300]+|\S", folded)


def assert_same_classes(hashes, strings):
    assert len(hashes) == len(strings)
    assert len(set(hashes)) == len(set(strings)) == len(set(zip(hashes, strings, strict=True)))


@given(TEXTS)
def test_tokens_share_a_hash_exactly_when_they_are_the_same_word(texts):
    tokens, expected = UNCLEANED.tokens(texts, CUT), [plain_tokens(text) for text in texts]
    assert np.diff(tokens.bounds).tolist() == list(map(len, expected))
    assert tokens.spellings() == [word for own in expected for word in own]
    assert_same_classes(tokens.hashes.tolist(), tokens.spellings())


@given(TEXTS)
def test_pairs_never_span_two_texts(texts):
    tokens = UNCLEANED.tokens(texts, CUT)
    expected = [
        (own[place - 1], word) if place else None
        for own in map(plain_tokens, texts)
        for place, word in enumerate(own)
    ]
    assert_same_classes(pair_hashes(tokens.hashes, tokens.bounds).tolist(), expected)


@given(TEXTS)
def test_each_word_counts_once_in_a_text(texts):
    tokens, words = UNCLEANED.tokens(texts, CUT), [plain_tokens(text) for text in texts]
    assert tokens.is_first.tolist() == [word not in own[:at] for own in words for at, word in enumerate(own)]
    assert tokens.distinct_counts.tolist() == [len(set(own)) for own in words]


@given(TEXTS)
def test_a_vocabulary_is_the_same_in_any_chunks(texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("isogloss.text.matrix._CHUNK_CHARACTERS", 16)
        vocabulary = WordMatrix.of(texts, UNCLEANED, CUT)
    words = list(dict.fromkeys(word for text in texts for word in plain_tokens(text)))
    expected = [[word in plain_tokens(text) for word in words] for text in texts]
    assert vocabulary.words.matrix.toarray().tolist() == expected
    assert vocabulary.lengths.tolist() == list(map(len, words))


@given(st.lists(st.text("ab ", max_size=12), max_size=8))
def test_a_vocabulary_has_the_pairs_that_two_texts_share(texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("isogloss.text.matrix._CHUNK_CHARACTERS", 40)
        found = WordMatrix.of(texts, UNCLEANED, CUT, pairs=True).pairs.matrix.toarray()
    pairs = [set(pairwise(text.split())) for text in texts]
    columns = [[pair in own for own in pairs] for pair in set().union(*pairs)]
    assert sorted(found.T.tolist()) == sorted(column for column in columns if sum(column) > 1)


@given(st.sets(st.integers(1, 2**64 - 1)), st.lists(st.integers(0, 2**64 - 1)))
def test_the_index_finds_what_a_dictionary_does(keys, others):
    rows = {
        key: row
        for row, key in enumerate(sorted(keys, key=lambda key: scrambled(np.array([key], np.uint64))[0]))
    }
    index, asked = HashIndex(scrambled(np.array([*rows], np.uint64))), [*others, *rows]
    assert index.rows(np.array(asked, np.uint64)).tolist() == [rows.get(key, ABSENT) for key in asked]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Где си, नमस्ते दुनिया", ["где", "си", ",", "नमस्ते", "दुनिया"]),
        ("مَرْحَبًا வணக்கம்", ["مَرْحَبًا", "வணக்கம்"]),
        ("我喜欢茶。好 ok", ["我喜", "喜欢", "欢茶", "。", "好", "ok"]),
        ("ดีมาก", ["ดีม", "มา", "าก"]),
    ],
)
def test_other_scripts(text, expected):
    assert Reading().tokens([text], CUT).spellings() == [
        unicodedata.normalize("NFC", each) for each in expected
    ]


def test_chunks_keep_every_text_in_order():
    texts = [str(number) * 50_000 for number in range(30)]
    parts = list(chunks(texts))
    assert len(parts) > 1
    assert [text for part in parts for text in part] == texts
