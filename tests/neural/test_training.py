import json

import numpy as np
import pytest
import torch
import transformers
from helpers.toys import recipe

from isogloss.config.neural import Pretraining
from isogloss.errors import InputError
from isogloss.geo.distance import COORDINATES, haversine
from isogloss.models.folder import load, save
from isogloss.models.neural.encoders import Encoder
from isogloss.models.neural.finetune import fine_tune
from isogloss.models.neural.forward import tensors
from isogloss.models.neural.heads import NO_CLASS
from isogloss.models.neural.masked import MaskedObjective, pretrain_masked


@pytest.fixture
def tune(posts, dev, italy, encoder, tmp_path):
    def run(method, train=posts, dev=dev, start=encoder):
        return fine_tune(train, dev, italy, method, start, "mean_km", tmp_path / "state")

    return run


def error_km(model, posts):
    return haversine(model.predict(posts["text"])[COORDINATES], posts[COORDINATES]).mean()


@pytest.mark.parametrize("head", ["multitask", "point", "places"])
def test_each_head_finds_the_towns(head, tune, dev, tmp_path):
    save(tune(recipe(head)), tmp_path / "model")
    record = json.loads((tmp_path / "model" / "training.json").read_text())
    assert error_km(load(tmp_path / "model"), dev) < 60  # the best single point is 270 km off
    assert [epoch["epoch"] for epoch in record["history"]] == list(range(1, 9))
    if head == "places":
        assert (record["classes"], record["dev_reconstruction_km"]) == (3, pytest.approx(0, abs=0.01))
    assert len({path.stat().st_mode for path in (tmp_path / "model").glob("*.*")}) == 1


def test_the_kept_epoch_is_the_best_on_dev_not_the_last(tune, dev):
    contrary = dev.assign(latitude=84 - dev["latitude"])  # so that learning makes dev worse
    model = tune(recipe("point"), dev=contrary)
    scores = [epoch["dev_score"] for epoch in model.training["history"]]
    assert model.training["best_epoch"] == np.argmin(scores) + 1 < len(scores)
    assert error_km(model, contrary) == pytest.approx(min(scores))


def test_posts_with_one_label_train_that_head(tune, posts, dev):
    even = posts.index % 2 == 0
    partial = posts.assign(
        region=posts["region"].where(even), **{axis: posts[axis].mask(even) for axis in COORDINATES}
    )
    model = tune(recipe("multitask"), train=partial)
    assert (model.predict(dev["text"])["region"] == dev["region"]).mean() > 0.9
    assert error_km(model, dev) < 80


@pytest.mark.parametrize(
    ("head", "split", "lost", "message"),
    [
        ("multitask", "train", COORDINATES, "training posts with coordinates"),
        ("region", "train", ["region"], "training posts with a region"),
        ("places", "dev", COORDINATES, "dev posts with coordinates"),
    ],
)
def test_a_head_with_no_usable_post_is_refused(head, split, lost, message, tune, posts):
    with pytest.raises(InputError, match=message):
        tune(recipe(head), **{split: posts.assign(**dict.fromkeys(lost))})


def test_divergence_is_reported_and_not_saved(tune):
    with pytest.raises(InputError, match="diverged"):
        tune(recipe("point", learning_rate=1e30))


def test_a_matching_head_carries_over_and_another_does_not(tune, dev, tmp_path):
    save(tune(recipe("region")), tmp_path / "region")
    still = {"epochs": 1, "learning_rate": 1e-12}
    continued = tune(recipe("multitask", **still), start=tmp_path / "region")
    assert (continued.predict(dev["text"])["region"] == dev["region"]).mean() > 0.9
    save(tune(recipe("places", epochs=1)), tmp_path / "places")
    assert len(tune(recipe("places", places={"clusters": 2}, **still), start=tmp_path / "places").places) == 2


def test_rows_that_the_corpus_never_touches_stay_as_they_were(tune, encoder):
    start = Encoder.load(encoder)
    model = tune(recipe("point", epochs=1))
    before, after = (each.body.get_input_embeddings().weight for each in (start, model.encoder))
    changed = (before != after).any(dim=1)
    unseen, seen = start.encode(["xyz daje"], 8).ids[1:3]
    assert not changed[unseen] and changed[seen]


def test_a_prediction_does_not_depend_on_its_batch_mates(tune, dev):
    model, texts = tune(recipe("point")), [*dev["text"], "daje " * 30]
    alone = np.concatenate([model.guess([text]).points for text in texts])
    assert haversine(model.guess(texts).points, alone).max() < 1


def test_masking_follows_bert(encoder, posts):
    start = Encoder.load(encoder)
    tokens, rows = start.encode(posts["text"].tolist() * 30, 32), np.arange(len(posts) * 30)
    objective = MaskedObjective(start, tokens, 0.15)
    batch = objective.batch(rows, np.random.default_rng(0))
    original = np.full(batch["ids"].shape, tokens.pad)
    original[batch["real"]] = tokens.ids
    asked = batch["answers"] != NO_CLASS
    places, answers = batch["places"][asked], objective.used[batch["answers"][asked]]
    assert len(places) / (tokens.lengths - 2).sum() == pytest.approx(0.15, abs=0.001)
    assert (answers == original.ravel()[places]).all() and not np.isin(answers, start.pieces.frame).any()
    assert (batch["ids"].ravel()[places] == start.pieces.special("mask")).mean() == pytest.approx(
        0.8, abs=0.02
    )
    assert set(np.flatnonzero(batch["ids"] != original)) <= set(places)


def test_the_masked_loss_is_that_of_the_hub_model_over_the_pieces_in_use(encoder, posts):
    start = Encoder.load(encoder)
    objective = MaskedObjective(start, start.encode(posts["text"].tolist(), 32), 0.15)
    batch = tensors(objective.batch(np.arange(20), np.random.default_rng(0)))
    original = transformers.AutoModelForMaskedLM.from_pretrained(encoder.parent / "hub")
    scores = original(batch["ids"], batch["real"]).logits.flatten(0, 1)[batch["places"]][:, objective.used]
    with start.narrowed(objective.used):
        expected = torch.nn.functional.cross_entropy(scores, batch["answers"], ignore_index=NO_CLASS)
        torch.testing.assert_close(objective(**batch), expected)


def test_pretraining_from_scratch_learns(tokenizer, tmp_path):
    settings = Pretraining(layers=1, hidden=64, steps=100, learning_rate=5e-3)
    pretrain_masked(
        ["oggi il mare che bello"] * 160 + ["ghe sempre non casa"] * 160,
        settings,
        tokenizer,
        tmp_path / "bert",
        tmp_path / "state",
        0,
    )
    history = json.loads((tmp_path / "bert" / "training.json").read_text())["history"]
    assert len(history) == 10 and history[-1]["loss"] < 0.3  # knowing only the words' frequency costs 2.2
