"""Posts whose words give away their town, and encoders small enough to train in a moment."""

import shutil

import numpy as np
import pandas as pd
import torch
import transformers

from isogloss.config.neural import TransformerRecipe
from isogloss.models.neural.encoders import fetch_encoder
from isogloss.models.neural.tokenizer import Pieces

TOWNS = {
    "Lazio": (41.9, 12.5, ["daje", "annamo", "aò"]),
    "Veneto": (45.44, 12.33, ["ghe", "ostrega", "cità"]),
    "Sicilia": (38.11, 13.36, ["bedda", "picciotti", "camurria"]),
}
COMMON = ["oggi", "il", "mare", "che", "bello", "sempre", "non", "casa"]

SHAPE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
FAMILIES = {
    "bert": ("BertForMaskedLM", "BertConfig", SHAPE),
    "labse": ("BertModel", "BertConfig", SHAPE),
    "xlm-roberta": ("XLMRobertaForMaskedLM", "XLMRobertaConfig", SHAPE),
    "camembert": ("CamembertForMaskedLM", "CamembertConfig", SHAPE),
    "electra": ("ElectraForPreTraining", "ElectraConfig", SHAPE | {"embedding_size": 16}),
    "modernbert": (
        "ModernBertForMaskedLM",
        "ModernBertConfig",
        SHAPE
        | {"local_attention": 8}
        | dict.fromkeys(["bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"], 2),
    ),
    "deberta-v3": (
        "DebertaV2ForMaskedLM",
        "DebertaV2Config",
        SHAPE | {"relative_attention": True, "position_biased_input": False, "pos_att_type": ["p2c", "c2p"]},
    ),
    "xmod": (
        "XmodForMaskedLM",
        "XmodConfig",
        SHAPE | {"languages": ["de_CH", "gsw"], "default_language": "gsw"},
    ),
    "qwen3": ("Qwen3Model", "Qwen3Config", SHAPE | {"num_key_value_heads": 1, "head_dim": 16}),
    "gpt2": ("GPT2LMHeadModel", "GPT2Config", {"n_embd": 32, "n_layer": 2, "n_head": 2}),
    "causal-bert": ("BertLMHeadModel", "BertConfig", SHAPE | {"is_decoder": True}),
    "t5": (
        "T5ForConditionalGeneration",
        "T5Config",
        {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 2, "num_heads": 2},
    ),
    "bart": (
        "BartForConditionalGeneration",
        "BartConfig",
        {"d_model": 32, "scale_embedding": True}
        | {
            f"{side}_{key}": size
            for side in ("encoder", "decoder")
            for key, size in [("layers", 2), ("attention_heads", 2), ("ffn_dim", 64)]
        },
    ),
}
CAUSAL = ("qwen3", "gpt2", "causal-bert")
POSITIONS = 40


def toy_posts(count, seed):
    random, rows = np.random.default_rng(seed), []
    for number in range(count):
        region = list(TOWNS)[number % len(TOWNS)]
        latitude, longitude, local = TOWNS[region]
        words = [*random.choice(local, 3), *random.choice(COMMON, random.integers(0, 6))]
        rows.append((str(number), " ".join(random.permutation(words)), region, latitude, longitude))
    return pd.DataFrame(rows, columns=["id", "text", "region", "latitude", "longitude"])


def toy_network(family, pieces, seed=0, **changes):
    model, config, shape = FAMILIES[family]
    config = getattr(transformers, config)(
        vocab_size=pieces, max_position_embeddings=POSITIONS, pad_token_id=0, **shape | changes
    )
    torch.manual_seed(seed)
    return getattr(transformers, model)(config)


def toy_encoder(family, tokenizer, folder, seed=0, **changes):
    """Saves a model as the hub would hold it in `folder/hub`, and fetches that."""
    shutil.copytree(tokenizer, folder / "hub")
    toy_network(family, len(Pieces.load(tokenizer)), seed, **changes).save_pretrained(folder / "hub")
    fetch_encoder(str(folder / "hub"), folder / "fetched")
    return folder / "fetched"


def recipe(head, **changes):
    """`changes` are keys of the recipe or of its training."""
    own = {key: changes.pop(key) for key in list(changes) if key in TransformerRecipe.model_fields}
    training = {"epochs": 8, "learning_rate": 5e-3, "batch_size": 16} | changes
    return TransformerRecipe(head=head, encoder="toy", training=training, **own)
