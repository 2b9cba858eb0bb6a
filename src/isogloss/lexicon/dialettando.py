"""Dialettando's pages as dialect text. Nothing here relies on the site's own markup."""

import logging
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup, Tag

from isogloss.config.lexicon import Dialettando
from isogloss.errors import InputError
from isogloss.files import atomic
from isogloss.geo.boundaries import build_area
from isogloss.geo.distance import COORDINATES
from isogloss.geo.names import region_key, speller
from isogloss.lexicon.crawler import Crawler, Page
from isogloss.lexicon.dialect_text import DIALETTANDO, Tally, write_text
from isogloss.lexicon.download import open_session
from isogloss.lexicon.standard_words import common_italian_words, is_italian
from isogloss.text.reader import words_of

log = logging.getLogger(__name__)

_NOT_CONTENT = "title, script, style, noscript, nav, footer, select, button, iframe, noframes"
_BLOCKS = (
    "p, br, hr, div, li, dd, dt, td, th, h1, h2, h3, h4, h5, h6, pre, blockquote, section, article, center"
)

_LETTERS = re.compile(r"[^\W\d_]+")
_LONGEST_NAME_WORDS = 4
_SHORT_NAME_LETTERS = 6  # "Friuli" and "Trentino" name their regions, and "Valle" does not
_BETWEEN_FIELDS = re.compile(r"[,;:()\[\]/|–—]| - ")
_PROVINCE_CODE = re.compile(r"\([A-Z]{2}\)")
_INTRODUCTION = re.compile(
    r"^(?:dialetto|provincia|prov\.|regione|località|zona)(?: di| del\w*|$)?", re.IGNORECASE
)

_HEADINGS = "h1, h2, h3, h4, h5, h6, th, caption"


def crawl(settings: Dialettando, folder: Path, contact: str = "") -> None:
    """Make `folder`, with one file for each page. Until the crawl ends, its pages are kept beside it."""
    folder = Path(folder)
    kept = folder.with_name(f".{folder.name}.pages")
    kept.mkdir(parents=True, exist_ok=True)
    with open_session(contact) as session, atomic(folder) as draft:
        problems: Counter[str] = Counter()
        for page in Crawler(settings, session, kept, common_italian_words(settings.search_words)).pages():
            page.save(draft)
            problems[page.problem or ("redirected" if page.moved_to else "fetched")] += 1
        outcome = "; ".join(f"{problem}: {count}" for problem, count in problems.most_common(5))
        if not problems["fetched"]:
            shutil.rmtree(kept)  # or the next crawl would read the same pages and fail unseen
            raise InputError(
                f"The crawl from {', '.join(settings.start)} got no page ({outcome}). "
                "Check `lexicon: dialettando: start:`."
            )
    log.info("Pages: %s.", outcome)
    shutil.rmtree(kept)


def parse_pages(folder: Path, regions: list[str], out: Path) -> None:
    """Write the dialect text of a crawl's `folder`. Nothing is fetched."""
    tally = Tally()
    lines = _dialect_lines(_read(Path(folder), _RegionFinder(regions)), tally)
    tally.report(DIALETTANDO)
    nothing = (
        f"In {folder}, no page has dialect text of its own and names one region in its address, link text "
        "or heading. Check `lexicon: dialettando: start:`, or delete that folder to crawl again."
    )
    write_text(DIALETTANDO, (([region], text) for text, region in lines), out, if_empty=nothing)
    if bare := set(regions) - {region for _, region in lines}:
        log.warning("Dialettando gave no words for: %s", ", ".join(sorted(bare)))


class _Line(NamedTuple):
    """A line as a reader sees it on the page."""

    text: str
    element: Tag
    """The one in which the line starts."""


def _visible_lines(soup: BeautifulSoup) -> list[_Line]:
    """The lines that have words, in order. This changes `soup`."""
    for tag in soup.select(_NOT_CONTENT):
        tag.extract()
    for tag in soup.select(_BLOCKS):
        tag.insert(0, "\n")
        tag.append("\n")
    lines = [_Line("", soup)]
    for string in soup.strings:
        for number, piece in enumerate(string.split("\n")):
            if number or not lines[-1].text.strip():
                lines.append(_Line(piece, string.parent))
            else:
                lines[-1] = lines[-1]._replace(text=lines[-1].text + piece)
    return [_Line(" ".join(text.split()), element) for text, element in lines if words_of(text)]


class _RegionFinder:
    """Which of Italy's regions a few words name."""

    def __init__(self, regions: list[str]) -> None:
        firsts = [(region_key(word), region) for region in regions for word in _LETTERS.findall(region)[:1]]
        uses = Counter(word for word, _ in firsts)
        short = {word: name for word, name in firsts if len(word) >= _SHORT_NAME_LETTERS and uses[word] == 1}
        self._regions = short | {region_key(region): region for region in regions}
        self._spelled = cache(speller(regions))

    def mentioned(self, texts: Iterable[str]) -> set[str]:
        """The regions whose names stand anywhere in the texts."""
        words = _LETTERS.findall(" ".join(texts))
        keys = {
            region_key(" ".join(words[start : start + length]))
            for start in range(len(words))
            for length in range(1, _LONGEST_NAME_WORDS + 1)
        }
        return {self._regions[key] for key in keys & self._regions.keys()}

    def split(self, line: str, searched: str) -> tuple[set[str], str]:
        """The regions of the fields that are a region or a town, and the rest: `bocia (Padova)` is Veneto's.

        Towns share their names with each other and with words, so they count only if no region is named.
        The `searched` word is never a place.
        """
        regions, towns, rest = set(), set(), []
        for field in _BETWEEN_FIELDS.split(_PROVINCE_CODE.sub("", line)):
            name = _INTRODUCTION.sub("", field.strip()).strip()
            key = region_key(name)
            if key == region_key(searched):
                rest.append(field.strip())
            elif key in self._regions:
                regions.add(self._regions[key])
            elif name[:1].isupper() and key in _towns() and (region := self._spelled(_towns()[key])):
                towns.add(region)
            elif key:
                rest.append(field.strip())
        return regions or towns, ", ".join(rest)


