import re
import unicodedata

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from isogloss.models.atlas.tokens import NGRAM_SIZES, Tokens, chunks

ALPHABET = "abAB èÈe\u0300'’@_1,!😀\n"
TEXTS = st.lists(st.text(ALPHABET, max_size=30), max_size=6)


def plain_tokens(text):
    folded = unicodedata.normalize("NFC", text).lower().replace("’", "'")
    return re.findall(r"[\w'@\u0300]+|\S", folded)


def words(tokens):
    return [tokens.text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]


def assert_same_classes(hashes, strings):
    assert len(hashes) == len(strings)
    assert len(set(hashes)) == len(set(strings)) == len(set(zip(hashes, strings, strict=True)))


@given(TEXTS)
def test_tokens_share_a_hash_exactly_when_they_are_the_same_word(texts):
    tokens, expected = Tokens.of(texts), [plain_tokens(text) for text in texts]
    assert np.diff(tokens.bounds).tolist() == list(map(len, expected))
    assert_same_classes(tokens.hashes.tolist(), [word for own in expected for word in own])


@given(TEXTS)
def test_pairs_never_span_two_texts(texts):
    expected = [
        (own[place - 1], word) if place else None
        for own in map(plain_tokens, texts)
        for place, word in enumerate(own)
    ]
    assert_same_classes(Tokens.of(texts).pairs().tolist(), expected)


@given(TEXTS)
def test_each_word_counts_once_in_a_text(texts):
    tokens = Tokens.of(texts)
    expected = [word not in own[:place] for own in map(plain_tokens, texts) for place, word in enumerate(own)]
    assert tokens.once_per_text(tokens.hashes).tolist() == np.flatnonzero(expected).tolist()


@given(TEXTS)
def test_ngrams_are_the_slices_of_each_padded_word(texts):
    tokens = Tokens.of(texts)
    padded = [f" {word} " for text in texts for word in plain_tokens(text)]
    ngrams = tokens.spell(np.arange(len(padded))).ngrams()
    for size, (hashes, fits) in zip(NGRAM_SIZES, ngrams, strict=True):
        slices = [
            word[at : at + size] for word in padded if len(word) > size for at in range(len(word) - size + 1)
        ]
        assert_same_classes(hashes[fits].tolist(), slices)


def test_urls_and_masks_are_not_read():
    tokens = Tokens.of(["[USER] daje https://example.org/a?b=1 Roma!😀[URL]"])
    assert words(tokens) == ["daje", "Roma", "!", "😀"]
    assert tokens.have_letters().tolist() == [True, True, False, False]


def test_other_scripts_make_words():
    assert words(Tokens.of(["Где си, नमस्ते"])) == ["Где", "си", ",", "नमस्ते"]


def test_chunks_keep_every_text_in_order():
    texts = [str(number) * 50_000 for number in range(30)]
    parts = list(chunks(texts))
    assert len(parts) > 1
    assert [text for part in parts for text in part] == texts
