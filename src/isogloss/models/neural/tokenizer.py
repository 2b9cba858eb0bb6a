"""Tokenizers: reading any encoder's, and training our own. None of this needs torch."""

import json
import math
import os
from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

from isogloss.arrays import Array
from isogloss.errors import InputError
from isogloss.files import atomic

if threads := os.environ.get("OMP_NUM_THREADS"):  # which Snakemake sets for each job
    os.environ["RAYON_NUM_THREADS"] = threads  # the tokenizers library's own pool

Batch = dict[str, Array]


_SPECIAL = {f"{role}_token": f"[{role.upper()}]" for role in ("pad", "unk", "cls", "sep", "mask")}
_MIN_FREQUENCY = 2
_MAX_ALPHABET = 1000
_MAX_WORD = 100  # WordPiece reads a longer word as unknown
_SEVERAL = object()
_TEXTS_AT_ONCE = 2048


@dataclass(frozen=True)
class Tokens:
    """Texts that were tokenised once, and batches of like length made from them."""

    ids: Array  # all rows, end to end
    lengths: Array
    pad: int
    limit: int  # no row is longer, even when padded

    @cached_property
    def _starts(self) -> Array:
        return np.cumsum(self.lengths) - self.lengths

    def widths(self, lengths: Array, multiple: int) -> Array:
        return np.minimum(-(-lengths // multiple) * multiple, self.limit)

    def padded(self, rows: Array, multiple: int) -> Batch:
        lengths = self.lengths[rows]
        columns = np.arange(self.widths(lengths, multiple).max())
        real = columns < lengths[:, None]
        ids = np.full(real.shape, self.pad, dtype=np.int64)
        ids[real] = self.ids[(self._starts[rows, None] + columns)[real]]
        return {"ids": ids, "real": real}

    def by_width(self, multiple: int, batch_tokens: int) -> Iterator[Array]:
        """Rows in batches of one padded width, so that no text's padding depends on its batch mates."""
        widths = self.widths(self.lengths, multiple)
        for width in np.unique(widths)[::-1]:
            rows = np.flatnonzero(widths == width)
            yield from np.array_split(rows, min(len(rows), math.ceil(len(rows) * width / batch_tokens)))

    def by_length(self, batch_tokens: int) -> list[Array]:
        """Rows from the shortest to the longest, in batches of about `batch_tokens` ids."""
        order = np.argsort(self.lengths, kind="stable")
        batches = np.cumsum(self.lengths[order]) // batch_tokens
        return np.split(order, np.flatnonzero(np.diff(batches)) + 1) if len(order) else []


class Pieces:
    """A tokenizer, as the two files in which transformers keeps one."""

    def __init__(self, definition: bytes, settings: bytes) -> None:
        self._files = {"tokenizer.json": definition, "tokenizer_config.json": settings}
        self._tokenizer = Tokenizer.from_buffer(definition)
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # a post that says [SEP] is only text
        self._settings = json.loads(settings)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*((folder / f"tokenizer{end}.json").read_bytes() for end in ("", "_config")))

    def write(self, folder: Path) -> None:
        for name, content in self._files.items():
            (folder / name).write_bytes(content)

    def __len__(self) -> int:
        return int(self._tokenizer.get_vocab_size())

    def special(self, role: str) -> int | None:
        """The id of the piece for `pad`, `mask` and so on."""
        piece = self._settings.get(f"{role}_token")
        return None if piece is None else self._tokenizer.token_to_id(piece)

    @property
    def frame(self) -> list[int]:
        """The ids that are put round every text."""
        return list(self._tokenizer.encode("").ids)

    def encode(self, texts: Sequence[str], limit: int, split: bool = False) -> Tokens:
        """A row of at most `limit` ids for each text. With `split`, what is cut off makes further rows."""
        if split:
            self._tokenizer.no_truncation()
        else:
            self._tokenizer.enable_truncation(limit)
        ids = [np.empty(0, np.int32)]
        lengths: list[int] = []
        pad = self.special("pad") or 0
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            encoded = self._tokenizer.encode_batch_fast(texts[start : start + _TEXTS_AT_ONCE])
            rows = [row.ids or [pad] for row in encoded]  # a causal model's may put nothing round a text
            if split:
                rows = [part for row in rows for part in _parts(row, limit)]
            ids.append(np.fromiter(chain.from_iterable(rows), np.int32))
            lengths.extend(map(len, rows))
        return Tokens(np.concatenate(ids), np.array(lengths, dtype=int), pad, limit)


def _parts(row: list[int], limit: int) -> list[list[int]]:
    """A row in parts of at most `limit` ids, each between the row's own first and last."""
    inner, room = row[1:-1], limit - 2
    return [[row[0], *inner[start : start + room], row[-1]] for start in range(0, len(inner), room)]


def train_tokenizer(
    texts: Iterable[str], vocabulary: int, folder: Path, authors: Iterable[str | None] | None = None
) -> None:
    """Lower-cased WordPiece that keeps accents. The same texts always give the same tokenizer.

    No piece is kept that only one author used. A text with no author counts as an author of its own.
    """
    texts = list(texts)
    learner = _wordpiece({})
    characters: Counter[str] = Counter()
    word_users: dict[str, Hashable] = {}
    for text, user in zip(texts, _users(authors, len(texts)), strict=True):
        plain = learner.normalizer.normalize_str(text)
        characters.update(plain)
        _note_use(word_users, (word for word, _ in learner.pre_tokenizer.pre_tokenize_str(plain)), user)
    if not word_users:
        raise InputError("There is no text to train a tokenizer on.")
    letters = _shared(word_users, set)
    if not letters:
        raise InputError(
            "A tokenizer keeps only what two authors or more wrote, and these texts have none of that. "
            "Give texts by more authors, or use an encoder from the hub."
        )
    ranked = sorted(letters, key=lambda letter: (-characters[letter], letter))
    # A character takes up to two pieces, and a third of the vocabulary is left for longer ones.
    alphabet = ranked[: min(_MAX_ALPHABET, (vocabulary - len(_SPECIAL)) // 3)]
    # The trainer breaks ties by id, and numbers word-internal characters in the order of a hash map.
    # Handing them over as special tokens fixes their ids, and with that every merge.
    inner = [
        f"##{letter}" for letter in alphabet if len(learner.pre_tokenizer.pre_tokenize_str("a" + letter)) == 1
    ]
    trainer = trainers.WordPieceTrainer(
        vocab_size=vocabulary,
        min_frequency=_MIN_FREQUENCY,
        special_tokens=[*_SPECIAL.values(), *inner],
        initial_alphabet=alphabet,
        limit_alphabet=len(alphabet),
        show_progress=False,
    )
    learner.train_from_iterator(texts, trainer)

    learnt = learner.get_vocab()
    kept = {*_SPECIAL.values(), *alphabet, *inner} | _shared(word_users, partial(_pieces_within, learnt))
    ids = {piece: number for number, piece in enumerate(sorted(kept, key=learnt.__getitem__))}
    tokenizer = _wordpiece(ids)
    tokenizer.add_special_tokens(list(_SPECIAL.values()))
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", ids["[SEP]"]), ("[CLS]", ids["[CLS]"]))
    # As a BertTokenizer it would lose its accents when loaded.
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", **_SPECIAL}
    with atomic(folder) as draft:
        draft.mkdir()
        Pieces(tokenizer.to_str().encode(), json.dumps(settings, indent=1).encode()).write(draft)


def _users(authors: Iterable[str | None] | None, count: int) -> Iterable[Hashable]:
    """Who wrote each text: its author or, where that is missing, its own number."""
    if authors is None:
        return range(count)
    return [
        number if pd.isna(author) or author == "" else str(author) for number, author in enumerate(authors)
    ]


def _note_use(users: dict[str, Hashable], strings: Iterable[str], user: Hashable) -> None:
    """`users` holds each string's only user, or `_SEVERAL`."""
    for string in strings:
        if users.setdefault(string, user) != user:
            users[string] = _SEVERAL


def _shared(word_users: dict[str, Hashable], parts_of: Callable[[str], Iterable[str]]) -> set[str]:
    """The parts of words that have several users."""
    users: dict[str, Hashable] = {}
    for word, user in word_users.items():
        _note_use(users, parts_of(word), user)
    return {part for part, user in users.items() if user is _SEVERAL}


def _pieces_within(pieces: Container[str], word: str) -> Iterator[str]:
    """Every piece that spells a stretch of the word, whether or not the word would be cut there."""
    for start in range(len(word) if len(word) <= _MAX_WORD else 0):
        mark = "##" if start else ""
        for end in range(start + 1, len(word) + 1):
            if (piece := mark + word[start:end]) in pieces:
                yield piece


def _wordpiece(vocabulary: dict[str, int]) -> Tokenizer:
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token=_SPECIAL["unk_token"]))
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.NFC(), normalizers.BertNormalizer(lowercase=True, strip_accents=False)]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.decoder = decoders.WordPiece()
    return tokenizer
