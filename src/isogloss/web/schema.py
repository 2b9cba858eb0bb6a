"""What requests and responses hold."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from isogloss.analysis.answers import Answer
from isogloss.config import Metric
from isogloss.config.limits import MAX_TEXT_CHARACTERS
from isogloss.config.strict import Strict

MAX_TEXTS = 10_000
MAX_PAGE_CHARACTERS = 5_000

_Typed = Annotated[str, Field(max_length=MAX_PAGE_CHARACTERS)]


class Batch(Strict):
    texts: list[Annotated[str, Field(strict=True, max_length=MAX_TEXT_CHARACTERS)]] = Field(
        max_length=MAX_TEXTS, fail_fast=True
    )
    metric: Metric | None = None
    """What the point aims at, for an atlas or a stack. By default, what the model was trained for."""
    balanced: Annotated[bool, Field(strict=True)] | None = None
    """Whether `region` favours rare regions, for an atlas or a stack. By default, as in training."""


class Predictions(BaseModel):
    predictions: list[Answer] = Field(
        description="One for each text, in order. With no map, the point is null."
    )


class Asked(Strict):
    """What the page shows, as its address holds it."""

    page: str  # the fingerprint of the page that asks
    view: Literal["text", "variants", "words", "dialects"] = "text"
    text: _Typed = ""
    word: _Typed = ""  # chosen in the text, or in the table of words
    variants: _Typed = ""
    search: _Typed = ""
    region: _Typed = ""
    k: int | None = None


class Refusal(BaseModel):
    detail: str
