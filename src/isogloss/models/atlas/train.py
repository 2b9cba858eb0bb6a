"""Training the atlas: count, score posts that were not counted, weigh the scores, and add them up.

docs/atlas.md has the equations, and one worked example.
"""

import logging
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from isogloss.arrays import keep_freed_memory
from isogloss.config import Metric
from isogloss.config.experiment import AtlasRecipe
from isogloss.errors import InputError
from isogloss.geo.area import Area
from isogloss.geo.cells import Cells, build_cells
from isogloss.models.atlas.calibration import Calibration, ScoredTexts
from isogloss.models.atlas.decoder import Decoder, Maps
from isogloss.models.atlas.learners import Mixture, Prepared, fit_mixture, prepare
from isogloss.models.atlas.mixing import softmax
from isogloss.models.atlas.model import AtlasModel
from isogloss.models.atlas.second_stage import SecondStage, fit_second_stage
from isogloss.models.atlas.self_training import is_worth_self_training, self_train, usable_texts
from isogloss.models.atlas.settings import Settings
from isogloss.models.atlas.sources import gather_sources
from isogloss.models.atlas.table import collapse
from isogloss.models.atlas.usage import Usage, are_enough
from isogloss.models.atlas.validation import DEV, Validation, plan_validation
from isogloss.models.targets import labelled, labels_of
from isogloss.posts.groups import Groups
from isogloss.posts.reader_learning import learn_reader
from isogloss.text.reader import Reader

logger = logging.getLogger(__name__)

MIN_TEXTS = 5
_DEFAULTS = Settings()

# The real authors that a cell needs on average. With fewer, a network learns to find the gap that a held-out
# author leaves in the maps.
_SECOND_STAGE_AUTHORS = 20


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
    sources = gather_sources(train, area, reader.reading, words, recipe.shipped, settings)
    train = sources.posts
    dev = train[:0] if dev is None else sources.unseen(labelled(dev, "dev"))
    unlabelled = train[:0] if unlabelled is None else usable_texts(unlabelled, reader, seed)
    groups, dev_groups, unlabelled_groups = Groups.of_parts(train, dev, unlabelled)
    # A copy of a training post would vouch for its words.
    is_new = np.flatnonzero(~np.isin(unlabelled_groups.texts, groups.texts))
    unlabelled, unlabelled_groups = unlabelled.iloc[is_new], unlabelled_groups[is_new].vouching_beside(groups)
    if len(train) and not groups.word_counts.any():
        raise InputError("The training posts hold no words.")
    if len(np.unique(groups.texts)) < MIN_TEXTS:
        raise InputError(
            f"The atlas needs at least {MIN_TEXTS} different labelled posts to learn from. "
            "Posts that differ only in numbers, links or handles count as one."
        )

    # 2. Cut the area into cells, count words by cell, and choose the held-out texts.
    logger.info("Reading %d posts", len(train))
    points, regions = labels_of(train, area)
    cells = build_cells(area, points, regions, recipe.cells, sources.guides(area), groups.weights)
    usage = Usage.count(
        train["text"], groups, cells.assign(points, regions), len(cells), reader.reading, cells.points
    )
    validation = plan_validation(train, groups, dev, dev_groups, area, reader, cells, settings, seed)
    cells = replace(cells, prior=validation.prior)

    # 3. Score each held-out text without its fold, and weigh the scores so that true cells are likeliest.
    def learned(texts: pd.DataFrame, their_groups: Groups) -> tuple[Prepared, Mixture]:
        prepared = prepare(
            sources, groups, texts, their_groups, validation.held_out, area, cells, reader, settings
        )
        logger.info(
            "Learning maps of %d features over %d cells", len(prepared.data.corpus.features), len(cells)
        )
        return prepared, fit_mixture(prepared.data, validation, prepared.held_out_rows)

    prepared, mixture = learned(unlabelled, unlabelled_groups)
    if len(unlabelled) and is_worth_self_training(prepared, mixture, validation):
        mixture = replace(
            mixture, learners=self_train(prepared.data, mixture.learners, mixture.weights, prepared.pool)
        )
    elif len(unlabelled):  # their words must not stay in the model either
        del prepared, mixture
        prepared, mixture = learned(unlabelled[:0], unlabelled_groups[:0])

    # 4. From those scores, fit the calibration, the second stage and the decoder.
    real_authors = len(np.unique(groups.authors[~sources.is_written]))
    corrections = fit_corrections(mixture.texts, validation, cells, real_authors, settings, seed)
    decoder = Decoder.fit(
        area, cells, corrections.maps, validation.held_out[validation.fitting], metric, balanced
    )

    # 5. Add the weighted maps up into one table.
    corpus = prepared.data.corpus
    features = corpus.features
    feature_maps = mixture.learners.feature_maps(np.arange(len(features)), features.kinds, mixture.weights)
    table = collapse(corpus, feature_maps, cells.prior)
    has_posts = are_enough(np.bincount(regions, groups.weights, len(area.regions)))
    model = AtlasModel(
        area, decoder, table, corrections.calibration, corrections.second_stage, usage, has_posts
    )
    model.reader = reader
    return model


@dataclass(frozen=True)
class Corrections:
    calibration: Calibration
    second_stage: SecondStage | None
    maps: Maps  # of the held-out texts `validation.fitting`, as a prediction would give them


def fit_corrections(
    texts: ScoredTexts, validation: Validation, cells: Cells, real_authors: int, settings: Settings, seed: int
) -> Corrections:
    fitted_on, allowed = texts.rows(validation.fitting), validation.allowed[validation.fitting]

    def calibrated(blurs: bool) -> Calibration:
        fits = settings.calibration
        return (
            Calibration.fit(cells, fitted_on, allowed, blurs) if fits else Calibration(cells, cells.log_prior)
        )

    second_stage = None
    if settings.hidden_units and real_authors >= _SECOND_STAGE_AUTHORS * len(cells):
        calibration = calibrated(blurs=False)  # the second stage can do that too
        halves = np.where(validation.folds == DEV, DEV, pd.factorize(validation.held_out.authors)[0] % 2)
        second_stage, logits = fit_second_stage(
            calibration(texts),
            validation.allowed,
            halves,
            validation.fitting,
            cells,
            settings.hidden_units,
            seed,
        )
    if second_stage is None:
        calibration = calibrated(blurs=cells.have_places)
        logits = calibration(fitted_on)
    evidence = validation.verdicts.evidence[validation.fitting]
    probabilities = np.where(evidence[:, None], softmax(logits), cells.prior.astype(np.float32))
    return Corrections(
        calibration, second_stage, Maps(probabilities, evidence, fitted_on.dialect_scores, fitted_on.lengths)
    )
