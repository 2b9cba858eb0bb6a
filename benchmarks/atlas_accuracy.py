"""The atlas's accuracy with default settings, and with --parts what each of its parts is worth."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from corpora import AREAS, corpus_parser, errors_km, read_area, read_split

from isogloss.config.recipes import AtlasRecipe
from isogloss.evaluation.scores import SCORES, Outcomes
from isogloss.geo.boundary import build_area
from isogloss.geo.distance import COORDINATES
from isogloss.models.atlas import calibration, counting, features, knowledge, ridge, tokens, training
from isogloss.models.atlas.shipped import WRITTEN_POSTS
from isogloss.posts.read import read_posts

FOLDS = 5


def no_ngrams(spellings, ngrams=tokens.Spellings.ngrams):
    return ((hashes, fits & False) for hashes, fits in ngrams(spellings))


def without_source(kind):
    def gather(*arguments):
        posts, sources, written = knowledge.gather(*arguments)
        return posts, [source for source in sources if source.counting is not kind], written

    return training, "gather", gather


def unscaled_maps(self, rows, maps=counting.CountMaps._maps):
    return ((own, 0 * strengths) for own, strengths in maps(self, rows))


WITHOUT = {
    "nothing": [],
    "character n-grams": [(tokens.Spellings, "ngrams", no_ngrams)],
    "word pairs": [(tokens.Tokens, "pairs", lambda self: 0 * self.hashes)],
    "smoothing over cells": [(training, "_OWN_POSTS", replace(training._OWN_POSTS, widths=(1e-6,)))],
    "scaling by divergence": [(counting.CountMaps, "_maps", unscaled_maps)],
    "ridge maps": [(ridge.RidgeMaps, "_STEPS", 0)],
    "damping standard words": [(features, "_STANDARD_WEIGHT", 1)],
    "town names": [without_source(knowledge._TOWNS)],
    "calibration": [(calibration, "fit_weights", lambda *arguments: arguments[-1])],
    "the model-written posts and words": [(knowledge, "_is_italy", lambda area: False)],
}


def smg_atlas(options, corpus):
    options.corpus = corpus
    area = read_area(options)
    train, dev = (read_split(options, split, area) for split in ("train", "dev"))
    return training.train_atlas(train, dev, area, AtlasRecipe(), "mean_km"), dev


def smg_test(options, corpus):
    model, _ = smg_atlas(options, corpus)
    test = read_split(options, "test_gold", model.area)
    for metric in ("median_km", "mean_km"):
        found = model.predict(test["text"], metric)
        outcomes, points = Outcomes.of(test, found), found[COORDINATES].to_numpy()
        row = {"corpus": corpus, "decoded for": metric, **errors_km(points, test)}
        row |= {"within radius": outcomes.coverage(), "confidence": found["confidence"].mean()}
        row["right region"] = np.mean(outcomes.gold == outcomes.predicted)
        for share in (10, 25, 50):
            surest = np.argsort(outcomes.radii_km, kind="stable")[: len(test) * share // 100]
            row[f"surest {share}%"] = "{:.1f} / {:.1f}".format(
                *errors_km(points[surest], test.iloc[surest]).values()
            )
        yield row


def italy_scores(options, words, sample=True):
    """Five folds of the dev tweets. The training tweets, and the sample, are always in training."""
    area = build_area("italy")
    tweets, dev = (sorted((options.data / "geolingit").glob(f"{split}_?.tsv")) for split in ("train", "dev"))
    always, dev = (
        read_posts([*(WRITTEN_POSTS if sample else []), *tweets], area),
        read_posts(dev, area),
    )
    folds, found = np.random.default_rng(0).permutation(len(dev)) % FOLDS, []
    for fold in range(FOLDS):
        train, held = pd.concat([always, dev[folds != fold]]), dev[folds == fold]
        model = training.train_atlas(train, None, area, AtlasRecipe(), "mean_km", words)
        found.append(model.predict(held["text"]).assign(id=held["id"].array))
    outcomes = Outcomes.of(dev, pd.concat(found))
    scores = {name: outcomes.score(name) for name in SCORES}
    return scores | {"within radius": outcomes.coverage()}


def part_worth(options, part):
    """On dev posts only, and for Italy without dialect text."""
    with ExitStack() as patches:
        for change in WITHOUT[part]:
            patches.enter_context(patch.object(*change))
        row = {"without": part}
        for corpus in AREAS:
            model, dev = smg_atlas(options, corpus)
            row[f"{corpus} mean km"] = errors_km(model.predict(dev["text"])[COORDINATES], dev)["mean km"]
        italy = italy_scores(options, None, sample="model-written" not in part)
        return row | {"italy F1": italy["macro_f1"], "italy mean km": italy["mean_km"]}


def show(rows):
    print(pd.DataFrame(rows).round(3).to_string(index=False), end="\n\n", flush=True)


def main():
    parser = corpus_parser(__doc__)
    parser.add_argument("--parts", action="store_true", help="leave out each part in turn")
    parser.add_argument(
        "--words",
        type=Path,
        default="results/italy-minilm/lexicon/counts.parquet",
        help="counts of Italy's dialect text, as the workflow writes them",
    )
    options = parser.parse_args()
    if options.parts:
        show([part_worth(options, part) for part in WITHOUT])
    else:
        show([row for corpus in AREAS for row in smg_test(options, corpus)])
        show([{"corpus": "italy", **italy_scores(options, pd.read_parquet(options.words))}])


if __name__ == "__main__":
    main()
