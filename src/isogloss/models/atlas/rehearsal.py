"""Whether to learn from unlabelled text: self-training is first rehearsed, and judged on held-out posts."""

import logging

import numpy as np

from isogloss.arrays import Array
from isogloss.models.atlas.calibration import Calibration
from isogloss.models.atlas.held_out import DEV, HeldOut
from isogloss.models.atlas.reading_in import ReadIn
from isogloss.models.atlas.selection import Selection
from isogloss.models.atlas.self_training import self_train
from isogloss.models.atlas.weighing import Weighed, centred
from isogloss.models.maps.mixing import are_clear, log_likelihoods, softmax
from isogloss.models.maps.trials import Form

logger = logging.getLogger(__name__)

_MOST_JUDGED, _ENOUGH_DEV_POSTS = 5000, 500
_BEARABLE_NATS, _LESS_SURE = 0.04, 0.03


def is_worth_self_training(read: ReadIn, weighed: Weighed, held: HeldOut) -> bool:
    """Held-out posts cannot show a gain on texts that are unlike them, such as new speakers'.

    So where the atlas is less sure of the pool than of them, it is enough that they lose next to nothing.
    """
    some = Selection.of(read.material.corpus, read.pool.rows[:_MOST_JUDGED])
    of_posts = weighed.texts.scores[held.judging_of(Form.POST)]
    on_posts, on_pool = (
        softmax(scores + read.material.cells.log_prior).max(axis=1).mean()
        for scores in (of_posts, weighed.learners.mixed_scores(some, weighed.weights))
    )
    gains = _gains(read, weighed, held)
    keep = gains.mean() > -_BEARABLE_NATS if on_pool < on_posts - _LESS_SURE else are_clear(gains)
    logger.info(
        "The %d unlabelled texts are %s: held-out posts gain %+.3f nats each",
        len(read.pool.rows),
        "kept" if keep else "left out",
        gains.mean(),
    )
    return bool(keep)


def _gains(read: ReadIn, weighed: Weighed, held: HeldOut) -> Array:
    """Each post's gain in log likelihood, for dev or else for one fold.

    What labels the pool must not have seen these posts, or it would pass their places on through the pool.
    Half of them join the pool, since users also ask about the very texts that they list.
    """
    material, weights, is_post = read.material, weighed.weights, held.trials.forms == Form.POST
    in_dev = (is_post & (held.folds == DEV)).sum()
    fold = DEV if in_dev >= _ENOUGH_DEV_POSTS else held.folds[is_post].max()
    trials = np.flatnonzero(is_post & (held.folds == fold))[:_MOST_JUDGED]
    left_out, rows = np.flatnonzero(held.fold_of_post == fold), read.trial_rows[trials]
    before = weighed.learners if fold == DEV else material.learners(left_out)
    after = self_train(material, before, weights, read.pool.with_texts(rows[::2]), left_out)

    judged = weighed.texts.rows(held.judging)
    calibration = Calibration.fit(material.cells, judged, held.allowed[held.judging], blurs=False)
    selection, likelihoods = Selection.of(material.corpus, rows), []
    for learners in (before, after):
        scores = centred(learners.mixed_scores(selection, weights), material.cells)
        logits = calibration(weighed.texts.rows(trials)._replace(scores=scores))
        likelihoods.append(log_likelihoods(logits, held.allowed[trials]))
    return np.asarray(likelihoods[1] - likelihoods[0])
