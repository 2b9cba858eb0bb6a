"""A bag of embeddings, as in fastText: softmax regression of low rank, by stochastic gradient descent."""

from collections.abc import Iterator

import numpy as np

from isogloss.arrays import Array, SparseRows, row_blocks
from isogloss.compiled import compiled, compiled_in_any_order, exp, prefetch
from isogloss.geo.cells import Cells
from isogloss.models.atlas.counts import Examples, shares_of_places
from isogloss.models.atlas.features import Corpus, Selection
from isogloss.models.atlas.settings import FeatureKind, Settings

_PATTERN_WIDTH = 0.5

_FEWEST_PATTERNS, _MOST_PATTERNS, _CELLS_FOR_A_PATTERN = 32, 64, 6
_MOST_DRAWS = 600_000
_VECTOR_RATE, _PATTERN_RATE = 0.2, 0.2
_NGRAM_BOOST = 1.4  # an n-gram counts for little in a text, and would be slow to learn
_LONG_SQUARE = 100  # a text whose vector is longer moves the patterns less, so that they cannot blow up
_NEIGHBOUR_SHARE = 0.3


def broad_patterns(cells: Cells) -> Array:
    """The broad ways in which a word's use can vary over an area, such as from north to south.

    Cells × the kernel's principal components, the broadest first. Each has mean 0 and variance 1 over posts.
    """
    roots, centring = np.sqrt(cells.prior)[:, None], np.eye(len(cells)) - cells.prior
    vectors = np.linalg.eigh(roots * (centring @ cells.kernel(_PATTERN_WIDTH) @ centring.T) * roots.T)[1]
    return np.asarray(vectors[:, :0:-1] / roots, np.float32)


class EmbeddingMaps:
    """Each feature has a short vector, which blends a few patterns into its map. Both are learned.

    Counting adds up every feature's evidence, however often it is the same. This learns only from what the
    features so far get wrong.
    """

    usual_weights = np.array([0.1])

    def __init__(
        self,
        corpus: Corpus,
        examples: Examples,
        usable: Array,
        cells: Cells,
        patterns: Array,
        settings: Settings,
    ) -> None:
        drawn, order = np.unique(_draws(examples.weights, settings.embedding_epochs), return_inverse=True)
        selection = Selection.of(corpus.with_ngrams_times(1 / corpus.damping), examples.rows[drawn])
        boosts = np.where(corpus.features.kinds >= FeatureKind.SHORT_NGRAM, _NGRAM_BOOST, 1) * usable
        texts, spelling = selection.texts, selection.spelling
        spelling.data *= boosts[selection.features].astype(np.float32)[spelling.indices]
        spelling.eliminate_zeros()

        self._patterns = _first_patterns(patterns)
        self._vectors = np.zeros((len(corpus.features), len(self._patterns)), np.float32)
        _descend(
            self._vectors,
            self._patterns,
            cells.log_prior,
            SparseRows.of(texts),
            SparseRows.of(spelling)._replace(columns=selection.features.astype(np.uint32)[spelling.indices]),
            order,
            examples.places[drawn],
            shares_of_places(cells) @ cells.with_neighbours(_NEIGHBOUR_SHARE),
            int(((texts > 0) @ np.diff(spelling.indptr)).max(initial=0)),
        )
        self._vectors *= boosts.astype(np.float32)[:, None]
        # Texts are scored with standard words' n-grams damped, which this learner has no need of. So each
        # such word takes in the rest of its n-grams' vectors.
        rest = corpus.with_ngrams_times(1 / corpus.damping - 1).word_spelling()
        self._vectors[: rest.shape[0]] = rest @ self._vectors

    def scores(self, selection: Selection) -> Iterator[Array]:
        yield selection.sums(self._vectors[selection.features]) @ self._patterns

    def add_maps(self, maps: Array, features: Array, kinds: Array, weights: Array) -> None:
        patterns = self._patterns * weights[0]
        for block in row_blocks(len(maps)):
            maps[block] += self._vectors[features[block]] @ patterns


def _draws(weights: Array, epochs: int) -> Array:
    """The examples in the order of learning. In each epoch, one's weight is its chance of a turn."""
    random = np.random.default_rng(0)
    turns = [random.permutation(np.flatnonzero(random.random(len(weights)) < weights)) for _ in range(epochs)]
    return np.concatenate(turns)[:_MOST_DRAWS]


