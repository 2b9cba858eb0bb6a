"""Time and peak memory of each way of using a model, on small and large inputs.

An input larger than the corpus repeats its posts with some words respelled, so that its vocabulary grows.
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
from corpora import AREAS, corpus_parser, read_split

import isogloss
from isogloss.posts.write import write_table
from isogloss.web.schema import MAX_TEXTS

COMMAND = [sys.executable, "-m", "isogloss"]
# A child's peak memory starts at its parent's, so commands are started from a small process.
MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
CLIENTS = 20


def report(model, what, posts, seconds, megabytes=None):
    memory = f"{megabytes:7,.0f} MB" if megabytes else ""
    print(f"{model:12} {what:22} {posts:9,} posts {seconds:9.4f} s {memory}", flush=True)


def time_command(model, posts, *arguments):
    measured = subprocess.check_output([sys.executable, "-c", MEASURE, *COMMAND, *map(str, arguments)])
    seconds, peak = map(float, measured.split())
    report(
        model, f"isogloss {arguments[0]}", posts, seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)
    )


def time_call(model, what, posts, call):
    seconds = []
    for _ in range(1 + (50 if posts == 1 else 3 if posts <= 1000 else 1)):  # the first warms up
        began = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - began)
    report(model, what, posts, np.median(seconds[1:]))


def grown(posts, count):
    random, copies = np.random.default_rng(0), [posts]
    while len(copies) * len(posts) < count:
        ending = "".join(random.choice(list("aeioumnst"), 2))
        respelled = posts["text"].str.replace(r"(\w{7}) ", rf"\1{ending} ", regex=True)
        copies.append(posts.assign(text=respelled + f" {ending}"))
    return pd.concat(copies)[:count].drop(columns=["id", "region"])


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


def time_model(name, folder, unseen, sizes, scratch):
    model = isogloss.load(folder)
    with endpoint(folder) as locate:
        for size in sizes:
            posts, gold, found = grown(unseen, size), scratch / "gold.tsv", scratch / "found.tsv"
            write_table(posts, gold)
            texts = posts["text"].tolist()
            time_command(name, size, "predict", folder, gold, "-o", found)
            if size <= 100_000:
                time_command(name, size, "evaluate", gold, found)
                time_call(name, "Python", size, lambda texts=texts: model.predict(texts))
                time_call(name, "HTTP", size, lambda texts=texts: locate(texts))
        with ThreadPoolExecutor(CLIENTS) as clients:
            each = [[text] for text in unseen["text"][:400]]
            time_call(name, f"HTTP, {CLIENTS} clients", len(each), lambda: list(clients.map(locate, each)))


def main():
    parser = corpus_parser(__doc__)
    parser.add_argument("--transformer", type=Path, help="a transformer's model folder, to time as well")
    parser.add_argument("--large", action="store_true", help="also train on 700,000 and locate 1,000,000")
    options = parser.parse_args()
    os.environ["NO_PROXY"] = "127.0.0.1"
    train, unseen = read_split(options, "train"), read_split(options, "test_gold")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for size in (1000, 100_000, *[700_000] * options.large, 70_000):  # the last is the model to time
            write_table(grown(train, size), scratch / "train.tsv")
            where = ["--area", AREAS[options.corpus], "-o", scratch / "atlas"]
            time_command("atlas", size, "train", scratch / "train.tsv", *where)
            stored = sum(path.stat().st_size for path in (scratch / "atlas").rglob("*"))
            print(f"  its folder: {stored / 1e6:.0f} MB")
        text = unseen["text"][0]
        time_command("atlas", 1, "explain", scratch / "atlas", "--", text)
        time_command("atlas", 1, "explain", scratch / "atlas", "--map", scratch / "map.png", "--", text)
        time_model(
            "atlas", scratch / "atlas", unseen, (1, 1000, 100_000, *[1_000_000] * options.large), scratch
        )
        if options.transformer:
            time_model("transformer", options.transformer, unseen, (1, 1000), scratch)


if __name__ == "__main__":
    main()
