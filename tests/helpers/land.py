"""A made-up land of three regions in a row, whose posts give their region away."""

import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest
from shapely import MultiPolygon, box
from shapely.geometry import mapping

from isogloss.config.experiment import AtlasRecipe
from isogloss.geo.boundaries import build_area
from isogloss.geo.meridian import wrap_shapes
from isogloss.models.atlas.train import train_atlas
from isogloss.text.reader import Reader, Reading

EAST = "<i>East</i> $^$"
MARKUP = '<img src=x onerror="window.hacked=1"><script>window.hacked=1</script>'
# Each region's west edge, and its own words. All reach from 45 to 46 degrees north.
REGIONS = {
    "West": (8, ["wibble", "wozza"]),
    "Middle": (9, ["mumbo", "marra"]),
    EAST: (10, ["eekle", "ezzit"]),
}
COMMON = ["today", "the", "sea", "is", "very", "nice", "house"]
_EAST_SHIFT = 170.5
# Most of the time that a small model takes to train goes on learning to tell languages apart.
QUICK_READER = Reader(Reading())


def write_boundary(folder):
    shapes = {name: box(west, 45, west + 1, 46) for name, (west, _) in REGIONS.items()}
    shapes["West"] = MultiPolygon([shapes["West"], box(7.7, 45.1, 7.8, 45.2)])
    return _write_shapes(folder, shapes)


def _write_shapes(folder, shapes):
    features = [
        {"type": "Feature", "properties": {"name": name}, "geometry": mapping(shape)}
        for name, shape in shapes.items()
    ]
    path = folder / "land.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path


def make_posts(count, seed):
    random, rows = np.random.default_rng(seed), []
    for number in range(count):
        region = list(REGIONS)[number % 3]
        west, own = REGIONS[region]
        words = random.permutation([random.choice(own), *random.choice(COMMON, 4)])
        rows.append((str(number), " ".join(words), region, 45 + random.random(), west + random.random()))
    return pd.DataFrame(rows, columns=["id", "text", "region", "latitude", "longitude"])


def without_points(posts):
    return posts.assign(latitude=np.nan, longitude=np.nan)


def across_the_meridian(folder, posts):
    """The land and the posts, moved east until the 180th meridian runs through Middle."""
    shapes = [box(west + _EAST_SHIFT, 45, west + _EAST_SHIFT + 1, 46) for west, _ in REGIONS.values()]
    path = _write_shapes(folder, dict(zip(REGIONS, wrap_shapes(np.array(shapes)), strict=True)))
    return build_area(path), posts.assign(longitude=(posts["longitude"] + _EAST_SHIFT + 180) % 360 - 180)


@cache
def the_land():
    with TemporaryDirectory() as folder:
        return build_area(write_boundary(Path(folder)))


@cache
def the_atlas():
    """Trained once for all tests, which must not change it."""
    recipe = AtlasRecipe(cells=18, shipped=False)
    return train_atlas(make_posts(600, 0), make_posts(150, 1), the_land(), recipe, "mean_km")


@pytest.fixture(scope="session")
def atlas():
    return the_atlas()


@pytest.fixture(scope="session")
def land():
    return the_land()
