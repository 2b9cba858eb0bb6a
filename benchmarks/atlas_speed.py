"""The atlas beside fastText and a scikit-learn pipeline, on one thread each: accuracy and speed.

    pip install fasttext==0.9.3
    ISOGLOSS_DATA=path/to/data python benchmarks/atlas_speed.py

Each contender runs in a process of its own, from posts in memory to points in memory. The peers classify
over 75 k-means places.
"""

import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import AREAS, corpus_parser, errors_km, read_area, read_split

from isogloss.config.neural import Places
from isogloss.config.recipes import AtlasRecipe
from isogloss.geo.distance import COORDINATES
from isogloss.models.atlas.training import train_atlas
from isogloss.models.neural.places import assign_places, fit_places

FASTTEXT = {"smg-ch": {"epoch": 25, "lr": 1.0}, "smg-bcms": {"epoch": 10, "lr": 0.5}}
REPEATS = 7


def atlas(corpus, area, train, dev):
    began = time.perf_counter()
    model = train_atlas(train, dev, area, AtlasRecipe(), "median_km")
    return time.perf_counter() - began, lambda texts: model.predict(texts)[COORDINATES].to_numpy()


def classes_of(train):
    places = fit_places(train[COORDINATES].to_numpy(), Places(), seed=0)
    return places, assign_places(train[COORDINATES].to_numpy(), places)


def fasttext(corpus, area, train, dev):
    from fasttext import train_supervised

    places, classes = classes_of(train)
    with tempfile.TemporaryDirectory() as folder:
        lines = (
            f"__label__{label} {text.lower()}\n" for label, text in zip(classes, train["text"], strict=True)
        )
        (path := Path(folder, "train.txt")).write_text("".join(lines), encoding="utf-8")
        began = time.perf_counter()
        settings = {"dim": 64, "minn": 2, "maxn": 5, "bucket": 500_000, **FASTTEXT[corpus]}
        model = train_supervised(str(path), thread=1, verbose=0, **settings)
        seconds = time.perf_counter() - began

    def predict(texts):
        labels, _ = model.predict([text.lower() for text in texts])
        return places[[int(label[0].removeprefix("__label__")) for label in labels]]

    return seconds, predict


def scikit_learn(corpus, area, train, dev):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.naive_bayes import ComplementNB
    from sklearn.pipeline import make_pipeline

    places, classes = classes_of(train)
    ngrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True)
    began = time.perf_counter()
    model = make_pipeline(ngrams, ComplementNB()).fit(train["text"], classes)
    return time.perf_counter() - began, lambda texts: places[model.predict(texts)]


def measure(contender, options):
    area = read_area(options)
    train, dev, test = (read_split(options, split, area) for split in ("train", "dev", "test_gold"))
    training, predict = contender(options.corpus, area, train, dev)
    texts, seconds = test["text"].tolist(), []
    for _ in range(REPEATS):  # no contender keeps anything from one call to the next
        began = time.perf_counter()
        points = predict(texts)
        seconds.append(time.perf_counter() - began)
    return {
        "corpus": options.corpus,
        "system": contender.__name__,
        **errors_km(points, test),
        "training_s": training,
        "posts_per_s": len(texts) / np.median(seconds),
    }


def main():
    parser = corpus_parser("The atlas beside fastText and scikit-learn")
    parser.set_defaults(corpus=None)
    options = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    for corpus in [options.corpus] if options.corpus else AREAS:
        options.corpus = corpus
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            table = pd.DataFrame(pool.map(measure, (atlas, fasttext, scikit_learn), [options] * 3))
        table["atlas_trains_x"] = table["training_s"] / table["training_s"][0]
        table["atlas_predicts_x"] = table["posts_per_s"][0] / table["posts_per_s"]
        print(table.round(2).to_string(index=False), flush=True)


if __name__ == "__main__":
    main()
