"""Masked-language pre-training, from scratch or continued."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from isogloss.arrays import Array
from isogloss.config.neural import Pretraining
from isogloss.errors import InputError
from isogloss.models.neural.encoders import Encoder, pieces_in
from isogloss.models.neural.forward import is_causal, token_states
from isogloss.models.neural.heads import NO_CLASS, class_loss
from isogloss.models.neural.loop import Objective, discard_state, train
from isogloss.models.neural.tokenizer import Batch, Pieces, Tokens

_HIDDEN_SHARE, _SWAPPED_SHARE = 0.8, 0.1  # of the chosen pieces, as in BERT; the rest stay as they are
_ATTENTION_HEAD_WIDTH = 64
_POSITIONS = 512


class MaskedObjective(Objective):
    """Scores the masked positions only, and only against the pieces in use."""

    def __init__(self, encoder: Encoder, tokens: Tokens, masking: float) -> None:
        super().__init__(encoder.body, tokens, {})
        if is_causal(self.body):
            raise InputError(
                "The encoder reads from left to right only, so masked-language training does not suit it. "
                "Fine-tune it as it is."
            )
        mask = encoder.pieces.special("mask")
        if mask is None:
            raise InputError(
                "The encoder's tokenizer has no mask token, so it cannot be pre-trained further."
            )
        self.masking, self.mask = masking, mask
        self.fixed = [*encoder.pieces.frame, tokens.pad, mask]
        self.used = np.union1d(pieces_in(tokens), [mask])
        self.ordinary = np.setdiff1d(self.used, self.fixed)
        if not len(self.ordinary):
            raise InputError("There is no text to pre-train on.")
        size, width = self.body.get_input_embeddings().weight.shape
        norm = nn.LayerNorm(width, getattr(self.body.config, "layer_norm_eps", 1e-5))
        self.head = nn.ModuleDict({"dense": nn.Linear(self.body.config.hidden_size, width), "norm": norm})
        if own := encoder.heads.get("masked"):
            self.head.load_state_dict({name: own[name] for name in self.head.state_dict()})
            self.whole_bias = own["bias"].clone()
        else:  # a new head starts out knowing how common each piece is
            self.whole_bias = torch.from_numpy(np.log1p(np.bincount(tokens.ids, minlength=size))).float()
            self.whole_bias[self.fixed] = 0
        self.bias = nn.Parameter(self.whole_bias[self.used])

    def batch(self, rows: Array, random: np.random.Generator) -> Batch:
        batch = super().batch(rows, random)
        ids = batch["ids"].reshape(-1)
        open_places = np.flatnonzero(~np.isin(ids, self.fixed))
        chosen = random.choice(open_places, math.ceil(self.masking * len(open_places)), replace=False)
        # Filled up to a size that follows from the batch's shape.
        spare = (0, math.ceil(self.masking * len(ids)) - len(chosen))
        answers = np.pad(np.searchsorted(self.used, ids[chosen]), spare, constant_values=NO_CLASS)
        draws = random.random(len(chosen))
        swapped = chosen[draws >= 1 - _SWAPPED_SHARE]
        ids[chosen[draws < _HIDDEN_SHARE]] = self.mask
        ids[swapped] = random.choice(self.ordinary, len(swapped))
        return batch | {"places": np.pad(chosen, spare), "answers": answers}

    def forward(self, ids: Tensor, real: Tensor, places: Tensor, answers: Tensor) -> Tensor:
        states = functional.embedding(places, token_states(self.body, ids, real).flatten(0, 1))
        states = self.head["norm"](functional.gelu(self.head["dense"](states)))
        return class_loss(
            functional.linear(states, self.body.get_input_embeddings().weight, self.bias), answers
        )

    def head_weights(self) -> dict[str, Tensor]:
        self.whole_bias[self.used] = self.bias.data.cpu()
        return {**self.head.state_dict(), "bias": self.whole_bias}


def pretrain_masked(
    texts: Iterable[str], settings: Pretraining, start: Path, folder: Path, checkpoints: Path, seed: int
) -> None:
    """`start` is a tokenizer's folder for a new BERT, or else the folder of the encoder to go on from."""
    texts = [text for text in texts if text.strip()]
    if not texts:
        raise InputError("There is no text to pre-train on.")
    torch.manual_seed(seed)
    encoder = _new_bert(Pieces.load(start), settings) if settings.start is None else Encoder.load(start)
    objective = MaskedObjective(
        encoder, encoder.encode(texts, settings.max_tokens, split=True), settings.masking
    )
    with encoder.narrowed(objective.used):
        history = train(objective, settings, checkpoints, seed).history
    encoder.heads = {"masked": objective.head_weights()}
    encoder.save(folder, {"history": history})
    discard_state(checkpoints)


def _new_bert(pieces: Pieces, settings: Pretraining) -> Encoder:
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=settings.hidden,
        num_hidden_layers=settings.layers,
        num_attention_heads=settings.hidden // _ATTENTION_HEAD_WIDTH,
        intermediate_size=4 * settings.hidden,
        max_position_embeddings=max(_POSITIONS, settings.max_tokens),
        pad_token_id=pieces.special("pad"),
        use_cache=False,
    )
    return Encoder(transformers.BertModel(config, add_pooling_layer=False), pieces)