def _first_patterns(patterns: Array) -> Array:
    """Patterns × cells to start from: the broadest ones, of which the finer are fainter."""
    count = np.clip(len(patterns) // _CELLS_FOR_A_PATTERN, _FEWEST_PATTERNS, _MOST_PATTERNS)
    broadest = patterns[:, :count].clip(-3, 3)
    strengths = 0.5 * np.arange(1, broadest.shape[1] + 1) ** -0.25
    return np.ascontiguousarray((broadest * strengths).T, np.float32)


@compiled
def _descend(
    vectors: Array,
    patterns: Array,
    log_prior: Array,
    texts: SparseRows,
    spelling: SparseRows,
    order: Array,
    places: Array,
    targets: Array,
    most_features: int,
) -> None:
    """Move `vectors` and `patterns` after each text, at a pace that falls in a line.

    `targets` is places × cells.
    """
    size, cells = patterns.shape
    features, amounts = np.empty(most_features, np.uint32), np.empty(most_features, np.float32)
    hidden, slope = np.empty(size, np.float32), np.empty(size, np.float32)
    errors = np.empty(cells, np.float32)
    for step, text in enumerate(order):
        count, hidden[:] = _list_features(text, texts, spelling, features, amounts, vectors), 0
        for at in range(count):
            feature, amount = features[at], amounts[at]
            for unit in range(size):
                hidden[unit] += amount * vectors[feature, unit]
        pace = np.float32(1 - step / len(order))
        _write_errors(errors, hidden, patterns, log_prior, targets[places[text]], pace)
        _propagate_back(errors, hidden, patterns, slope)
        for at in range(count):
            feature, amount = features[at], np.float32(_VECTOR_RATE) * amounts[at]
            for unit in range(size):
                vectors[feature, unit] += amount * slope[unit]


@compiled
def _list_features(
    text: int, texts: SparseRows, spelling: SparseRows, features: Array, amounts: Array, vectors: Array
) -> int:
    """Write a text's features and their amounts, start to fetch their vectors, and give their number."""
    count, size = 0, vectors.shape[1]
    for at in range(texts.edges[text], texts.edges[text + 1]):
        term = texts.columns[at]
        for piece in range(spelling.edges[term], spelling.edges[term + 1]):
            feature = spelling.columns[piece]
            features[count], amounts[count] = feature, texts.values[at] * spelling.values[piece]
            for unit in (0, size // 2, size - 1):
                prefetch(vectors, feature, unit)
            count += 1
    return count


@compiled
def _write_errors(
    errors: Array, hidden: Array, patterns: Array, log_prior: Array, target: Array, pace: np.float32
) -> None:
    """The target less the predicted map, which is the slope of the log likelihood, times the pace."""
    for cell in range(len(errors)):
        errors[cell] = log_prior[cell]
    for unit, amount in enumerate(hidden):
        for cell in range(len(errors)):
            errors[cell] += amount * patterns[unit, cell]
    _softmax_in_place(errors)
    for cell in range(len(errors)):
        errors[cell] = pace * (target[cell] - errors[cell])


@compiled_in_any_order
def _softmax_in_place(scores: Array) -> None:
    top, total = scores[0], np.float32(0)
    for cell in range(len(scores)):
        top = max(top, scores[cell])
    for cell in range(len(scores)):
        scores[cell] = exp(scores[cell] - top)
        total += scores[cell]
    scale = np.float32(1) / total
    for cell in range(len(scores)):
        scores[cell] *= scale


@compiled_in_any_order
def _propagate_back(errors: Array, hidden: Array, patterns: Array, slope: Array) -> None:
    """Write the `slope` for the text's vector, and move the patterns."""
    square = np.float32(0)
    for amount in hidden:
        square += amount * amount
    rate = np.float32(_PATTERN_RATE / (1 + square / _LONG_SQUARE))
    for unit, amount in enumerate(hidden):
        total = np.float32(0)
        for cell in range(len(errors)):
            total += errors[cell] * patterns[unit, cell]
            patterns[unit, cell] += rate * amount * errors[cell]
        slope[unit] = total
