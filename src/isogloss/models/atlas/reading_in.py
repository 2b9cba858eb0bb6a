"""Reading every text that training uses into one corpus, and counting what has a place."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from isogloss.arrays import Array
from isogloss.geo.area import Area
from isogloss.geo.cells import Cells
from isogloss.models.atlas.counting import CountMaps
from isogloss.models.atlas.documents import Documents, Examples, places_of
from isogloss.models.atlas.features import Corpus
from isogloss.models.atlas.knowledge import Knowledge
from isogloss.models.atlas.learners import Material
from isogloss.models.atlas.patterns import broad_patterns
from isogloss.models.atlas.self_training import Pool
from isogloss.models.atlas.settings import Settings
from isogloss.models.maps.trials import Trials
from isogloss.models.targets import labels_of
from isogloss.posts.groups import Groups
from isogloss.posts.sharing import Users
from isogloss.text.reader import Reader
from isogloss.text.word_lists import word_list


@dataclass(frozen=True)
class ReadIn:
    material: Material
    trial_rows: Array  # in the corpus
    pool: Pool


def read_in(
    knowledge: Knowledge,
    groups: Groups,
    unlabelled: pd.DataFrame,
    unlabelled_groups: Groups,
    trials: Trials,
    area: Area,
    cells: Cells,
    reader: Reader,
    settings: Settings,
) -> ReadIn:
    parts = [knowledge.posts["text"], unlabelled["text"], trials.texts]
    parts += [source.table["text"] for source in knowledge.sources]
    texts = pd.concat([pd.Series(part, dtype="str") for part in parts], ignore_index=True)
    own_rows, pool_rows, trial_rows, *source_rows = np.split(
        np.arange(len(texts)), np.cumsum([*map(len, parts)])[:-1]
    )

    keeps_all = knowledge.is_written | reader.reading.handles
    own_users = Users.nobody(len(texts)).with_posts(own_rows, groups).with_everybody(own_rows[keeps_all])
    pool = Pool(pool_rows, unlabelled_groups, own_users.with_posts(pool_rows, unlabelled_groups))
    is_public = np.arange(len(texts)) >= len(texts) - sum(map(len, source_rows))
    standard = word_list(reader.standard, settings.standard_words).words if reader.standard else []
    most_features = min(settings.most_features, settings.most_table_bytes // len(cells))
    corpus = Corpus.of(texts, standard, reader.reading, pool.users, is_public, most_features, settings)

    places = places_of(*labels_of(knowledge.posts, area), cells)
    own = Documents.of_posts(corpus.texts[own_rows], places, groups, cells)
    sources, written, examples = [], [], [Examples(own_rows, places, groups.weights)]
    for source, rows in zip(knowledge.sources, source_rows, strict=True):
        places, weights = (
            places_of(*labels_of(source.table, area), cells),
            source.table["weight"].to_numpy(float),
        )
        documents = Documents.of_texts(corpus.texts[rows], places, weights, cells)
        sources.append(CountMaps(documents.feature_counts(corpus.spelling), cells, source.smoothing))
        if source.are_posts:
            written.append(documents)
            examples.append(Examples(rows, places, weights))
    material = Material(
        corpus=corpus,
        cells=cells,
        settings=settings,
        patterns=broad_patterns(cells),
        own=own,
        own_counts=own.feature_counts(corpus.spelling),
        users=own_users,
        sources=sources,
        written=written,
        examples=Examples.join(examples),
    )
    return ReadIn(material, trial_rows, pool)
