"""A method is a recipe: a kind of model and its settings."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat

from isogloss.config.neural import TransformerRecipe
from isogloss.config.strict import Strict


class BaselineRecipe(Strict):
    kind: Literal["most_frequent", "centroid", "knn"]


class LogregRecipe(Strict):
    kind: Literal["logreg"]
    lexicon: bool = False
    """Add, for each region, the number of the post's words that are in its vocabulary."""


class AtlasRecipe(Strict):
    kind: Literal["atlas"] = "atlas"
    cells: int = Field(default=128, ge=1, le=1024)
    """How many places the area is cut into. Every region gets at least one."""
    shipped: bool = True
    """Also learn from town names and, for Italy, from the shipped model-written posts and words."""


class RectifiedRecipe(Strict):
    kind: Literal["rectified"]
    base: str
    """The method whose points are moved onto land."""


class EntropyRecipe(Strict):
    kind: Literal["entropy_ensemble"]
    first: str
    fallback: str
    """Answers where `first` is unsure, if it is surer."""
    thresholds: list[NonNegativeFloat] = Field(default=[step / 10 for step in range(5, 20)], min_length=1)
    """The entropies, in nats, to try on dev."""


class StackRecipe(Strict):
    kind: Literal["stack"]
    members: list[str] = Field(min_length=1)


Recipe = Annotated[
    BaselineRecipe
    | LogregRecipe
    | AtlasRecipe
    | TransformerRecipe
    | RectifiedRecipe
    | EntropyRecipe
    | StackRecipe,
    Field(discriminator="kind"),
]


def members_of(recipe: Recipe) -> list[str]:
    """The methods whose models a recipe needs."""
    match recipe:
        case RectifiedRecipe():
            return [recipe.base]
        case EntropyRecipe():
            return [recipe.first, recipe.fallback]
        case StackRecipe():
            return recipe.members
        case TransformerRecipe() if recipe.start:
            return [recipe.start]
    return []


def gives_region_probabilities(recipe: Recipe) -> bool:
    if isinstance(recipe, TransformerRecipe):
        return recipe.head in ("region", "multitask")
    return recipe.kind in ("logreg", "atlas", "stack", "entropy_ensemble")
