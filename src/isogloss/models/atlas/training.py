"""Training the atlas: count, score posts that were not counted, weigh the scores, and add them up.

docs/atlas.md has the equations, and one worked example.
"""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from isogloss.arrays import keep_freed_memory
from isogloss.config import Metric
from isogloss.config.experiment import AtlasRecipe
from isogloss.errors import InputError
from isogloss.geo.area import Area
from isogloss.geo.cell_building import build_cells
from isogloss.models.atlas.collapsing import collapse
from isogloss.models.atlas.corrections import fit_corrections
from isogloss.models.atlas.held_out import hold_out
from isogloss.models.atlas.knowledge import gather
from isogloss.models.atlas.model import AtlasModel
from isogloss.models.atlas.reading_in import ReadIn, read_in
from isogloss.models.atlas.rehearsal import is_worth_self_training
from isogloss.models.atlas.self_training import self_train, usable_texts
from isogloss.models.atlas.settings import Settings
from isogloss.models.atlas.usage import Usage, are_enough
from isogloss.models.atlas.weighing import Weighed, weigh
from isogloss.models.maps.decoder import Decoder
from isogloss.models.targets import labelled, labels_of
from isogloss.posts.groups import Groups
from isogloss.posts.reader_learning import learn_reader
from isogloss.text.reader import Reader

logger = logging.getLogger(__name__)

MIN_TEXTS = 5
_DEFAULTS = Settings()


def train_atlas(
    train: pd.DataFrame,
    dev: pd.DataFrame | None,
    area: Area,
    recipe: AtlasRecipe,
    metric: Metric,
    words: pd.DataFrame | None = None,
    seed: int = 0,
    *,
    reader: Reader | None = None,
    unlabelled: pd.DataFrame | None = None,
    balanced: bool = False,
    settings: Settings = _DEFAULTS,
) -> AtlasModel:
    """`words` has `region, word, count` from dialect text. Dev posts set weights, but are never counted."""
    # 1. Gather what there is to learn from.
    keep_freed_memory()
    train = labelled(train)
    reader = reader or learn_reader(train, area)
    knowledge = gather(train, area, reader.reading, words, recipe.shipped, settings)
    train = knowledge.posts
    dev = train[:0] if dev is None else knowledge.unseen(labelled(dev, "dev"))
    unlabelled = train[:0] if unlabelled is None else usable_texts(unlabelled, reader, seed)
    groups, dev_groups, unlabelled_groups = Groups.of_parts(train, dev, unlabelled)
    is_new = np.flatnonzero(
        ~np.isin(unlabelled_groups.texts, groups.texts)
    )  # a copy would vouch for its words
    unlabelled, unlabelled_groups = unlabelled.iloc[is_new], unlabelled_groups[is_new]
    if len(train) and not groups.word_counts.any():
        raise InputError("The training posts hold no words.")
    if len(np.unique(groups.texts)) < MIN_TEXTS:
        raise InputError(
            f"The atlas needs at least {MIN_TEXTS} different labelled posts to learn from. "
            "Posts that differ only in numbers, links or handles count as one."
        )

    # 2. Cut the area into cells, count words by cell, and choose the held-out trials.
    logger.info("Reading %d posts", len(train))
    points, regions = labels_of(train, area)
    cells = build_cells(area, points, regions, recipe.cells, knowledge.guides(area), groups.weights)
    usage = Usage.count(
        train["text"],
        groups.authors,
        cells.assign(points, regions),
        len(cells),
        reader.reading,
        cells.points,
    )
    held = hold_out(train, groups, dev, dev_groups, area, reader, cells, seed)
    cells = replace(cells, prior=held.prior)

    # 3. Score each trial without its fold, and find the weights that make the true cells likeliest.
    def learned(texts: pd.DataFrame, their_groups: Groups) -> tuple[ReadIn, Weighed]:
        read = read_in(knowledge, groups, texts, their_groups, held.trials, area, cells, reader, settings)
        logger.info(
            "Learning maps of %d features over %d cells", len(read.material.corpus.features), len(cells)
        )
        return read, weigh(read.material, held, read.trial_rows)

    read, weighed = learned(unlabelled, unlabelled_groups)
    if len(unlabelled) and is_worth_self_training(read, weighed, held):
        weighed = replace(
            weighed, learners=self_train(read.material, weighed.learners, weighed.weights, read.pool)
        )
    elif len(unlabelled):  # their words must not stay in the model either
        del read, weighed
        read, weighed = learned(unlabelled[:0], unlabelled_groups[:0])

    # 4. Fit on those scores all that turns a score into an honest answer.
    real_authors = len(np.unique(groups.authors[~knowledge.is_written]))
    corrections = fit_corrections(weighed.texts, held, cells, real_authors, settings, seed)
    decoder = Decoder.fit(area, cells, corrections.judged_maps, held.trials[held.judging], metric, balanced)

    # 5. Add the weighted maps up into one table.
    corpus = read.material.corpus
    features = corpus.features
    feature_maps = weighed.learners.feature_maps(np.arange(len(features)), features.kinds, weighed.weights)
    table = collapse(corpus, feature_maps, cells.prior)
    has_posts = are_enough(np.bincount(regions, groups.weights, len(area.regions)))
    model = AtlasModel(
        area, decoder, table, corrections.calibration, corrections.second_stage, usage, has_posts
    )
    model.reader = reader
    return model
