"""A training job that the resume tests kill: python -m neural.killable ENCODER AREA CHECKPOINTS."""

import sys
from pathlib import Path

from neural.toys import recipe, toy_posts

from isogloss.geo.area import Area
from isogloss.models.neural.finetune import fine_tune


def train(encoder, area, checkpoints, posts_seed=0, **changes):
    method = recipe("multitask", **{"epochs": 10, "accumulation": 2} | changes)
    return fine_tune(
        toy_posts(200, posts_seed), toy_posts(30, 1), area, method, encoder, "mean_km", checkpoints
    )


if __name__ == "__main__":
    encoder, area, checkpoints = map(Path, sys.argv[1:])
    train(encoder, Area.load(area), checkpoints)
