"""The encoder folder: a transformers model and tokenizer, and any heads that were trained with them.

Somebody else's encoder is tried out at fetch: it works in every stage, or is refused with the cause.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
import transformers
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from isogloss.arrays import Array
from isogloss.errors import InputError
from isogloss.files import atomic
from isogloss.models.card import write_record
from isogloss.models.neural.forward import has_bert_layers, token_states
from isogloss.models.neural.tokenizer import Pieces, Tokens

# What transformers says while loading is about heads that we never use. Real gaps are checked at fetch.
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")  # or loading asks the hub to open a pull request

_HEADS = "heads.safetensors"
_HEAD_FORMS = ([nn.Linear, nn.LayerNorm], [nn.LayerNorm, nn.Linear])
# DeBERTa-v3's and GPT-2's published files hold these, and the models' own code does not read them either.
_LEFTOVERS = ("embeddings._weight", ".masked_bias")
_PROBE_TOKENS = 8


@dataclass
class Encoder:
    network: Any
    pieces: Pieces
    heads: dict[str, dict[str, Tensor]] = field(default_factory=dict)  # each head's weights, by its name

    @classmethod
    def load(cls, folder: Path) -> Self:
        encoder = cls(_load_network(folder)[0], Pieces.load(folder))
        for key, weights in load_file(folder / _HEADS).items():
            head, name = key.split(".", 1)
            encoder.heads.setdefault(head, {})[name] = weights
        return encoder

    def write(self, folder: Path, training: dict[str, Any] | None = None) -> None:
        self.network.save_pretrained(folder)
        self.pieces.write(folder)
        heads = {f"{head}.{name}": value for head, own in self.heads.items() for name, value in own.items()}
        save_file(heads, folder / _HEADS)
        for weights in folder.glob("*.safetensors"):  # written for their owner alone, whatever the umask
            shutil.copymode(folder / "config.json", weights)
        if training is not None:
            write_record(folder, training)

    def save(self, folder: Path, training: dict[str, Any] | None = None) -> None:
        with atomic(folder) as draft:
            self.write(draft, training)

    @property
    def body(self) -> Any:
        """The part of the network that reads a text."""
        return self.network.get_encoder() if self.network.config.is_encoder_decoder else self.network

    def encode(self, texts: Sequence[str], max_tokens: int, split: bool = False) -> Tokens:
        """Tokenise, within the network's own limit too."""
        positions = getattr(self.network.config, "max_position_embeddings", None) or -1
        table = getattr(getattr(self.body, "embeddings", None), "position_embeddings", None)
        if (padding := getattr(table, "padding_idx", None)) is not None:
            positions -= padding + 1  # RoBERTa's family counts positions from after the padding id
        return self.pieces.encode(texts, min(max_tokens, positions) if positions > 0 else max_tokens, split)

    @contextmanager
    def narrowed(self, used: Array) -> Iterator[None]:
        """Shrink the embedding table to the rows in `used`, which are sorted, and put them back after.

        Gradients, the optimiser and checkpoints then cost what the corpus needs. Ids keep their meaning.
        """
        table = self.body.get_input_embeddings()
        whole, padding, rows = table.weight.data.cpu(), table.padding_idx, torch.from_numpy(used).long()
        slots = torch.zeros(len(whole), dtype=torch.long).index_put_((rows,), torch.arange(len(rows)))
        table.weight.data = whole[rows]
        table.padding_idx = int(slots[padding]) if padding in used else None
        table.register_buffer("slots", slots, persistent=False)
        hook = table.register_forward_pre_hook(lambda module, inputs: module.slots[inputs[0]])
        try:
            yield
        finally:
            hook.remove()
            del table.slots
            self.network.zero_grad()
            self.network.cpu()
            table.weight.data, table.padding_idx = whole.index_put_((rows,), table.weight.data), padding


def pieces_in(*corpora: Tokens) -> Array:
    """The ids that occur, padding included, in order."""
    return np.unique(
        np.concatenate([[tokens.pad, *np.flatnonzero(np.bincount(tokens.ids))] for tokens in corpora])
    )


def _load_network(source: str | Path) -> tuple[Any, dict[str, Any]]:
    """The network without its heads, and transformers' report of the weights that it did not match."""
    config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
    config.use_cache = False
    if config.is_encoder_decoder:
        config.decoder_layers = 0
    network, report = transformers.AutoModel.from_pretrained(
        source, config=config, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
    )
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise InputError(f"{source} has no weights for {missing[0]}.")
    if isinstance(getattr(getattr(network, "pooler", None), "dense", None), nn.Linear):
        network.pooler = None
    return network, report


class _UnusableError(Exception):
    """The message ends a sentence that begins with the encoder's name."""


def fetch_encoder(name: str, folder: Path) -> None:
    """Make an encoder folder from a hub name or a local folder. Nothing after this needs the network."""
    try:
        tokenizer, network, heads = _download(name)
        with atomic(folder) as draft:
            tokenizer.save_pretrained(draft)
            encoder = Encoder(network, Pieces.load(draft), heads)
            _choose_language(network.config)
            _try_out(encoder)
            encoder.write(draft)
    except _UnusableError as error:
        raise InputError(f"The encoder '{name}' {error}") from error


