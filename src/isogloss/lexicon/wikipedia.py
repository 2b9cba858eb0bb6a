"""An edition of Wikipedia: its dump, in either of Wikimedia's two layouts, and the dump as dialect text."""

import bz2
import json
import logging
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree
from zlib import crc32

import regex

from isogloss.config.lexicon import Wikipedia
from isogloss.errors import InputError
from isogloss.files import atomic
from isogloss.lexicon.dialect_text import Tally, letters, write_text
from isogloss.lexicon.download import NotFound, download
from isogloss.lexicon.wikitext import running_text, sentences_of

log = logging.getLogger(__name__)

_Files = dict[str, tuple[str, str]]  # each file's address, and its checksum
_Read = Callable[[str], str]

_LISTING_BYTES = 16 * 2**20
_ARTICLES = r"\w[\w.-]*\.xml(?:-p\d+p\d+)?\.bz2"

# Bots write thousands of stubs from one pattern, changing only names and numbers.
_SLOTS = 2**25
_PHRASE_WORDS = 3
_OFTEN = 5
_WORN_SHARE = 0.7
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")


def fetch_dump(edition: str, settings: Wikipedia, folder: Path, contact: str = "") -> None:
    """Make `folder`, with the verified files of one complete dump: the export, if the classic one is gone."""
    folder = Path(folder)
    downloads = folder.with_name(f".{folder.name}.downloads")

    def read(url: str) -> str:
        download(url, downloads / "listing", contact=contact, max_bytes=_LISTING_BYTES)
        try:
            return (downloads / "listing").read_text(encoding="utf-8")
        except UnicodeDecodeError:
            raise InputError(f"{url} is not a listing of dumps: it is not UTF-8 text.") from None

    def fetch(layout: str) -> list[str]:
        names = []
        for url, checksum in _find(edition, layout, settings, read).items():
            names.append(url.rpartition("/")[2])
            download(url, downloads / names[-1], contact=contact, checksum=checksum)
        return names

    missing = []
    for layout in dict.fromkeys([settings.layout, "export"]):
        try:
            names = fetch(layout)
            break
        except NotFound as error:
            missing.append(str(error))
    else:
        raise InputError(
            f"{' '.join(missing)} Is '{edition}' a Wikipedia edition? Old dumps are deleted after some "
            "months. Under `lexicon: wikipedia:`, try another `date` or `layout`, or a `local` dump."
        )
    if missing:
        log.warning("%s Took the export instead: %s", missing[0], ", ".join(names))
    with atomic(folder) as draft:
        draft.mkdir()
        for name in names:
            (downloads / name).rename(draft / name)
    shutil.rmtree(downloads)


def _find(edition: str, layout: str, settings: Wikipedia, read: _Read) -> _Files:
    classic = layout == "classic"
    section = "" if classic else "/other/mediawiki_content_current"
    root = f"{settings.base_url.rstrip('/')}{section}/{edition.replace('-', '_')}wiki"
    dates = [settings.date]
    if settings.date == "latest":
        try:
            dates = re.findall(r'href="[^"]*?(\d{4}-?\d{2}-?\d{2})/?"', read(f"{root}/"))
        except NotFound:
            raise NotFound(f"There are no dumps at {root}/.") from None
    for date in sorted({date.replace("-", "") for date in dates}, reverse=True):
        try:
            if classic:
                files = _classic_files(f"{root}/{date}", read)
            else:
                files = _export_files(f"{root}/{date[:4]}-{date[4:6]}-{date[6:]}/xml/bzip2", read)
        except NotFound:
            continue
        if files:
            return files
    raise NotFound(f"There is no complete dump for the date '{settings.date}' at {root}/.")


def _classic_files(run: str, read: _Read) -> _Files:
    url = f"{run}/dumpstatus.json"
    status = read(url)
    try:
        job = json.loads(status)["jobs"].get("articlesmultistreamdump", {})
        files = job["files"] if job.get("status") == "done" else {}
        return {
            f"{run}/{name}": ("sha1", files[name]["sha1"]) for name in files if re.fullmatch(_ARTICLES, name)
        }
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{url} is not the status of a dump ({error!r}).") from error


def _export_files(run: str, read: _Read) -> _Files:
    """The list of checksums appears only when the export is complete."""
    lines = re.findall(rf"(?m)^([0-9a-f]{{64}}) [ *](?:\./)?({_ARTICLES})\s*$", read(f"{run}/SHA256SUMS"))
    return {f"{run}/{name}": ("sha256", digest) for digest, name in lines}


def parse_dump(dump: Path, edition: str, regions: list[str], out: Path) -> None:
    """Write the sentences of the articles in `dump`, a file or a folder of files, for each of `regions`."""
    dump = Path(dump)
    files = sorted(dump.glob("[!.]*.xml*")) if dump.is_dir() else [dump]
    tally = Tally()
    passages = ((regions, sentence) for sentence in _prose(files, tally))
    write_text(f"wikipedia:{edition}", passages, out, if_empty=f"{dump} holds no article with any prose.")
    tally.report(f"wikipedia:{edition}")


def _prose(files: list[Path], tally: Tally) -> Iterator[str]:
    formulas = _Formulas()
    for file in files:
        for text in map(running_text, _articles(file)):
            whole = list(sentences_of(text))
            dropped = letters(text) - letters(*whole)
            tally.left_out["lists, italics, parentheses and broken sentences"] += dropped
            for sentence in whole:
                if formulas.is_new(sentence):
                    tally.keep(sentence)
                    yield sentence
                else:
                    tally.leave_out(sentence, "sentences made from one pattern")


def _articles(path: Path) -> Iterator[str]:
    try:
        with bz2.open(path) if path.suffix == ".bz2" else path.open("rb") as file:
            events = ElementTree.iterparse(file, events=("start", "end"))
            _, root = next(events)
            for event, element in events:
                if event == "end" and element.tag.rpartition("}")[2] == "page":
                    if element.findtext("{*}ns") == "0" and element.find("{*}redirect") is None:
                        yield element.findtext("{*}revision/{*}text") or ""
                    root.clear()
    except (OSError, EOFError, ElementTree.ParseError) as error:
        raise InputError(f"{path} cannot be read as a whole .xml or .xml.bz2 dump: {error}") from error


class _Formulas:
    """Tells bots' sentences, which are made of phrases that have often been seen, in a fixed 32 MB."""

    def __init__(self) -> None:
        self._seen = bytearray(_SLOTS)

    def is_new(self, sentence: str) -> bool:
        words = [word for word in _WORD.findall(sentence) if not word[0].isupper()]
        starts = range(max(1, len(words) - _PHRASE_WORDS + 1))
        slots = [crc32(" ".join(words[start : start + _PHRASE_WORDS]).encode()) % _SLOTS for start in starts]
        fresh = [slot for slot in slots if self._seen[slot] < _OFTEN]
        for slot in set(fresh):
            self._seen[slot] += 1
        return len(slots) - len(fresh) < _WORN_SHARE * len(slots)
