"""Self-training: the atlas labels the texts that it is surest of, learns from them, and goes on."""

import logging
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.models.atlas.calibration import Calibration
from isogloss.models.atlas.documents import Documents, Examples
from isogloss.models.atlas.held_out import HeldOut
from isogloss.models.atlas.learners import Material
from isogloss.models.atlas.selection import Selection
from isogloss.models.atlas.weighing import Weighed
from isogloss.models.maps.mixing import log_likelihoods, softmax
from isogloss.models.maps.trials import Form
from isogloss.posts.groups import Groups
from isogloss.posts.sharing import Users
from isogloss.text.reader import Reader

logger = logging.getLogger(__name__)

MOST_TEXTS = 100_000
_JUDGED_TEXTS = 5000
_BEARABLE_NATS, _LESS_SURE = 0.02, 0.02


@dataclass(frozen=True)
class Pool:
    """The unlabelled texts."""

    rows: Array  # in the corpus
    groups: Groups
    users: Users  # of these and of the labelled posts


def usable_texts(unlabelled: pd.DataFrame, reader: Reader, seed: int) -> pd.DataFrame:
    """Those in a language of the training posts, and no more than can be learned from in good time."""
    some = unlabelled.sample(min(len(unlabelled), 2 * MOST_TEXTS), random_state=seed)
    return some[reader.judge(some["text"].tolist()).evidence][:MOST_TEXTS]


def self_train(material: Material, first: Weighed, pool: Pool) -> Material:
    """The material with the pool's texts in it. Each round labels one more share of them, for good.

    The share is taken from each cell's texts apart, or the easiest dialect would swallow the others.
    """
    cells, rounds = material.cells, material.settings.self_training_rounds
    selection, learners = Selection.of(material.corpus, pool.rows), first.learners
    is_open, material = np.ones(len(pool.rows), bool), replace(material, users=pool.users)
    for rounds_left in range(rounds, 0, -1):
        rows = np.flatnonzero(is_open)
        probabilities = softmax(learners.mixed_scores(selection, first.weights)[rows] + cells.log_prior)
        best, sureness = probabilities.argmax(axis=1), pd.Series(probabilities.max(axis=1))
        is_sure = sureness.groupby(best).rank(pct=True, ascending=False).to_numpy() <= 1 / rounds_left
        if is_sure.any():
            chosen, places = rows[is_sure], best[is_sure]
            terms = material.corpus.texts[pool.rows[chosen]]
            documents = Documents.of_posts(terms, places, pool.groups[chosen], cells)
            material = material.with_more(
                replace(documents, first_posts=pool.rows[chosen][documents.first_posts]),
                Examples(pool.rows[chosen], places, pool.groups.weights[chosen]),
            )
            is_open[chosen], learners = False, material.learners(regressions=first.learners.regressions)
    return material


def is_worth_keeping(before: Weighed, after: Weighed, pool: Pool, material: Material, held: HeldOut) -> bool:
    """Whether self-training helps the held-out posts.

    They cannot show a gain on texts that are unlike them, such as new speakers'. Where the atlas is less sure
    of the pool than of them, it is enough that they lose next to nothing.
    """
    cells, rows, allowed, likelihoods = material.cells, held.judging_of(Form.POST), held.allowed, []
    for texts in (before.texts.rows(rows), after.texts.rows(rows)):
        logits = Calibration.fit(cells, texts, allowed[rows], blurs=False)(texts)
        likelihoods.append(log_likelihoods(logits, allowed[rows]).mean())
    of_pool = before.learners.mixed_scores(
        Selection.of(material.corpus, pool.rows[:_JUDGED_TEXTS]), before.weights
    )
    on_posts, on_pool = (
        softmax(each + cells.log_prior).max(axis=1).mean() for each in (before.texts.scores[rows], of_pool)
    )
    gain = likelihoods[1] - likelihoods[0]
    keep = gain > (-_BEARABLE_NATS if on_pool < on_posts - _LESS_SURE else 0)
    verdict = "kept" if keep else "left out"
    logger.info(
        "The %d unlabelled texts are %s: held-out posts gain %+.3f nats each", len(pool.rows), verdict, gain
    )
    return bool(keep)