def _download(name: str) -> tuple[Any, Any, dict[str, dict[str, Tensor]]]:
    try:
        transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)  # has the clearest errors
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        if not getattr(tokenizer, "is_fast", False):
            raise _UnusableError(
                f"has a tokenizer, {type(tokenizer).__name__}, with no fast form (tokenizer.json). "
                "Choose another encoder."
            )
        network, report = _load_network(name)
        _check_weights(network, report)
        table = network.get_input_embeddings()
        if not isinstance(table, nn.Embedding):
            raise _UnusableError(f"is a {network.config.model_type} model, which does not read word pieces.")
        # Where a tokenizer's files are missing, transformers makes one that knows only its special tokens.
        if not len(tokenizer.all_special_ids) < len(tokenizer) <= table.num_embeddings:
            raise _UnusableError("has no tokenizer that fits it. Put its tokenizer.json beside it.")
        return tokenizer, network, _masked_head(name, network.config)
    except (OSError, ValueError, TypeError, RuntimeError, ImportError, SafetensorError) as error:
        raise _UnusableError(
            f"is neither a usable folder nor a model that the hub gives us: {_first_line(error)}"
        ) from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def _check_weights(network: Any, report: dict[str, Any]) -> None:
    """Refuse a network that would run, but not as it was trained."""
    positions = getattr(network.config, "position_embedding_type", None) or "absolute"
    if has_bert_layers(network) and positions != "absolute":
        raise _UnusableError(
            f"has '{positions}' positions, which transformers no longer supports. Choose another encoder."
        )
    if dropped := sorted(key for key in report["unexpected_keys"] if _reads_text(network, key)):
        raise _UnusableError(
            f"has weights that transformers would drop, such as {dropped[0]}. "
            "Check that its config.json is its own, or choose another encoder."
        )


def _reads_text(network: Any, key: str) -> bool:
    """Whether a stored weight lies in a part that we run, rather than in a head or a decoder."""
    key = key.removeprefix(f"{network.base_model_prefix}.")
    if key.endswith(_LEFTOVERS):
        return False
    return key.partition(".")[0] in dict(network.named_children()).keys() - {"pooler", "decoder"}


def _choose_language(config: Any) -> None:
    """X-MOD, which SwissBERT is built on, has a set of adapters for each language."""
    if not hasattr(config, "default_language") or config.default_language in config.languages:
        return
    if len(config.languages) > 1:
        raise _UnusableError(
            f"needs a language: one of {', '.join(config.languages)}. Download it to a folder, "
            'set "default_language" in its config.json, and name that folder as the encoder.'
        )
    config.default_language = config.languages[0]


@torch.no_grad()
def _try_out(encoder: Encoder) -> None:
    """Read two texts that share only their first piece, and note in the config how to run the network."""
    ids = torch.full((2, _PROBE_TOKENS), len(encoder.pieces) // 2)
    ids[1, 1:] -= 1
    body, real = encoder.body, torch.ones_like(ids, dtype=torch.bool)
    try:
        with encoder.narrowed(ids.unique().numpy()):
            states = token_states(body, ids, real).view(*ids.shape, body.config.hidden_size)
    except Exception as error:  # each architecture fails in its own way
        raise _UnusableError(
            f"cannot turn word pieces alone into a state for each: {_first_line(error)}"
        ) from error
    if torch.allclose(states[0, 0], states[1, 0], rtol=0, atol=1e-6):  # it never saw the rest: a causal model
        body.config.pool_last_token = True
    try:
        with torch.autocast("cpu", torch.bfloat16, cache_enabled=False):
            token_states(body, ids, real)
    except RuntimeError:  # as X-MOD's adapters do
        body.config.needs_float32 = True


def _masked_head(name: str, config: Any) -> dict[str, dict[str, Tensor]]:
    """The model's own masked-language head, where it has one of BERT's form."""
    if (Path(name) / _HEADS).is_file():
        return Encoder.load(Path(name)).heads
    if config.is_encoder_decoder or type(config) not in transformers.MODEL_FOR_MASKED_LM_MAPPING:
        return {}
    model, report = transformers.AutoModelForMaskedLM.from_pretrained(
        name, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
    )
    scorer = model.get_output_embeddings()
    others = {*model.base_model.modules(), scorer}
    layers = [
        part for part in model.modules() if isinstance(part, nn.Linear | nn.LayerNorm) and part not in others
    ]
    if report["missing_keys"] or [type(layer) for layer in layers] not in _HEAD_FORMS:
        return {}
    if not torch.equal(scorer.weight, model.get_input_embeddings().weight):  # we score by the embeddings
        return {}
    weights = {"bias": _bias(scorer)}
    for layer in layers:
        role = "dense" if isinstance(layer, nn.Linear) else "norm"
        weights |= {f"{role}.weight": layer.weight.data, f"{role}.bias": _bias(layer)}
    return {"masked": weights}


def _bias(layer: Any) -> Tensor:
    """ModernBERT's layers have none, which is the same as zeros."""
    return torch.zeros(len(layer.weight)) if layer.bias is None else layer.bias.data
