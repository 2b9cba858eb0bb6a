import logging
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from helpers.killable import train
from helpers.toys import recipe, toy_encoder

from isogloss.config.neural import Pretraining
from isogloss.models.neural import finetune
from isogloss.models.neural.loop import Tracker, discard_state
from isogloss.models.neural.masked import pretrain_masked

pytestmark = pytest.mark.xdist_group("killed")


def sealed_steps(checkpoints):
    seals = [path for path in checkpoints.glob("*/*/sizes.json") if path.stat().st_size]
    return sorted(int(path.parent.name.split("-")[1]) for path in seals)


@pytest.fixture(scope="module")
def killed(encoder, italy, tmp_path_factory):
    """The checkpoints of a process that got SIGKILL in its third epoch."""
    folder = tmp_path_factory.mktemp("killed")
    italy.save(folder / "area")
    paths = os.pathsep.join([str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH", "")])
    job = subprocess.run(
        [sys.executable, "-m", "helpers.killable", encoder, folder / "area", folder / "state"],
        env=os.environ | {"ISOGLOSS_CHECKPOINT_SECONDS": "0", "PYTHONPATH": paths},
    )
    assert job.returncode == -signal.SIGKILL
    return folder / "state"


@pytest.fixture(scope="module")
def uninterrupted(encoder, italy, tmp_path_factory):
    return train(encoder, italy, tmp_path_factory.mktemp("whole"))


@pytest.mark.parametrize("damaged", ["optimizer.pt", "sizes.json"])
def test_a_half_written_checkpoint_is_passed_over(
    damaged, killed, uninterrupted, encoder, italy, dev, tmp_path, caplog
):
    state = shutil.copytree(killed, tmp_path / "state")
    before, newest = sealed_steps(state)
    (path,) = state.glob(f"*/checkpoint-{newest}/{damaged}")
    os.truncate(path, path.stat().st_size // 2)
    with caplog.at_level(logging.INFO):
        resumed = train(encoder, italy, state)
    assert f"Resuming from step {before}" in caplog.messages
    assert_same(resumed, uninterrupted, dev)


def test_a_killed_run_goes_on_from_its_step(killed, uninterrupted, encoder, italy, dev, tmp_path, caplog):
    state = shutil.copytree(killed, tmp_path / "state")
    newest = sealed_steps(state)[-1]
    with caplog.at_level(logging.INFO):
        resumed = train(encoder, italy, state)
    assert f"Resuming from step {newest}" in caplog.messages
    assert "Epoch 1:" not in caplog.text
    assert_same(resumed, uninterrupted, dev)
    assert sealed_steps(state), "a kill while the model is saved must lose nothing"
    discard_state(state)
    assert not state.exists()


def assert_same(resumed, uninterrupted, dev):
    pd.testing.assert_frame_equal(
        resumed.predict(dev["text"]), uninterrupted.predict(dev["text"]), check_exact=True
    )
    assert resumed.training == uninterrupted.training


@pytest.mark.parametrize(
    "change", [{"learning_rate": 4e-3}, {"posts_seed": 5}, {"alpha": 1}, {"seed": 1}, "weights"]
)
def test_the_state_of_another_job_is_never_resumed(
    change, killed, encoder, tokenizer, italy, tmp_path, caplog
):
    state = shutil.copytree(killed, tmp_path / "state")
    (state / "notes.txt").write_text("not ours")
    if change == "weights":
        encoder, change = toy_encoder("bert", tokenizer, tmp_path, seed=1), {}
    with caplog.at_level(logging.INFO):
        train(encoder, italy, state, **change)
    assert "Resuming" not in caplog.text
    assert not sealed_steps(state)
    discard_state(state)
    assert [path.name for path in state.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("step", [6, 8])  # at an epoch's end, and within one
def test_pretraining_resumes_to_the_same_weights(step, posts, tokenizer, tmp_path, monkeypatch, caplog):
    def pretrain(name):
        settings = Pretraining(layers=1, hidden=64, steps=14)
        pretrain_masked(posts["text"], settings, tokenizer, tmp_path / name, tmp_path / "state", 0)
        return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    def stop(self, args, state, control, **parts):
        if state.global_step == step:
            raise KeyboardInterrupt

    whole = pretrain("whole")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setenv("ISOGLOSS_CHECKPOINT_SECONDS", "0")
        patch.setattr(Tracker, "on_step_begin", stop)
        pretrain("resumed")
    with caplog.at_level(logging.INFO):
        assert pretrain("resumed") == whole
    assert f"Resuming from step {step}" in caplog.messages


def test_a_stopped_search_repeats_no_trial(posts, dev, italy, encoder, tmp_path, monkeypatch):
    method = recipe(
        "point", epochs=2, search={"trials": 3, "learning_rate": (1e-5, 1e-2), "batch_size": [32, 64]}
    )
    trials, fine_tune = [], finetune.fine_tune

    def counted(*arguments):
        if len(trials) == 5 and not (tmp_path / "stopped").exists():
            (tmp_path / "stopped").touch()
            raise KeyboardInterrupt
        model = fine_tune(*arguments)
        trials.append((min(epoch["dev_score"] for epoch in model.training["history"]), arguments[3].training))
        return model

    def run():
        return finetune.search(posts, dev, italy, method, encoder, "mean_km", tmp_path / "state")

    monkeypatch.setattr(finetune, "fine_tune", counted)
    chosen = run()
    discard_state(tmp_path / "state")
    with pytest.raises(KeyboardInterrupt):
        run()
    assert run() == chosen == min(trials, key=lambda trial: trial[0])[1]
    assert trials[3:] == trials[:3]
