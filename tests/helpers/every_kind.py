"""A small model of any kind, trained on the posts that a test chooses."""

from isogloss.models.declaration import TrainingInputs
from isogloss.models.kinds import kind_named
from isogloss.models.trainer import train
from isogloss.posts.reader_learning import learn_reader

SETTINGS = {
    "atlas": {"cells": 12, "shipped": False},
    "rectified": {"base": "knn"},
    "entropy_ensemble": {"first": "region", "fallback": "logreg"},
    "stack": {"members": ["atlas", "logreg", "knn"]},
}
HEADS = ("region", "multitask", "point", "places")
WITH_TRANSFORMERS = (*HEADS, "entropy_ensemble")


class Trained(dict):
    """Models by their kind, and transformers by their head. Each is trained when it is first asked for."""

    def __init__(self, posts, dev, area, folder):
        self.posts, self.dev, self.area, self.folder = posts, dev, area, folder
        self.reader = learn_reader(posts, area)

    def __missing__(self, name):
        own = self._for_transformer(name) if name in HEADS else self._for_kind(name)
        self[name] = train(
            TrainingInputs(posts=self.posts, area=self.area, dev=self.dev, reader=self.reader, **own)
        )
        return self[name]

    def _for_kind(self, name):
        kind = kind_named(name)
        recipe = kind.recipe_class()(**SETTINGS.get(name, {}))
        return {"recipe": recipe, "members": [self[member] for member in kind.needs(recipe).members]}

    def _for_transformer(self, head):
        from helpers.toys import recipe as transformer_recipe
        from helpers.toys import toy_encoder

        from isogloss.models.neural.tokenizer import train_tokenizer

        folder = self.folder / head
        train_tokenizer(self.reader.reading.clean(self.dev["text"].tolist()), 150, folder / "pieces")
        encoder = toy_encoder("bert", folder / "pieces", folder)
        recipe = transformer_recipe(head, epochs=2)
        return {"recipe": recipe, "encoder": encoder, "checkpoints": folder / "checkpoints"}
