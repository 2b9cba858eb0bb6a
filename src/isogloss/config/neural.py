"""Settings of transformers: encoders that we pre-train, and the recipes that fine-tune them."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from isogloss.config.strict import OneOrMore, Strict

BUILT_IN_TEXT = ("train", "dialect")  # any other `text` of an encoder is a file


class Training(Strict):
    epochs: PositiveInt = 10
    batch_size: PositiveInt = 32
    accumulation: PositiveInt = 1
    """Batches in one optimiser step."""
    learning_rate: PositiveFloat = 5e-5
    weight_decay: NonNegativeFloat = 0.01
    warmup: float = Field(default=0.06, ge=0, lt=1)
    """The share of steps over which the learning rate rises. It then falls in a line."""
    max_tokens: int = Field(default=128, ge=8)
    """Longer texts are cut here, or at the encoder's own limit."""


class Contrastive(Training):
    accumulation: PositiveInt = 4
    temperature: PositiveFloat = 1.0
    skip_own_region: bool = True
    """Leave out other texts in the words of the anchor's region. GeoLingIt's equation 2 keeps them."""


class Pretraining(Training):
    """An encoder made by masked-language training."""

    start: str | None = None
    """The hub name or folder to continue from. Without it, a tokenizer and a BERT are built from scratch."""
    text: OneOrMore = Field(default=["train"])
    """`train` (the training posts), `dialect` (the lexicon's text), or files of unlabelled text."""
    steps: PositiveInt | None = None
    """Takes the place of `epochs`."""
    masking: float = Field(default=0.15, gt=0, lt=1)
    vocabulary: int = Field(default=30_000, ge=100)
    layers: PositiveInt = 12
    hidden: int = Field(default=768, gt=0, multiple_of=64)


class Places(Strict):
    """How points become classes."""

    scheme: Literal["kmeans", "grid", "cells"] = "kmeans"
    clusters: PositiveInt = 75
    divisions: PositiveInt = 9
    degrees: PositiveFloat = 1.0


class Search(Strict):
    trials: PositiveInt = 30
    learning_rate: tuple[PositiveFloat, PositiveFloat] = (9e-6, 1e-4)
    batch_size: list[PositiveInt] = Field(default=[32, 64, 128, 256], min_length=1)


class TransformerRecipe(Strict):
    kind: Literal["transformer"] = "transformer"
    head: Literal["region", "multitask", "point", "places"]
    encoder: str
    """A name from `encoders`, a hub name or a folder."""
    start: str | None = None
    """Another transformer method whose trained weights this one starts from, in place of the encoder's."""
    contrastive: Contrastive | None = None
    """Contrastive pre-training before fine-tuning: `true` for the experiment's settings, or changes."""
    augment: bool = False
    """Fine-tune on the augmented training posts."""
    alpha: NonNegativeFloat = 0.5
    """The weight of the coordinate loss in `multitask`."""
    places: Places = Places()
    training: Training = Training()
    search: Search | None = None
    seeds: PositiveInt = 1
    """How many times to train, each with the next seed."""
    seed: int = Field(default=0, ge=0, lt=2**32)
