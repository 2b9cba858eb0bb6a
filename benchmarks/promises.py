"""The atlas's promises on real posts: the 80% radius, `confidence`, `evidence` and `dialect_score`."""

from dataclasses import replace

import numpy as np
import pandas as pd
from corpora import Corpus, corpus, corpus_parser, in_units, named_area, publish
from sklearn.metrics import roc_auc_score

from isogloss.evaluation.scores import Outcomes
from isogloss.geo.distance import COORDINATES
from isogloss.posts.read import read_posts
from isogloss.posts.sample import SAMPLE


def with_reposts(posts, random):
    """Half the rows are earlier posts again, with another link, by nobody that the file names."""
    copies = posts.sample(len(posts), replace=True, random_state=random)
    links = pd.Series(random.integers(10**9, size=len(copies)), copies.index).map(
        " https://example.org/{:x}".format
    )
    return pd.concat(
        [posts, copies.assign(text=copies["text"].array + links.array, author=None)], ignore_index=True
    )


def with_a_bot(posts, random):
    """Half the rows are one template, from one place, filled with numbers and with words of the posts."""
    words = posts["text"].str.split().explode().dropna().to_numpy()
    fillings = zip(random.integers(40, size=len(posts)), *random.choice(words, (2, len(posts))), strict=True)
    texts = [f"Weather station report: {number} degrees, {one} {other}" for number, one, other in fillings]
    return pd.concat([posts, posts.iloc[[0] * len(posts)].assign(text=texts, author=None)], ignore_index=True)


def kept(title, model, test):
    found = model.predict(test["text"])
    scored = Outcomes.of(test[["region", *COORDINATES]], found)
    return {
        "Test posts": title,
        "Within `radius_km`": f"{scored.coverage():.3f}" if model.area.has_map else "",
        "Mean `confidence`": f"{found['confidence'].mean():.3f}",
        "Right region": f"{np.mean(scored.gold == scored.predicted):.3f}",
        "`evidence`": f"{found['evidence'].mean():.3f}",
    }


def coverage_rows(data, sample_model):
    for name in ("CH", "BCMS", "GeoText", "Wenker", "GDI 2018", "GDI 2019", "DMT"):
        own = corpus(data, name)
        model = own.atlas()
        yield kept(name, model, own.test)
        if own.test["author"].notna().any():
            yield kept(f"{name}, whole authors", model, in_units(own.test, "authors"))
        for title, spoiled in (
            (("reposts", with_reposts), ("one bot", with_a_bot)) if own.area.has_map else []
        ):
            train = spoiled(own.train, np.random.default_rng(0))
            yield kept(
                f"{name}, half of train {title}, no dev",
                replace(own, train=train, dev=None).atlas(),
                own.test,
            )
    yield kept("GeoLingIt dev, by the sample's model", sample_model, corpus(data, "GeoLingIt").test)


def language_rows(data, model):
    texts = {
        "GeoLingIt's dev tweets": corpus(data, "GeoLingIt").test["text"],
        "OLDI's Italian": (data / "dialect-text/oldi/ita_Latn.txt").read_text(encoding="utf-8").splitlines(),
        **{f"{name} test": corpus(data, name).test["text"] for name in ("GeoText", "BCMS", "CH")},
    }
    dialect, standard, *_ = tables = [model.predict(own) for own in texts.values()]
    scores = pd.concat([dialect, standard])["dialect_score"]
    auc = roc_auc_score(np.arange(len(scores)) < len(dialect), scores)
    for title, found in zip(texts, tables, strict=True):
        yield {
            "Texts": title,
            "`evidence`": f"{found['evidence'].mean():.3f}",
            "`confidence` of 0.5 or more": f"{(found['confidence'] >= 0.5).mean():.3f}",
            "Median `dialect_score`": f"{found['dialect_score'].median():.2f}",
            "Its AUC against the tweets": f"{auc:.3f}" if found is standard else "",
        }


def main():
    data, italy = corpus_parser(__doc__).parse_args().data, named_area("italy")
    model = Corpus(
        italy, *(read_posts(SAMPLE / f"{split}.tsv", italy) for split in ("train", "dev", "test"))
    ).atlas()
    publish("languages", pd.DataFrame(language_rows(data, model)))
    publish("coverage", pd.DataFrame(coverage_rows(data, model)))


if __name__ == "__main__":
    main()
