"""The atlas's speed beside fastText's, on one thread each.

    pip install fasttext==0.9.3

Training is timed as whole commands, from a file to a saved model. Prediction is timed in a new process, from
the first text after loading, on 5,000 posts at a time that the model has not been asked before.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd
from corpora import FILES, corpus, corpus_parser, publish
from peers import FASTTEXT, classes_of, fasttext_classes, write_for_fasttext

SCHEDULES = {"CH": {"epoch": 25, "lr": 1.0}, "BCMS": {"epoch": 10, "lr": 0.5}}
BATCH_POSTS = 5000


def command_seconds(*arguments):
    began = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, stderr=subprocess.DEVNULL)
    return time.perf_counter() - began


def posts_a_second(system, path, texts):
    if system == "atlas":
        import isogloss

        predict = isogloss.load(path).predict
    else:
        from fasttext import load_model

        model = load_model(str(path))

        def predict(batch):
            return fasttext_classes(model, batch)

    began = time.perf_counter()
    for start in range(0, len(texts), BATCH_POSTS):
        predict(texts[start : start + BATCH_POSTS])
    return len(texts) / (time.perf_counter() - began)


def compared(data, name, scratch):
    own, (area, train, dev, *_) = corpus(data, name), FILES[name]
    write_for_fasttext(own.train["text"], classes_of(own.train, 75)[1], lines := scratch / "train.txt")
    settings, paths = (
        FASTTEXT | {"minn": 2, "maxn": 5} | SCHEDULES[name],
        {"atlas": scratch / name, "fastText": scratch / "model.bin"},
    )
    script = (
        f"import fasttext, sys; fasttext.train_supervised(sys.argv[1], **{settings}).save_model(sys.argv[2])"
    )
    options = ["--dev", data / dev, "--area", area, "-o", paths["atlas"]]
    seconds = {
        "atlas": command_seconds("-m", "isogloss", "train", data / train, *options),
        "fastText": command_seconds("-c", script, lines, paths["fastText"]),
    }
    texts, speeds = [*own.test["text"], *own.dev["text"]], {system: [] for system in paths}
    for system in [*paths] * 3:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            speeds[system].append(process.submit(posts_a_second, system, paths[system], texts).result())
    ours, theirs = (sorted(speeds[system])[1] for system in paths)
    return {
        "Corpus": name,
        "Training, atlas": f"{seconds['atlas']:.1f} s",
        "Training, fastText": f"{seconds['fastText']:.1f} s",
        "The atlas trains": f"{seconds['fastText'] / seconds['atlas']:.1f}× as fast",
        "Posts a second, atlas": f"{ours:,.0f}",
        "Posts a second, fastText": f"{theirs:,.0f}",
        "The atlas predicts": f"{ours / theirs:.1f}× as fast",
    }


def main():
    data = corpus_parser(__doc__).parse_args().data
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    with tempfile.TemporaryDirectory() as folder:
        publish("speed", pd.DataFrame([compared(data, name, Path(folder)) for name in SCHEDULES]))


if __name__ == "__main__":
    main()
