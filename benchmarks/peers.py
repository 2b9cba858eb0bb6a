"""What a researcher would try first: naive Bayes, a linear SVM and fastText.

    pip install fasttext==0.9.3

As a command, this tunes each on each corpus's dev posts, and writes what it chose to peers.json.
"""

import json
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache, lru_cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import NAMES, corpus_parser, for_choosing, in_units, joined, task_of
from figures import figures_of
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from isogloss.files import RESOURCES
from isogloss.geo.distance import COORDINATES
from isogloss.posts.read import read_posts

CHOSEN = Path(__file__).with_name("peers.json")
FASTTEXT = {"dim": 64, "bucket": 500_000, "thread": 1, "verbose": 0}

# For each setting, where the search starts, and its values in order.
_PLACES = {"places": (75, [20, 40, 75, 150, 300])}  # only where the aim is a distance
_CASE = {"lower": (True, [True, False])}
_NGRAMS = {"longest": (5, [1, 2, 3, 4, 5])}
GRIDS = {
    "naive Bayes": {
        "alpha": (0.01, [0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1]),
        "even_prior": (False, [False, True]),
        **_NGRAMS,
        **_CASE,
        **_PLACES,
    },
    "linear SVM": {
        "C": (0.3, [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30]),
        "even_prior": (False, [False, True]),
        **_NGRAMS,
        **_CASE,
        **_PLACES,
    },
    "fastText": {
        "ngrams": ((2, 5), [(0, 0), (3, 6), (2, 5), (1, 4), (1, 2)]),
        "epoch": (25, [5, 10, 25, 60, 150, 400]),
        "lr": (0.5, [0.1, 0.25, 0.5, 1.0]),
        "wordNgrams": (1, [1, 2]),
        **_CASE,
        **_PLACES,
    },
}


def classes_of(train, places=None):
    """What each class answers, and each post's class: one of so many k-means places, or else its label."""
    if places:
        clusters = KMeans(places, random_state=0).fit(train[COORDINATES].to_numpy())
        answers = pd.DataFrame(clusters.cluster_centers_, columns=COORDINATES)
        return answers.assign(region=pd.Series(dtype="str")), clusters.labels_
    answers = train.groupby("region", as_index=False)[COORDINATES].median()
    return answers, pd.Index(answers["region"]).get_indexer(train["region"])


@lru_cache(maxsize=2)
def _counts(train, test, lower):
    """Of the character 1- to 5-grams, words and pairs that two texts have; and each column's n-gram size."""
    letters = CountVectorizer(analyzer="char", ngram_range=(1, 5), min_df=2, lowercase=lower)
    words = CountVectorizer(token_pattern=r"\w+|\S", ngram_range=(1, 2), min_df=2, lowercase=lower)
    known = sparse.hstack([letters.fit_transform(train), words.fit_transform(train)], format="csr")
    new = sparse.hstack([letters.transform(test), words.transform(test)], format="csr")
    sizes = [*map(len, letters.get_feature_names_out()), *[0] * len(words.vocabulary_)]
    return known, new, np.array(sizes)


def _on_tf_idf(learner, train, classes, test, lower, longest):
    known, new, sizes = _counts(train, test, lower)
    weighting, kept = TfidfTransformer(sublinear_tf=True), sizes <= longest
    learner.fit(weighting.fit_transform(known[:, kept]), classes)
    return learner.predict(weighting.transform(new[:, kept]))


def naive_bayes(train, classes, test, *, alpha, even_prior, **features):
    return _on_tf_idf(MultinomialNB(alpha=alpha, fit_prior=not even_prior), train, classes, test, **features)


def linear_svm(train, classes, test, *, C, even_prior, **features):
    weights = "balanced" if even_prior else None
    learner = LinearSVC(C=C, class_weight=weights, dual=True, tol=0.1, random_state=0)  # liblinear's own tol
    return _on_tf_idf(learner, train, classes, test, **features)


