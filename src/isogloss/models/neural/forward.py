"""Running an encoder's body: on which device, in which arithmetic, and with less work where it is a BERT."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from isogloss.models.neural.tokenizer import Batch, Tokens

_BERT_TYPES = ("bert", "camembert", "electra", "roberta", "xlm-roberta")
_DRAWS = 2**16
# Not cuDNN's, which is planned anew for each shape of batch.
_KERNELS = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.FLASH_ATTENTION, SDPBackend.MATH]


@dataclass(frozen=True)
class Hardware:
    """The device to run on, and the arithmetic that is fastest there."""

    device: str
    half: Any  # the 16-bit type that this hardware multiplies natively, or None
    width_multiple: int  # kernels are prepared for each shape of batch, so fewer shapes are faster
    prediction_tokens: int  # in one batch

    def autocast(self) -> Any:
        return torch.autocast(self.device, self.half, enabled=self.half is not None)

    @contextmanager
    def repeatable(self) -> Iterator[None]:
        """Make a GPU sum gradients in a fixed order, so that the same seed gives the same weights."""
        before = torch.are_deterministic_algorithms_enabled()
        torch.utils.deterministic.fill_uninitialized_memory = False
        torch.use_deterministic_algorithms(before or self.device == "cuda")
        try:
            yield
        finally:
            torch.use_deterministic_algorithms(before)


@cache
def hardware() -> Hardware:
    if torch.cuda.is_available():
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # cuBLAS needs it to be repeatable
        bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        return Hardware("cuda", torch.bfloat16 if bfloat16 else torch.float16, 16, 65_536)
    if torch.backends.mps.is_available():
        return Hardware("mps", None, 16, 8192)
    bfloat16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return Hardware("cpu", torch.bfloat16 if bfloat16 else None, 2, 2048)


def tensors(batch: Batch) -> dict[str, Tensor]:
    return {name: torch.from_numpy(values) for name, values in batch.items()}


def token_states(body: Any, ids: Tensor, real: Tensor, wanted: slice = slice(None)) -> Tensor:
    if has_bert_layers(body):
        return _bert_states(body, ids, real, wanted)
    full_precision = getattr(body.config, "needs_float32", False)  # as was found at fetch
    with torch.autocast(ids.device.type, enabled=False) if full_precision else nullcontext():
        return body(input_ids=ids, attention_mask=real).last_hidden_state[:, wanted]


def is_causal(body: Any) -> bool:
    """Whether a token sees only those before it, as was found at fetch."""
    return bool(getattr(body.config, "pool_last_token", False))


def text_states(body: Any, ids: Tensor, real: Tensor) -> Tensor:
    """The state that stands for each text: its first token's, or its last's in a causal model."""
    if is_causal(body):
        return token_states(body, ids, real)[torch.arange(len(ids)), real.sum(dim=1) - 1]
    return token_states(body, ids, real, slice(1))[:, 0]


@torch.no_grad()
def read_all(body: Any, tokens: Tokens) -> Tensor:
    """The state of every text, in order."""
    machine = hardware()
    states = torch.empty(len(tokens.lengths), body.config.hidden_size, device=machine.device)
    body.to(machine.device).eval()
    with machine.autocast():  # round the whole loop, so that the weights are cast once
        for rows in tokens.by_width(machine.width_multiple, machine.prediction_tokens):
            batch = tensors(tokens.padded(rows, machine.width_multiple))
            states[rows] = text_states(
                body, batch["ids"].to(machine.device), batch["real"].to(machine.device)
            ).float()
    return states


def has_bert_layers(body: Any) -> bool:
    return body.config.model_type in _BERT_TYPES and not body.config.is_decoder


def embedded(body: Any, ids: Tensor) -> Tensor:
    states = body.embeddings(input_ids=ids)
    return body.embeddings_project(states) if hasattr(body, "embeddings_project") else states


def _bert_states(body: Any, ids: Tensor, real: Tensor, wanted: slice) -> Tensor:
    """The last states of the `wanted` positions, as transformers' general code gives them, with less work.

    The last layer works on no other positions.
    """
    states = embedded(body, ids)
    barred = torch.where(real, 0.0, -torch.inf)[:, None, None]
    *lower, last = body.encoder.layer
    with sdpa_kernel(_KERNELS):
        for layer in lower:
            states = _layer(layer, states, states, barred)
        return _layer(last, states[:, wanted], states, barred)


def _layer(layer: Any, asking: Tensor, states: Tensor, barred: Tensor) -> Tensor:
    asking = _add_and_norm(
        layer.attention.output, _attend(layer.attention.self, asking, states, barred), asking
    )
    return _add_and_norm(layer.output, layer.intermediate(asking), asking)


def _add_and_norm(block: Any, inputs: Tensor, residual: Tensor) -> Tensor:
    return block.LayerNorm(residual + dropout(block.dense(inputs), _rate(block)))


def _attend(block: Any, asking: Tensor, states: Tensor, barred: Tensor) -> Tensor:
    query, key, value = (
        part.unflatten(-1, (block.num_attention_heads, -1)).transpose(1, 2)
        for part in (block.query(asking), block.key(states), block.value(states))
    )
    if states.is_cpu:  # where the fused kernel is slower on short texts, and has no dropout
        scores = torch.add(barred.to(query.dtype), query @ key.mT, alpha=query.shape[-1] ** -0.5)
        mixed = dropout(scores.softmax(dim=-1), _rate(block)) @ value
    else:
        mixed = functional.scaled_dot_product_attention(query, key, value, barred, _rate(block))
    return mixed.transpose(1, 2).flatten(2)


def _rate(block: Any) -> float:
    return block.dropout.p if block.training else 0.0


def dropout(values: Tensor, rate: float) -> Tensor:
    """On a CPU, drawing random numbers is most of dropout's cost, so each 64-bit draw serves four values."""
    if not (rate and values.is_cpu):
        return functional.dropout(values, rate)
    count = values.numel()
    draws = torch.empty(math.ceil(count / 4), dtype=torch.int64).random_(-(2**63), None).view(torch.int16)
    kept = draws[:count].view(values.shape) >= round((rate - 0.5) * _DRAWS)
    return values * kept.view(torch.uint8).to(values.dtype) / (1 - rate)
