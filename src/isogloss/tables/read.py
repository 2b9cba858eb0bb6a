"""Any file that we read, unpacked and handed to the reader of its format.

A format is told by its content, so that standard input is read as a named file is.
"""

import bz2
import gzip
import io
import lzma
import sys
import tempfile
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from isogloss.config.limits import MAX_LINE_BYTES, MAX_UNPACKED_RATIO
from isogloss.errors import InputError
from isogloss.tables.delimited import delimited_tables
from isogloss.tables.gis import layer_tables
from isogloss.tables.json import is_json, is_json_lines, json_lines_tables, json_tables
from isogloss.tables.parquet import parquet_tables
from isogloss.tables.table import Block, Layout, Tables, refuse_swollen
from isogloss.tables.workbook import workbook_table

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_BLOCK_BYTES = 2**20
_MOST_WRAPPINGS = 3
_PACKED_ENDINGS = (".gz", ".bz2", ".xz", ".zst", ".zstd", ".zip")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls")
_LONG_WINDOW = {zstd.DecompressionParameter.window_log_max: 31}  # for `zstd --long=31`, as Reddit's dumps are
_UNPACKERS: dict[tuple[bytes, ...], Callable[[IO[bytes]], Any]] = {  # by a file's first bytes
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ\0",): lzma.open,
    (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"): partial(zstd.open, options=_LONG_WINDOW),
}
_BINARY_FORMATS = {  # these are read out of order, and so need a file on disk
    b"PAR1\x15": ".parquet",
    b"PK\x03\x04": ".zip",
    b"\xd0\xcf\x11\xe0": ".xls",
    b"SQLite format 3\0": ".gpkg",
    b"\0\0\x27\x0a": ".shp",
}
_UNREADABLE = (
    *(OSError, EOFError, NotImplementedError, pa.ArrowInvalid),
    *(zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile),
)


def source_name(path: str | Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def read_tables(path: str | Path, layout: Layout) -> Tables:
    """Parquet and GIS columns keep their types, and JSON keeps its objects and lists. All else is text."""
    source = source_name(path)
    reader = _Reader(source, layout)
    try:
        if str(path) == "-":
            yield from reader.tables(_pieces(sys.stdin.buffer), "")
        else:
            with Path(path).open("rb") as file:
                yield from reader.tables(_pieces(file), str(path), Path(path) if file.seekable() else None)
    except _UNREADABLE as error:
        raise InputError(f"Cannot read {source}: {getattr(error, 'strerror', None) or error}") from None


class _Reader:
    def __init__(self, source: str, layout: Layout) -> None:
        self.source, self.layout, self.wrappings = source, layout, 0

    def tables(self, pieces: Iterator[bytes], name: str, path: Path | None = None) -> Tables:
        """`path` is where these very bytes are on disk, if they are."""
        if self.wrappings > _MOST_WRAPPINGS:
            raise InputError(f"{self.source} is compressed many times over. Unpack it first.")
        self.wrappings += 1
        head = b""
        while len(head) <= MAX_LINE_BYTES and (piece := next(pieces, b"")):
            head += piece
        pieces = chain([head], pieces)
        ending = Path(name).suffix.lower()
        ending = Path(Path(name).stem).suffix.lower() if ending in _PACKED_ENDINGS else ending
        unpack = next((opener for marks, opener in _UNPACKERS.items() if head.startswith(marks)), None)
        binary = next((kind for mark, kind in _BINARY_FORMATS.items() if head.startswith(mark)), None)
        if unpack:
            yield from self.tables(_unpacked(pieces, unpack, self.source), name)
        elif not binary and ending not in (".parquet", ".gpkg", *_WORKBOOKS):
            yield from self._text_tables(head, pieces, ending)
        elif path:
            yield from self._binary_tables(path, binary or ending)
        else:
            with tempfile.NamedTemporaryFile(suffix=binary or ending) as copy:
                copy.writelines(pieces)
                copy.flush()
                yield from self._binary_tables(Path(copy.name), binary or ending)

    def _text_tables(self, head: bytes, pieces: Iterator[bytes], ending: str) -> Tables:
        first = head.lstrip().partition(b"\n")[0]
        if first.count(b"\0") > len(first) / 4:  # UTF-16, or no text at all
            raise InputError(f"{self.source} is not UTF-8 text. Save it as UTF-8.")
        # Excel for Mac ends lines with a lone CR. In other files, one is part of a text.
        if b"\r" in head.partition(b"\n")[0][:-1] and head.count(b"\r") > 2 * head.count(b"\n"):
            head, pieces = head.replace(b"\r", b"\n"), (piece.replace(b"\r", b"\n") for piece in pieces)
        file, start = io.BufferedReader(_FileOfPieces(pieces)), head.decode("utf-8-sig", "replace")
        if not is_json(start, ending):
            return delimited_tables(_blocks(file, self.source), self.source, ending, self.layout)
        if is_json_lines(start):
            return json_lines_tables(_blocks(file, self.source), self.source, self.layout)
        return json_tables(file, self.source, self.layout)

    def _binary_tables(self, path: Path, kind: str) -> Tables:
        if kind == ".zip":
            yield from self._zipped_tables(path)
        elif kind == ".parquet":
            yield from parquet_tables(path, self.source, self.layout)
        elif kind in _WORKBOOKS:
            yield workbook_table(path, self.source, self.layout)
        else:
            yield from layer_tables(str(path.resolve()), self.source, self.layout)

    def _zipped_tables(self, path: Path) -> Tables:
        """A zip holds one file, or the many that make up a workbook or a shapefile."""
        with zipfile.ZipFile(path) as archive:
            files = archive.infolist()
            refuse_swollen(sum(file.file_size for file in files), path.stat().st_size, self.source)
            if any(file.flag_bits & 1 for file in files):
                raise InputError(f"{self.source} is locked with a password. Unpack it first.")
            names = [file.filename for file in files if not file.is_dir()]
            names = [name for name in names if not Path(name).name.startswith(".")]  # macOS adds such files
            shapefiles = [name for name in names if name.lower().endswith(".shp")]
            if len(names) == 1:
                with archive.open(names[0]) as file:
                    yield from self.tables(_pieces(file), names[0])
            elif "[Content_Types].xml" in names:
                yield workbook_table(path, self.source, self.layout)
            elif len(shapefiles) == 1:
                inside = f"/vsizip/{{{path.resolve()}}}/{shapefiles[0]}"
                yield from layer_tables(inside, self.source, self.layout)
            else:
                raise InputError(
                    f"{self.source} holds {len(names)} files, not one: {', '.join(names[:5]) or 'none'}. "
                    "Unpack it, and name those to read."
                )


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, _BLOCK_BYTES), b"")


