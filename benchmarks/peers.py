"""What a researcher would try first: fastText, and a linear model on tf-idf.

Both need the posts as classes.
"""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory

from isogloss.config.neural import Places
from isogloss.evaluation.scores import Outcomes
from isogloss.geo.distance import COORDINATES
from isogloss.models.neural.places import assign_places, fit_places
from isogloss.posts.splits import hold_out

FASTTEXT = {"dim": 64, "minn": 2, "maxn": 5, "bucket": 500_000, "thread": 1, "verbose": 0}


def classes_of(train):
    """What each class answers, and each post's class: one of 75 k-means places, or else its label."""
    if train["latitude"].isna().all():
        classes, labels = train["region"].factorize()
        return pd.DataFrame({"region": labels}).assign(latitude=np.nan, longitude=np.nan), classes
    places = fit_places(train[COORDINATES].to_numpy(), Places(), seed=0)
    answers = pd.DataFrame(places, columns=COORDINATES).assign(region=pd.Series(dtype="str"))
    return answers, assign_places(train[COORDINATES].to_numpy(), places)


def one_line(text):
    return text.lower().replace("\n", " ")


def write_for_fasttext(texts, classes, path):
    lines = (f"__label__{label} {one_line(text)}\n" for label, text in zip(classes, texts, strict=True))
    path.write_text("".join(lines), encoding="utf-8")


def fasttext_classes(model, texts):
    labels, _ = model.predict([one_line(text) for text in texts])
    return [int(label[0].removeprefix("__label__")) for label in labels]


def fasttext(texts, classes, epochs):
    from fasttext import train_supervised

    with tempfile.TemporaryDirectory() as folder:
        write_for_fasttext(texts, classes, path := Path(folder, "train.txt"))
        model = train_supervised(str(path), epoch=epochs, lr=1.0, **FASTTEXT)
    return lambda new: fasttext_classes(model, new)


def linear(texts, classes, penalty):
    """A linear support vector machine on character 2- to 5-grams, by stochastic gradient descent."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import SGDClassifier
    from sklearn.pipeline import make_pipeline

    ngrams = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True, dtype=np.float32
    )
    learner = SGDClassifier(
        "modified_huber", alpha=penalty / len(texts), max_iter=6, tol=None, random_state=0
    )
    return make_pipeline(ngrams, learner).fit(texts, classes).predict


GRIDS = {"tf-idf linear": (linear, [0.3, 3]), "fastText": (fasttext, [8, 25])}


@Memory("results/peers", verbose=0).cache
def peer_predictions(name, train, dev, texts):
    """Kept on disk, as the peers take most of a benchmark's time.

    On one thread, fastText leaves most of its vectors as it finds them in memory. So it needs a new process.
    """
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(tuned_predictions, name, train, dev, texts).result()


def tuned_predictions(name, train, dev, texts):
    return tuned(name, train, dev)(texts)


def tuned(name, train, dev):
    """A predicting function, with the setting that is best on dev, or else on a held-out tenth."""
    fit, grid = GRIDS[name]

    def trained(posts, setting):
        answers, classes = classes_of(posts)
        predict = fit(posts["text"].tolist(), classes, setting)
        return lambda texts: answers.iloc[predict(list(texts))].reset_index(drop=True)

    def cost(predict):
        outcomes = Outcomes.of(judges[["region", *COORDINATES]], predict(judges["text"]))
        return -outcomes.score("macro_f1") if judges["latitude"].isna().all() else outcomes.score("mean_km")

    taught, judges = hold_out(train, 0.1, 0) if dev is None else (train, dev)
    models = {setting: trained(taught, setting) for setting in grid}
    best = min(grid, key=lambda setting: cost(models[setting]))
    return trained(train, best) if dev is None else models[best]
