"""What each part of the atlas is worth, on dev posts, and for Italy without dialect text."""

from dataclasses import replace

import pandas as pd
from accuracy import italy_outcomes, outcomes
from corpora import corpus, corpus_parser, publish

from isogloss.models.atlas.settings import FeatureKind, Settings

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
    settings, row = replace(USUAL, **WITHOUT[part]), {"Without": part}
    own = corpus(data, "CH")
    row["CH mean km"] = (
        f"{outcomes(own.dev, own.atlas(settings=settings).predict(own.dev['text'])).score('mean_km'):.2f}"
    )
    italy = italy_outcomes(
        data,
        lambda fold: fold.atlas(settings=settings).predict(fold.test["text"], balanced=True),
        sample=settings.written_posts is not None,
    )
    return row | {
        "Italy macro F1": f"{italy.score('macro_f1'):.3f}",
        "Italy mean km": f"{italy.score('mean_km'):.1f}",
    }


if __name__ == "__main__":
    folder = corpus_parser(__doc__).parse_args().data
    publish("parts", pd.DataFrame(worth(folder, part) for part in WITHOUT))
