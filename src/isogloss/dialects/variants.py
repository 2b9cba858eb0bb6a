"""Where each variant of a word is used: its shares, the isoglosses between them, and their picture."""

import logging
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import shapely

from isogloss.arrays import Array
from isogloss.dialects.sites import Coverage, SiteFinding, Sites, clipped
from isogloss.errors import InputError
from isogloss.geo.distance import weighted_quantile
from isogloss.plot.style import BLACK, DISTINCT, DIVERGING, Look, greys

if TYPE_CHECKING:
    from isogloss.plot.basemap import BaseMap

logger = logging.getLogger(__name__)

MOST_VARIANTS = 50
_LEAST_CONTRAST = 1.5  # a word that varies less than this has no isogloss
_EXTREME = 0.03  # the share of authors that is taken for a word's heartland, or for its opposite

# Smoothing: see `SmoothedShares`.
_NEIGHBOURS = np.array([1, 3, 9, 27])  # how many sites' worth of counts the neighbours may gather
_FEWEST_COUNTS = 6  # for each of those
_TRUSTS = np.geomspace(1, 4096, 13)  # how many of a site's own counts they may be worth
_LEAST_GAIN = 5  # in log likelihood: any less is what chance gives a word that is the same everywhere
_INTERVAL = 0.025, 0.975
_LEAST = 1e-30

# Shading, in the picture and on the page alike.
LIFTS = {"¼": 0.25, "½": 0.5, "0.7": 0.7, "0.9": 0.9, "1.1": 1.1, "1.4": 1.4, "2": 2, "4": 4}
_DEEPER_SHARES = 0.6, 0.8
TINTS = 0.22, 0.4, 0.6  # where a variant only leads, and where it passes each of those shares
DEEPER = "deeper from {:.0%} and {:.0%}".format(*_DEEPER_SHARES)
_ISOGLOSS: dict[str, Any] = {"color": BLACK, "linewidth": 1.3}
_MOST_GREYS = 4


def variant_map(model: Any, variants: str | Iterable[str], *more: str) -> "VariantMap":
    """Where each variant is used, or how common one word is. `"ik|ick"` joins spellings as one variant."""
    names = [variants, *more] if isinstance(variants, str) else [*variants, *more]
    found = VariantMap(Sites.of(model), names)
    if found.left_out:
        logger.warning("Left out, for having too few posts: %s.", ", ".join(found.left_out))
    return found


@dataclass(frozen=True)
class SmoothedShares:
    """Local empirical Bayes (Marshall 1991): a site leans on its neighbours as far as its data are few.

    The neighbours' reach and weight are those that best predict each site's counts from the others'. So a
    sharp border stays sharp, and a word that is the same everywhere gets a flat map.
    """

    pooled: Array  # alternatives × sites: a site's own counts, and those that it borrows
    is_flat: bool  # place makes no difference that the counts can show

    @classmethod
    def fit(cls, sites: Sites, counts: Array, usual: Array | None = None) -> Self:
        """`counts` is alternatives × sites. `usual` has the shares that are expected, place aside."""
        totals, everywhere = counts.sum(axis=0), 1 - np.eye(len(sites))
        usual = np.ones_like(counts) if usual is None else usual

        def lent(kernel: Array) -> Array:
            """The neighbours' counts, in the shares that they would have at each site."""
            raw = counts @ kernel.T
            adjusted = raw * usual / ((usual * totals) @ kernel.T + _LEAST)
            return np.asarray(adjusted * raw.sum(axis=0) / (adjusted.sum(axis=0) + _LEAST))

        typical = max(float(np.median(totals)) / 2, _FEWEST_COUNTS)
        kernels = [sites.kernel(totals, typical * many, with_own=False) for many in _NEIGHBOURS]
        choices = [lent(everywhere)]
        for borrowed in [*map(lent, kernels), choices[0]]:
            choices += [borrowed * trust / (trust + borrowed.sum(axis=0)) for trust in _TRUSTS]
        likelihoods = np.array([_likelihood(counts, borrowed) for borrowed in choices])
        is_flat = bool(likelihoods.max() < likelihoods[0] + _LEAST_GAIN)
        return cls(counts + choices[0 if is_flat else likelihoods.argmax()] + _floor(counts), is_flat)

    @property
    def shares(self) -> Array:
        return np.asarray(self.pooled / self.pooled.sum(axis=0))

    @property
    def intervals(self) -> tuple[Array, Array]:
        """The ends of each share's 95% Jeffreys interval."""
        from scipy.special import betaincinv  # slow to import, and a picture does without it

        others = self.pooled.sum(axis=0) - self.pooled
        low, high = (betaincinv(self.pooled + 0.5, others + 0.5, end) for end in _INTERVAL)
        return np.minimum(low, self.shares), np.maximum(high, self.shares)


