"""Posts from the made-up land, with words planted at known rates. Nobody writes in its far east."""

from functools import cache

import numpy as np
import pandas as pd
from helpers.land import QUICK_READER, the_land

from isogloss.config.experiment import AtlasRecipe
from isogloss.models.atlas.train import train_atlas
from isogloss.posts.placing import place_posts

BORDER, EDGE = 9.2, 10.3  # longitudes: where the dialect changes, and where the posts end
EVERYWHERE = [
    first + last for first in ("ba", "de", "fi", "go", "ku", "la") for last in ("mo", "ne", "pi", "ru", "sa")
]
WESTERN, EASTERN = ["wibble", "wozza", "wump", "welk"], ["eekle", "ezzit", "ert", "elba"]


def make_posts(authors=900, seed=0):
    """In the west, 90% of authors say `ik` or `ick` and the rest `ich`; in the east, 10% do."""
    random, rows = np.random.default_rng(seed), []
    for author in range(authors):
        latitude, longitude = random.uniform(45, 46), random.uniform(8, EDGE)
        western = longitude < BORDER
        pronoun = random.choice(["ik", "ick"]) if random.random() < (0.9 if western else 0.1) else "ich"
        # Northerners write more, which is no dialect.
        for _ in range(4 if latitude > 45.5 else 1):
            words = [pronoun, random.choice(WESTERN if western else EASTERN), *random.choice(EVERYWHERE, 4)]
            rows.append((" ".join(words), f"author {author}", latitude, longitude))
    posts = pd.DataFrame(rows, columns=["text", "author", "latitude", "longitude"])
    return posts.assign(id=posts.index.astype(str), region=None).astype({"region": "str"})


def train(posts, area, cells=48):
    placed, recipe = place_posts(posts, area), AtlasRecipe(cells=cells, shipped=False)
    return train_atlas(placed.posts, None, placed.area, recipe, "mean_km", reader=QUICK_READER)


@cache
def the_model():
    return train(make_posts(), the_land())
