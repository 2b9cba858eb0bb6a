import numpy as np
import pandas as pd
import pytest
from helpers.scripted import Scripted, numbered
from sklearn.metrics import log_loss

from isogloss.geo.distance import COORDINATES, haversine
from isogloss.models.kinds.entropy_ensemble_kind import EntropyEnsemble, choose_by_entropy
from isogloss.models.kinds.rectified_kind import Rectified
from isogloss.models.kinds.stack_kind import Stack

# Entropies in nats:  0.325       0.673       0.673       0.611
FIRST = np.array([[0.9, 0.1], [0.6, 0.4], [0.6, 0.4], [0.7, 0.3]])
#                        0            0.500       0.688         0.325
FALLBACK = np.array([[0.0, 1.0], [0.2, 0.8], [0.45, 0.55], [0.1, 0.9]])


@pytest.mark.parametrize(
    ("threshold", "from_fallback"), [(0.3, [0, 1, 3]), (0.5, [1, 3]), (0.65, [1]), (0.7, [])]
)
def test_the_fallback_answers_where_the_first_is_unsure_and_it_is_surer(threshold, from_fallback):
    expected = FIRST.copy()
    expected[from_fallback] = FALLBACK[from_fallback]
    assert np.array_equal(choose_by_entropy(FIRST, FALLBACK, threshold), expected)


def test_the_threshold_is_the_best_on_dev(italy):
    members = [Scripted(italy, region_probabilities=np.pad(p, [(0, 0), (0, 18)])) for p in (FIRST, FALLBACK)]
    regions = ["Abruzzo", "Basilicata", "Abruzzo", "Abruzzo"]
    dev = pd.DataFrame({"text": numbered(4), "region": regions, "longitude": np.nan})
    ensemble = EntropyEnsemble.fit(*members, dev, [0.3, 0.5, 0.65, 0.7])
    assert ensemble.threshold == 0.65
    assert ensemble.predict(dev["text"])["region"].tolist() == regions


def test_rectifying_moves_only_the_points_at_sea(italy):
    points = np.array([[41.901234567, 12.501234567], [39.2, 10.0]])
    model = Rectified(Scripted(italy, points=points))
    table = model.predict(numbered(2))
    assert table[COORDINATES].iloc[0].tolist() == points[0].tolist()
    assert table["region"].tolist() == ["Lazio", "Sardegna"] and 9.5 < table["longitude"][1] < 9.7
    assert np.array_equal(model.guess(numbered(2)).points, table[COORDINATES])


@pytest.fixture(scope="module")
def posts(sample):
    return sample["train"][:1500].assign(text=numbered(1500))


@pytest.fixture(scope="module")
def members(posts, italy):
    """Each sees the true place through noise of its own, but for the last, which sees nothing."""
    random, truth = np.random.default_rng(0), posts[COORDINATES].to_numpy()
    seen = [truth + random.normal(0, 1.2, truth.shape) for _ in range(3)]
    places = italy.towns[COORDINATES].to_numpy()[:40]

    def nearness(points, targets):
        weights = np.exp(-((haversine(points[:, None], targets) / 170) ** 2)) + 1e-12
        return weights / weights.sum(axis=1, keepdims=True)

    by_place = nearness(seen[2], places)
    return {
        "point": Scripted(italy, points=seen[0]),
        "region": Scripted(italy, region_probabilities=nearness(seen[1], italy.centres)),
        "place": Scripted(
            italy, places, points=places[by_place.argmax(axis=1)], place_probabilities=by_place
        ),
        "noise": Scripted(italy, points=random.permutation(truth)),
    }


def errors_of(model, posts):
    return haversine(model.predict(posts["text"])[COORDINATES], posts[COORDINATES])


def stacked(members, posts):
    return Stack.fit(list(members), posts[:400], posts[400:900], "mean_km", 0)


def test_a_stack_beats_each_member_and_its_radius_holds(members, posts):
    stack, unseen = stacked(members.values(), posts), posts[900:]
    errors = errors_of(stack, unseen)
    assert errors.mean() < 0.7 * min(errors_of(member, unseen).mean() for member in members.values())
    assert np.mean(errors <= stack.predict(unseen["text"])["radius_km"]) == pytest.approx(0.8, abs=0.06)


@pytest.mark.parametrize("name", ["point", "region", "place"])
def test_each_kind_of_member_is_used(members, posts, name):
    errors = errors_of(stacked([members["noise"], members[name]], posts), posts[900:])
    assert errors.mean() < 1.05 * errors_of(members[name], posts[900:]).mean()


def test_weak_members_do_not_spoil_the_atlas(models, sample):
    posts = sample["test"]
    stack, atlas = (
        log_loss(posts["region"], models[kind].predict(posts["text"]).filter(regex="^p_"))
        for kind in ("stack", "atlas")
    )
    assert stack < atlas + 0.05


def test_a_stack_with_no_atlas_knows_a_text_with_no_evidence(models, sample):
    stack = Stack.fit([models["logreg"]], sample["train"], sample["dev"], "mean_km", 0)
    table = stack.predict(["", "🙂", "[USER] https://example.org", "ᚠᚢᚦᚨ", "#daje"])
    assert table["evidence"].tolist() == [False, False, False, False, True]
