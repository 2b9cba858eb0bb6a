"""Contrastive pre-training (Koudounas et al. 2023, equation 2)."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn import functional

from isogloss.arrays import Array
from isogloss.config.neural import Contrastive
from isogloss.models.neural.encoders import Encoder, pieces_in
from isogloss.models.neural.forward import hardware, text_states
from isogloss.models.neural.loop import Objective, discard_state, train
from isogloss.models.neural.tokenizer import Batch

_ROLES = ("anchor", "positive", "negative")


def contrastive_loss(states: Tensor, regions: Tensor | None, temperature: float) -> Tensor:
    """Each of N anchors must pick its own positive from the batch's 2N rewritten texts.

    `states` holds the anchors, the positives, then the negatives; `regions` covers the last two. Given
    `regions`, other texts in the words of the anchor's own region are left out, as they are no wrong answer.
    """
    count = len(states) // len(_ROLES)
    with torch.autocast(states.device.type, enabled=False):  # 16 bits cannot tell cosines near 1 apart
        directions = functional.normalize(states.float(), dim=1)
        scores = directions[:count] @ directions[count:].T / temperature
    columns = torch.arange(2 * count, device=states.device)
    if regions is not None:
        kindred = (regions[:count, None] == regions) & (columns[:count, None] != columns)
        scores = scores.masked_fill(kindred, -torch.inf)
    return functional.cross_entropy(scores, columns[:count])


class ContrastiveObjective(Objective):
    def __init__(self, encoder: Encoder, triples: pd.DataFrame, settings: Contrastive) -> None:
        tokens = encoder.encode([text for role in _ROLES for text in triples[role]], settings.max_tokens)
        regions = pd.factorize(pd.concat([triples["region"], triples["negative_region"]]))[0]
        super().__init__(encoder.body, tokens, {"regions": regions})
        self.settings, self.offsets = settings, len(triples) * np.arange(len(_ROLES))[:, None]

    @property
    def lengths(self) -> Array:
        return self.tokens.lengths.reshape(len(_ROLES), -1).max(axis=0)

    def batch(self, rows: Array, random: np.random.Generator) -> Batch:
        texts = rows + self.offsets
        regions = self.targets["regions"][texts[:2].ravel()]
        return self.tokens.padded(texts.ravel(), hardware().width_multiple) | {"regions": regions}

    def forward(self, ids: Tensor, real: Tensor, regions: Tensor) -> Tensor:
        skipped = regions if self.settings.skip_own_region else None
        return contrastive_loss(text_states(self.body, ids, real), skipped, self.settings.temperature)


def pretrain_contrastive(
    triples: pd.DataFrame, settings: Contrastive, encoder: Path, folder: Path, checkpoints: Path, seed: int
) -> None:
    trained = Encoder.load(encoder)
    objective = ContrastiveObjective(trained, triples, settings)
    with trained.narrowed(pieces_in(objective.tokens)):
        history = train(objective, settings, checkpoints, seed).history
    trained.save(folder, {"history": history})
    discard_state(checkpoints)
