"""Opening a model folder of an earlier format. It is brought up to date in memory, and never rewritten."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from isogloss.arrays import Array
from isogloss.geo.area import Area
from isogloss.geo.cells import Cells
from isogloss.geo.distance import COORDINATES
from isogloss.models.card import Card
from isogloss.text.reader import Reader, Reading

Manifest = dict[str, Any]

# Its models read handles and noise, and know no languages. Only its atlas left links and masks out.
_FORMAT_1_READING = Reading(handles=True, noise=True, unspaced=False)
# An atlas with no `has_posts.npy` has a prior of its posts, and of so many more that are spread as the people
# are: those of the towns, and so many besides in each region.
_PRIOR_POSTS, _RURAL_PEOPLE = 30, 5001
_ROUNDING = 1e-3  # of a number of posts


def migrated(folder: Path, manifest: Manifest, members: list[Manifest]) -> tuple[Manifest, Reader]:
    """The folder's manifest and reader, as today's format has them. `members` are the manifests inside it."""
    if manifest["format"] == 1:
        reader = Reader(_FORMAT_1_READING)
        return _from_format_1(manifest, members, reader), reader
    return manifest, Reader.read(folder)


def _from_format_1(manifest: Manifest, members: list[Manifest], reader: Reader) -> Manifest:
    """Format 1 has no card. All that is known is how it reads, and what its kinds give away."""
    card = asdict(Card.blank(manifest["kind"], reader))
    for member in members:
        card["gives_away"] |= Card.blank(member["kind"], reader).gives_away
    return manifest | {"format": 2, "card": card}


def regions_with_posts(area: Area, cells: Cells, has_word_counts: bool) -> Array:
    """An atlas's `has_posts`, told from its prior. That gives the true posts only if some region has none."""
    if not area.has_map:
        return np.ones(len(area.regions), bool)
    homes = area.locate(area.towns[COORDINATES].to_numpy())[0]
    people = np.bincount(homes, area.towns["population"] + 1.0, len(area.regions)) + _RURAL_PEOPLE
    spread, prior = _PRIOR_POSTS * people / people.sum(), cells.prior @ cells.membership
    posts = prior * (spread / prior).max() - spread
    enough = posts > max(min(5, posts.max() / 20) - 0.5, _ROUNDING)
    # Were the thinnest region not empty, it would tie with no other, and the posts would not be whole.
    one_is_empty = (posts < _ROUNDING).sum() > 1 or np.abs(posts - posts.round()).max() < _ROUNDING
    # In doubt every region has posts, unless word counts can vouch for those that this misses.
    is_safe = has_word_counts or (one_is_empty and enough.any())
    return np.asarray(enough) if is_safe else np.ones(len(enough), bool)
