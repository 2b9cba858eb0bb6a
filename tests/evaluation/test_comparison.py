import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from isogloss.evaluation import comparison
from isogloss.evaluation.comparison import COLUMNS, compare, verdict
from isogloss.evaluation.paired_test import p_value
from isogloss.evaluation.run_tables import over_seeds, overlap_table, summary, training_table
from isogloss.evaluation.scores import SCORES, Outcomes
from isogloss.posts.sample import MODEL_WRITTEN, SAMPLE_CAUTION
from isogloss.tables.write import write_table

RANDOM = np.random.default_rng(0)
GOLD = pd.DataFrame({"region": RANDOM.choice(list("ABC"), 300), "latitude": 0.0, "longitude": 0.0})
ERRORS = {"best": RANDOM.exponential(50, 300)}
NOISE = RANDOM.normal(0, 5, 300)
ERRORS["close"] = np.abs(ERRORS["best"] + NOISE - NOISE.mean() + 0.2)
ERRORS["always_worse"] = ERRORS["best"] + 1


def off_by(km):
    """Predictions due north of gold, which name the wrong region past 100 km."""
    return GOLD.assign(latitude=km / 111.19508, region=GOLD["region"].where(km < 100, "A"), radius_km=80.0)


@pytest.fixture(scope="module")
def scores():
    return compare(GOLD, {name: off_by(km) for name, km in ERRORS.items()}, "dev", 0, MODEL_WRITTEN)


@pytest.mark.parametrize(("name", "statistic"), [("mean_km", np.mean), ("median_km", np.median)])
def test_intervals_are_those_of_scipy_s_bootstrap(scores, name, statistic):
    expected = stats.bootstrap([ERRORS["best"]], statistic, method="percentile", rng=1).confidence_interval
    assert scores.loc[0, name] == pytest.approx(statistic(ERRORS["best"]))
    assert scores.loc[0, [f"{name}_low", f"{name}_high"]].tolist() == pytest.approx(list(expected), abs=1.2)


def test_the_test_against_the_best_is_paired(scores):
    best, close, always_worse = scores["mean_km_p"]
    assert np.isnan(best)
    assert close == pytest.approx(stats.ttest_rel(ERRORS["best"], ERRORS["close"]).pvalue, abs=0.06)
    assert always_worse < 0.01 and scores.loc[2, "mean_km_low"] < scores.loc[0, "mean_km_high"]


def test_the_best_f1_is_the_highest(scores):
    assert scores["macro_f1_p"].isna().tolist() == (scores.index == scores["macro_f1"].argmax()).tolist()
    assert scores["macro_f1"].between(scores["macro_f1_low"], scores["macro_f1_high"]).all()


def test_coverage_is_the_share_within_the_radius(scores):
    assert scores["coverage"].tolist() == pytest.approx([np.mean(km <= 80) for km in ERRORS.values()])


def test_equal_methods_do_not_differ_and_a_seed_gives_one_table():
    gold, same = GOLD[:20].assign(latitude=np.nan, longitude=np.nan), off_by(ERRORS["best"])[:20]
    first, second = (compare(gold, {"a": same, "b": same}, "dev", 3) for _ in range(2))
    assert first.equals(second) and first.loc[1, "macro_f1_p"] == 1
    assert first.filter(like="km").isna().all(axis=None)


def test_posts_with_no_labels_get_no_row():
    table = compare(GOLD.assign(region=None, latitude=np.nan), {"a": GOLD}, "test", 0)
    assert table.empty and list(table) == COLUMNS


def test_spread_over_seeds():
    runs = pd.DataFrame({"method": ["a", "a.seed2", "a.seed3", "b"], "mean_km": [10.0, 12.0, 14.0, 1.0]})
    spread = over_seeds(runs.assign(split="dev", n=5, macro_f1=0.5, median_km=1.0))
    assert spread[["method", "seeds", "mean_km", "mean_km_sd"]].to_numpy().tolist() == [["a", 3, 12, 2]]


def test_the_summary_shows_what_a_run_left(scores, tmp_path):
    write_table(scores.assign(method=["007", "NA", "1e3"]), tmp_path / "scores.tsv")
    write_table(over_seeds(scores), tmp_path / "tables" / "seeds.tsv")
    assert not summary(tmp_path, set()).strip()
    shown = summary(tmp_path, {tmp_path / "scores.tsv", tmp_path / "report.html"})
    assert [line.split()[0] for line in shown.splitlines()[2:5]] == ["007", "NA", "1e3"]
    assert f"{ERRORS['best'].mean():.2f}" in shown and SAMPLE_CAUTION in shown
    assert shown.endswith(str(tmp_path / "report.html"))


def test_the_summary_puts_the_best_first(scores, tmp_path):
    write_table(scores[::-1], tmp_path / "scores.tsv")
    write_table(over_seeds(scores), tmp_path / "tables" / "seeds.tsv")
    shown = summary(tmp_path, {tmp_path / "scores.tsv"})
    assert [line.split()[0] for line in shown.splitlines()[2:5]] == ["best", "close", "always_worse"]
    assert "best is best" in shown and "not certain: its lead over close could be chance." in shown


