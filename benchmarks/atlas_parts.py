"""What each part of the atlas is worth, on dev posts, and for Italy without dialect text."""

from dataclasses import replace

import pandas as pd
from corpora import corpus, corpus_parser, for_reporting, joined, publish
from figures import figures_of

from isogloss.models.atlas.settings import FeatureKind, Settings
from isogloss.posts.read import read_posts
from isogloss.posts.sample import SAMPLE

USUAL = Settings()
WITHOUT = {
    "Nothing": {},
    "Character n-grams": {"kinds": (FeatureKind.WORD, FeatureKind.PAIR)},
    "Word pairs": {"kinds": tuple(kind for kind in FeatureKind if kind != FeatureKind.PAIR)},
    "Smoothing over cells": {"own_posts": replace(USUAL.own_posts, widths=(1e-6,))},
    "Scaling by divergence": {"own_posts": replace(USUAL.own_posts, by_divergence=False)},
    "The bag of embeddings": {"embedding_epochs": 0},
    "Ridge maps": {"ridge_steps": 0},
    "Damping standard words": {"standard_weight": 1},
    "Town names": {"town_names": None},
    "Calibration": {"calibration": False},
    "The second stage": {"hidden_units": 0},
    "The model-written posts and words": {"written_posts": None},
}


def worth(data, part):
    settings, swiss = replace(USUAL, **WITHOUT[part]), corpus(data, "CH")
    on_swiss = figures_of(swiss.dev, swiss.atlas(settings=settings).predict(swiss.dev["text"]))
    folds = for_reporting(data, "GeoLingIt")
    if settings.written_posts is None:
        written = read_posts(sorted(SAMPLE.glob("*.tsv")))["text"]
        folds = [replace(fold, train=fold.train[~fold.train["text"].isin(written)]) for fold in folds]
    found = (fold.atlas(settings=settings).predict(fold.test["text"], balanced=True) for fold in folds)
    on_italian = figures_of(joined(*(fold.test for fold in folds)), joined(*found))
    return {
        "Without": part,
        "CH mean km": f"{on_swiss['mean_km']:.2f}",
        "Italy macro F1": f"{on_italian['macro_f1']:.3f}",
        "Italy mean km": f"{on_italian['mean_km']:.1f}",
    }


if __name__ == "__main__":
    folder = corpus_parser(__doc__).parse_args().data
    publish("parts", pd.DataFrame(worth(folder, part) for part in WITHOUT))
