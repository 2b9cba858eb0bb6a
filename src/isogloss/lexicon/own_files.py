"""A user's word lists and plain text as dialect text."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from isogloss.config.lexicon import Source
from isogloss.errors import InputError, suggestion
from isogloss.geo.names import speller
from isogloss.lexicon.dialect_text import OWN_FILE, write_text
from isogloss.lexicon.tally import Tally


def read_source(source: Source, regions: list[str], out: Path) -> None:
    """`regions` are those of the area, in whose spelling the text is written to `out`."""
    name = OWN_FILE + Path(source.path).name
    tally = Tally()

    def passages() -> Iterator[tuple[list[str], str]]:
        for homes, text in _passages(source, regions):
            if homes:
                tally.keep(text)
                yield homes, text
            else:
                tally.leave_out(text, "labels with no region")

    write_text(name, passages(), out, if_empty=f"{source.path} holds no words.")
    tally.report(name)


def spelled(names: list[str], regions: list[str], owner: str) -> list[str]:
    """The regions that the config gives for `owner`, as the area spells them."""
    found = list(map(speller(regions), names))
    if None in found:
        name = names[found.index(None)]
        raise InputError(f"'{name}', given for {owner}, is not a region. {suggestion(name, regions)}")
    return list(map(str, found))


def _passages(source: Source, regions: list[str]) -> Iterator[tuple[list[str], str]]:
    whole_file = spelled(source.region, regions, source.path)
    named = {region: [region] for region in regions} | source.labels
    labels = {label: spelled(names, regions, source.path) for label, names in named.items()}
    as_labelled = cache(speller(list(labels)))
    for number, line in _lines(Path(source.path)):
        if whole_file:
            yield whole_file, line.strip()
            continue
        label, tab, text = line.partition("\t")
        if not tab:
            raise InputError(
                f"{source.path}, line {number}: expected a label, a tab and then words. "
                "If the whole file is from one region, give its `region`."
            )
        if (known := as_labelled(label)) is None:
            raise InputError(
                f"{source.path}, line {number}: '{label}' is neither a region nor a key of `labels`. "
                + suggestion(label, [*regions, *source.labels])
            )
        if text.strip():
            yield labels[known], text.strip()


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines, less empty ones and comments."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                if line.strip() and not line.startswith("# "):
                    yield number, line
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