def _floor(counts: Array) -> Array:
    """A fraction of a count, in the whole area's shares, so that nothing is impossible anywhere."""
    totals = counts.sum(axis=1, keepdims=True) + 0.5
    return np.asarray(0.25 * totals / totals.sum())


def _likelihood(counts: Array, borrowed: Array) -> float:
    """The Dirichlet-multinomial's log likelihood, less a constant."""
    prior = borrowed + _floor(counts)
    mass = prior.sum(axis=0)
    each = _log_gammas(counts + prior) - _log_gammas(prior)
    return each - _log_gammas(counts.sum(axis=0) + mass) + _log_gammas(mass)


def _log_gammas(values: Array) -> float:
    return sum(map(math.lgamma, values.ravel().tolist()))


class VariantMap(SiteFinding):
    """Several variants have shares of their sum. One alone has a share of the authors."""

    def __init__(self, sites: Sites, names: list[str]) -> None:
        if not 1 <= len(names) <= MOST_VARIANTS or not all(isinstance(name, str) for name in names):
            raise InputError(f"Give 1 to {MOST_VARIANTS} variants, each as a string.")
        self.sites, self.names, self.is_single = sites, names, len(names) == 1
        self.counts, self.left_out = sites.variant_users(names)
        self.totals = sites.authors if self.is_single else self.counts.sum(axis=0)
        if self.is_single:
            usual = np.clip(sites.expected(self.counts.sum(axis=1)) / sites.authors, 1e-9, 1 - 1e-3)
            used_or_not = np.vstack([self.counts, sites.authors - self.counts])
            self._smoothed = SmoothedShares.fit(sites, used_or_not, np.vstack([usual, 1 - usual]))
            # Each site's share, over what is usual for authors who write as much.
            self.lifts = self._smoothed.shares[0] / usual[0]
        else:
            self._smoothed = SmoothedShares.fit(sites, self.counts)
            self.coverage = Coverage(sites, self.totals > 0, "none of them")

    @cached_property
    def rows(self) -> pd.DataFrame:
        """A row for each variant and site."""
        places, (lows, highs) = self.sites.places(), self._smoothed.intervals
        more = {
            "authors": self.sites.authors,
            "region": np.take(self.sites.area.regions, self.sites.regions),
        }
        more |= {"lift": self.lifts.round(4)} if self.is_single else {}
        parts = [
            places.assign(
                count=self.counts[number].astype(int),
                share=self._smoothed.shares[number].round(6),
                low=lows[number].round(6),
                high=highs[number].round(6),
                total=self.totals.astype(int),
                **more,
            )
            for number in range(len(self.names))
        ]
        return pd.concat(parts, keys=self.names, names=["variant"]).reset_index(0).reset_index(drop=True)

    @cached_property
    def table(self) -> Any:
        """The rows, each with its site's land within reach of a post."""
        shapes = [clipped(shape, self.coverage.reached) for shape in self.sites.shapes]
        return self.sites.layer(self.rows, [shape or None for shape in shapes] * len(self.names))

    @property
    def layer(self) -> Any:
        return self.table

    @cached_property
    def isogloss_lift(self) -> float | None:
        """For one word: halfway between its lowest and highest lift, or None if it favours no place."""
        low, high = (
            float(weighted_quantile(self.lifts, share, self.sites.authors))
            for share in (_EXTREME, 1 - _EXTREME)
        )
        # A word of one small town is at home among fewer authors than that.
        high = max(high, float(weighted_quantile(self.lifts, 0.5, self.counts[0])))
        if self._smoothed.is_flat or high < _LEAST_CONTRAST * low:
            return None
        return float(min((low + high) / 2, 3 * max(low, 1)))

    @cached_property
    def _fields(self) -> Array:
        """Over the surface: one word's lift, or each variant's share."""
        return self.coverage.surface.spread(self.lifts[None] if self.is_single else self._smoothed.shares)

    @cached_property
    def enclosed(self) -> list[Any]:
        """For each variant, what lies inside its isogloss. It is not yet cut to the land."""
        surface, fields = self.coverage.surface, self._fields
        if self.is_single:
            lift = self.isogloss_lift
            return [shapely.MultiPolygon()] if lift is None else surface.above(fields[0], [lift])
        runner_up, first = np.sort(fields, axis=0)[-2:]
        leads = fields - np.where(fields == first, runner_up, first)
        return [surface.above(lead, [0])[0] for lead in leads]

    @cached_property
    def areas(self) -> Any:
        """A row for each variant that leads anywhere. Its outline, away from the coast, is the isogloss."""
        land = shapely.union_all(self.coverage.pieces)
        shapes = [clipped(shape, land) for shape in self.enclosed]
        areas = self.sites.layer(pd.DataFrame({"variant": self.names}), shapes)
        return areas[~areas.is_empty].reset_index(drop=True)

    @property
    def isogloss_label(self) -> str:
        """Empty if the map has no isogloss."""
        if self.is_single:
            return f"isogloss ({self.isogloss_lift:.2g}×)" if self.isogloss_lift else ""
        return "isogloss" if sum(not shape.is_empty for shape in self.enclosed) > 1 else ""

    def bands(self, number: int = 0) -> list[Any]:
        """For one word: everywhere, then where it passes each of `LIFTS`. Else one for each of `TINTS`."""
        surface, field = self.coverage.surface, self._fields[number]
        if self.is_single:
            return surface.above(field, [-1, *LIFTS.values()])
        return [self.enclosed[number], *surface.above(field, _DEEPER_SHARES)]

    @property
    def lift_label(self) -> str:
        share = self.counts.sum() / self.sites.authors.sum()
        return f"Times as common as usual ({100 * share:.2g}% of {self.sites.unit})"

    @property
    def lift_remark(self) -> str:
        flat = "" if self.isogloss_lift else " They favour no place enough for an isogloss."
        return f"{self.counts.sum():,.0f} of the {self.sites.unit} use this word.{flat}"

    def draw(self, target: Any, look: Look) -> Any:
        if len(self.names) > (most := _MOST_GREYS if look.greyscale else len(DISTINCT)):
            raise InputError(
                f"A picture can tell {most} variants apart{' in greyscale' * look.greyscale}. "
                "Join some with |, or write a table."
            )
        with self._base_map(target, look) as base:
            (self._draw_lifts if self.is_single else self._draw_leads)(base)
        return base.figure

    def _draw_lifts(self, base: "BaseMap") -> None:
        colours = greys(len(DIVERGING), 0.94, 0.3) if base.look.greyscale else DIVERGING
        base.fill(self.bands(), colours)
        base.key.steps(colours, list(LIFTS), self.lift_label)
        self._draw_isoglosses(base)
        self._show_posts_and_towns(base)
        self._finish(base, self.names[0], self.lift_remark)

    def _draw_leads(self, base: "BaseMap") -> None:
        count, greyscale = len(self.names), base.look.greyscale
        colours = greys(count, 0.12, 1) if greyscale else DISTINCT[:count]
        # Shades of a grey could not be told from the next grey, so greyscale has one tone for each variant.
        tones = [[grey] for grey in greys(count, 0.62, 0.92)] if greyscale else [*map(_tints, colours)]
        for number, (name, own) in enumerate(zip(self.names, tones, strict=True)):
            base.fill(self.bands(number)[: len(own)], own)
            base.key.swatches(own, f"{name} ({self.counts[number].sum():,.0f})", dot=colours[number])
        base.key.new_row()
        self._draw_isoglosses(base)
        base.show_counts(self.sites.points, self.counts, "uses", colours)
        base.name_towns(self.coverage.reached)
        unit, deeper = (
            "an author" if self.sites.knows_authors else "a post",
            "" if greyscale else f", {DEEPER}",
        )
        remark = f"Pies are the raw counts, one use to {unit}. Shading is the leading variant{deeper}."
        self._finish(base, " · ".join(self.names), remark)

    def _draw_isoglosses(self, base: "BaseMap") -> None:
        base.stroke(shapely.boundary(self.enclosed), **_ISOGLOSS)
        if self.isogloss_label:
            base.key.line(self.isogloss_label, **_ISOGLOSS)


def _tints(colour: str) -> list[Any]:
    from matplotlib.colors import to_rgb

    return [tuple(1 - tint * (1 - np.array(to_rgb(colour)))) for tint in TINTS]
