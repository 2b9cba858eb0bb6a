"""A fine-tuned transformer, and its fast path on a CPU: BERT's layers in 8-bit integers."""

from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from isogloss.arrays import Array
from isogloss.geo.area import Area
from isogloss.models.base import Guess, Model
from isogloss.models.card import read_record
from isogloss.models.neural.encoders import Encoder
from isogloss.models.neural.forward import embedded, hardware, has_bert_layers, read_all
from isogloss.models.neural.heads import Head
from isogloss.models.neural.tokenizer import Tokens

_MIN_WIDTH = 256  # in a narrower network, rounding takes about as long as it saves
_WEIGHT_STEPS = 63  # 7 bits: AVX2 adds pairs of products in 16 bits, which 8-bit weights would overflow
_STATE_STEPS, _STATE_ZERO = 127, 128  # the kernels take states as unsigned bytes
_THREAD_TOKENS = 512  # in one batch, so that its states stay in the cache
_TINY = 1e-12


class Transformer(Model):
    """Its folder is also an encoder folder, so that further training can start from it."""

    kind = "transformer"

    def __init__(
        self, area: Area, encoder: Encoder, heads: dict[str, Head], training: dict[str, Any]
    ) -> None:
        self.area, self.encoder, self.heads, self.training = area, encoder, nn.ModuleDict(heads), training
        if "places" in heads:
            self.places = heads["places"].anchors.double().numpy()

    def encode(self, texts: list[str]) -> Tokens:
        return self.encoder.encode(texts, self.training["max_tokens"])

    def guess(self, texts: list[str]) -> Guess:
        return self.guess_tokens(self.encode(self.reading.clean(texts)))

    @torch.no_grad()
    def guess_tokens(self, tokens: Tokens) -> Guess:
        states, guess = self._states(tokens), Guess()
        for name, head in self.heads.to(states.device).eval().items():
            outputs = head(states)
            if name == "region":
                guess.region_probabilities = outputs.softmax(dim=1).cpu().numpy()
            elif name == "places":
                guess.place_probabilities = outputs.softmax(dim=1).cpu().numpy()
                guess.points = head.anchors[outputs.argmax(dim=1)].cpu().double().numpy()
            else:
                guess.points = head.unscaled(outputs).cpu().double().numpy()
        return guess

    def _states(self, tokens: Tokens) -> Tensor:
        body = self.encoder.body
        if self.training.get("integers") and hardware().device == "cpu" and gains_from_integers(body):
            return self._in_integers.read_all(tokens)
        return read_all(body, tokens)

    @cached_property
    def _in_integers(self) -> "IntegerBert":
        return IntegerBert(self.encoder.body)

    def write(self, folder: Path) -> None:
        self.encoder.heads = {name: head.state_dict() for name, head in self.heads.items()}
        self.encoder.write(folder, self.training)

    @classmethod
    def read(cls, folder: Path, area: Area) -> Self:
        encoder, heads = Encoder.load(folder), {}
        for name, weights in encoder.heads.items():
            heads[name] = Head(name, encoder.body.config.hidden_size, weights["anchors"])
            heads[name].load_state_dict(weights)
        return cls(area, encoder, heads, read_record(folder))


def gains_from_integers(body: Any) -> bool:
    """Whether integers are the faster way to run this network on this machine's CPU."""
    has_kernels = torch.backends.mkldnn.is_available() and "AVX" in torch.backends.cpu.get_cpu_capability()
    return has_kernels and has_bert_layers(body) and body.config.hidden_size >= _MIN_WIDTH


