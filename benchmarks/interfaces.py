"""Time and peak memory of each way of using a model, on small and large inputs.

An input larger than the corpus repeats its posts with some words respelled, so that its vocabulary grows.
Each table can go into the manual, with --write.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import requests
from corpora import AREAS, FILES, corpus_parser, publish, read_split

import isogloss
from isogloss.posts.read import read_posts
from isogloss.tables.write import write_table
from isogloss.web.app import MAX_TEXTS

COMMAND = [sys.executable, "-m", "isogloss"]
# A child's peak memory starts at its parent's, so commands are started from a small process.
MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
CLIENTS = 20
BATCH = 5000
# In a new process: the seconds that loading takes, and then each batch of posts that it has not seen.
BATCHES = """
import sys, time, isogloss
from isogloss.posts.stream import stream_texts
texts, size = list(stream_texts([sys.argv[2]])), int(sys.argv[3])
times = [time.perf_counter()]
model = isogloss.load(sys.argv[1])
for start in range(0, len(texts), size):
    times.append(time.perf_counter())
    model.predict(texts[start : start + size])
print(*times, time.perf_counter())
"""
FORMATS = {"TSV": "tsv", "GeoJSON": "geojson", "GeoPackage": "gpkg", "Parquet": "parquet"}


def printed_numbers(script, *arguments, threads=None):
    environment = os.environ | ({"OMP_NUM_THREADS": str(threads)} if threads else {})
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return np.array(subprocess.check_output(command, env=environment).split(), dtype=float)


def time_command(*arguments, threads=None):
    """Seconds, and peak megabytes."""
    seconds, peak = printed_numbers(MEASURE, *COMMAND, *arguments, threads=threads)
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def time_call(posts, call):
    seconds = []
    for _ in range(50 if posts == 1 else 3 if posts <= 1000 else 1):
        began = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - began)
    return np.median(seconds)


def row(what, posts, seconds, megabytes=None):
    memory = f"{megabytes:,.0f}" if megabytes else ""
    return {"What": what, "Posts": f"{posts:,}", "Seconds": f"{seconds:.3g}", "Peak MB": memory}


def grown(posts, count):
    random, copies = np.random.default_rng(0), [posts]
    while len(copies) * len(posts) < count:
        ending = "".join(random.choice(list("aeioumnst"), 2))
        respelled = posts["text"].str.replace(r"(\w{7}) ", rf"\1{ending} ", regex=True)
        copies.append(posts.assign(text=respelled + f" {ending}"))
    return pd.concat(copies)[:count][["text", "latitude", "longitude"]]


@contextmanager
def endpoint(folder):
    """Yield a function that locates texts over HTTP, in as few requests as the server allows."""
    command = [*COMMAND, "serve", folder, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:

        def locate(texts):
            for start in range(0, len(texts), MAX_TEXTS):
                body = {"texts": texts[start : start + MAX_TEXTS]}
                requests.post(f"{address}predict", json=body, timeout=120).raise_for_status()

        try:
            address = server.stdout.readline().split()[1]  # printed once it listens
            yield locate
        finally:
            server.terminate()


def posts_file(posts, count, scratch):
    write_table(grown(posts, count), scratch / "posts.tsv")
    return scratch / "posts.tsv"


def training_rows(options, scratch):
    """It leaves the last model in `scratch`, as `atlas`."""
    train, where = read_split(options, "train"), ["--area", AREAS[options.corpus], "-o", scratch / "atlas"]
    for size in (1000, *[200_000, 2_000_000] * options.train_large, 70_000):
        yield row("`isogloss train`", size, *time_command("train", posts_file(train, size, scratch), *where))


def using_rows(folder, unseen, sizes, scratch):
    model, found = isogloss.load(folder), scratch / "found.tsv"
    with endpoint(folder) as locate:
        for size in sizes:
            gold, texts = posts_file(unseen, size, scratch), grown(unseen, size)["text"].tolist()
            yield row("`isogloss predict`", size, *time_command("predict", folder, gold, "-o", found))
            yield row("`isogloss evaluate`", size, *time_command("evaluate", gold, found))
            yield row("Python", size, time_call(size, lambda texts=texts: model.predict(texts)))
            yield row("HTTP", size, time_call(size, lambda texts=texts: locate(texts)))
        with ThreadPoolExecutor(CLIENTS) as clients:
            each = [[text] for text in unseen["text"][:400]]
            seconds = time_call(len(each), lambda: list(clients.map(locate, each)))
            yield row(f"HTTP, {CLIENTS} clients", len(each), seconds)


def explaining_rows(folder, text, scratch):
    yield row("`isogloss explain`", 1, *time_command("explain", folder, "--", text))
    drawn = time_command("explain", folder, "--map", scratch / "map.png", "--", text)
    yield row("`isogloss explain --map`", 1, *drawn)


def batch_rows(folder, unseen, scratch):
    posts = posts_file(unseen, 6 * BATCH, scratch)
    loading, first, *later = np.diff(printed_numbers(BATCHES, folder, posts, BATCH, threads=1))
    yield row("`isogloss.load`", 0, loading)
    yield row("Python, one thread, the first batch", BATCH, first)
    yield row("Python, one thread, a later batch", BATCH, np.median(later))


def thread_rows(folder, unseen, size, scratch):
    """The whole command, start-up included, against the model alone."""
    posts = posts_file(unseen, size, scratch)
    for threads in (1, 2):
        own = np.diff(printed_numbers(BATCHES, folder, posts, size, threads=threads))[1]
        seconds, peak = time_command("predict", folder, posts, "-o", scratch / "found.tsv", threads=threads)
        yield {
            "Threads": threads,
            "Posts": f"{size:,}",
            "The model alone, s": f"{own:.1f}",
            "`isogloss predict`, s": f"{seconds:.1f}",
            "Times as long": f"{seconds / own:.2f}",
            "Peak MB": f"{peak:,.0f}",
        }


def area_rows(folder, unseen, sizes, scratch):
    time_command("predict", folder, "--text", "compile the loops", "--areas")
    for size in sizes:
        posts = posts_file(unseen, size, scratch)
        for name, ending in FORMATS.items():
            output = scratch / f"areas.{ending}"
            plain, _ = time_command("predict", folder, posts, "-o", output)
            seconds, peak = time_command("predict", folder, posts, "-o", output, "--areas")
            yield {
                "Posts": f"{size:,}",
                "Format": name,
                "Plain, s": f"{plain:.1f}",
                "`--areas`, s": f"{seconds:.1f}",
                "Times as long": f"{seconds / plain:.1f}",
                "Peak MB": f"{peak:,.0f}",
                "File, MB": f"{output.stat().st_size / 1e6:,.0f}",
            }
            output.unlink()


def main():
    parser = corpus_parser(__doc__)
    parser.add_argument("--transformer", type=Path, help="a transformer's model folder, to time as well")
    parser.add_argument("--large", action="store_true", help="locate 1,000,000 posts, and give 100,000 areas")
    parser.add_argument("--train-large", action="store_true", help="also train on up to two million posts")
    parser.add_argument(
        "--areas", choices=["CH", "BCMS", "GeoText"], help="time only --areas, on this corpus"
    )
    options = parser.parse_args()
    os.environ["NO_PROXY"] = "127.0.0.1"
    unseen, area_sizes = read_split(options, "test_gold"), (BATCH, *[100_000] * options.large)
    with tempfile.TemporaryDirectory() as folder:
        scratch, atlas = Path(folder), Path(folder) / "atlas"
        if options.areas:
            _, train, _, test, *_ = FILES[options.areas]
            time_command("train", options.data / train, "-o", atlas)
            rows = area_rows(atlas, read_posts(options.data / test), area_sizes, scratch)
            publish(f"areas {options.areas}", pd.DataFrame(rows))
            return
        rows = [
            *training_rows(options, scratch),
            *explaining_rows(atlas, unseen["text"][0], scratch),
            *using_rows(atlas, unseen, (1, 1000, 100_000), scratch),
            *batch_rows(atlas, unseen, scratch),
        ]
        publish("interfaces", pd.DataFrame(rows))
        size = 1_000_000 if options.large else 100_000
        publish("threads", pd.DataFrame(thread_rows(atlas, unseen, size, scratch)))
        publish("areas", pd.DataFrame(area_rows(atlas, unseen, area_sizes, scratch)))
        if options.transformer:
            rows = using_rows(options.transformer, unseen, (1, 1000), scratch)
            publish("transformer interfaces", pd.DataFrame(rows))


if __name__ == "__main__":
    main()
