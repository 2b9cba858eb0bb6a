import gzip
import hashlib
import shutil
from random import Random

import pytest
from helpers.loopback import File, Reply, redirect

from isogloss.errors import InputError
from isogloss.lexicon.download import download

OLD, NEW = Random(0).randbytes(1000), Random(1).randbytes(1000)
DATED = {"ETag": None, "Last-Modified": "Sun, 01 Nov 2026 00:00:00 GMT"}


@pytest.fixture
def fetch(server, tmp_path):
    def fetch(*replies, **options):
        server.serve("/file", *replies)
        download(server.url("/file"), tmp_path / "file", **options)
        assert [path.name for path in tmp_path.iterdir()] == ["file"]
        return (tmp_path / "file").read_bytes()

    return fetch


def ranges(server):
    return [request.headers["Range"] for request in server.requests]


def test_follows_a_redirect_and_names_itself(server, fetch):
    server.serve("/moved", File(OLD))
    checksum = ("sha1", hashlib.sha1(OLD).hexdigest().upper())
    assert fetch(redirect("/moved"), checksum=checksum, contact="me@example.org\r\nX: 1") == OLD
    headers = server.requests[-1].headers
    assert headers["User-Agent"].startswith("isogloss-bot/")
    assert "; me@example.org X: 1) requests/" in headers["User-Agent"]


@pytest.mark.parametrize("status", [429, 503])
def test_waits_as_long_as_asked(server, fetch, status):
    assert fetch(Reply(status=status, headers={"Retry-After": 90}), File(OLD)) == OLD
    assert server.requests[1].time - server.requests[0].time >= 90


@pytest.mark.parametrize("headers", [{}, DATED])
def test_resumes_for_as_long_as_it_advances(server, fetch, headers):
    assert fetch(File(OLD, headers=headers, drop_after=150)) == OLD
    assert ranges(server) == [None, *(f"bytes={start}-" for start in range(150, 1000, 150))]


@pytest.mark.parametrize(
    ("headers", "obeys"), [({}, True), ({}, False), ({"ETag": None}, False), ({"ETag": 'W/"same"'}, False)]
)
def test_never_splices_two_versions(fetch, headers, obeys):
    assert (
        fetch(File(OLD, headers=headers, drop_after=400), File(NEW, headers=headers, obeys_if_range=obeys))
        == NEW
    )


def test_starts_again_if_the_server_has_no_ranges_or_the_file_shrank(fetch):
    assert fetch(File(OLD, drop_after=400), Reply(OLD)) == OLD
    assert fetch(File(OLD, drop_after=400), File(NEW[:100], obeys_if_range=False)) == NEW[:100]


def test_a_compressed_answer_is_not_resumed(server, fetch):
    packed, headers = gzip.compress(OLD), {"Content-Encoding": "gzip"}
    assert fetch(File(packed, headers=headers, drop_after=400), File(packed, headers=headers)) == OLD
    assert ranges(server) == [None, None]


def test_resumes_after_a_kill(server, fetch, tmp_path, tmp_path_factory, monkeypatch):
    at_work = tmp_path_factory.mktemp("killed")

    def killed(response):
        yield response.raw.read(600)
        shutil.copytree(at_work, tmp_path, dirs_exist_ok=True)  # what is on disk, with no file closed
        raise KeyboardInterrupt

    server.serve("/file", File(OLD))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("isogloss.lexicon.download.chunks", killed)
        download(server.url("/file"), at_work / "file")
    assert not (tmp_path / "file").exists()
    assert fetch(File(OLD)) == OLD
    assert ranges(server) == [None, "bytes=600-"]


def test_bytes_from_another_address_are_not_resumed(server, fetch, tmp_path):
    same_tag = {"ETag": '"1"'}
    server.serve("/other", File(OLD, headers=same_tag, drop_after=400), Reply(status=500))
    with pytest.raises(InputError):
        download(server.url("/other"), tmp_path / "file")
    assert fetch(File(NEW, headers=same_tag)) == NEW


@pytest.mark.parametrize(
    ("reply", "options", "message"),
    [
        (File(NEW), {"checksum": ("sha256", hashlib.sha256(OLD).hexdigest())}, "sha256 checksum"),
        (File(OLD, drop_after=0, stall=True), {"max_bytes": 999}, "limit of 999 bytes"),
        (File(OLD, headers={"Content-Length": None}), {"max_bytes": 999}, "limit of 999 bytes"),
        (Reply(b"gone", status=404), {}, "HTTP 404"),
        (Reply(OLD[:10], status=206), {}, "HTTP 206"),
        (Reply(OLD, drop_after=400), {}, "Could not download"),
        (redirect("/file"), {}, "redirects"),
    ],
)
def test_a_failure_leaves_nothing_that_looks_finished(fetch, tmp_path, reply, options, message):
    with pytest.raises(InputError, match=message):
        fetch(reply, **options)
    assert not (tmp_path / "file").exists()
    assert fetch(File(OLD), **(options | {"max_bytes": 1000})) == OLD
