"""The real corpora in ISOGLOSS_DATA, for the benchmarks."""

import argparse
import os
import re
import sys
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from isogloss.config.experiment import AtlasRecipe
from isogloss.files import ROOT
from isogloss.geo.area import Area
from isogloss.geo.distance import COORDINATES, haversine
from isogloss.models.atlas.train import train_atlas
from isogloss.posts.placing import place_posts
from isogloss.posts.read import read_corpus, read_posts, split_of
from isogloss.posts.reader_learning import learn_reader
from isogloss.posts.sample import SAMPLE

AREAS = {"smg-bcms": "bcms", "smg-ch": "switzerland"}
_FOLDS = 5


def corpus_parser(description):
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    data = os.environ.get("ISOGLOSS_DATA")
    parser.add_argument("--data", type=Path, default=data, required=not data, help="holds the corpora")
    parser.add_argument("--corpus", choices=AREAS, default="smg-bcms", help="which posts")
    parser.add_argument("--area", type=Path, help="a model's `area` folder, where geopandas is missing")
    parser.add_argument("--write", action="store_true", help="put the tables into the manual")
    return parser


def read_split(options, split, area=None):
    return read_posts(options.data / options.corpus / f"{split}.txt", area)


def read_area(options):
    return Area.load(options.area) if options.area else named_area(AREAS[options.corpus])


def named_area(name):
    from isogloss.geo.boundaries import build_area  # a bare GPU box has no geopandas

    return build_area(name)


def errors_km(points, posts):
    errors = haversine(points, posts[COORDINATES])
    return {"median km": round(float(np.median(errors)), 2), "mean km": round(float(errors.mean()), 2)}


@dataclass(frozen=True)
class Corpus:
    area: Area
    train: pd.DataFrame
    dev: pd.DataFrame | None
    test: pd.DataFrame

    def atlas(self, *, handles=False, place_names=True, **more):
        reader = learn_reader(self.train, self.area, handles=handles, place_names=place_names)
        return train_atlas(self.train, self.dev, self.area, AtlasRecipe(), "mean_km", reader=reader, **more)


class Files(NamedTuple):
    """Where a corpus is, and how its task is scored."""

    area: str | None
    train: str
    dev: str | None
    test: str
    aim: str = "macro_f1"
    units: tuple[str, ...] = ("posts",)  # what one prediction is for: posts, or each author's posts joined
    prompts: int = 0  # how many sentences its speakers all translate, where the file does not name them


def in_folder(folder, dev=True, area=None, **more):
    train, own_dev, test = (f"{folder}/{split}.tsv.gz" for split in ("train", "dev", "test"))
    return Files(area, train, own_dev if dev else None, test, **more)


FILES = {
    "CH": Files("switzerland", "smg-ch/train.txt", "smg-ch/dev.txt", "smg-ch/test_gold.txt", "mean_km"),
    "BCMS": Files("bcms", "smg-bcms/train.txt", "smg-bcms/dev.txt", "smg-bcms/test_gold.txt", "mean_km"),
    "GeoText": in_folder("geotext", dev=False, aim="mean_km", units=("authors",)),
    "Wenker": in_folder("wenker", dev=False, aim="mean_km", units=("posts", "authors")),
    "GeoLingIt": Files("italy", "geolingit/train_?.tsv", None, "geolingit/dev_?.tsv"),
    "Italian towns": in_folder("italian-towns", area="italy"),
    "GDI 2018": in_folder("gdi2018"),
    "GDI 2019": in_folder("gdi2019"),
    "DMT": Files(None, "dmt/train.tsv.gz", None, "dmt/dev.tsv.gz"),
    "NorSID": in_folder("norsid", dev=False, prompts=300),
    "Bengali": in_folder("bengali"),
    "CLI 2019": in_folder("cli2019", dev=False),
    "ADI 2017": in_folder("adi2017"),
    "LSDC": in_folder("lsdc"),
    **{
        f"DSL-ML {language}": Files(None, f"dsl-ml/{language}_train.tsv", None, f"dsl-ml/{language}_dev.tsv")
        for language in ("EN", "ES", "PT")
    },
}
NAMES = [*FILES, "ITDI", "OLDI"]  # the last two come as dialect text, and are cut into splits here


def task_of(name):
    return FILES.get(name, Files(None, "", None, ""))


