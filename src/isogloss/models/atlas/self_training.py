"""Self-training: the atlas labels the texts that it is surest of, counts them, and goes on."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from isogloss.arrays import Array, Sparse
from isogloss.models.atlas.documents import Documents
from isogloss.models.atlas.learners import Learners, Material
from isogloss.models.atlas.selection import Selection
from isogloss.models.maps.mixing import softmax
from isogloss.posts.groups import Groups
from isogloss.posts.sharing import Users
from isogloss.text.reader import Reader

MOST_TEXTS = 100_000
# A guessed label outweighs a real one, since it is of the very speakers that the user will ask about.
_WEIGHT_IN_ROUNDS, _FINAL_WEIGHT = 4, 2
_CELLS_FOR_A_DOUBT = 16


@dataclass(frozen=True)
class Pool:
    """The unlabelled texts."""

    rows: Array  # in the corpus
    groups: Groups
    users: Users  # of these and of the labelled posts

    def with_texts(self, rows: Array) -> "Pool":
        return Pool(np.concatenate([self.rows, rows]), self.groups.with_strangers(len(rows)), self.users)


def usable_texts(unlabelled: pd.DataFrame, reader: Reader, seed: int) -> pd.DataFrame:
    """Those in a language of the training posts, and no more than can be learned from in good time."""
    some = unlabelled.sample(min(len(unlabelled), 2 * MOST_TEXTS), random_state=seed)
    return some[reader.judge(some["text"].tolist()).evidence][:MOST_TEXTS]


def self_train(
    material: Material, learners: Learners, weights: Array, pool: Pool, left_out: Array | None = None
) -> Learners:
    """The `learners`, which lack the posts `left_out`, with the pool's texts counted too.

    Each round labels one more share of the texts, for good. The share is taken from each cell's texts apart,
    or the easiest dialect would swallow the others. The regressions stay as they are: they would learn the
    guesses by heart.
    """
    material = replace(material, users=pool.users)
    corpus, cells, regressions = material.corpus, material.cells, learners.regressions
    selection, is_open = Selection.of(corpus, pool.rows), np.ones(len(pool.rows), bool)
    guessed = 0 * material.own_counts
    for rounds_left in range(material.settings.self_training_rounds, 0, -1):
        if not is_open.all():
            learners = material.with_counts(_WEIGHT_IN_ROUNDS * guessed).learners(left_out, regressions)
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
    return material.with_counts(_FINAL_WEIGHT * _corroborated(guessed)).learners(left_out, regressions)


def _corroborated(counts: Sparse) -> Sparse:
    """Features × cells, less what one text says alone. Else each text would confirm its own guess.

    The more cells there are, the more a small count moves a map, and so the more it is shrunk.
    """
    kept, others = counts.copy(), (counts.data - 1).clip(0)
    kept.data = others * others / (others + counts.shape[1] / _CELLS_FOR_A_DOUBT)
    kept.eliminate_zeros()
    return kept