def test_an_author_s_posts_are_drawn_together():
    """Thirty authors, each with ten posts that are equally far off, are thirty pieces of evidence."""
    by_author = ERRORS["best"][:30]
    texts = ["".join(letters) for letters in product("abcdefg", repeat=3)][:300]
    gold = GOLD.assign(text=texts, author=np.repeat(range(30), 10).astype(str))
    for posts in (gold, gold.assign(text=np.repeat(texts[:30], 10), author=None)):
        found = compare(posts, {"a": off_by(np.repeat(by_author, 10))}, "dev", 0)
        expected = stats.bootstrap([by_author], np.mean, method="percentile", rng=1).confidence_interval
        assert found.loc[0, ["mean_km_low", "mean_km_high"]].tolist() == pytest.approx(
            list(expected), abs=2.5
        )


def equal_systems(random, authors):
    """Each is better on some authors and worse on others, by luck alone. Some authors write far more."""
    author_of_post = np.repeat(range(authors), random.integers(5, 30, authors))
    gold = random.integers(3, size=authors)[author_of_post]
    gold, count = pd.factorize(gold)[0], len(gold)

    def system():
        km = random.exponential(random.uniform(20, 120, authors)[author_of_post])
        return Outcomes(gold, np.where(km < 60, gold, random.integers(4, size=count)), km, km)

    return system(), system(), author_of_post


@pytest.mark.parametrize("name", SCORES)
def test_equal_systems_with_few_authors_are_told_apart_one_time_in_twenty_at_most(name):
    random = np.random.default_rng(0)
    trials = (equal_systems(random, 5 + trial % 8) for trial in range(600))
    p_values = np.array([p_value(one, other, name, authors, 0) for one, other, authors in trials])
    assert 0.01 < np.mean(p_values < 0.05) <= 0.05


@pytest.mark.parametrize("name", ["macro_f1", "mean_km"])
def test_p_is_that_of_scipy_s_permutation_test(name):
    one, other, authors = equal_systems(np.random.default_rng(1), 6)

    def score(is_other):
        if name == "mean_km":
            return np.where(is_other[authors], other.errors_km, one.errors_km).mean()
        predicted = np.where(is_other[authors], other.predicted, one.predicted)
        return f1_score(one.gold, predicted, labels=np.unique(one.gold), average="macro")

    sides = np.zeros(6), np.ones(6)
    expected = stats.permutation_test(sides, lambda a, b: score(a) - score(b), permutation_type="samples")
    assert p_value(one, other, name, authors, 0) == pytest.approx(expected.pvalue)


@pytest.mark.parametrize("authors", [3, 5, 6])
def test_a_lead_on_every_post_is_certain_from_six_authors_on(authors, monkeypatch):
    """Each author has a region of their own, which training would take for having no authors."""
    monkeypatch.setattr(comparison, "RESAMPLES", 10)
    names = np.repeat(list("ABCDEF")[:authors], 300 // authors)
    gold = GOLD.assign(
        text=list(map("".join, product("abcdefg", repeat=3)))[:300], author=names, region=names
    )
    methods = {"near": gold.assign(latitude=0.1), "far": gold.assign(latitude=0.5, region="Z")}
    scores = compare(gold, methods, "dev", 0)
    assert scores.loc[1, [f"{name}_p" for name in SCORES]].tolist() == [2 / 2**authors] * 3
    assert ("is certain" in verdict(scores, "mean_km")) == (authors == 6)


def test_three_posts_make_nothing_certain():
    methods = {name: off_by(km)[:3] for name, km in ERRORS.items()}
    assert "not certain" in verdict(compare(GOLD[:3], methods, "dev", 0), "mean_km")


def test_posts_that_read_alike_or_share_an_author_with_train_are_counted_and_told(caplog):
    train = pd.DataFrame({"text": ["ciao bella", *"bcdef"], "author": list("uvwxyz")})
    dev = pd.DataFrame(
        {"text": ["Ciao bella! https://t.co/1", "@ada ciao bella 2", "g"], "author": list("stu")}
    )
    table = overlap_table(train, {"dev": dev, "test": dev.assign(author=None)})
    assert table.fillna(-1).to_numpy().tolist() == [["dev", 3, 2, 1], ["test", 3, 2, -1]]
    assert "2 of the 3 dev posts read like" in caplog.text and "1 of the 3 dev posts have an" in caplog.text


def test_the_training_table_has_a_row_for_each_transformer(tmp_path):
    (tmp_path / "training.json").write_text(json.dumps({"best_epoch": 2, "classes": 9}))
    row = training_table([tmp_path]).iloc[0]
    assert row[["method", "best_epoch", "classes"]].tolist() == [tmp_path.name, 2, 9]
    assert training_table([]).empty
