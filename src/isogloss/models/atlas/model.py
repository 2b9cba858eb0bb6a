"""Prediction: a model that gives every cell a probability and decodes that map, and the atlas as one."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from isogloss.arrays import Array, keep_freed_memory, on_all_cores
from isogloss.config import Metric
from isogloss.errors import InputError
from isogloss.geo.area import Area
from isogloss.models.atlas.calibration import Calibration, ScoredTexts
from isogloss.models.atlas.decoder import Decoder, Maps
from isogloss.models.atlas.mixing import softmax
from isogloss.models.atlas.second_stage import SecondStage
from isogloss.models.atlas.table import Table
from isogloss.models.atlas.usage import Usage
from isogloss.models.base import Guess, Model, checked_texts, confidence_in, prediction_table
from isogloss.models.migration import regions_with_posts
from isogloss.tables.gis import Encoding
from isogloss.text.reader import Reading, chunks
from isogloss.text.tokens import CUT

if TYPE_CHECKING:
    from isogloss.geo.outlines import Outlines


Result = TypeVar("Result")

_BATCH_POSTS = 10_000

_HAS_POSTS = "has_posts.npy"


class MapModel(Model):
    def __init__(self, area: Area, decoder: Decoder) -> None:
        self.area, self.decoder, self.cells = area, decoder, decoder.cells
        self.places = decoder.cells.points if area.has_map else None

    @abstractmethod
    def read_maps(self, texts: Sequence[str]) -> Maps:
        """Of one batch."""

    def each_batch(self, work: Callable[[Maps], Result], texts: list[str]) -> list[Result]:
        starts = range(0, len(texts), _BATCH_POSTS)
        return [work(self.read_maps(texts[start : start + _BATCH_POSTS])) for start in starts]

    def maps(self, texts: list[str]) -> tuple[Array, Array]:
        """Texts × cells of probabilities, and whether each text has evidence. One without gets the prior."""
        probabilities, evidence = _joined(
            self.each_batch(lambda maps: (maps.probabilities, maps.evidence), texts)
        )
        return probabilities, evidence

    def guess(self, texts: list[str]) -> Guess:
        def decode(maps: Maps) -> tuple[Array, ...]:
            return (
                self.decoder.locate(maps, None)[0],
                self.decoder.by_region(maps.probabilities),
                maps.probabilities,
            )

        return Guess(*_joined(self.each_batch(decode, texts)))

    def tabulate(
        self,
        texts: list[str],
        metric: Metric | None,
        balanced: bool | None,
        *,
        probabilities: bool = True,
        areas: Encoding | None = None,
    ) -> pd.DataFrame:
        """It can leave out the regions' probabilities, and add each text's likely `area`."""
        is_balanced = self.decoder.balanced if balanced is None else balanced
        outlines = self._outlines if areas else None

        def decode(maps: Maps) -> tuple[tuple[Array, ...], pa.Array | None]:
            by_region = self.decoder.by_region(maps.probabilities)
            merits = self.decoder.merits(by_region, maps.evidence) if is_balanced else by_region
            regions = merits.argmax(axis=1)
            columns = (
                regions,
                confidence_in(regions, by_region, maps.evidence),
                *self.decoder.locate(maps, metric),
                by_region if probabilities else np.empty(0),
                maps.evidence,
                maps.dialect_scores,
            )
            return columns, outlines(self.decoder.likely_cells(maps), areas) if outlines and areas else None

        columns, shapes = zip(*self.each_batch(decode, texts), strict=True)
        regions, confidence, points, radii, by_region, evidence, dialect_scores = _joined(columns)
        table = prediction_table(
            self.area,
            regions,
            points,
            by_region if probabilities else None,
            confidence=confidence,
            radius_km=radii.astype(np.float32),
            evidence=evidence,
            dialect_score=dialect_scores,
        )
        if areas:
            table["area"] = pd.arrays.ArrowExtensionArray(pa.chunked_array(shapes))
        return table

    @cached_property
    def cell_shapes(self) -> Array:
        return self.cells.shapes(self.area)

    @cached_property
    def _outlines(self) -> "Outlines":
        from isogloss.geo.outlines import Outlines  # with shapely, which a plain prediction does without

        if not self.area.has_map:
            raise InputError(
                "This model has no map, so it gives no areas. Train it on posts with coordinates."
            )
        return Outlines(self.cell_shapes)

    def likely_areas(self, texts: Iterable[str]) -> list[str]:
        """For each text, as a GeoJSON geometry, the area that holds the true place 80% of the time."""
        outlines, texts = self._outlines, checked_texts(texts)

        def trace(maps: Maps) -> pa.Array:
            return outlines(self.decoder.likely_cells(maps), "geojson")

        return list(pa.chunked_array(self.each_batch(trace, texts)).to_pylist()) if texts else []


def _joined(parts: Iterable[tuple[Array, ...]]) -> list[Array]:
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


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
