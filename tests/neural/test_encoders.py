import json
import shutil

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from helpers.toys import CAUSAL, FAMILIES, recipe, toy_encoder

from isogloss.config.neural import Contrastive, Pretraining
from isogloss.errors import InputError
from isogloss.models.folder import load, save
from isogloss.models.neural.contrastive import pretrain_contrastive
from isogloss.models.neural.encoders import Encoder
from isogloss.models.neural.finetune import fine_tune
from isogloss.models.neural.forward import tensors, text_states, token_states
from isogloss.models.neural.masked import pretrain_masked


@pytest.mark.parametrize("family", sorted(FAMILIES.keys() - {"labse", "camembert", "gpt2", "causal-bert"}))
def test_every_family_goes_through_every_stage(family, tokenizer, posts, dev, italy, tmp_path):
    fetched, state = toy_encoder(family, tokenizer, tmp_path), tmp_path / "state"
    shutil.rmtree(tmp_path / "hub")
    masked, settings = tmp_path / "masked", Pretraining(start="toy", steps=3)
    if family in CAUSAL:
        with pytest.raises(InputError, match="left to right"):
            pretrain_masked(posts["text"], settings, fetched, masked, state, 0)
        masked = fetched
    else:
        pretrain_masked(posts["text"], settings, fetched, masked, state, 0)
    other = posts.shift(1).bfill()
    triples = pd.DataFrame(
        {"anchor": posts["text"], "positive": posts["text"], "negative": other["text"]}
        | {"region": posts["region"], "negative_region": other["region"]}
    )
    pretrain_contrastive(triples[:40], Contrastive(epochs=1), masked, tmp_path / "drawn", state, 0)
    assert not state.exists()
    model = fine_tune(posts, dev, italy, recipe("region"), tmp_path / "drawn", "mean_km", state)
    save(model, tmp_path / "model")

    texts = [*dev["text"], "", "daje " * 500]  # the last is far past the encoder's 40 positions
    predicted = load(tmp_path / "model").predict(texts)
    pd.testing.assert_frame_equal(predicted, model.predict(texts))
    assert (predicted["region"][: len(dev)] == dev["region"]).mean() > 0.9
    assert json.loads((tmp_path / "drawn" / "training.json").read_text())["history"][0]["epoch"] == 1


@pytest.mark.parametrize("family", FAMILIES)
def test_states_are_those_of_the_original_model(family, tokenizer, dev, tmp_path):
    ours = Encoder.load(toy_encoder(family, tokenizer, tmp_path))
    original = transformers.AutoModel.from_pretrained(tmp_path / "hub")
    texts = dev["text"].tolist()
    inputs = transformers.AutoTokenizer.from_pretrained(tmp_path / "hub")(
        texts, padding=True, return_tensors="pt"
    )
    expected = (original.encoder if original.config.is_encoder_decoder else original)(
        **inputs
    ).last_hidden_state
    tokens = ours.encode(texts, 128)
    batch = tensors(tokens.padded(np.arange(len(texts)), 1))
    pooled = tokens.lengths - 1 if family in CAUSAL else 0
    with ours.narrowed(np.union1d(tokens.ids, [tokens.pad])):
        torch.testing.assert_close(text_states(ours.body, **batch), expected[np.arange(len(texts)), pooled])
        torch.testing.assert_close(token_states(ours.body, **batch)[batch["real"]], expected[batch["real"]])
        with torch.autocast("cpu", torch.bfloat16):  # as GPUs and the newest CPUs run it
            rough = text_states(ours.body, **batch).float()
        torch.testing.assert_close(rough, expected[np.arange(len(texts)), pooled], rtol=0, atol=0.1)


@pytest.mark.parametrize(
    ("family", "kept"), [("bert", True), ("xlm-roberta", True), ("modernbert", True), ("labse", False)]
)
def test_a_masked_language_head_is_kept_where_there_is_one(family, kept, tokenizer, tmp_path):
    assert ("masked" in Encoder.load(toy_encoder(family, tokenizer, tmp_path)).heads) == kept