@cache
def corpus(data, name):
    """As `isogloss train` would read it. Every test post is kept."""
    if name not in FILES:
        return cut_in_three(itdi(data) if name == "ITDI" else oldi(data))
    area, train, dev, test, *_ = FILES[name]
    files = {split: sorted(data.glob(path)) for split, path in (("train", train), ("dev", dev)) if path}
    placed = read_corpus(files, area and named_area(area))
    test = place_posts(read_posts(sorted(data.glob(test))), placed.area, keep_all=True).posts
    return Corpus(placed.area, split_of(placed, "train"), dev and split_of(placed, "dev"), test)


def itdi(data):
    """Its dev and test files have different varieties, so they are pooled."""
    posts = read_posts(sorted(data.glob("dialect-text/itdi/*.txt")))
    return posts.assign(turn=np.arange(len(posts)))


def oldi(data):
    """A seventh of its lines. A line has the same sentence in every file, and so stays in one split."""
    files = sorted(data.glob("dialect-text/oldi/*.txt"))
    lines = {path.stem: path.read_text(encoding="utf-8").split("\n")[:-1:7] for path in files}
    posts = pd.DataFrame(lines).melt(var_name="region", value_name="text", ignore_index=False)
    return posts.reset_index(names="turn").assign(latitude=np.nan, longitude=np.nan, author=None)


def cut_in_three(posts):
    """Three fifths to train, and one each to dev and test."""
    placed = place_posts(posts.assign(id=np.arange(len(posts)).astype(str)))
    turns = placed.posts["turn"] % 5
    parts = (placed.posts[rows].reset_index(drop=True) for rows in (turns < 3, turns == 3, turns == 4))
    return Corpus(placed.area, *parts)


def for_reporting(data, name):
    """The runs whose predictions, end to end, are a corpus's test file."""
    own = corpus(data, name)
    if name == "GeoLingIt":  # its 100 training tweets are too few, so its dev tweets are cross-validated
        always = pd.concat([own.train, read_posts(sorted(SAMPLE.glob("*.tsv")), own.area)])
        folds = np.random.default_rng(0).permutation(len(own.test)) % _FOLDS
        return [
            Corpus(own.area, joined(always, own.test[folds != fold]), None, own.test[folds == fold])
            for fold in range(_FOLDS)
        ]
    if own.dev is not None and not own.area.has_map:  # as the published systems did
        return [replace(own, train=joined(own.train, own.dev), dev=None)]
    return [own]


def for_choosing(data, name):
    """Runs that are scored on dev, or else on a fifth of train. Only GeoLingIt has no such posts to spare."""
    own = corpus(data, name)
    if name == "GeoLingIt":
        written = read_posts(sorted(SAMPLE.glob("*.tsv")), own.area)
        return [Corpus(own.area, joined(own.train, written), None, own.test)]
    if own.dev is not None:
        return [Corpus(own.area, own.train, None, own.dev)]
    groups = _held_out_together(own.train, FILES[name].prompts)
    is_held = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % _FOLDS == 0
    return [Corpus(own.area, joined(own.train[~is_held]), None, joined(own.train[is_held]))]


def _held_out_together(posts, prompts):
    """A number for each prompt, which is found by its letters; or else for each author, or each text."""
    if not prompts:
        return posts["author"].fillna(posts["text"]).factorize()[0]
    from sklearn.cluster import AgglomerativeClustering
    from sklearn.feature_extraction.text import TfidfVectorizer

    letters = TfidfVectorizer(analyzer="char", ngram_range=(2, 3)).fit_transform(posts["text"])
    distances = 1 - (letters @ letters.T).toarray()
    return AgglomerativeClustering(prompts, metric="precomputed", linkage="average").fit_predict(distances)


def joined(*tables):
    return pd.concat(tables, ignore_index=True)


def in_units(posts, unit):
    """The posts, or each author's posts as one text."""
    if unit == "posts":
        return posts
    firsts = dict.fromkeys(["id", "region", *COORDINATES], "first")
    return posts.groupby("author", as_index=False).agg({"text": "\n".join, **firsts})


def publish(name, table):
    """Print a table. With --write, also put it between its two markers in the manual."""
    rows = [list(table), ["---"] * table.shape[1], *table.fillna("").astype(str).to_numpy().tolist()]
    text = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    print(text, end="\n\n", flush=True)
    if "--write" in sys.argv:
        marked = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
        for page in (ROOT / "docs").glob("*.md"):
            content = page.read_text(encoding="utf-8")
            page.write_text(
                marked.sub(lambda found: f"{found[1]}{text}\n{found[2]}", content), encoding="utf-8"
            )
