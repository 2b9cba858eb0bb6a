import hashlib
import json

import pytest
from helpers.loopback import File, Reply, html

from isogloss.config.lexicon import Wikipedia, check_contact
from isogloss.errors import InputError
from isogloss.lexicon.wikipedia import fetch_dump

NAME = "roa_tarawiki-{}-pages-articles-multistream.xml.bz2"
EXPORTS = "/other/mediawiki_content_current/napwiki"


def publish(server, date, status):
    name, body = NAME.format(date), date.encode()
    files = {
        name: {"sha1": hashlib.sha1(body).hexdigest()},
        name.replace(".xml", "-index.txt"): {"sha1": "0"},
        f"../{name}": {"sha1": "0"},
    }
    jobs = {"articlesmultistreamdump": {"status": status, "files": files}}
    server.serve(f"/roa_tarawiki/{date}/dumpstatus.json", Reply(json.dumps({"jobs": jobs}).encode()))
    server.serve(f"/roa_tarawiki/{date}/{name}", File(body))


def listing(*names):
    return html("".join(f'<a href="{name}/">{name}/</a>\n' for name in ("..", *names)))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def classic(server):
    server.serve("/roa_tarawiki/", listing("20261001", "20261101", "20261201", "20261220", "latest"))
    for date, status in [("20261001", "done"), ("20261101", "done"), ("20261201", "in-progress")]:
        publish(server, date, status)
    return server


@pytest.mark.parametrize(("date", "expected"), [("latest", "20261101"), ("2026-10-01", "20261001")])
def test_classic_takes_a_finished_dump(classic, tmp_path, date, expected):
    fetch_dump("roa-tara", Wikipedia(base_url=classic.url("/"), date=date), tmp_path / "dump", "")
    assert contents(tmp_path / "dump") == {NAME.format(expected): expected.encode()}
    assert [path.name for path in tmp_path.iterdir()] == ["dump"]


@pytest.mark.parametrize(
    ("edition", "date", "message"),
    [
        ("roa_tara", 20261201, "no complete dump"),
        ("roa_tara", "20200101", "no complete dump"),
        ("xx", "latest", "'xx'"),
    ],
)
def test_a_missing_dump_is_named(classic, tmp_path, edition, date, message):
    with pytest.raises(InputError, match=message):
        fetch_dump(edition, Wikipedia(base_url=classic.url(), date=date), tmp_path / "dump", "")


def test_a_status_that_is_not_json_is_named(classic, tmp_path):
    classic.serve("/roa_tarawiki/20261201/dumpstatus.json", html("Please log in"))
    with pytest.raises(InputError, match="not the status of a dump"):
        fetch_dump("roa_tara", Wikipedia(base_url=classic.url()), tmp_path / "dump", "")


def test_an_export_appears_only_when_every_file_is_right(server, tmp_path):
    files = {"napwiki-2026-11-01-p1p5.xml.bz2": b"first", "napwiki-2026-11-01-p6p9.xml.bz2": b"second"}
    run, (first, second) = f"{EXPORTS}/2026-11-01/xml/bzip2", files
    sums = "".join(f"{hashlib.sha256(body).hexdigest()}  {name}\n" for name, body in files.items())
    server.serve(f"{EXPORTS}/", listing("2026-11-01", "2026-12-01"))
    server.serve(f"{run}/SHA256SUMS", Reply(sums.encode()))
    server.serve(f"{run}/{first}", File(b"first"))
    server.serve(f"{run}/{second}", File(b"damaged"), File(b"second"))
    settings = Wikipedia(base_url=server.url(), layout="export")

    with pytest.raises(InputError, match="checksum"):
        fetch_dump("nap", settings, tmp_path / "dump", "")
    assert not (tmp_path / "dump").exists()

    fetch_dump("nap", settings, tmp_path / "dump", "")
    assert contents(tmp_path / "dump") == files
    assert server.paths.count(f"{run}/{first}") == 1


@pytest.mark.parametrize("date", ["latest", "20261101"])
@pytest.mark.parametrize("gone", ["", "20261101/dumpstatus.json", f"20261101/{NAME.format(20261101)}"])
def test_a_classic_dump_that_is_gone_gives_way_to_the_export(server, tmp_path, caplog, date, gone):
    if gone:
        server.serve("/roa_tarawiki/", listing("20261101"))
        publish(server, "20261101", "done")
    server.serve(f"/roa_tarawiki/{gone}", Reply(status=410))
    root, name = EXPORTS.replace("nap", "roa_tara"), "roa_tarawiki-2026-11-01-p1p5.xml.bz2"
    server.serve(f"{root}/", listing("2026-11-01"))
    sums = f"{hashlib.sha256(b'export').hexdigest()}  {name}\n"
    server.serve(f"{root}/2026-11-01/xml/bzip2/SHA256SUMS", Reply(sums.encode()))
    server.serve(f"{root}/2026-11-01/xml/bzip2/{name}", File(b"export"))
    fetch_dump("roa_tara", Wikipedia(base_url=server.url(), date=date), tmp_path / "dump")
    assert contents(tmp_path / "dump") == {name: b"export"}
    assert "Took the export instead" in caplog.text


@pytest.mark.parametrize("contact", ["", " ", "me"])
def test_only_a_download_from_wikimedia_needs_a_contact(contact):
    wanted = Wikipedia(editions=["nap", "fur"], local={"fur": "fur.xml"})
    with pytest.raises(InputError, match=r"\(nap\)\. Set `contact`"):
        check_contact(contact, wanted)
    check_contact("me@example.org", wanted)
    check_contact("https://example.org/me", wanted)
    check_contact(contact, Wikipedia())
    check_contact(contact, Wikipedia(editions=["fur"], local={"fur": "fur.xml"}))
    check_contact(contact, Wikipedia(editions=["nap"], base_url="https://example.org/dumps.wikimedia.org"))
