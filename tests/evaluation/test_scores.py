import numpy as np
import pandas as pd
import pytest
from helpers.oracles import paired_km
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from isogloss.errors import InputError
from isogloss.evaluation.scores import evaluate

DEGREE_KM = 111.19508


def table(regions=None, points=None, **more):
    count = len(regions if points is None else points)
    points = np.full((count, 2), np.nan) if points is None else np.array(points, dtype=float)
    names = pd.array([None] * count if regions is None else list(regions), dtype="str")
    return pd.DataFrame({"region": names, "latitude": points[:, 0], "longitude": points[:, 1], **more})


post = st.tuples(st.sampled_from("ABCDE"), st.tuples(st.floats(35, 47), st.floats(6, 19)))


@given(st.lists(st.tuples(post, post), min_size=1, max_size=30), st.randoms())
def test_scores_are_scikit_learn_s_in_any_order_of_ids(pairs, random):
    (regions, points), (guessed, guesses) = (zip(*side, strict=True) for side in zip(*pairs, strict=True))
    ids = list(map(str, range(len(pairs))))
    order = random.sample(range(len(pairs)), len(pairs))
    scores = evaluate(table(regions, points, id=ids), table(guessed, guesses, id=ids).iloc[order])
    km = paired_km(points, guesses)
    f1 = f1_score(regions, guessed, labels=sorted(set(regions)), average="macro")
    expected = {"n": len(pairs), "macro_f1": f1, "mean_km": km.mean(), "median_km": np.median(km)}
    assert scores == pytest.approx(expected, abs=1e-6)


def test_guessing_an_absent_region_costs_recall_only():
    scores = evaluate(table("AABB"), table("AZBB"))
    assert scores == {"n": 4, "macro_f1": pytest.approx((2 / 3 + 1) / 2), "mean_km": None, "median_km": None}


def test_spellings_of_a_region_are_one_region():
    gold, guessed = ["Emilia Romagna", "Valle d'Aosta"], ["emilia-romagna", "Valle d’Aosta"]
    assert evaluate(table(gold), table(guessed))["macro_f1"] == 1


def test_each_score_uses_the_posts_that_have_its_label():
    gold = table(["A", "B", None], [(0, 0), (np.nan, np.nan), (np.nan, np.nan)])
    scores = evaluate(gold, table("ABA", [(1, 0), (50, 50), (60, 60)]))
    assert scores == pytest.approx({"n": 2, "macro_f1": 1, "mean_km": DEGREE_KM, "median_km": DEGREE_KM})


def test_quotes_and_spaces_that_another_program_changed_do_not_matter():
    assert evaluate(table("A", text=['"Ciao"  a te']), table("A", text=["Ciao a te"]))["macro_f1"] == 1


@pytest.mark.parametrize(
    ("gold", "predictions", "message"),
    [
        (table("ABC"), table("AB"), "2 predictions for 3 gold posts"),
        (table("AB"), table("ABC"), "3 predictions for 2 gold posts"),
        (table("AB", id=["1", "2"]), table("AB", id=["1", "1"]), "'1' has more than one prediction"),
        (table("AB", id=["1", "1"]), table("AB", id=["1", "2"]), "More than one gold post"),
        (table("AB", id=["1", "02"]), table("AB", id=["1", "2"]), "'02' has no prediction"),
        (table("AB", text=["uno", "due"]), table("BA", text=["due", "uno"]), "is for 'due'"),
        (table("A", id=["1"], text=["uno"]), table("A", id=["1"], text=["due"]), "is for 'due'"),
        (table("AB"), table(["A", None]), "post 2 has no region"),
        (table(points=[(0, 0), (1, 1)]), table(points=[(np.nan, np.nan), (1, 1)]), "post 1 has no latitude"),
        (table("A"), table(points=[(0, 0)]), "Nothing to score"),
    ],
)
def test_predictions_that_do_not_match_are_refused(gold, predictions, message):
    with pytest.raises(InputError, match=message):
        evaluate(gold, predictions)


@pytest.mark.parametrize(
    ("gold", "guessed", "f1"),
    [
        (["Bozen/Bolzano", "Trento"], ["Bozen", "Trento"], 1),
        (["Bozen", "Trento"], ["Bozen/Bolzano", "Trento"], 1),
        (["Bern", "Bern/Jura"], ["Bern", "Bern"], (2 / 3 + 0) / 2),
        (["Bern", "Bern"], ["Bern", "Bern/Jura"], 2 / 3),
        (["Bern/Jura", "Bern/Biel"], ["Bern", "Bern"], 0),
    ],
)
def test_a_name_in_two_languages_is_one_region_unless_both_are_in_use(gold, guessed, f1):
    assert evaluate(table(gold), table(guessed))["macro_f1"] == pytest.approx(f1)
