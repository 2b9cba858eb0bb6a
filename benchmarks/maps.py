"""Dialect maps against the raw counts and against what dialectologists know, and how long they take."""

import argparse
import copy
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

import isogloss
from isogloss.config.experiment import AtlasRecipe
from isogloss.geo.boundaries import build_area
from isogloss.geo.distance import COORDINATES, haversine
from isogloss.models.atlas.train import train_atlas
from isogloss.models.atlas.usage import Usage
from isogloss.models.folder import save
from isogloss.models.targets import labels_of
from isogloss.posts.groups import Groups
from isogloss.posts.placing import place_posts
from isogloss.posts.read import read_posts

CORPORA = {
    "smg-ch": ("train.txt", "switzerland"),
    "wenker": ("train.tsv.gz", None),
    "smg-bcms": ("train.txt", "bcms"),
    "geotext": ("train.tsv.gz", None),
}
CITIES = ["Bern", "Zürich", "Luzern", "Basel", "Sankt Gallen"]
CENTRAL_GERMANY = [9, 10, 11, 12]  # longitudes
LARGE = 700_000


def trained(name, data, models):
    """The corpus's posts and its atlas, which is trained unless `models` has it."""
    file, area = CORPORA[name]
    placed = place_posts(read_posts(data / name / file), area and build_area(area))
    if not (models / name).exists():
        save(train_atlas(placed.posts, None, placed.area, AtlasRecipe(), "mean_km"), models / name)
    return placed.posts, isogloss.load(models / name)


def recounted(model, texts, authors, cells):
    model = copy.copy(model)
    groups = replace(Groups.of(pd.DataFrame({"text": texts})), authors=np.asarray(authors))
    model.usage = Usage.count(texts, groups, cells, len(model.cells), model.reading, model.cells.points)
    return model


def swiss_shares(posts, model):
    words = posts["text"].str.lower().str.findall(r"\w+").map(set)
    towns = model.area.towns.set_index("name")[COORDINATES]
    for variants in (["nöd", "nid", "ned"], ["au", "o"]):
        table = isogloss.variant_map(model, variants).table
        for city in CITIES:
            near = words[haversine(posts[COORDINATES], towns.loc[city]) <= 10]
            raw = np.array([sum(variant in own for own in near) for variant in variants])
            cells = table[haversine(table[COORDINATES], towns.loc[city]) <= 10]
            mapped = [
                np.average(own["share"], weights=own["posts"])
                for _, own in cells.groupby("variant", sort=False)
            ]
            worst = np.abs(mapped - raw / raw.sum()).max()
            print(f"  {' '.join(variants):12}{city:13} share off by at most {worst:.3f}")


def wenker_lines(model):
    low, high = "ik|ick|ek|eck", "ich|ech"
    shapes = {
        f"{north} against {south}": isogloss.variant_map(model, [north, south]).areas.geometry[0]
        for north, south in [(low, high), ("water", "wasser")]
    }
    two = isogloss.dialect_areas(model, 2).areas.geometry
    [shapes["the northern of two areas"]] = two[shapely.contains_xy(two, 10, 53.55)]
    for name, shape in shapes.items():
        ends = [(shape & shapely.LineString([(x, 48), (x, 54)])).bounds[1] for x in CENTRAL_GERMANY]
        print(f"  {name} ends at {np.round(ends, 2).tolist()}° N, at {CENTRAL_GERMANY}° E")


def false_discoveries(posts, model):
    authors, cells = Groups.of(posts).authors, model.cells.assign(*labels_of(posts, model.area))
    homes = cells[np.unique(authors, return_index=True)[1]]
    shuffled = (
        recounted(
            model, posts["text"].tolist(), authors, np.random.default_rng(seed).permutation(homes)[authors]
        )
        for seed in range(5)
    )
    real, *chance = ((isogloss.regional_words(each).table["q"] <= 0.05).sum() for each in (model, *shuffled))
    print(f"  {real:,} significant words; with authors' places shuffled, {', '.join(map(str, chance))}")


def timings(posts, model, folder):
    """Each made-up post joins halves of two real ones from one cell, and a word from a long tail."""
    cells, random = model.cells.assign(*labels_of(posts, model.area)), np.random.default_rng(0)
    words, order = posts["text"].str.split().tolist(), np.argsort(cells, kind="stable")
    firsts = random.integers(len(posts), size=LARGE)
    starts, sizes = np.searchsorted(cells[order], cells[firsts]), np.bincount(cells)[cells[firsts]]
    tails = pd.Series(random.integers(60_000, size=LARGE)).map("w{}".format)
    pairs = zip(firsts, order[starts + random.integers(sizes)], tails, strict=True)
    texts = [" ".join([*words[one][::2], *words[other][1::2], tail]) for one, other, tail in pairs]
    started = time.process_time()
    large = recounted(model, texts, np.arange(LARGE), cells[firsts])
    print(f"  counting {LARGE:,} posts: {time.process_time() - started:.1f} s of CPU")
    print(f"  {len(large.usage.counts.words):,} words in {len(model.cells)} cells")
    save(large, folder / "large")
    for line in ["map gde gdje -o m.png", "map gde gdje -o m.tsv", "words -o w.tsv", "dialects -o d.png"]:
        command, *rest = line.split()
        whole, runs = [sys.executable, "-m", "isogloss", command, "large", *rest], []
        for _ in range(3):
            before = os.times()
            subprocess.run(whole, cwd=folder, check=True, capture_output=True)
            spent = np.subtract(os.times(), before)
            runs.append((spent[4], spent[2] + spent[3]))
        print("  {}: {:.2f} s, {:.2f} s of CPU".format(line, *np.median(runs, axis=0)))


def main():
    parser, data = argparse.ArgumentParser(description=__doc__), os.environ.get("ISOGLOSS_DATA")
    parser.add_argument("--data", type=Path, default=data, required=not data, help="holds the corpora")
    parser.add_argument("--models", type=Path, help="keeps the trained atlases for the next run")
    parser.add_argument("--timing", action="store_true", help=f"only time the commands, on {LARGE:,} posts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in ["smg-bcms"] if options.timing else CORPORA:
            posts, model = trained(name, options.data, options.models or Path(scratch))
            print(name, flush=True)
            if options.timing:
                timings(posts, model, Path(scratch))
                continue
            false_discoveries(posts, model)
            if name == "smg-ch":
                swiss_shares(posts, model)
            if name == "wenker":
                wenker_lines(model)


if __name__ == "__main__":
    main()
