"""The page's four views. Each shows a panel and a scene for what is asked, and gives the finding to save."""

import re
from dataclasses import asdict
from functools import lru_cache
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
import shapely
from pydantic import Field

from isogloss.arrays import Array
from isogloss.config.strict import Strict
from isogloss.dialects.areas import BORDER_CLASSES, DialectAreas
from isogloss.dialects.explanation import Answer, Explanation, answers, explain, percent
from isogloss.dialects.finding import atlas_of, check_has_map
from isogloss.dialects.post_map import HeatMaps, LocatedPost
from isogloss.dialects.sites import JOINER, Sites, TooFewPostsError, clipped
from isogloss.dialects.variants import DEEPER, LIFTS, TINTS, VariantMap
from isogloss.dialects.words import SIGNIFICANT, RegionalWords
from isogloss.errors import InputError
from isogloss.geo.distance import COORDINATES
from isogloss.models.atlas.model import MapModel
from isogloss.models.atlas.usage import NOWHERE, counted_words
from isogloss.models.base import Model
from isogloss.plot.style import DISTINCT, DIVERGING, HEAT, PALE
from isogloss.web.scene import Backdrop, Scene, mark, ramp, swatches, tint

MAX_PAGE_CHARACTERS = 5_000
# One word in nine that is surely dialect scores 0.49, and one that no list has scores up to 0.28.
STANDARD_BELOW = 0.25
_REGIONS, _REGIONS_WITH_NO_MAP = 5, 30
_NO_POINT = dict.fromkeys(["latitude", "longitude", "town", "radius_km"])
_ROWS, _LABELS = 200, 600
_COLUMNS = ["word", "region", "count", "lift", "q", "place_name"]
_BORDER_STYLES = "firm", "fair", "weak"
_NUMBERED = 0.25  # of an area's largest part: a part as large has the number too

_Typed = Annotated[str, Field(max_length=MAX_PAGE_CHARACTERS)]
Shown = tuple[dict[str, Any], Scene]


class Asked(Strict):
    """What the page shows, as its address holds it."""

    page: str  # the fingerprint of the page that asks
    view: Literal["text", "variants", "words", "dialects"] = "text"
    text: _Typed = ""
    word: _Typed = ""  # chosen in the text, or in the table of words
    variants: _Typed = ""
    search: _Typed = ""
    region: _Typed = ""
    k: int | None = None


class Abilities:
    """What a model can show, and the words in which the page says what it cannot."""

    def __init__(self, model: Model, name: str) -> None:
        self.model = model
        self.name = name if name == model.kind else f"{name} ({model.kind})"
        guess = model.guess(["warm up"])
        self.gives_points = model.area.has_map and guess.points is not None
        self.gives_regions = guess.region_probabilities is not None
        self.reads_text = getattr(model, "base", model).kind not in ("most_frequent", "centroid")
        self.explains = atlas_of(model) is not None
        self.sites, self.no_counts = None, f"The model {self.name} counts no words. An atlas does."
        if self.explains:
            try:
                self.sites, self.no_counts = Sites.of(model, needs_map=False), ""
            except InputError as refusal:
                self.no_counts = str(refusal)

    def closed_views(self) -> dict[str, str]:
        """Why each view that this model lacks is missing."""
        if self.no_counts:
            return dict.fromkeys(["variants", "words", "dialects"], self.no_counts)
        if not self.model.area.has_map:
            return {"dialects": f"The model {self.name} has no map, so it has no dialect areas."}
        return {}

    def warnings(self) -> list[str]:
        """What no reader of an answer should miss."""
        found = {
            f"The model {self.name} ignores the text: it is a baseline, with one answer for all.": (
                not self.reads_text
            ),
            "This model learned from model-written text. What rests on that is no finding about dialects.": (
                self.model.card.model_written
            ),
        }
        return [warning for warning, holds in found.items() if holds]

    def limits(self) -> str:
        model, has_map = self.model, self.model.area.has_map
        lacks = {
            "a map, as its regions are labels with no place": not has_map,
            "how likely each region is": not self.gives_regions,
            "a place within a region": has_map and not self.gives_points,
            "an 80% area": has_map and not isinstance(model, MapModel),
            "which words pulled a text": not self.explains,
            "where words are used": bool(self.no_counts),
            "whether a text is foreign or in the standard language": model.reader.languages is None,
        }
        lacking = [what for what, is_lacking in lacks.items() if is_lacking]
        return f"The model {self.name} cannot show {'; nor '.join(lacking)}." if lacking else ""


