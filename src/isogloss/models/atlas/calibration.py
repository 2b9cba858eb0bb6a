"""Honest answers: temperature scaling for the probabilities, and conformal bounds for the 80% promise."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from isogloss.arrays import Array
from isogloss.compiled import product
from isogloss.geo.cells import Cells
from isogloss.geo.distance import weighted_quantile
from isogloss.models.atlas.mixing import fit_weights, softmax
from isogloss.models.atlas.table import length_of

COVERAGE = 0.8
_KNOT_WORDS = np.array([2, 8, 32, 128, 512])
_BORROWED_POSTS = 20  # at each length, all the other lengths count for so many posts

_BLUR_WIDTH = 0.4
_LEAST_SHARPNESS = 0.1  # far outside what was fitted, the line could cross zero and turn the map over
_STANDARD_SCORES = (0.1, 0.35)  # between these dialect scores, a text ceases to count as standard


LOG_KNOTS = np.log(length_of(_KNOT_WORDS))


def at_lengths(values: Array, lengths: Array) -> Array:
    """For texts of these lengths, the line through one value for each knot, or one value for all."""
    return np.asarray(np.interp(np.log(lengths), LOG_KNOTS, np.broadcast_to(values, LOG_KNOTS.shape)))


def conformal_bounds(scores: Array, lengths: Array, weights: Array) -> Array:
    """For each knot, the value that a new text's score stays within, `COVERAGE` of the time."""
    level, bounds = min(COVERAGE * (1 + 1 / weights.sum()), 1), []
    for knot in np.eye(len(LOG_KNOTS)):
        nearness = at_lengths(knot, lengths) + _BORROWED_POSTS / weights.sum()
        bounds.append(weighted_quantile(scores, level, weights * nearness))
    return np.array(bounds)


_BENDS = LOG_KNOTS[1:-1]


class ScoredTexts(NamedTuple):
    scores: Array  # texts × cells: log ratios against the prior
    lengths: Array
    dialect_scores: Array
    log_priors: Array | None = None  # of held-out texts, which must not count towards their own

    def rows(self, chosen: Array) -> "ScoredTexts":
        return ScoredTexts._make(None if part is None else part[chosen] for part in self)


@dataclass
class Calibration:
    """The inverse temperature, or sharpness, is linear in a few things that are known of a text."""

    cells: Cells
    log_prior: Array
    # Of the sharpness: a constant, the log length and the map's log contrast. Last, the pull towards
    # neighbours.
    weights: Array = field(default_factory=lambda: np.array([1, 0, 0, 0], np.float32))
    # Of the sharpness too: the bends of its line over lengths, and last the text's lack of dialect.
    more_weights: Array = field(default_factory=lambda: np.zeros(len(_BENDS) + 1, np.float32))
    longest: Array = field(default_factory=lambda: np.array(np.inf))  # longer texts count as so long
    prior_power: float = 1  # which `log_prior` already has. Only held-out texts need it, so it is not stored

    @classmethod
    def fit(cls, cells: Cells, texts: ScoredTexts, allowed: Array, blurs: bool) -> Self:
        draft = cls(cells, cells.log_prior, longest=np.quantile(texts.lengths, 0.99))
        log_priors = texts.log_priors
        assert log_priors is not None
        terms = [texts.scores * factor[:, None] for factor in draft._factors(texts)]
        terms.append(draft._context(texts.scores) if blurs else np.zeros_like(texts.scores))
        terms.append(log_priors)
        start = np.eye(len(terms))[0]
        *sharpness, context, prior = fit_weights(np.array(terms), log_priors, allowed, start)
        if context < 0:  # a push away from the neighbours would turn a faint map over
            return cls.fit(cells, texts, allowed, blurs=False)
        weights, more_weights = np.array([*sharpness[:3], context]), np.array(sharpness[3:])
        power = max(1 + prior, 0)
        return cls(cells, power * cells.log_prior, weights, more_weights, draft.longest, power)

    def __call__(self, texts: ScoredTexts) -> Array:
        """Texts × cells of logits."""
        logits = texts.scores * self.sharpness(texts)[:, None]
        logits += self.log_prior if texts.log_priors is None else self.prior_power * texts.log_priors
        if pull := self.weights[-1]:
            logits += pull * self._context(texts.scores)
        return logits

    def sharpness(self, texts: ScoredTexts) -> Array:
        weights = np.concatenate([self.weights[:3], self.more_weights])
        return np.maximum((weights[:, None] * self._factors(texts)).sum(axis=0), _LEAST_SHARPNESS)

    def _factors(self, texts: ScoredTexts) -> Array:
        log_lengths = np.log(np.minimum(texts.lengths, self.longest))
        contrast = np.sqrt(np.einsum("ij,ij,j->i", texts.scores, texts.scores, self._prior))
        bends = np.maximum(log_lengths - _BENDS[:, None], 0)
        standard = np.interp(np.nan_to_num(texts.dialect_scores, nan=1), _STANDARD_SCORES, [1, 0])
        factors = [np.ones_like(contrast), log_lengths - np.log(4), np.log(contrast + 0.3), *bends, standard]
        return np.array(factors, np.float32)

    def _context(self, scores: Array) -> Array:
        """The log ratio to the prior of the map after blurring it."""
        return np.log(product(softmax(scores + self.cells.log_prior), self._blur) + np.float32(1e-3))

    @cached_property
    def _prior(self) -> Array:
        return self.cells.prior.astype(np.float32)

    @cached_property
    def _blur(self) -> Array:
        kernel = self.cells.kernel(_BLUR_WIDTH)
        return np.asarray(kernel / (self._prior @ kernel))

    def write(self, folder: Path) -> None:
        names = ("log_prior", "weights", "more_weights", "longest")
        np.savez(folder / "calibration.npz", **{name: getattr(self, name) for name in names})

    @classmethod
    def read(cls, folder: Path, cells: Cells) -> Self:
        """Format 1 has only the prior and the first weights."""
        with np.load(folder / "calibration.npz") as arrays:
            return cls(cells, **arrays)
