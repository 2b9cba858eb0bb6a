import math

import numpy as np
import pytest
import torch

from isogloss.models.neural.contrastive import contrastive_loss
from isogloss.models.neural.forward import dropout
from isogloss.models.neural.heads import NO_CLASS, Head, joint_scaling, multitask_loss, point_loss


@pytest.mark.parametrize("temperature", [1.0, 0.1])
def test_contrastive_loss_is_equation_2(temperature):
    anchors, positives, negatives = [[2, 0], [0, 3]], [[1, 1], [0, 5]], [[-4, 0], [3, 4]]
    regions = torch.tensor([0, 1, 2, 0])  # the second negative is in the words of the first anchor's region

    def term(positive, *others):
        return -math.log(
            math.exp(positive / temperature)
            / sum(math.exp(cosine / temperature) for cosine in (positive, *others))
        )

    expected = (term(0.5**0.5, 0, -1) + term(1, 0.5**0.5, 0, 0.8)) / 2
    states = torch.tensor(anchors + positives + negatives, dtype=torch.float32)
    assert contrastive_loss(states, regions, temperature).item() == pytest.approx(expected, rel=1e-5)
    every_term = (term(0.5**0.5, 0, -1, 0.6) + term(1, 0.5**0.5, 0, 0.8)) / 2
    assert contrastive_loss(states, None, temperature).item() == pytest.approx(every_term, rel=1e-5)


def test_multitask_loss_is_equation_3_over_the_labels_that_exist():
    scores = torch.tensor([[0.5, 0.25, 0.25], [0.1, 0.8, 0.1], [0.3, 0.3, 0.4]]).log()
    classes = torch.tensor([0, 2, NO_CLASS])
    outputs = torch.tensor([[1.0, 2.0], [9.0, 9.0], [0.0, 0.0]], requires_grad=True)
    targets = torch.tensor([[0.0, 0.0], [math.nan, math.nan], [3.0, 0.0]])
    loss = multitask_loss(scores, classes, outputs, targets, alpha=0.5)
    assert loss.item() == pytest.approx(math.log(20) / 2 + 0.5 * math.log(3) * (1 + 4 + 9) / 4)
    loss.backward()
    assert outputs.grad[1].tolist() == [0, 0]


def test_a_batch_with_no_label_costs_nothing():
    loss = multitask_loss(
        torch.ones(1, 3), torch.tensor([NO_CLASS]), torch.ones(1, 2), torch.full((1, 2), math.nan), 0.5
    )
    assert loss.item() == 0


def test_geobert_scales_both_axes_by_one_deviation_and_takes_the_absolute_error():
    points = np.array([[44.0, 3.0], [46.0, 17.0]])  # 1 and 7 from the means: a deviation of 5
    head = Head("point", 4, joint_scaling(points))
    scaled = head.scaled(torch.tensor(points))
    np.testing.assert_allclose(scaled, [[-0.2, -1.4], [0.2, 1.4]])
    np.testing.assert_allclose(head.unscaled(scaled), points)
    assert point_loss(torch.zeros(2, 2), scaled, power=1).item() == pytest.approx(0.8)


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_dropout_drops_its_share_everywhere_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    dropped = dropout(torch.ones(100_001), rate)
    for lane in range(4):
        assert (dropped[lane::4] == 0).float().mean().item() == pytest.approx(rate, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)
