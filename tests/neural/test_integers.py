import numpy as np
import pandas as pd
import pytest
import torch
from helpers.toys import recipe, toy_encoder
from hypothesis import given, settings
from hypothesis import strategies as st

from isogloss.geo.distance import COORDINATES, haversine
from isogloss.models.folder import load, save
from isogloss.models.neural import prediction
from isogloss.models.neural.encoders import Encoder
from isogloss.models.neural.finetune import fine_tune
from isogloss.models.neural.forward import hardware, tensors, text_states
from isogloss.models.neural.prediction import IntegerBert, IntegerLinear

pytestmark = [
    pytest.mark.skipif(
        hardware().device != "cpu" or "AVX" not in torch.backends.cpu.get_cpu_capability(),
        reason="integers are for x86 CPUs",
    ),
    pytest.mark.xdist_group("integers"),
]
WIDE = {"hidden_size": 256, "num_attention_heads": 4, "intermediate_size": 200}


@pytest.fixture(scope="module")
def tune(tokenizer, posts, dev, italy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wide")
    encoder, method = (
        toy_encoder("bert", tokenizer, folder, **WIDE),
        recipe("multitask", epochs=2, learning_rate=5e-4),
    )
    noisy = dev.assign(latitude=dev["latitude"] + np.resize([-1, 1], len(dev)))  # no real model is exact
    return lambda: fine_tune(posts, noisy, italy, method, encoder, "mean_km", folder / "state")


@pytest.fixture(scope="module")
def model(tune):
    return tune()


def test_the_largest_products_do_not_overflow():
    layer = torch.nn.Linear(256, 16)
    layer.weight.data = torch.tensor([[1.0], [-2.0]]).repeat(8, 256)
    states = torch.tensor([[3.0], [-0.5], [0.0]]).repeat(1, 256)
    torch.testing.assert_close(IntegerLinear(layer)(states), layer(states).data)


@pytest.mark.parametrize("family", ["bert", "xlm-roberta", "electra"])
def test_states_are_close_to_the_exact_ones(family, tokenizer, dev, tmp_path):
    encoder = Encoder.load(toy_encoder(family, tokenizer, tmp_path, initializer_range=0.06, **WIDE))
    tokens = encoder.encode([*dev["text"], "", "daje " * 100], 128)
    exact = text_states(encoder.body, **tensors(tokens.padded(np.arange(len(tokens.lengths)), 1))).data
    errors = (IntegerBert(encoder.body).read_all(tokens) - exact).norm(dim=1)
    assert errors.max() < 0.2 * (exact - exact.mean(dim=0)).norm(dim=1).mean()


@settings(max_examples=15, deadline=None)
@given(st.lists(st.integers(0, 49), min_size=1, max_size=120), st.integers(1, 3))
def test_an_answer_depends_on_neither_the_batch_nor_the_order(model, dev, rows, threads):
    texts = np.array([*dev["text"], "", "daje " * 100])
    states, before = model._states(model.encode(texts.tolist())), torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        assert torch.equal(model._states(model.encode(texts[rows].tolist())), states[rows])
    finally:
        torch.set_num_threads(before)
    expected = model.predict(texts).iloc[rows].reset_index(drop=True)
    pd.testing.assert_frame_equal(model.predict(texts[rows]), expected, rtol=0, atol=1e-4)


def test_a_saved_model_uses_integers_only_if_its_record_says_so(model, dev, tmp_path):
    save(model, tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert loaded.training["integers"]
    rounded = loaded.predict(dev["text"])
    pd.testing.assert_frame_equal(rounded, model.predict(dev["text"]))
    del loaded.training["integers"]  # as in the folders of release 0.1.0
    assert 0 < haversine(loaded.predict(dev["text"])[COORDINATES], rounded[COORDINATES]).max() < 10


def test_a_model_that_rounding_harms_stays_exact(tune, monkeypatch):
    monkeypatch.setattr(prediction, "_STATE_STEPS", 1)
    assert tune().training["integers"] is False