@cache
def _towns() -> dict[str, str]:
    """The region of each town, under all its names. A shared name is the larger town's."""
    italy = build_area("italy")
    towns = italy.towns.sort_values("population")
    regions = [italy.regions[index] for index in italy.locate(towns[COORDINATES].to_numpy())[0]]
    return {
        region_key(name): region
        for main, aliases, region in zip(towns["name"], towns["aliases"], regions, strict=True)
        for name in (main, *aliases)
        if len(name) > 3  # airports' codes are aliases too
    }


@dataclass
class _PageText:
    parent: str
    named: set[str]
    """The regions that the page itself names."""
    lines: list[str]
    entries: list[tuple[str, str]]
    """In a search's results, the lines that have a locality of their own: (region, text)."""


def _read(folder: Path, places: _RegionFinder) -> dict[str, _PageText]:
    files = sorted(folder.glob("*.json"))
    links = {page.key: page.changed(html="") for page in map(Page.load, files)}
    texts = {}
    for page in map(Page.load, files):
        soup = page.parse()
        if searched := _searched_word(page, links):
            lines = _visible_lines(soup)
            found = _entries(lines, places, searched)
            others = [line.text for number, line in enumerate(lines) if number not in found]
            texts[page.key] = _PageText("", set(), others, list(found.values()))
            continue
        address = urlsplit(page.url)
        headings = [[tag.get_text(" ") for tag in soup.select(tags)] for tags in ("h1", "title", "h2, h3")]
        clues = [[unquote(f"{address.path} {address.query}")], [page.link_text], *headings]
        named = min(filter(None, map(places.mentioned, clues)), key=len, default=set())
        texts[page.key] = _PageText(page.parent, named, [line.text for line in _visible_lines(soup)], [])
    return texts


def _searched_word(page: Page, links: dict[str, Page]) -> str:
    """The word whose results the page shows, if any. Further pages of results are links to the same path."""
    path = urlsplit(page.url).path
    while not page.searched and page.parent in links and urlsplit(links[page.parent].url).path == path:
        page = links[page.parent]
    return page.searched


@dataclass
class _Locality:
    """Lines in a row that name places and nothing else, such as a town and then its region."""

    first: int
    last: int
    regions: set[str]


def _entries(lines: list[_Line], places: _RegionFinder, searched: str) -> dict[int, tuple[str, str]]:
    """The entries that a dictionary's search gives: dialect words, each beside its locality.

    By the number of each line that has a locality: its region, and its text without the place.
    """
    found: dict[int, tuple[str, str]] = {}
    localities: list[_Locality] = []
    unplaced: set[int] = set()
    for number, line in enumerate(lines):
        regions, rest = places.split(line.text, searched)
        if not regions:
            unplaced.add(number)
        elif rest:
            if len(regions) == 1:
                found[number] = (min(regions), rest)
        elif localities and (earlier := localities[-1]).last == number - 1:
            # A word may look like a town, and towns share names: a region's own name settles it.
            named = places.mentioned([lines[number - 1].text, line.text])
            earlier.regions, earlier.last = named or earlier.regions | regions, number
        else:
            localities.append(_Locality(number, number, regions))

    clear = [locality for locality in localities if len(locality.regions) == 1]  # not a menu of regions
    for region, number in _claims(clear, lines, unplaced):
        found.setdefault(number, (region, lines[number].text))
    return found


def _claims(localities: list[_Locality], lines: list[_Line], unplaced: set[int]) -> Iterator[tuple[str, int]]:
    """A locality takes its own row or block. In a shared one: the lines it heads, or else the one before."""
    within: dict[int, list[int]] = defaultdict(list)  # the lines inside each element, by its id
    for number, line in enumerate(lines):
        for element in line.element.self_and_parents:
            within[id(element)].append(number)
    starts = {locality.first for locality in localities}
    for locality in localities:
        first, last, home = locality.first, locality.last, lines[locality.first].element
        blocks = (within[id(parent)] for parent in home.self_and_parents)
        block = next((block for block in blocks if block[0] < first or block[-1] > last), [])
        if all(number in unplaced or first <= number <= last for number in block):
            numbers = block
        elif block[0] in starts or home.css.closest(_HEADINGS):
            numbers = list(takewhile(lambda number: number in unplaced, range(last + 1, block[-1] + 1)))
        else:
            numbers = [first - 1]
        yield from ((min(locality.regions), number) for number in numbers if number in unplaced)


def _dialect_lines(pages: dict[str, _PageText], tally: Tally) -> list[tuple[str, str]]:
    """Each distinct (text, region). Menus recur across regions, but so may a dictionary's entry."""
    homes: dict[str, set[str]] = defaultdict(set)
    for page in pages.values():
        ancestor = page
        while not ancestor.named and ancestor.parent in pages:
            ancestor = pages[ancestor.parent]
        for text in page.lines:
            homes[text].update(ancestor.named if len(ancestor.named) == 1 else ())

    placed = {(text, region) for page in pages.values() for region, text in page.entries}
    for text, regions in homes.items():
        if len(regions) == 1:
            placed.add((text, min(regions)))
        else:
            tally.leave_out(text, "lines that recur across regions" if regions else "lines with no region")

    kept = []
    for text, region in sorted(placed):
        if is_italian(text):
            tally.leave_out(text, "lines in Italian")
        else:
            tally.keep(text)
            kept.append((text, region))
    return kept
