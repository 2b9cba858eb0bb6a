"""The atlas: a map for every word and word piece, added up."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from isogloss.arrays import Array, keep_freed_memory
from isogloss.geo.area import Area
from isogloss.models.atlas.calibration import Calibration, ScoredTexts
from isogloss.models.atlas.second_stage import SecondStage
from isogloss.models.atlas.table import Table
from isogloss.models.atlas.usage import Usage
from isogloss.models.base import checked_texts
from isogloss.models.maps.decoder import Decoder, Maps
from isogloss.models.maps.mixing import softmax
from isogloss.models.maps.model import MapModel, Result
from isogloss.models.migration import regions_with_posts
from isogloss.text.reading import Reading, chunks
from isogloss.text.tokens import CUT
from isogloss.threads import on_all_cores

_HAS_POSTS = "has_posts.npy"


class AtlasModel(MapModel):
    kind = "atlas"

    def __init__(
        self,
        area: Area,
        decoder: Decoder,
        table: Table,
        calibration: Calibration,
        second_stage: SecondStage | None,
        usage: Usage | None,
        has_posts: Array,
    ) -> None:
        """`has_posts` flags the regions with more than a stray training post."""
        super().__init__(area, decoder)
        self.table, self.calibration, self.second_stage, self.usage = table, calibration, second_stage, usage
        self.has_posts = has_posts

    @property
    def reading(self) -> Reading:
        return self.reader.reading

    def each_batch(self, work: Callable[[Maps], Result], texts: list[str]) -> list[Result]:
        return on_all_cores(lambda chunk: work(self.read_maps(chunk)), list(chunks(texts)))

    def read_maps(self, texts: Sequence[str]) -> Maps:
        tokens = self.reading.tokens(texts, CUT)
        scores, lengths, has_known_word = self.table.scores(tokens)
        reads_alike = self.reader.language_reading is self.reading
        evidence, dialect_scores = (
            self.reader.judge_tokens(tokens) if reads_alike else self.reader.judge(texts)
        )
        evidence &= has_known_word
        logits = self.calibration(ScoredTexts(scores, lengths, dialect_scores))
        if self.second_stage:
            logits = self.second_stage(logits, self.cells.log_prior)
        probabilities = softmax(logits)
        probabilities[~evidence] = self.cells.prior
        return Maps(probabilities, evidence, dialect_scores * evidence, lengths)

    def warm_up(self) -> None:
        keep_freed_memory()
        self.predict(["warm up"])  # loads the compiled loops, and builds the indices

    def pulls(self, text: str) -> tuple[str, list[tuple[int, int]], Array]:
        """The text as it is read, each token's span in it, and tokens × cells of log-odds against the prior.

        The rows add up to the text's score, before calibration and the second stage.
        """
        texts = checked_texts([text])
        tokens = self.reading.tokens(texts, CUT)
        spans = list(zip((tokens.starts - 1).tolist(), (tokens.ends - 1).tolist(), strict=True))
        return self.reading.clean(texts)[0], spans, self.table.pulls(tokens)

    def write(self, folder: Path) -> None:
        for part in (self.decoder, self.table, self.calibration, self.second_stage, self.usage):
            if part is not None:
                part.write(folder)
        np.save(folder / _HAS_POSTS, self.has_posts)

    @classmethod
    def read(cls, folder: Path, area: Area) -> Self:
        decoder = Decoder.read(folder)
        calibration = Calibration.read(folder, decoder.cells)
        second_stage, usage = SecondStage.read(folder), Usage.read(folder)
        if (folder / _HAS_POSTS).is_file():
            has_posts = np.load(folder / _HAS_POSTS)
        else:
            has_word_counts = bool(usage and usage.counts.authors.any())
            has_posts = regions_with_posts(area, decoder.cells, has_word_counts)
        return cls(area, decoder, Table.read(folder), calibration, second_stage, usage, has_posts)