class _FileOfPieces(io.RawIOBase):
    """For the libraries, which want a file. A pipe cannot be rewound once its first bytes have been seen."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces, self._rest = iter(pieces), memoryview(b"")
        self.bytes_read = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        self.bytes_read += size
        return size


def _unpacked(pieces: Iterable[bytes], unpack: Callable[[IO[bytes]], Any], source: str) -> Iterator[bytes]:
    """Pieces are held back while the file swells too fast, so that it is refused before any work on them."""
    packed, size = _FileOfPieces(pieces), 0
    held: deque[bytes] = deque()
    for piece in _pieces(unpack(io.BufferedReader(packed))):
        held.append(piece)
        size += len(piece)
        refuse_swollen(size, packed.bytes_read, source)
        while held and size <= MAX_UNPACKED_RATIO * packed.bytes_read:
            yield held.popleft()
    while held:
        yield held.popleft()


def _blocks(file: IO[bytes], source: str) -> Iterator[Block]:
    line = 1
    while data := file.read(_BLOCK_BYTES) + file.readline(MAX_LINE_BYTES + 1):
        data = data.removesuffix(b"\n")
        last_line = line + data.count(b"\n")
        if len(data.rpartition(b"\n")[2]) > MAX_LINE_BYTES:
            raise InputError(f"{source}, line {last_line}: a line may hold {MAX_LINE_BYTES:,} bytes at most.")
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line += error.object.count(b"\n", 0, error.start)
            raise InputError(
                f"{source}, line {line}: this is not UTF-8 text. Save the file as UTF-8 "
                "(in Excel: Save As, then 'CSV UTF-8' or 'Excel Workbook')."
            ) from None
        yield Block(line, text.replace("\n\ufeff", "\n") + "\n")  # files joined with cat keep their marks
        line = last_line + 1