class TextView:
    """Where a text is from, and which of its words say so."""

    def __init__(self, abilities: Abilities, backdrop: Backdrop | None) -> None:
        self._can, self._model, self._backdrop = abilities, abilities.model, backdrop
        self._maps = HeatMaps(self._model) if backdrop else None

    def finding(self, asked: Asked) -> LocatedPost:
        return LocatedPost(self._model, asked.text)

    def show(self, asked: Asked) -> Shown:
        text = asked.text
        explanation = explain(self._model, text) if self._can.explains else None
        answer = explanation.prediction if explanation else answers(self._model, [text])[0]
        panel: dict[str, Any] = {
            "answer": asdict(answer) | ({} if self._can.gives_points else _NO_POINT),
            "confidence": "" if answer.confidence is None else percent(answer.confidence),
            "is_standard": self._is_standard(answer),
            "regions": _bars(answer, _REGIONS) if self._backdrop else [],
        }
        if explanation and explanation.words:
            panel["reading"] = {
                "pieces": self._pieces(explanation),
                "is_changed": explanation.text.split() != text.split(),
                "together": explanation.together,
                "rest": explanation.rest,
                "is_of_member": self._model.kind != "atlas",
            }
        return panel, self._scene(text, answer)

    def _is_standard(self, answer: Answer) -> bool:
        score = answer.dialect_score
        return bool(answer.evidence and self._model.reader.standard) and (
            score is not None and score < STANDARD_BELOW
        )

    def _pieces(self, explanation: Explanation) -> list[Any]:
        """The text as words and what lies between them: JavaScript would count offsets in other units."""
        pieces: list[Any] = []
        done, sites = 0, self._can.sites
        for word in explanation.words:
            is_word = any(map(str.isalpha, word.word))
            is_rare = bool(is_word and sites and not _is_counted(sites, word.word))
            more = {"can_choose": is_word and sites is not None, "is_rare": is_rare}
            pieces += [explanation.text[done : word.start], vars(word) | more]
            done = word.end
        return [*pieces, explanation.text[done:]]

    def _scene(self, text: str, answer: Answer) -> Scene:
        backdrop, is_known = self._backdrop, answer.evidence is not False
        if not self._can.reads_text:
            scene = Scene("The same answer for every text")
        elif is_known:
            scene = Scene("Where this way of speaking is from")
        elif isinstance(self._model, MapModel):
            scene = Scene("Where posts usually come from", "This is no answer about the text.")
        else:
            return Scene("Nothing to map")
        if backdrop is None or self._maps is None:
            scene.bars = _bars(answer, _REGIONS_WITH_NO_MAP)
            return scene
        heat = self._maps.of_post(text, answer)
        if heat.bands:
            colours = ramp("heat", len(HEAT))
            backdrop.add_fills(scene, heat.bands, colours)
            scene.key.append(swatches(colours, "more likely", before="less likely"))
        if heat.line:
            scene.outline, scene.focus = backdrop.path(heat.line), backdrop.box([heat.line])
            scene.key.append(mark("outline", "80% area"))
        if is_known and self._can.gives_points:
            [scene.point] = backdrop.points(np.array([[answer.latitude, answer.longitude]]))
            scene.key.append(mark("point", "best guess" if self._can.reads_text else "its one answer"))
        if isinstance(self._model, MapModel):
            scene.layer, scene.tips = "cells", self._cell_tips(self._model.maps([text])[0][0].tolist())
        elif answer.probabilities:
            scene.tips = [[f"{percent(share)} likely"] for share in answer.probabilities.values()]
        return scene

    def _cell_tips(self, shares: list[float]) -> list[list[str]]:
        tips, sites = [[f"{percent(share)} likely"] for share in shares], self._can.sites
        if sites and len(sites.counts.hosts) == len(tips):
            for cell, (host, posts) in enumerate(zip(sites.counts.hosts, sites.counts.posts, strict=True)):
                few = "No training posts with coordinates" if host == NOWHERE else "Too few authors to count"
                tips[cell].append(f"{posts:,} training posts" if host == cell else few)
        return tips


def _is_counted(sites: Sites, word: str) -> bool:
    # The reader is asked only about the few words that lower case does not settle.
    if word.lower() in sites.counts.words or word.isalpha():
        return word.lower() in sites.counts.words
    return any(spelling in sites.counts.words for spelling in counted_words(word, sites.reading))


def _bars(answer: Answer, count: int) -> list[tuple[str, list[float], str]]:
    return [(region, [share], percent(share)) for region, share in answer.likeliest(count)]


