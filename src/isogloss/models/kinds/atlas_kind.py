"""The atlas: a map for every word and word piece."""

from typing import Any

from isogloss.models.atlas.settings import MORE_POSTS, SHIPPED_WORDS, WRITTEN_POSTS
from isogloss.models.declaration import Growth, Kind, Needs, Output, TrainingInputs


class AtlasKind(Kind):
    name = "atlas"
    gives_away = (
        "No post. Hashes of the words, word pairs and letter sequences that several people used, each with "
        "its map. In clear, the words of five posts and three authors or more, with their counts by cell. "
        "Its cells keep some posts' coordinates, rounded to about a kilometre and without their words."
    )
    gives_away_with_handles = (
        "No post, but hashes of words, handles, word pairs and letter sequences, each with its map. Anyone "
        "can try a word or a handle, and learn whether and where it was used, even if only once. Its cells "
        "keep some posts' coordinates, rounded to about a kilometre and without their words."
    )
    memory_mb = Growth(2500, 80)
    minutes = Growth(10, 0.5)

    def recipe_class(self) -> Any:
        from isogloss.config.experiment import AtlasRecipe

        return AtlasRecipe

    def needs(self, recipe: Any) -> Needs:
        shipped = [*WRITTEN_POSTS, MORE_POSTS, SHIPPED_WORDS] if recipe.shipped else []
        return Needs(dev=True, word_counts=True, shipped=shipped, metric=True, seed=True, unlabelled=True)

    def gives(self, recipe: Any, members: list[set[Output]]) -> set[Output]:
        return set(Output)

    def adds_model_written_text(self, inputs: TrainingInputs) -> bool:
        from isogloss.models.atlas.sources import italian_regions

        return bool(inputs.recipe.shipped and italian_regions(inputs.area))

    def fit(self, inputs: TrainingInputs) -> Any:
        from isogloss.models.atlas.train import train_atlas

        return train_atlas(
            inputs.posts,
            inputs.dev,
            inputs.area,
            inputs.recipe,
            inputs.metric,
            inputs.word_counts,
            inputs.seed,
            reader=inputs.reader,
            unlabelled=inputs.unlabelled,
            balanced=inputs.balanced,
        )

    def model_class(self) -> Any:
        from isogloss.models.atlas.model import AtlasModel

        return AtlasModel


KIND = AtlasKind()
