"""Which of Italy's regions a few words name."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from isogloss.geo.boundary import build_area
from isogloss.geo.distance import COORDINATES
from isogloss.geo.names import region_key, speller

_LETTERS = re.compile(r"[^\W\d_]+")
_LONGEST_NAME_WORDS = 4
_SHORT_NAME_LETTERS = 6  # "Friuli" and "Trentino" name their regions, and "Valle" does not
_BETWEEN_FIELDS = re.compile(r"[,;:()\[\]/|–—]| - ")
_PROVINCE_CODE = re.compile(r"\([A-Z]{2}\)")
_INTRODUCTION = re.compile(
    r"^(?:dialetto|provincia|prov\.|regione|località|zona)(?: di| del\w*|$)?", re.IGNORECASE
)


class PlaceNames:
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
