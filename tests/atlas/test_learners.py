"""The fast forms, against the slow ones that they stand for."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import optimize, sparse, special
from sklearn.linear_model import Ridge

from isogloss.compiled import product
from isogloss.geo.cells import Cells
from isogloss.models.atlas import ridge
from isogloss.models.atlas.counts import CountMaps, Documents, Examples
from isogloss.models.atlas.embedding import EmbeddingMaps, broad_patterns
from isogloss.models.atlas.features import Corpus, Selection
from isogloss.models.atlas.learners import Learners
from isogloss.models.atlas.mixing import fit_weights
from isogloss.models.atlas.second_stage import Network, _gradients, fit_second_stage
from isogloss.models.atlas.settings import FeatureKind, Settings, Smoothing
from isogloss.models.atlas.table import collapse
from isogloss.models.atlas.validation import smoothed_priors
from isogloss.posts.groups import Groups
from isogloss.posts.privacy import Users
from isogloss.text.reader import Reading
from isogloss.text.tokens import CUT

COUNTED = 150
POINTS = np.array([[45.0, 9.0], [45.2, 9.5], [41.9, 12.5], [38.1, 13.4]])
CELLS = Cells(POINTS, np.array([0, 0, 1, 2]), np.array([0.4, 0.1, 0.3, 0.2]), POINTS[:, None])
READING, SETTINGS = Reading(noise=True), Settings()


def strangers(count):
    numbers, yes = np.arange(count), np.ones(count, bool)
    return Groups(numbers, numbers, np.ones(count), yes, numbers, yes)


def corpus_of(texts, counted, standard=()):
    users = Users.nobody(len(texts)).with_posts(slice(counted), strangers(counted))
    return Corpus.of(texts, [*standard], READING, users, np.zeros(len(texts), bool), 10**6, SETTINGS)


def documents_of(corpus, cells):
    places = sparse.csr_array(np.eye(4, dtype=np.float32)[cells])
    return Documents(corpus.texts[: len(cells)], places, np.arange(len(cells)))


@pytest.fixture(scope="module")
def texts():
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("aeimnst"), random.integers(1, 8))) for _ in range(900)]
    common = 1 / np.arange(1, 901)
    return [
        " ".join(random.choice(words, random.integers(1, 12), p=common / common.sum())) for _ in range(200)
    ]


@pytest.fixture(scope="module")
def corpus(texts):
    return corpus_of(texts, COUNTED, standard=["a", "mia", "stima"])


@pytest.fixture(scope="module")
def documents(corpus):
    return documents_of(corpus, np.random.default_rng(1).choice(4, COUNTED, p=CELLS.prior))


def test_features_are_the_standard_words_and_what_two_posts_share(texts, corpus):
    def shared(features_of):
        posts = Counter(each for text in texts[:COUNTED] for each in set(features_of(text.split())))
        return {each for each, count in posts.items() if count > 1}

    def ngrams(sizes):
        return lambda words: (
            f" {word} "[at : at + size]
            for word in words
            for size in sizes
            if size < len(word) + 2
            for at in range(len(word) + 3 - size)
        )

    assert Counter(corpus.features.kinds.tolist()) == {
        FeatureKind.WORD: len(shared(list) | {"a", "mia", "stima"}),
        FeatureKind.PAIR: len(shared(pairwise)),
        FeatureKind.SHORT_NGRAM: len(shared(ngrams([2, 3]))),
        FeatureKind.LONG_NGRAM: len(shared(ngrams([4, 5]))),
    }


def test_a_very_large_vocabulary_keeps_its_commonest_words(monkeypatch):
    monkeypatch.setattr("isogloss.models.atlas.features._MOST_TERMS", 2)
    texts = [*["kuh"] * 4, *["ross"] * 3, *["geiss"] * 2]
    features = corpus_of(texts, len(texts), standard=["pferd"]).features
    expected = READING.tokens(["kuh ross pferd"], CUT).hashes
    assert set(features.hashes[features.kinds == FeatureKind.WORD]) == set(expected)


def test_the_worked_example_of_the_manual():
    corpus = corpus_of(["x", "x", "y", "y", "y", "y", "z", "z"], 8)
    counts = documents_of(corpus, [2, 2, 0, 0, 1, 1, 3, 3]).feature_counts(corpus.spelling)
    learner = CountMaps(counts, CELLS, Smoothing((1e-6,), (2,), (FeatureKind.WORD,)))
    learner.add_maps(maps := np.zeros((3, 4)), np.arange(3), corpus.features.kinds[:3], np.array([1, 0]))
    # Twice in a cell that has a quarter of the text, with two pseudo-counts: (2 / 0.25 + 2) / (2 + 2).
    assert np.exp(maps[0]) == pytest.approx([0.5, 0.5, 2.5, 0.5], abs=0.04)


def test_a_word_counts_once_for_an_author():
    texts = [f"daje {word}" for word in ["regà"] * 50 + ["bella"] * 1000]
    groups = replace(strangers(len(texts)), authors=np.maximum(np.arange(len(texts)) - 49, 0))
    corpus, cells = corpus_of(texts, len(texts)), np.repeat([2, 0], [50, 1000])
    counts = Documents.of_posts(corpus.texts, cells, groups, CELLS).feature_counts(corpus.spelling)
    assert counts[[0]].toarray().tolist() == [[1000, 0, 1, 0]]


def test_conjugate_gradients_solve_a_ridge_regression():
    features, targets = np.random.default_rng(0).normal(size=(2, 12, 5))
    dual = ridge._conjugate_gradients(
        lambda vectors: features @ features.T @ vectors + 2 * vectors, targets, 8
    )
    assert features.T @ dual == pytest.approx(
        Ridge(2, fit_intercept=False).fit(features, targets).coef_.T, abs=1e-5
    )


def test_ridge_maps_point_to_where_a_word_is_used():
    words, cells = ["bocia", "bagai", "daje", "bedda"], np.tile(np.arange(4), 20)
    corpus = corpus_of([f"che {words[cell]}" for cell in cells], len(cells))
    learner = ridge.RidgeMaps(corpus, documents_of(corpus, cells), 1, broad_patterns(CELLS), SETTINGS)
    assert sum(learner.scores(Selection.of(corpus, np.arange(4)))).argmax(axis=1).tolist() == [0, 1, 2, 3]


def embedded(corpus, cells, usable=1):
    examples = Examples(np.arange(len(cells)), np.array(cells), np.ones(len(cells)))
    return EmbeddingMaps(corpus, examples, usable, CELLS, broad_patterns(CELLS), SETTINGS)


@pytest.mark.parametrize("standard", [(), ("daje", "bagai")])
def test_embeddings_learn_a_words_true_shares_however_many_words_repeat_it(standard):
    random = np.random.default_rng(0)
    shares = {"daje rega aoh nnamo": [0.05, 0.05, 0.8, 0.1], "bagai": [0.6, 0.2, 0.1, 0.1]}
    texts = [*shares] * 3000
    cells = [random.choice(4, p=shares[text]) for text in texts]
    corpus = corpus_of(texts, len(texts), standard)
    [scores] = embedded(corpus, cells).scores(Selection.of(corpus, np.arange(2)))
    expected = np.array([*shares.values()]) @ CELLS.with_neighbours(0.3)
    assert special.softmax(scores + CELLS.log_prior, axis=1) == pytest.approx(expected, abs=0.05)


def test_embeddings_learn_nothing_of_features_that_they_may_not_use(corpus, documents):
    features, usable = corpus.features, corpus.features.kinds != FeatureKind.PAIR
    maps = np.zeros((len(features), 4), np.float32)
    learner = embedded(corpus, documents.places.indices, usable)
    learner.add_maps(maps, np.arange(len(features)), features.kinds, np.ones(1))
    assert maps[usable].any() and not maps[~usable].any()


def test_embeddings_stay_finite_on_long_texts_that_contradict_each_other():
    text = " ".join(f"{'ab' * 20}{first}{last}" for first in "abcdefghijklmnop" for last in "qrstuvwxyz")
    corpus = corpus_of([text] * 1000, 1000)
    [scores] = embedded(corpus, np.tile(np.arange(4), 250)).scores(Selection.of(corpus, np.arange(1)))
    assert np.isfinite(scores).all()


@pytest.mark.parametrize("elsewhere", [0, 0.4])
def test_the_prior_gives_empty_cells_what_held_out_posts_show_that_they_get(elsewhere):
    area, posts = SimpleNamespace(has_map=False), np.array([[50.0, 50, 0, 0]])
    shares = np.array([1 - elsewhere, 1 - elsewhere, elsewhere, elsewhere]) / 2
    allowed = np.repeat(np.eye(4, dtype=bool), (1000 * shares).astype(int), axis=0)
    [prior] = smoothed_priors(area, CELLS, posts, np.zeros(len(allowed), int), allowed)
    assert prior == pytest.approx(shares, abs=0.01) and prior.all()


def test_the_table_scores_unseen_texts_as_the_weighted_learners_do(texts, corpus, documents):
    counts, features = documents.feature_counts(corpus.spelling), corpus.features
    regression = ridge.RidgeMaps(corpus, documents, 1, broad_patterns(CELLS), SETTINGS)
    counted = CountMaps(counts, CELLS, Smoothing((0.1, 1), (2, 50)))
    learners = Learners([counted], [regression, embedded(corpus, documents.places.indices)], 4)
    held = Selection.of(corpus, np.arange(COUNTED, len(texts)))
    weights = np.random.default_rng(2).normal(size=len(learners.usual_weights)).astype(np.float32)
    learners.write_scores(held, every := np.empty((len(weights), len(texts) - COUNTED, 4)))
    expected = np.tensordot(weights, every, 1)
    assert learners.mixed_scores(held, weights) == pytest.approx(expected, abs=1e-4)
    expected -= (expected @ CELLS.prior)[:, None]

    maps = learners.feature_maps(np.arange(len(features)), features.kinds, weights)
    table = collapse(corpus, maps, CELLS.prior)
    scores = table.scores(READING.tokens(texts[COUNTED:], CUT)).log_ratios
    assert scores == pytest.approx(expected, abs=0.01 * float(np.abs(expected).max()))
    for text, score in zip(texts[COUNTED:], scores, strict=True):
        assert table.pulls(READING.tokens([text], CUT)).sum(axis=0) == pytest.approx(score, abs=1e-4)


def test_mixing_finds_the_likeliest_weights_for_cells_and_for_whole_regions():
    random = np.random.default_rng(3)
    scores, base = random.normal(size=(3, 3000, 4)).astype(np.float32), np.log(CELLS.prior, dtype=np.float32)
    truth = (base + np.tensordot([1.5, -0.5, 0], scores, 1) + random.gumbel(size=(3000, 4))).argmax(axis=1)
    allowed = truth[:, None] == np.arange(4)
    allowed[::2] = CELLS.regions[truth[::2], None] == CELLS.regions

    def loss(weights):
        shares = special.softmax(base + np.tensordot(weights, scores, 1), axis=1)
        return -np.log((shares * allowed).sum(axis=1)).sum()

    assert fit_weights(scores, base, allowed) == pytest.approx(
        optimize.minimize(loss, np.zeros(3)).x, abs=0.03
    )


def test_backpropagation_gives_the_slopes_that_small_steps_do():
    random = np.random.default_rng(4)
    network = Network(*(random.normal(size=shape) for shape in [(8, 5), 5, (5, 4), 4]))
    inputs, logs, targets = (
        random.normal(size=(6, 8)),
        random.normal(size=(6, 4)),
        random.dirichlet([1] * 4, 6),
    )

    def loss():
        hidden = np.maximum(inputs @ network.hidden_weights + network.hidden_biases, 0)
        logits = logs + hidden @ network.output_weights + network.output_biases
        return -(targets * special.log_softmax(logits, axis=1)).sum() / 6

    for part, gradient in zip(network.parts, _gradients(network, inputs, logs, targets, 1), strict=True):
        before = loss()
        part.flat[1] += 1e-6
        assert (loss() - before) / 1e-6 == pytest.approx(gradient.flat[1], abs=1e-4)


@pytest.mark.parametrize("misled", [True, False])
def test_the_second_stage_is_on_only_where_the_maps_err_by_a_pattern(misled):
    random = np.random.default_rng(5)
    logits = (2 * random.normal(size=(8000, 4))).astype(np.float32)
    truth = (logits[:, [0, 1, 3, 2] if misled else slice(None)] + random.gumbel(size=logits.shape)).argmax(
        axis=1
    )
    rows = np.arange(len(truth))
    stage, corrected = fit_second_stage(logits, np.eye(4, dtype=bool)[truth], rows % 2, rows, CELLS, 16, 0)
    assert (stage is not None) == misled
    if misled:
        for found in (corrected, stage(logits, CELLS.log_prior)):
            assert np.mean(found.argmax(axis=1) == truth) > np.mean(logits.argmax(axis=1) == truth) + 0.15


@pytest.mark.parametrize("shape", [(128, 128), (256, 64), (128, 431), (3, 7)])
def test_a_rows_product_does_not_depend_on_its_neighbours(shape):
    random = np.random.default_rng(6)
    rows, matrix = random.random((301, shape[0]), np.float32), random.random(shape, np.float32)
    together = product(rows, matrix)
    np.testing.assert_allclose(together, rows @ matrix, rtol=1e-5)
    assert np.array_equal(product(rows[::-1], matrix)[::-1], together)
    assert np.array_equal(np.vstack([product(row[None], matrix) for row in rows]), together)
