"""Models store hashes, not words. If these change, every saved one is silently wrong."""

import numpy as np
import pytest

from isogloss.text.hashing import pair_hashes
from isogloss.text.reader import Reading
from isogloss.text.tokens import CUT

BASE, PAIR, MODULUS = 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 2**64
HASHES = {
    "daje": [7103994681652286644],
    "Guagliò": [18395326756699906991],
    "GRÜEZI": [12905547394738447237],
    "Шта": [10786483464449035362],
    "l’è": [8087465257085843271],
    "@ciao_1": [2037253316457648128],
    "si!🙂": [16483435311524537616, 16777249, 16905794],
    "[USER] ciao https://example.org/a": [4455271683663888284],
}


def tokens_of(*texts):
    return Reading(handles=True).tokens(texts, CUT)


def ngram_hash(piece):
    value = PAIR + ord(piece[0]) + 1
    for letter in piece[1:]:
        value = (value * BASE + ord(letter) + 1) % MODULUS
    return value


@pytest.mark.parametrize("text", HASHES)
def test_words(text):
    assert tokens_of(text).hashes.tolist() == HASHES[text]
    assert tokens_of("before it", text).hashes[2:].tolist() == HASHES[text]


def test_pairs():
    tokens = tokens_of("daje forte")
    assert pair_hashes(tokens.hashes, tokens.bounds).tolist() == [0, 9608251269355398951]


@pytest.mark.parametrize("word", ["a", "ca", "guagliò", "шта"])
def test_ngrams(word):
    padded, (found, _) = f"\0{word}\0", tokens_of(word).ngrams(np.array([0]))
    for size, hashes in zip((2, 3, 4, 5), found.T, strict=True):
        pieces = [padded[at : at + size] for at in range(len(padded) - size + 1)]
        assert hashes[hashes != 0].tolist() == [ngram_hash(piece) for piece in pieces if piece != padded]