class IntegerBert:
    """A snapshot of a body's weights. Texts lie end to end, with no padding.

    Each token's state is rounded on a scale of its own (token-wise quantisation), and sums of integers are
    exact. So a text's answer does not depend on the texts that are read with it.
    """

    def __init__(self, body: Any) -> None:
        self._body = body.cpu().eval()
        self._layers = [_IntegerLayer(layer) for layer in body.encoder.layer]

    @torch.no_grad()
    def read_all(self, tokens: Tokens) -> Tensor:
        """The state of every text, in order."""
        states = torch.empty(len(tokens.lengths), self._body.config.hidden_size)
        for rows in tokens.by_length(_THREAD_TOKENS * torch.get_num_threads()):
            states[rows] = self._first_states(tokens, rows)
        return states

    def _first_states(self, tokens: Tokens, rows: Array) -> Tensor:
        runs = np.split(rows, np.flatnonzero(np.diff(tokens.lengths[rows])) + 1)
        blocks = [torch.from_numpy(tokens.padded(run, 1)["ids"]) for run in runs]
        groups = [(len(ids), ids.shape[1]) for ids in blocks]
        states = torch.cat([embedded(self._body, ids).flatten(0, 1) for ids in blocks])
        for layer in self._layers:
            states = layer(states, groups, firsts_only=layer is self._layers[-1])
        return states


class _IntegerLayer:
    def __init__(self, layer: Any) -> None:
        attention = layer.attention.self
        self._layer, self._heads = layer, attention.num_attention_heads
        self._query_key_value = IntegerLinear(attention.query, attention.key, attention.value)
        self._mix = IntegerLinear(layer.attention.output.dense)
        self._widen, self._narrow = IntegerLinear(layer.intermediate.dense), IntegerLinear(layer.output.dense)

    def __call__(self, states: Tensor, groups: list[tuple[int, int]], firsts_only: bool) -> Tensor:
        """`states` has a row for each token. `groups` gives each run of texts' count and common length."""
        parts = self._query_key_value(states).split([count * length for count, length in groups])
        mixed = []
        for part, group in zip(parts, groups, strict=True):
            query, key, value = part.view(*group, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
            asking = query[:, :, :1] if firsts_only else query
            attended = functional.scaled_dot_product_attention(asking, key, value)
            mixed.append(attended.transpose(1, 2).reshape(-1, states.shape[1]))
        if firsts_only:
            counts, lengths = np.transpose(groups)
            lengths = np.repeat(lengths, counts)
            states = states[np.cumsum(lengths) - lengths]
        states = self._layer.attention.output.LayerNorm(self._mix(torch.cat(mixed)).add_(states))
        wide = self._layer.intermediate.intermediate_act_fn(self._widen(states))
        return self._layer.output.LayerNorm(self._narrow(wide).add_(states))


class IntegerLinear:
    """Linear layers that read the same states, with their outputs side by side."""

    def __init__(self, *layers: nn.Linear) -> None:
        weights = torch.cat([layer.weight.data for layer in layers])
        self._steps = _steps(weights, _WEIGHT_STEPS)[:, 0]
        rounded = (weights / self._steps[:, None]).round().to(torch.int8)
        self._weights = torch.ops.onednn.qlinear_prepack(rounded, None)
        self._zeros = torch.zeros(len(weights), dtype=torch.long)
        self._bias = torch.cat([layer.bias.data for layer in layers])

    def __call__(self, states: Tensor) -> Tensor:
        steps = _steps(states, _STATE_STEPS)
        rounded = (states / steps).add_(_STATE_ZERO + 0.5).short().byte()  # straight to bytes is slower
        outputs = torch.ops.onednn.qlinear_pointwise(
            qx=rounded,
            x_scale=1.0,
            x_zero_point=_STATE_ZERO,
            qw=self._weights,
            w_scale=self._steps,
            w_zero_point=self._zeros,
            bias=None,
            output_scale=1.0,
            output_zero_point=0,
            output_dtype=torch.float32,
            post_op_name="none",
            post_op_args=[],
            post_op_algorithm="",
        )
        return outputs.mul_(steps).add_(self._bias)


def _steps(rows: Tensor, count: int) -> Tensor:
    """For each row, the size of step that reaches its largest value in `count` steps."""
    largest = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True))
    return largest.clamp_(min=_TINY) / count
