"""A training job that gets SIGKILL at a fixed step: python -m helpers.killable ENCODER AREA CHECKPOINTS."""

import os
import signal
import sys
from pathlib import Path

from helpers.toys import recipe, toy_posts

from isogloss.geo.area import Area
from isogloss.models.neural.finetune import fine_tune
from isogloss.models.neural.loop import Tracker


def train(encoder, area, checkpoints, posts_seed=0, **changes):
    method = recipe("multitask", **{"epochs": 10, "accumulation": 2} | changes)
    return fine_tune(
        toy_posts(200, posts_seed), toy_posts(30, 1), area, method, encoder, "mean_km", checkpoints
    )


def die(self, args, state, control, **parts):
    if state.global_step == 17:
        os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    Tracker.on_step_begin = die
    encoder, area, checkpoints = map(Path, sys.argv[1:])
    train(encoder, Area.load(area), checkpoints)
