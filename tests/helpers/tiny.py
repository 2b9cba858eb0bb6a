"""A tiny experiment that needs every rule: some of the sample's posts, and sources on a loopback server."""

import bz2
import hashlib
import json

import pandas as pd
from helpers.loopback import File, Reply, html
from helpers.toys import toy_encoder

from isogloss.models.neural.tokenizer import train_tokenizer
from isogloss.posts.read import read_posts
from isogloss.posts.sample import SAMPLE

DUMP = "/napwiki/20261101/napwiki-20261101-pages-articles-multistream.xml.bz2"
CORPUS_IDS = [f"{number * 37 % 101:03d}" for number in range(25)]  # in no order that sorting would give
ARTICLE = "Ncopp'ô Vesuvio 'e guagliune pazzeano sempe cu ll'ate criature."


def posts(split, count, area):
    return read_posts([SAMPLE / f"{split}.tsv"], area).sample(count, random_state=0)


def serve_dump(server, *replies):
    """Publish a Neapolitan Wikipedia. `replies` come before the dump's first good answer."""
    page = f"<page><ns>0</ns><revision><text>{ARTICLE}</text></revision></page>"
    dump = bz2.compress(f"<mediawiki>{page}</mediawiki>".encode())
    files = {DUMP.rpartition("/")[2]: {"sha1": hashlib.sha1(dump).hexdigest()}}
    status = {"jobs": {"articlesmultistreamdump": {"status": "done", "files": files}}}
    server.serve("/napwiki/", html('<a href="20261101/">20261101/</a>'))
    server.serve("/napwiki/20261101/dumpstatus.json", Reply(json.dumps(status).encode()))
    server.serve(DUMP, *replies, File(dump))
    return {"editions": ["nap"], "base_url": server.url()}


def serve_dialettando(server):
    server.serve("/", html('<a href="/lazio"></a><a href="/veneto"></a>'))
    server.serve("/lazio", html("annamo a magnà li bruscolini"))
    server.serve("/veneto", html("ghe xe un bocia co i schei"))
    return {"start": server.url("/"), "delay": 0}


def tiny_experiment(folder, server, area):
    """Write its files into `folder`, and return its settings, short of `run`."""
    train, test = posts("train", 240, area), posts("test", 40, area)
    # Snakemake by itself compares the content only of files under 1 MB.
    train.assign(padding="x" * 5000).to_csv(folder / "train.csv", index=False)
    test.to_csv(folder / "test.csv", index=False)
    corpus = pd.DataFrame({"id": CORPUS_IDS, "text": test["text"].tolist()[: len(CORPUS_IDS)]})
    corpus.to_csv(folder / "corpus.csv", index=False)
    server.serve("/unlabelled.csv", File(b"text\nche bella giornata\n"))
    (folder / "words.txt").write_text("bedda\ncamurria\npicciotti\n", encoding="utf-8")
    train_tokenizer(train["text"], 300, folder / "pieces")
    toy_encoder("bert", folder / "pieces", folder)
    unlabelled = ["train", "dialect", server.url("/unlabelled.csv")]
    return {
        "name": "tiny",
        "area": "italy",
        "data": {"train": "train.csv", "test": "test.csv", "unlabelled": "corpus.csv", "dev_share": 0.2},
        "lexicon": {
            "files": [{"path": "words.txt", "region": "Sicilia"}],
            "wikipedia": serve_dump(server),
            "dialettando": serve_dialettando(server),
        },
        "locate": {"files": {"corpus": "corpus.csv"}, "shard_posts": 10},
        "submission": "team",
        "threads": 1,
        "encoder": "continued",
        "encoders": {
            "continued": {"start": "./hub", "steps": 2, "text": unlabelled},
            "scratch": {"vocabulary": 300, "layers": 1, "hidden": 64, "steps": 2},
        },
        "training": {"epochs": 1, "learning_rate": 0.005, "max_tokens": 24},
        "pretraining": {"max_tokens": 24},
        "contrastive": {"epochs": 1, "accumulation": 1, "max_tokens": 24},
        "augmentation": {"max_copies": 1},
        "methods": {"atlas": {"cells": 24, "shipped": False}},
    }