class VariantsView:
    """Where each of several variants leads, or how common one word is."""

    def __init__(self, sites: Sites, backdrop: Backdrop | None) -> None:
        self._sites, self._backdrop = sites, backdrop

    def finding(self, asked: Asked) -> VariantMap:
        check_has_map(self._sites.area)
        return VariantMap(self._sites, _names(asked.variants))

    def show(self, asked: Asked) -> Shown:
        return self._show(asked.variants)

    def _show(self, typed: str) -> Shown:
        sites, names = self._sites, _names(typed)
        counts, left_out = sites.variant_users(names)
        colours = ramp("variant", len(names))
        scene = Scene(" · ".join(names) if len(names) > 1 else f"Where “{names[0]}” is used")
        if self._backdrop is None:
            self._add_bars(scene, names, counts)
        else:
            found = VariantMap(sites, names)
            (_add_lifts if found.is_single else _add_leads)(scene, found, self._backdrop)
            scene.contours = self._backdrop.path(shapely.geometrycollections(found.enclosed))
            if found.isogloss_label:
                scene.key.append(mark("isogloss", found.isogloss_label))
            self._backdrop.keep_to(scene, found.coverage)
        totals = [
            {"name": name, "colour": colour, "count": count, "share": count / counts.sum()}
            for name, colour, count in zip(names, colours, counts.sum(axis=1).tolist(), strict=True)
        ]
        return {"variants": totals, "left_out": left_out}, scene

    def of_word(self, word: str) -> tuple[Scene, bool]:
        """A chosen word's map, or why it has none; and whether it has one."""
        try:
            return self._show(word)[1], True
        except TooFewPostsError as refusal:
            return Scene(f"“{word}” was not seen in the posts, or only seldom", str(refusal)), False
        except InputError as refusal:
            return Scene(f"“{word}” has no map", str(refusal)), False

    def _add_bars(self, scene: Scene, names: list[str], counts: Array) -> None:
        sites, is_single = self._sites, len(names) == 1
        totals = sites.authors if is_single else counts.sum(axis=0)
        shares = counts / np.maximum(totals, 1)
        scene.slices = ramp("variant", len(names))
        scene.subtitle = f"The share of each region's {sites.unit if is_single else 'uses'}."
        for site in np.argsort(-shares[0], kind="stable"):
            shown = " · ".join(f"{count:,.0f}" for count in counts[:, site])
            shown += f" of {totals[site]:,}" * is_single
            scene.bars.append((sites.area.regions[sites.regions[site]], shares[:, site].tolist(), shown))
        if not is_single:
            scene.key = [swatches([colour], name) for colour, name in zip(scene.slices, names, strict=True)]


def _names(typed: str) -> list[str]:
    joined = re.sub(r"\s+", " ", typed).replace(f" {JOINER}", JOINER).replace(f"{JOINER} ", JOINER)
    names = re.findall(r"[^\s,;，、،]+", joined)
    if not 1 <= len(names) <= len(DISTINCT):
        raise InputError(f"Give 1 to {len(DISTINCT)} variants. Join spellings of one with {JOINER}.")
    return names


def _add_lifts(scene: Scene, word: VariantMap, backdrop: Backdrop) -> None:
    sites, colours = word.sites, ramp("lift", len(DIVERGING))
    scene.subtitle = word.lift_remark
    backdrop.add_fills(scene, word.bands(), colours)
    scene.key = [swatches(colours, "", before=word.lift_label, ticks=LIFTS), mark("circle", "posts")]
    backdrop.add_counts(scene, sites, sites.posts[None])
    scene.tips = [
        [f"{count:,.0f} of {total:,} {sites.unit} use it", f"Smoothed: {lift:.2g}× as common as usual"]
        for count, total, lift in zip(word.counts[0], sites.authors, word.lifts, strict=True)
    ]


def _add_leads(scene: Scene, variants: VariantMap, backdrop: Backdrop) -> None:
    sites = variants.sites
    scene.subtitle = f"Pies are the raw counts. Shading is the leading variant, {DEEPER}."
    scene.slices = ramp("variant", len(variants.names))
    for number, (name, colour) in enumerate(zip(variants.names, scene.slices, strict=True)):
        tints = [tint(colour, strength) for strength in TINTS]
        backdrop.add_fills(scene, variants.bands(number), tints)
        scene.key.append(swatches(tints, name))
    backdrop.add_counts(scene, sites, variants.counts)
    for size, counts in zip(_site_sizes(sites), variants.counts.T, strict=True):
        lines = [
            f"{name}: {count:,.0f}" + (f" ({_share(count, counts.sum())})" if count else "")
            for name, count in zip(variants.names, counts, strict=True)
        ]
        scene.tips.append([*lines, size])


