"""Tokenizers: training our own, and reading any encoder's. None of this needs torch."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

from isogloss.errors import InputError
from isogloss.files import atomic
from isogloss.models.neural.batches import Tokens

if threads := os.environ.get("OMP_NUM_THREADS"):  # which Snakemake sets for each job
    os.environ["RAYON_NUM_THREADS"] = threads  # the tokenizers library's own pool

_SPECIAL = {f"{role}_token": f"[{role.upper()}]" for role in ("pad", "unk", "cls", "sep", "mask")}
_MIN_FREQUENCY = 2
_MAX_ALPHABET = 1000
_TEXTS_AT_ONCE = 2048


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
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            rows = [
                row.ids for row in self._tokenizer.encode_batch_fast(texts[start : start + _TEXTS_AT_ONCE])
            ]
            if split:
                rows = [part for row in rows for part in _parts(row, limit)]
            ids.append(np.fromiter(chain.from_iterable(rows), np.int32))
            lengths.extend(map(len, rows))
        return Tokens(np.concatenate(ids), np.array(lengths, dtype=int), self.special("pad") or 0, limit)


def _parts(row: list[int], limit: int) -> list[list[int]]:
    """A row in parts of at most `limit` ids, each between the row's own first and last."""
    inner, room = row[1:-1], limit - 2
    return [[row[0], *inner[start : start + room], row[-1]] for start in range(0, len(inner), room)]


def train_tokenizer(texts: Iterable[str], vocabulary: int, folder: Path) -> None:
    """Lower-cased WordPiece that keeps accents. The same texts always give the same tokenizer."""
    texts = list(texts)
    learner = _wordpiece({})
    characters: Counter[str] = Counter()
    for text in texts:
        characters.update(learner.normalizer.normalize_str(text))
    ranked = sorted(characters.keys() - {" "}, key=lambda character: (-characters[character], character))
    if not ranked:
        raise InputError("There is no text to train a tokenizer on.")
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

    ids = learner.get_vocab()
    tokenizer = _wordpiece(ids)
    tokenizer.add_special_tokens(list(_SPECIAL.values()))
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", ids["[SEP]"]), ("[CLS]", ids["[CLS]"]))
    # As a BertTokenizer it would lose its accents when loaded.
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", **_SPECIAL}
    with atomic(folder) as draft:
        draft.mkdir()
        Pieces(tokenizer.to_str().encode(), json.dumps(settings, indent=1).encode()).write(draft)


def _wordpiece(vocabulary: dict[str, int]) -> Tokenizer:
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token=_SPECIAL["unk_token"]))
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.NFC(), normalizers.BertNormalizer(lowercase=True, strip_accents=False)]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.decoder = decoders.WordPiece()
    return tokenizer
