"""The SMG corpora in ISOGLOSS_DATA, for the benchmarks."""

import argparse
import os
from pathlib import Path

import numpy as np

from isogloss.geo.area import Area
from isogloss.geo.distance import COORDINATES, haversine
from isogloss.posts.read import read_posts

AREAS = {"smg-bcms": "bcms", "smg-ch": "switzerland"}


def corpus_parser(description):
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    data = os.environ.get("ISOGLOSS_DATA")
    parser.add_argument("--data", type=Path, default=data, required=not data, help="holds the corpora")
    parser.add_argument("--corpus", choices=AREAS, default="smg-bcms", help="which posts")
    parser.add_argument("--area", type=Path, help="a model's `area` folder, where geopandas is missing")
    return parser


def read_split(options, split, area=None):
    return read_posts(options.data / options.corpus / f"{split}.txt", area)


def read_area(options):
    if options.area:
        return Area.load(options.area)
    from isogloss.geo.boundary import build_area

    return build_area(AREAS[options.corpus])


def errors_km(points, posts):
    errors = haversine(points, posts[COORDINATES])
    return {"median km": round(float(np.median(errors)), 2), "mean km": round(float(errors.mean()), 2)}
