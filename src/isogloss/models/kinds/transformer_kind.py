"""A fine-tuned encoder with one of the heads. Its encoder and checkpoints take a rule of its own."""

from typing import Any

from isogloss.models.declaration import Growth, Kind, Needs, Output, TrainingInputs


class TransformerKind(Kind):
    name = "transformer"
    gives_away = (
        "Weights, which can memorise text, even a name that one post used. It was fine-tuned without handles "
        "and addresses. A tokenizer built from scratch holds frequent words in clear."
    )
    gives_away_with_handles = (
        "Weights, which can memorise text, handles and addresses too. A tokenizer built from scratch holds "
        "frequent words in clear."
    )
    uses_gpu = True
    keeps_members = False  # `start` only gives it its first weights
    memory_mb = Growth(8000, 50, 6)
    minutes = Growth(240, 30, 0.5)

    def recipe_class(self) -> Any:
        from isogloss.config.neural import TransformerRecipe

        return TransformerRecipe

    def needs(self, recipe: Any) -> Needs:
        places = recipe.head != "region"  # a region head is chosen by macro F1, whatever the metric
        start = [recipe.start] if recipe.start else []
        return Needs(dev=True, points=places, members=start, metric=places, seed=True)

    def gives(self, recipe: Any, members: list[set[Output]]) -> set[Output]:
        by_head = {"region": {Output.REGIONS}, "multitask": {Output.REGIONS, Output.POINTS}}
        return by_head.get(recipe.head, {Output.POINTS})

    def fit(self, inputs: TrainingInputs) -> Any:
        from isogloss.models.neural.finetune import fine_tune
        from isogloss.models.targets import as_read

        assert inputs.dev is not None and inputs.encoder and inputs.checkpoints and inputs.reader
        reading = inputs.reader.published_reading
        return fine_tune(
            as_read(inputs.posts, inputs.area, reading),
            as_read(inputs.dev, inputs.area, reading),
            inputs.area,
            inputs.recipe,
            inputs.encoder,
            inputs.metric,
            inputs.checkpoints,
        )

    def model_class(self) -> Any:
        from isogloss.models.neural.prediction import Transformer

        return Transformer


KIND = TransformerKind()
