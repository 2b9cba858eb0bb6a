"""The download rules against a server that misbehaves, and runs that are killed or collide."""

import shutil
from contextlib import suppress

import pandas as pd
import psutil
import pytest
from helpers.loopback import File, Reply, redirect
from helpers.project import Project
from helpers.tiny import DUMP, serve_dump
from helpers.waiting import wait_for

from isogloss.posts.sample import SAMPLE

POSTS = (SAMPLE / "dev.tsv").read_bytes()
SPLITS = ["train", "dev", "test"]


@pytest.fixture
def project(tmp_path, server):
    data = {split: server.url(f"/{split}.tsv") for split in SPLITS}
    return Project(tmp_path, {"name": "mine", "area": "italy", "data": data, "run": ["centroid"]})


def downloaded(project):
    return [path.read_bytes() for path in project.results.glob("downloads/[!.]*.tsv")]


def test_a_redirect_a_429_and_a_dropped_connection(project, server):
    server.serve("/train.tsv", redirect("/moved.tsv"))
    busy = Reply(status=429, headers={"Retry-After": "0"})
    server.serve("/moved.tsv", busy, File(POSTS, drop_after=1000), File(POSTS))
    project.run("results/mine/posts/train.parquet", "--cores", "1", contact="me@example.org")
    assert downloaded(project) == [POSTS]
    assert server.requests[-1].headers["Range"] == "bytes=1000-"
    assert "me@example.org" in server.requests[-1].headers["User-Agent"]


def test_a_dump_with_a_bad_checksum_leaves_nothing_finished(project, server):
    project.settings["lexicon"] = {"wikipedia": serve_dump(server, File(b"damaged"))}
    command = ("results/mine/lexicon/wikipedia/nap.parquet", "--cores", "1")
    assert "does not have the sha1 checksum" in project.run(*command, fails=True)
    assert not list(project.results.glob("downloads/wikipedia-*/[!.]*"))

    project.run(*command)
    assert server.paths.count(DUMP) == 2
    assert set(pd.read_parquet(project.folder / command[0])["region"]) == {"Campania"}


def test_the_same_command_goes_on_after_a_kill(project, server):
    for split in SPLITS:
        server.serve(f"/{split}.tsv", File(POSTS, drop_after=1000, stall=True), File(POSTS))
    # `--resources` would drop a limit on connections that was set in a profile.
    command = ("results/mine/tables/overlap.tsv", "--cores", "4", "--resources", "mem_mb=50000")
    with project.started(*command) as first:
        wait_for(
            lambda: sum(part.stat().st_size for part in project.results.glob("downloads/.*.part")) == 2000
        )
        assert "Another run is writing results/mine" in project.run(*command, fails=True)
        assert len(server.requests) == 2
        jobs = psutil.Process(first.process.pid).children(recursive=True)
        first.process.kill()
        first.process.wait()
        wait_for(lambda: not any(map(is_at_work, jobs)), seconds=45)  # sooner than a download gives up
    assert not downloaded(project)

    (project.results / "tables" / ".overlap.tsv.a1b2c3d4.partial").mkdir(parents=True)
    for split in SPLITS:
        server.serve(f"/{split}.tsv", File(POSTS))
    project.run(*command)
    assert downloaded(project) == [POSTS] * 3
    assert [request.headers["Range"] for request in server.requests].count("bytes=1000-") == 2
    assert not project.drafts()


def is_at_work(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_download_follows_its_settings_and_outlives_a_typo_in_them(project, server):
    project.settings["lexicon"] = {"wikipedia": serve_dump(server)}
    command = ("results/mine/lexicon/wikipedia/nap.parquet", "--cores", "1")
    project.run(*command)
    shutil.rmtree(project.folder / ".snakemake")
    project.run(*command, fails=True, lexicon={"wikipedia": {"date": "1999-01-01"}})
    project.run(*command)
    assert server.paths.count(DUMP) == 1