def _share(count: float, total: float) -> str:
    return "100%" if count == total else percent(count / total)


class WordsView:
    """The table of regional words, and those words at their hot spots."""

    def __init__(self, sites: Sites, backdrop: Backdrop | None) -> None:
        self._sites, self._backdrop = sites, backdrop
        self._words = RegionalWords(sites)  # which works nothing out until it is asked

    def finding(self, _: Asked) -> RegionalWords:
        return self._words

    def show(self, asked: Asked) -> Shown:
        """A search looks among all words. Without one, only the regional ones are listed."""
        every = self._words.rows.assign(is_regional=lambda rows: rows["q"] <= SIGNIFICANT)
        rows = self._matching(every, asked.search) if asked.search.strip() else every[every["is_regional"]]
        rows = rows[rows["region"] == asked.region] if asked.region else rows
        panel = {
            "rows": rows[[*_COLUMNS, "is_regional"]].head(_ROWS).to_dict("records"),
            "found": len(rows),
            "regional": int(every["is_regional"].sum()),
            "counted": len(every),
        }
        return panel, self._scene(rows[rows["is_regional"] & ~rows["place_name"]].head(_LABELS))

    def _matching(self, rows: pd.DataFrame, search: str) -> pd.DataFrame:
        letters = " ".join(counted_words(search, self._sites.reading)) or search.strip()
        rows = rows[rows["word"].str.contains(letters, regex=False)]
        return rows.sort_values("word", key=lambda words: words != letters, kind="stable")

    def _scene(self, rows: pd.DataFrame) -> Scene:
        backdrop = self._backdrop
        if backdrop is None:
            return Scene("Choose a word to compare the regions")
        scene = Scene("Regional words", "The clearest stand near their hottest spots. Zoom in for more.")
        scene.fills = [(backdrop.path(self._words.coverage.reached), "var(--land)")]
        backdrop.keep_to(scene, self._words.coverage)
        scene.labels = list(zip(rows["word"], backdrop.points(rows[COORDINATES].to_numpy()), strict=True))
        scene.label_style, scene.layer = "word", "sites"
        scene.tips = [[size] for size in _site_sizes(self._sites)]
        return scene


class DialectsView:
    """Dialect areas, in a number that the reader chooses."""

    def __init__(self, sites: Sites, backdrop: Backdrop) -> None:
        self._sites, self._backdrop = sites, backdrop
        self._areas = lru_cache(8)(lambda k: DialectAreas(sites, k))

    def finding(self, asked: Asked) -> DialectAreas:
        return self._areas(asked.k)

    def show(self, asked: Asked) -> Shown:
        dialects = self.finding(asked)
        colours = [tint(colour, "var(--area-strength)") for colour in dialects.coloured(PALE)]
        areas = dialects.areas[["region", "dialect", "posts", "stability"]].assign(
            colour=colours, words=dialects.areas["words"].str.split()
        )
        return {"areas": areas.to_dict("records")}, self._scene(dialects, colours)

    def _scene(self, dialects: DialectAreas, colours: list[str]) -> Scene:
        sites, backdrop = self._sites, self._backdrop
        scene = Scene(f"{dialects.k} dialect areas", "Places are clustered by their rates of common words.")
        backdrop.add_fills(scene, dialects.shapes, colours)
        lines = map(backdrop.lines, dialects.border_lines())
        scene.borders = list(zip(lines, _BORDER_STYLES, strict=True))
        scene.key = [*map(mark, _BORDER_STYLES, BORDER_CLASSES), mark("circle", "posts")]
        backdrop.keep_to(scene, dialects.coverage)
        backdrop.add_counts(scene, sites, sites.posts[None])
        for number, shape in enumerate(dialects.shapes, 1):
            parts = shapely.get_parts(clipped(shape, dialects.coverage.reached))
            large = parts[shapely.area(parts) >= _NUMBERED * shapely.area(parts).max(initial=0)]
            hearts = shapely.get_coordinates(shapely.maximum_inscribed_circle(large))[::2, ::-1]
            scene.labels += [(str(number), heart) for heart in backdrop.points(hearts)]
        scene.tips = [
            [f"Area {site.dialect}, {site.name}, in {site.stability:.0%} of resamples", size]
            for site, size in zip(dialects.rows.itertuples(), _site_sizes(sites), strict=True)
        ]
        return scene


def _site_sizes(sites: Sites) -> list[str]:
    return [
        f"{posts:,} posts" + f" by {authors:,} authors" * sites.knows_authors
        for posts, authors in zip(sites.posts.tolist(), sites.authors.tolist(), strict=True)
    ]
