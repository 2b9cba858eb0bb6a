"""These run only where there is an NVIDIA GPU."""

import numpy as np
import pytest
import torch
from helpers.toys import recipe

from isogloss.geo.distance import COORDINATES, haversine
from isogloss.models.neural.encoders import Encoder
from isogloss.models.neural.finetune import fine_tune
from isogloss.models.neural.forward import hardware, tensors
from isogloss.models.neural.loop import GraphedSteps
from isogloss.models.neural.masked import MaskedObjective

pytestmark = pytest.mark.skipif(
    hardware().device != "cuda" or hardware().half != torch.bfloat16, reason="needs a CUDA GPU with bf16"
)


def test_replayed_steps_give_the_losses_and_gradients_of_plain_ones(encoder, posts):
    start, random = Encoder.load(encoder), np.random.default_rng(0)
    objective = MaskedObjective(start, start.encode(posts["text"].tolist(), 32), 0.15)
    for module in objective.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0

    def batch(size):
        arrays = objective.batch(random.choice(len(posts), size, replace=False), random)
        return {name: values.cuda() for name, values in tensors(arrays).items()}

    with start.narrowed(objective.used):
        weights = list(objective.cuda().parameters())
        graphed, optimiser = GraphedSteps(objective, accumulation=2), torch.optim.SGD(weights, lr=0.1)
        # A shape is recorded, replayed on other posts, and replayed again after the weights have changed.
        for sizes in [(16, 16), (8, 16), (8, 8)]:
            batches = [batch(size) for size in sizes]
            loss = sum(graphed(each) for each in batches)
            plain = sum(objective(**each) for each in batches) / 2
            gradients = list(torch.autograd.grad(plain, weights))
            torch.testing.assert_close(loss, plain.detach(), rtol=1e-3, atol=1e-5)
            torch.testing.assert_close([weight.grad for weight in weights], gradients, rtol=1e-3, atol=1e-5)
            del plain  # its nodes belong to the default stream, which a recording must not touch
            optimiser.step()
            optimiser.zero_grad()


def test_training_replays_graphs_and_learns_the_same_twice(posts, dev, italy, encoder, tmp_path, monkeypatch):
    replays, replay = [], torch.cuda.CUDAGraph.replay
    monkeypatch.setattr(torch.cuda.CUDAGraph, "replay", lambda graph: (replays.append(1), replay(graph)))
    first, second = (
        fine_tune(posts, dev, italy, recipe("point"), encoder, "mean_km", tmp_path / name) for name in "ab"
    )
    assert len(replays) == 2 * 8 * len(posts) // 16  # runs, epochs, batches
    assert first.training == second.training
    assert haversine(first.predict(dev["text"])[COORDINATES], dev[COORDINATES]).mean() < 60
