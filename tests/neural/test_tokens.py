import json

import numpy as np
import pytest
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from isogloss.errors import InputError
from isogloss.models.neural.loop import shuffled_batches
from isogloss.models.neural.tokenizer import Pieces, Tokens, train_tokenizer

LENGTHS = st.lists(st.integers(1, 21), min_size=1, max_size=200).map(np.array)


def test_the_same_text_gives_the_same_tokenizer(tmp_path):
    random = np.random.default_rng(0)  # random words are full of ties, and of more letters than fit
    letters = [chr(code) for code in (*range(97, 123), *range(0x1F600, 0x1F640), *range(0x430, 0x450))]
    texts = ["".join(random.choice(letters, 4)) for _ in range(300)] * 2
    for number in range(4):
        train_tokenizer(texts, 300, tmp_path / str(number))
    assert len({path.read_bytes() for path in tmp_path.glob("*/tokenizer.json")}) == 1
    assert len(Pieces.load(tmp_path / "0")) in range(290, 301)  # less those that span a letter left out


def test_transformers_reads_it_lower_cased_with_its_accents(tmp_path):
    train_tokenizer(["Ła cità de Venèsia"] * 2, 100, tmp_path / "pieces")
    loaded = transformers.AutoTokenizer.from_pretrained(tmp_path / "pieces")
    ids = loaded("ŁA CITA\N{COMBINING GRAVE ACCENT} de venèsia")["input_ids"]
    assert loaded.convert_ids_to_tokens(ids) == ["[CLS]", "ła", "cità", "de", "venèsia", "[SEP]"]


def test_no_text_is_refused(tmp_path):
    with pytest.raises(InputError, match="no text"):
        train_tokenizer(["", " \n"], 100, tmp_path / "pieces")


def vocabulary_of(folder):
    return set(json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"])


@pytest.mark.parametrize(
    ("authors", "kept"),
    [(None, True), (["a", "a", "b"], False), ([7, 7, None], False), ([None, "", np.nan], True)],
)
def test_a_name_that_one_author_used_is_no_piece(authors, kept, tmp_path):
    texts = ["ciao zbigniew " + "ксения ксения1 " * 9, "ciao zbigniew", "ciao a tutti"]
    train_tokenizer(texts, 200, tmp_path / "pieces", authors)
    pieces = vocabulary_of(tmp_path / "pieces")
    assert "ciao" in pieces and ("zbigniew" in pieces) == kept
    assert not set("ксения") & set("".join(pieces))


@settings(max_examples=25)
@given(st.lists(st.tuples(st.text("abcé ", max_size=20), st.sampled_from("xyz")), max_size=8))
def test_every_piece_was_used_by_two_authors(tmp_path_factory, posts):
    posts, folder = [("ab", "x"), ("ab", "y"), *posts], tmp_path_factory.mktemp("pieces") / "pieces"
    train_tokenizer([text for text, _ in posts], 100, folder, [author for _, author in posts])
    pieces = vocabulary_of(folder)
    for piece in pieces - {"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"}:
        assert len({author for text, author in posts if piece.removeprefix("##") in text}) >= 2
    assert Pieces.load(folder).encode(["ab ba"], 8).ids.max() < len(pieces)


def test_the_texts_of_one_author_are_refused(tmp_path):
    with pytest.raises(InputError, match="two authors"):
        train_tokenizer(["ciao", "ciao"], 100, tmp_path / "pieces", ["a", "a"])


def test_a_special_token_in_a_post_is_only_text(tokenizer):
    pieces = Pieces.load(tokenizer)
    assert pieces.special("mask") not in pieces.encode(["il [MASK] mare"], 32).ids


def test_splitting_loses_no_piece(tokenizer):
    pieces, text = Pieces.load(tokenizer), "oggi il mare che bello " * 40
    whole, split = pieces.encode([text], 1000), pieces.encode([text], 8, split=True)
    assert split.lengths.max() == 8
    assert split.ids[~np.isin(split.ids, pieces.frame)].tolist() == whole.ids[1:-1].tolist()


@given(LENGTHS, st.integers(1, 9))
def test_an_epoch_has_every_row_once(lengths, size):
    batches = shuffled_batches(lengths, size, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    assert len(batches) == -(-len(lengths) // size)


def test_batches_waste_little_on_padding():
    random = np.random.default_rng(0)
    lengths = random.integers(5, 128, 10_000)
    assert (
        sum(len(rows) * lengths[rows].max() for rows in shuffled_batches(lengths, 32, random))
        < 1.05 * lengths.sum()
    )


@given(LENGTHS, st.sampled_from([1, 2, 16]), st.integers(1, 100))
def test_prediction_pads_each_row_as_it_would_alone(lengths, multiple, batch_tokens):
    tokens, seen = Tokens(np.repeat(np.arange(len(lengths)), lengths), lengths, pad=-1, limit=21), []
    for rows in tokens.by_width(multiple, batch_tokens):
        for row, ids in zip(rows, tokens.padded(rows, multiple)["ids"], strict=True):
            width = min(21, lengths[row] + -lengths[row] % multiple)
            assert ids.tolist() == [row] * lengths[row] + [-1] * (width - lengths[row])
            seen.append(row)
    assert sorted(seen) == list(range(len(lengths)))


@given(LENGTHS, st.integers(1, 100))
def test_unpadded_batches_have_every_row_once_from_short_to_long(lengths, batch_tokens):
    batches = Tokens(np.zeros(lengths.sum()), lengths, pad=0, limit=21).by_length(batch_tokens)
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    assert lengths[np.concatenate(batches)].tolist() == sorted(lengths)
    assert all(0 < lengths[rows].sum() < batch_tokens + 21 for rows in batches)
