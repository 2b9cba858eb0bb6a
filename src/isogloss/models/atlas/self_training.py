"""Self-training: the atlas labels the texts that it is surest of, counts them, and goes on."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from isogloss.arrays import Array, Sparse
from isogloss.models.atlas.calibration import Calibration
from isogloss.models.atlas.counts import Documents
from isogloss.models.atlas.features import Selection
from isogloss.models.atlas.learners import Learners, Mixture, Pool, Prepared, TrainingData, centred
from isogloss.models.atlas.mixing import are_clear, log_likelihoods, softmax
from isogloss.models.atlas.validation import DEV, Form, Validation
from isogloss.text.reader import Reader

MOST_TEXTS = 100_000
# A guessed label outweighs a real one, since it is of the very speakers that the user will ask about.
_WEIGHT_IN_ROUNDS, _FINAL_WEIGHT = 4, 2
_CELLS_FOR_A_DOUBT = 16

logger = logging.getLogger(__name__)

_MOST_JUDGED, _ENOUGH_DEV_POSTS = 5000, 500
_BEARABLE_NATS, _LESS_SURE = 0.04, 0.03


def usable_texts(unlabelled: pd.DataFrame, reader: Reader, seed: int) -> pd.DataFrame:
    """Those in a language of the training posts, and no more than can be learned from in good time."""
    some = unlabelled.sample(min(len(unlabelled), 2 * MOST_TEXTS), random_state=seed)
    return some[reader.judge(some["text"].tolist()).evidence][:MOST_TEXTS]


def self_train(
    data: TrainingData, learners: Learners, weights: Array, pool: Pool, left_out: Array | None = None
) -> Learners:
    """The `learners`, which lack the posts `left_out`, with the pool's texts counted too.

    Each round labels one more share of the texts, for good. The share is taken from each cell's texts apart,
    or the easiest dialect would swallow the others. The regressions stay as they are: they would learn the
    guesses by heart.
    """
    data = replace(data, users=pool.users)
    corpus, cells, regressions = data.corpus, data.cells, learners.regressions
    selection, is_open = Selection.of(corpus, pool.rows), np.ones(len(pool.rows), bool)
    guessed = 0 * data.own_counts
    for rounds_left in range(data.settings.self_training_rounds, 0, -1):
        if not is_open.all():
            learners = data.with_counts(_WEIGHT_IN_ROUNDS * guessed).learners(left_out, regressions)
        texts = np.flatnonzero(is_open)
        probabilities = softmax(learners.mixed_scores(selection, weights)[texts] + cells.log_prior)
        best, sureness = probabilities.argmax(axis=1), pd.Series(probabilities.max(axis=1))
        is_sure = sureness.groupby(best).rank(pct=True, ascending=False).to_numpy() <= 1 / rounds_left
        if is_sure.any():
            chosen = texts[is_sure]
            terms = corpus.texts[pool.rows[chosen]]
            documents = Documents.of_posts(terms, best[is_sure], pool.groups[chosen], cells)
            guessed += documents.feature_counts(corpus.spelling)
            is_open[chosen] = False
    return data.with_counts(_FINAL_WEIGHT * _corroborated(guessed)).learners(left_out, regressions)


def _corroborated(counts: Sparse) -> Sparse:
    """Features × cells, less what one text says alone. Else each text would confirm its own guess.

    The more cells there are, the more a small count moves a map, and so the more it is shrunk.
    """
    kept, others = counts.copy(), (counts.data - 1).clip(0)
    kept.data = others * others / (others + counts.shape[1] / _CELLS_FOR_A_DOUBT)
    kept.eliminate_zeros()
    return kept


def is_worth_self_training(prepared: Prepared, mixture: Mixture, validation: Validation) -> bool:
    """Held-out posts cannot show a gain on texts that are unlike them, such as new speakers'.

    So where the atlas is less sure of the pool than of them, it is enough that they lose next to nothing.
    """
    some = Selection.of(prepared.data.corpus, prepared.pool.rows[:_MOST_JUDGED])
    of_posts = mixture.texts.scores[validation.fitting_of(Form.POST)]
    on_posts, on_pool = (
        softmax(scores + prepared.data.cells.log_prior).max(axis=1).mean()
        for scores in (of_posts, mixture.learners.mixed_scores(some, mixture.weights))
    )
    gains = _gains(prepared, mixture, validation)
    keep = gains.mean() > -_BEARABLE_NATS if on_pool < on_posts - _LESS_SURE else are_clear(gains)
    logger.info(
        "The %d unlabelled texts are %s: held-out posts gain %+.3f nats each",
        len(prepared.pool.rows),
        "kept" if keep else "left out",
        gains.mean(),
    )
    return bool(keep)


def _gains(prepared: Prepared, mixture: Mixture, validation: Validation) -> Array:
    """Each post's gain in log likelihood, for dev or else for one fold.

    What labels the pool must not have seen these posts, or it would pass their places on through the pool.
    Half of them join the pool, since users also ask about the very texts that they list.
    """
    data, weights, is_post = prepared.data, mixture.weights, validation.held_out.is_post
    in_dev = (is_post & (validation.folds == DEV)).sum()
    fold = DEV if in_dev >= _ENOUGH_DEV_POSTS else validation.folds[is_post].max()
    held_out = np.flatnonzero(is_post & (validation.folds == fold))[:_MOST_JUDGED]
    left_out, rows = np.flatnonzero(validation.fold_of_post == fold), prepared.held_out_rows[held_out]
    before = mixture.learners if fold == DEV else data.learners(left_out)
    after = self_train(data, before, weights, prepared.pool.with_texts(rows[::2]), left_out)

    judged = mixture.texts.rows(validation.fitting)
    calibration = Calibration.fit(data.cells, judged, validation.allowed[validation.fitting], blurs=False)
    selection, likelihoods = Selection.of(data.corpus, rows), []
    for learners in (before, after):
        scores = centred(learners.mixed_scores(selection, weights), data.cells)
        logits = calibration(mixture.texts.rows(held_out)._replace(scores=scores))
        likelihoods.append(log_likelihoods(logits, validation.allowed[held_out]))
    return np.asarray(likelihoods[1] - likelihoods[0])
