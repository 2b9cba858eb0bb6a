"""The model-written posts and words that the atlas learns from by default."""

from pathlib import Path

from isogloss.config.recipes import AtlasRecipe
from isogloss.files import RESOURCES
from isogloss.posts.sample import SAMPLE


def shipped_files(recipe: AtlasRecipe, area_name: str) -> list[Path]:
    """The posts, then the word lists; or nothing. The sample's dev and test posts stay unseen."""
    if not recipe.shipped or area_name != "italy":
        return []
    return [SAMPLE / "train.tsv", RESOURCES / "words" / "italy.tsv"]
