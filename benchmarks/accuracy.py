"""The yardstick: the atlas with default settings on every real corpus, beside three tuned peers.

    pip install fasttext==0.9.3

Each row is scored from one file, which stays in results/accuracy. The command fails if a figure has moved
from the golden file. With --write, it pins the new figures and puts them into the manual.
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import pandas as pd
from corpora import NAMES, corpus_parser, for_choosing, for_reporting, in_units, joined, publish, task_of
from figures import figures_of, moved, pin
from peers import PEERS, peer_predictions

from isogloss.arrays import thread_count

# The options whose worth the manual gives, and the corpora that show it.
OPTIONS = {
    "--handles": ["BCMS"],
    "--no-place-names": ["CH", "BCMS"],
    "--unlabelled": ["GDI 2018", "GDI 2019"],
}
SYSTEMS = ["atlas", *(f"atlas {option}" for option in OPTIONS), *PEERS]


def predictions_of(system, name, run):
    """The system's name, the unit, and its predictions for the run's test posts."""
    task, option = task_of(name), system.removeprefix("atlas").strip()
    if system in PEERS:
        yield from ((system, unit, peer_predictions(system, name, run, unit)) for unit in task.units)
    elif not option or name in OPTIONS[option]:
        model = run.atlas(
            handles=option == "--handles",
            place_names=option != "--no-place-names",
            unlabelled=run.test[["text"]] if option == "--unlabelled" else None,
        )
        for unit in task.units:
            texts = in_units(run.test, unit)["text"].tolist()
            yield system, unit, model.predict(texts, balanced=task.aim == "macro_f1")
            if task.aim != "macro_f1":
                yield f"{system} --metric median_km", unit, model.predict(texts, "median_km")


def measure(name, data, systems, folder, split="test"):
    """A corpus's rows of figures."""
    runs, found = (for_reporting if split == "test" else for_choosing)(data, name), {}
    for run in runs:
        for system in systems:
            for title, unit, table in predictions_of(system, name, run):
                found.setdefault((title, unit), []).append(table)
    rows = []
    for (system, unit), tables in found.items():
        corpus = name if unit == "posts" else f"{name}, by author"
        gold = joined(*(in_units(run.test, unit) for run in runs))
        path = folder / split / corpus / f"{system}.parquet"
        path.parent.mkdir(parents=True, exist_ok=True)
        joined(*tables).assign(id=gold["id"]).to_parquet(path)
        key = {"corpus": corpus, "system": system, "split": split, "aim": task_of(name).aim}
        rows.append(key | figures_of(gold, pd.read_parquet(path)))
    return pd.DataFrame(rows)


def show(measured):
    table = measured.assign(
        km=[f"{row.median_km:.1f} / {row.mean_km:.1f}" for row in measured.itertuples()],
        f1=measured["macro_f1"].map("{:.3f}".format),
        weighted=measured["weighted_f1"].map("{:.3f}".format),
    )
    by_labels = table[table["aim"] == "macro_f1"]
    has_points = table["mean_km"].notna()
    shown = {
        "distances": (table[has_points], "km", "Median / mean km"),
        "labels": (by_labels, "f1", "Macro F1"),
        "weighted": (by_labels[by_labels["corpus"] == "NorSID"], "weighted", "Weighted F1"),
    }
    for name, (rows, column, title) in shown.items():
        option = rows["system"].str.extract(f"({'|'.join(OPTIONS)})", expand=False)
        rows = rows.assign(
            corpus=rows["corpus"] + (", `" + option + "`").fillna(""),
            system=rows["system"].str.replace(f" ({'|'.join(OPTIONS)})", "", regex=True),
        )
        wide = rows.pivot_table(column, "corpus", "system", aggfunc="first", sort=False)
        publish(name, wide.rename_axis(title).reset_index())


def main():
    parser = corpus_parser(__doc__)
    parser.add_argument("names", nargs="*", default=NAMES, help="the corpora")
    parser.add_argument("--no-peers", action="store_true", help="the atlas alone")
    parser.add_argument("--dev", action="store_true", help="score on dev posts, to choose a setting")
    options = parser.parse_args()
    systems = [system for system in SYSTEMS if not (options.no_peers and system in PEERS)]
    if options.write and (options.dev or options.no_peers or options.names != NAMES):
        parser.error("--write needs every row")
    split, folder = "dev" if options.dev else "test", Path("results/accuracy")
    with ProcessPoolExecutor(thread_count(), get_context("spawn")) as pool:
        os.environ["OMP_NUM_THREADS"] = "1"  # a core for each corpus
        work = partial(measure, data=options.data, systems=systems, folder=folder, split=split)
        measured = joined(*pool.map(work, options.names))
    measured.to_csv(folder / f"{split}.tsv", sep="\t", index=False, float_format="%.4f")
    show(measured)
    if options.dev:
        return
    changes = moved(measured)
    print("\n".join(changes) or "No figure has moved.")
    if options.write:
        pin(measured)
    elif changes:
        sys.exit(1)


if __name__ == "__main__":
    main()
