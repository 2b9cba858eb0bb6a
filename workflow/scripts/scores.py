from pathlib import Path

import pandas as pd

from isogloss.evaluation.comparison import compare
from isogloss.evaluation.run_tables import over_seeds
from isogloss.jobs.job import job
from isogloss.posts.read import unlabelled_note
from isogloss.tables.write import write_table

with job(snakemake) as (inputs, outputs, params):
    tables = []
    for posts, note in zip(map(Path, inputs.posts), params.notes, strict=True):
        files = [path for path in map(Path, inputs.predictions) if path.name == posts.name]
        predictions = {path.parent.name: pd.read_parquet(path) for path in files}
        gold = pd.read_parquet(posts)
        table = compare(gold, predictions, posts.stem, params.seed, note)
        for path in inputs.unlabelled:
            notes = "; ".join(filter(None, [note, unlabelled_note(gold, pd.read_parquet(path))]))
            table.loc[table["method"].isin(params.read_unlabelled), "data"] = notes
        tables.append(table)
    scores = pd.concat(tables, ignore_index=True).infer_objects()
    write_table(scores, outputs.scores)
    write_table(over_seeds(scores), outputs.seeds)
