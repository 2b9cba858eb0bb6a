"""A results folder as the workflow leaves it, with predictions that a test chooses."""

import json

import pandas as pd
from helpers.land import make_posts

from isogloss.evaluation.comparison import compare
from isogloss.evaluation.run_tables import over_seeds, overlap_table, training_table
from isogloss.models.catalogue import load_experiment
from isogloss.report.contents import as_built, sections_of
from isogloss.report.results import Results
from isogloss.report.write import write_report
from isogloss.tables.write import write_table

HISTORY = [{"epoch": epoch, "loss": 1 / epoch, "dev_score": 50 + epoch} for epoch in (1, 2)]
TRAINING = {
    "history": HISTORY,
    "best_epoch": 1,
    "dev_metric": "mean_km",
    "learning_rate": 4e-5,
    "batch_size": 8,
}


def moved(north=0.0, **columns):
    """A method that answers with the truth, moved north by some degrees, and with these columns."""
    truth = {"region": "West", "latitude": 45.5, "longitude": 8.5}
    return lambda posts, split: (
        posts[["id", *truth]]
        .fillna(truth)
        .assign(latitude=lambda table: table["latitude"] + north)
        .assign(**columns)
    )


def finished(folder, area, methods, held_out, /, note="", **settings):
    """`methods` maps names to functions of the posts and the split. `held_out` maps splits to posts."""
    splits = {"train": make_posts(90, 0)} | held_out
    for split, posts in splits.items():
        write_table(posts, folder / "posts" / f"{split}.parquet")
    data = {split: str(folder / "posts" / f"{split}.parquet") for split in splits}
    given = {"name": "trial", "area": "italy", "data": data, "run": [*methods]} | settings
    experiment = as_built(load_experiment(given))
    area.save(folder / "area")
    scores = []
    for split, posts in held_out.items():
        predictions = {name: method(posts, split) for name, method in methods.items()}
        for name, table in predictions.items():
            write_table(table, folder / "predictions" / name / f"{split}.parquet")
        scores.append(compare(posts, predictions, split, 0, note))
    scores = pd.concat(scores, ignore_index=True).infer_objects()
    trained = [
        folder / "models" / name for name, its in experiment.methods.items() if its.kind == "transformer"
    ]
    for model in trained:
        model.mkdir(parents=True)
        (model / "training.json").write_text(json.dumps(TRAINING))
    write_table(scores, folder / "scores.tsv")
    write_table(over_seeds(scores), folder / "tables" / "seeds.tsv")
    write_table(overlap_table(splits["train"], held_out), folder / "tables" / "overlap.tsv")
    write_table(training_table(trained), folder / "tables" / "transformers.tsv")
    return Results(folder, experiment, [(split, path, path) for split, path in data.items()])


def reported(results):
    """Write the report, and give the page's path."""
    write_report(results)
    files = [results.folder / section.path for section in sections_of(results.experiment)]
    latex = [path.with_suffix(".tex") for path in files if path.suffix == ".tsv"]
    assert all(path.is_file() for path in [*files, *latex])
    return results.folder / "report.html"