def fasttext(*arguments, **settings):
    """On one thread, fastText leaves most vectors as it finds them in memory. So its process gets zeros."""
    os.environ["MALLOC_PERTURB_"] = "255"
    context = get_context("forkserver")
    context.set_forkserver_preload(["peers"])
    with ProcessPoolExecutor(1, context) as process:
        return process.submit(_fasttext, *arguments, **settings).result()


def _fasttext(train, classes, test, *, lower, ngrams, **settings):
    from fasttext import train_supervised

    with tempfile.TemporaryDirectory() as folder:
        write_for_fasttext(train, classes, path := Path(folder, "train.txt"), lower)
        model = train_supervised(str(path), minn=ngrams[0], maxn=ngrams[1], **settings, **FASTTEXT)
    return fasttext_classes(model, test, lower)


def _one_line(text, lower):
    return (text.lower() if lower else text).replace("\n", " ")


def write_for_fasttext(texts, classes, path, lower=True):
    """Shuffled, since fastText learns in the file's order, and many corpora are sorted by place."""
    lines = [f"__label__{own} {_one_line(text, lower)}\n" for own, text in zip(classes, texts, strict=True)]
    np.random.default_rng(0).shuffle(lines)
    path.write_text("".join(lines), encoding="utf-8")


def fasttext_classes(model, texts, lower=True):
    labels, _ = model.predict([_one_line(text, lower) for text in texts])
    return [int(label[0].removeprefix("__label__")) for label in labels]


PEERS = {"naive Bayes": naive_bayes, "linear SVM": linear_svm, "fastText": fasttext}


def peer_predictions(peer, name, run, unit, settings=None):
    """With the settings that were chosen for this corpus, unless others are given."""
    settings = dict(settings or json.loads(CHOSEN.read_bytes())[f"{name}, {unit}"][peer])
    train, test = in_units(run.train, unit), in_units(run.test, unit)
    if name == "GeoLingIt":  # the model-written posts that the atlas brings along
        train = joined(train, read_posts(RESOURCES / "posts" / "italy.tsv", run.area))
    answers, classes = classes_of(train, settings.pop("places", None))
    chosen = PEERS[peer](tuple(train["text"]), classes, tuple(test["text"]), **settings)
    return answers.iloc[chosen].reset_index(drop=True)


def tuned(peer, name, run, unit):
    """Coordinate descent: each setting in turn moves along its values for as long as dev gains."""
    aim = task_of(name).aim
    grid = {key: own for key, own in GRIDS[peer].items() if key != "places" or aim != "macro_f1"}

    @cache
    def cost(*values):
        found = peer_predictions(peer, name, run, unit, dict(zip(grid, values, strict=True)))
        score = figures_of(in_units(run.test, unit), found)[aim]
        print(name, unit, peer, values, f"{score:.4f}", sep="\t", flush=True)
        return -score if aim == "macro_f1" else score

    best = {key: start for key, (start, _) in grid.items()}
    for key, (_, values) in grid.items():
        for step in (1, -1):
            while 0 <= (at := values.index(best[key]) + step) < len(values):
                tried = best | {key: values[at]}
                if cost(*tried.values()) >= cost(*best.values()):
                    break
                best = tried
    return best


def main():
    parser = corpus_parser(__doc__)
    parser.add_argument("names", nargs="*", default=NAMES, help="the corpora to tune on")
    options = parser.parse_args()
    for name in options.names:
        [run] = for_choosing(options.data, name)
        for unit in task_of(name).units:
            found = {f"{name}, {unit}": {peer: tuned(peer, name, run, unit) for peer in PEERS}}
            chosen = (json.loads(CHOSEN.read_bytes()) if CHOSEN.exists() else {}) | found
            lines = (f" {json.dumps(key)}: {json.dumps(chosen[key])}" for key in sorted(chosen))
            CHOSEN.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
