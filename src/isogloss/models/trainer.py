"""The one way to train a model of any kind: fit it, score it on dev, and give it its card."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any, get_args

import numpy as np
import pandas as pd

from isogloss.config import Metric
from isogloss.errors import InputError
from isogloss.geo.area import Area
from isogloss.geo.distance import haversine, summarise_km
from isogloss.models.atlas.settings import WRITTEN_POSTS
from isogloss.models.base import Model
from isogloss.models.card import Card
from isogloss.models.declaration import Output, TrainingInputs
from isogloss.models.kinds import kind_named
from isogloss.models.targets import macro_f1, points_of
from isogloss.posts.read import shipped_posts
from isogloss.posts.reader_learning import learn_reader
from isogloss.text.reader import Reader


def train(inputs: TrainingInputs) -> Model:
    kind = kind_named(inputs.recipe.kind)
    needs = kind.needs(inputs.recipe)
    if (needs.map or needs.points) and not inputs.area.has_map:
        raise InputError(
            f"This method (`{kind.name}`) needs points, and the posts have labels but no coordinates. Give "
            "them coordinates, name an area whose regions are the labels, or use a method such as `logreg`."
        )
    if needs.points and np.isnan(points_of(inputs.posts)).all():
        count = len(inputs.posts)
        raise InputError(f"This method needs training posts with coordinates; none of the {count:,} has any.")
    reader = inputs.reader or _default_reader(inputs)
    model = kind.fit(replace(inputs, reader=reader))
    model.reader = reader
    model.card = _card(model, inputs)
    return model


def _default_reader(inputs: TrainingInputs) -> Reader:
    return inputs.members[0].reader if inputs.members else learn_reader(inputs.posts, inputs.area)


def _card(model: Model, inputs: TrainingInputs) -> Card:
    kind, members = kind_named(inputs.recipe.kind), [member.card for member in inputs.members]
    needs = kind.needs(inputs.recipe)
    gives = kind.gives(inputs.recipe, [set(map(Output, member.gives)) for member in members])
    if not inputs.area.has_map:
        gives -= {Output.POINTS, Output.MAPS}
    own = Card.blank(kind.name, model.reader)
    cards = [own, *members]
    read_dev = inputs.dev if needs.dev else None
    return replace(
        own,
        gives_away=_given_away(cards),
        reads_handles=any(card.reads_handles for card in cards),
        reads_place_names=any(card.reads_place_names for card in cards),
        gives=[output.value for output in Output if output in gives],
        recipe=_without_folders(inputs.recipe.model_dump(mode="json")),
        seed=int(inputs.seed) if needs.seed else None,
        metric=inputs.metric if needs.metric else None,
        training_posts=int(inputs.posts["region"].notna().sum()),
        dev_scores={} if inputs.dev is None else _scores(model, inputs.dev),
        learned_from_dev=read_dev is not None or any(member.learned_from_dev for member in members),
        model_written=inputs.model_written
        or kind.adds_model_written_text(inputs)
        or any(member.model_written for member in members)
        or _holds_sample_posts(pd.concat([inputs.posts, read_dev])),
    )


def _given_away(cards: list[Card]) -> dict[str, str]:
    """Of two members of one kind, that which reads handles gives away more."""
    given: dict[str, str] = {}
    for card in cards:
        given |= {
            kind: held for kind, held in card.gives_away.items() if card.reads_handles or kind not in given
        }
    return given


def _scores(model: Model, dev: pd.DataFrame) -> dict[str, float]:
    """Rounded, because the last digits depend on the processor."""
    dev = dev[dev["region"].notna()]
    if dev.empty:
        return {}
    predicted = model.predict(dev["text"])
    true_regions, regions = np.split(pd.concat([dev["region"], predicted["region"]]).factorize()[0], 2)
    scores = {"n": len(dev), "macro_f1": round(macro_f1(true_regions, regions), 4)}
    errors = haversine(points_of(dev), points_of(predicted))
    if len(errors := errors[~np.isnan(errors)]):
        scores |= {name: round(float(summarise_km(errors, name)), 2) for name in get_args(Metric)}
    return scores


def _holds_sample_posts(posts: pd.DataFrame) -> bool:
    """Told by their texts, so that a copy of the sample counts too."""
    return bool(posts["text"].isin(shipped_posts(*WRITTEN_POSTS)["text"]).any())


def _without_folders(setting: Any) -> Any:
    """A card is shared, so a path on this machine keeps only its last part. A hub's `owner/name` stays."""
    if isinstance(setting, dict):
        return {key: _without_folders(value) for key, value in setting.items()}
    if isinstance(setting, list):
        return [_without_folders(value) for value in setting]
    if isinstance(setting, str) and (setting.startswith(("/", ".", "~")) or setting.count("/") > 1):
        return PurePath(setting).name
    return setting


def check_label_needs(
    posts: pd.DataFrame, area: Area, *, points: Sequence[str], a_map: Sequence[str]
) -> None:
    """`points` names the methods that learn from coordinates, and `a_map` all that answer with a point."""
    unfit = a_map if not area.has_map else points if posts["latitude"].isna().all() else []
    if unfit:
        raise InputError(
            f"These methods need points, and the training posts give only labels: {', '.join(unfit)}. "
            "Take them, and any that are built on them, out of `run`. Or give the posts coordinates."
        )
