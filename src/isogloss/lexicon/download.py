"""How we speak to other people's servers: downloads that resume, and appear only when they are whole."""

import json
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import requests
import urllib3

from isogloss.errors import InputError
from isogloss.files import file_hash, save_text

log = logging.getLogger(__name__)

BOT = "isogloss-bot"
TIMEOUT_SECONDS = 60
NETWORK_ERRORS = (requests.RequestException, urllib3.exceptions.HTTPError)
_RETRY = urllib3.Retry(
    total=6,
    connect=2,
    read=2,
    other=0,
    status_forcelist=(429, 502, 503, 504),
    allowed_methods=("GET", "POST"),  # we post nothing but searches
    backoff_factor=0.5,
    raise_on_status=False,
)
_CHUNK_BYTES = 1 << 20
MAX_BYTES = 8 * 2**30
_FRUITLESS_ATTEMPTS = 4


class NotFound(InputError):
    """The server has no such file."""


class _Interrupted(Exception):
    """Another request may yet finish the download."""


def open_session(contact: str) -> requests.Session:
    """A session that names itself as Wikimedia asks, and waits as long as `Retry-After` says."""
    contact = quote(" ".join(contact.split()), safe=" :/@;,+?=&%<>")
    about = "; ".join(filter(None, ["dialect geolocation", contact]))
    session = requests.Session()
    session.headers["User-Agent"] = f"{BOT}/1.0 ({about}) requests/{requests.__version__}"
    session.headers["Accept-Encoding"] = "identity"  # byte ranges count the bytes as they are sent
    for scheme in ("http://", "https://"):
        session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=_RETRY))
    return session


def chunks(response: requests.Response) -> Iterator[bytes]:
    """The body as it arrives. `iter_content` would lose the last bytes before a dropped connection."""
    while chunk := response.raw.read1(_CHUNK_BYTES, decode_content=True):
        yield chunk


def download(
    url: str,
    path: str | Path,
    *,
    contact: str = "",
    checksum: tuple[str, str] | None = None,
    max_bytes: int = MAX_BYTES,
) -> None:
    """Fetch `url` to `path`. `checksum` is a hashlib algorithm and the digest in hexadecimal."""
    path = Path(path)
    if checksum and path.is_file() and _matches(path, checksum):
        return
    partial = _Partial(path, url, max_bytes)
    with open_session(contact) as session:
        furthest, fruitless = partial.size, 0
        while True:
            try:
                partial.extend(session)
                break
            except (_Interrupted, *NETWORK_ERRORS) as error:
                fruitless = 0 if partial.size > furthest else fruitless + 1
                furthest = max(furthest, partial.size)
                # The session has already repeated a request that got no answer.
                if fruitless == _FRUITLESS_ATTEMPTS or isinstance(error, requests.RequestException):
                    raise InputError(f"Could not download {url}: {error}") from error
                log.warning("The download of %s broke off at %d bytes; trying again.", url, partial.size)
    if checksum and not _matches(partial.data, checksum):
        partial.discard()
        raise InputError(f"The file at {url} does not have the {checksum[0]} checksum {checksum[1]}.")
    partial.data.replace(path)
    partial.discard()


def _matches(path: Path, checksum: tuple[str, str]) -> bool:
    return file_hash(path, checksum[0]) == checksum[1].lower()


class _Partial:
    """The bytes so far, and a note of which version of which file they begin."""

    def __init__(self, path: Path, url: str, max_bytes: int) -> None:
        self.data = path.with_name(f".{path.name}.part")
        self._note = path.with_name(f".{path.name}.part.json")
        self._url, self._max_bytes = url, max_bytes

    @property
    def size(self) -> int:
        return self.data.stat().st_size if self.data.exists() else 0

    def discard(self) -> None:
        self.data.unlink(missing_ok=True)
        self._note.unlink(missing_ok=True)

    def extend(self, session: requests.Session) -> None:
        """Make one request, which returns only if the file is then whole."""
        held = json.loads(self._note.read_bytes()) if self.size and self._note.exists() else {}
        resuming = held.get("url") == self._url and held["validator"] and held["length"]
        headers = {"Range": f"bytes={self.size}-", "If-Range": held["validator"]} if resuming else {}
        with session.get(self._url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
            start, length = _extent(response)
            offered = {"url": self._url, "validator": _validator(response), "length": length}
            if response.status_code == 200:
                self.discard()
                save_text(self._note, json.dumps(offered))
            elif not (resuming and response.status_code in (206, 416)):
                refusal = NotFound if response.status_code in (404, 410) else InputError
                raise refusal(
                    f"Could not download {self._url}: HTTP {response.status_code} {response.reason}."
                )
            elif offered != held or start != self.size:  # some servers ignore If-Range
                self.discard()
                raise _Interrupted("the server did not continue the same file")
            self._check_size(length or 0)
            with self.data.open("ab") as file:
                for chunk in chunks(response):
                    self._check_size(file.tell() + len(chunk))
                    file.write(chunk)
                    file.flush()
        if length is not None and self.size != length:
            raise _Interrupted(f"got {self.size:,} of {length:,} bytes")

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            self.discard()
            raise InputError(
                f"The file at {self._url} is larger than the limit of {self._max_bytes:,} bytes."
            )


def _validator(response: requests.Response) -> str | None:
    """What tells this version of the file from any other. A weak ETag does not."""
    tag = response.headers.get("ETag")
    return tag if tag and not tag.startswith("W/") else response.headers.get("Last-Modified")


def _extent(response: requests.Response) -> tuple[int | None, int | None]:
    """Where in the file the body starts and how long the whole file is, as far as the server says."""
    if response.headers.get("Content-Encoding", "identity") != "identity":
        return None, None
    if response.status_code == 200:
        return 0, response.raw.length_remaining
    stated = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
    return (int(stated[1]), int(stated[2])) if stated else (None, None)
