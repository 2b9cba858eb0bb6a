"""Which regions an atlas has data for. Its maps say something of the others too, but only by extension."""

from weakref import WeakKeyDictionary

import numpy as np

from isogloss.arrays import Array
from isogloss.geo.area import MIN_POPULATION
from isogloss.geo.cell_building import PRIOR_POSTS
from isogloss.geo.distance import COORDINATES
from isogloss.models.atlas.model import AtlasModel
from isogloss.models.atlas.usage import ROUNDING, are_enough

_found: WeakKeyDictionary[AtlasModel, Array] = WeakKeyDictionary()


def regions_with_data(atlas: AtlasModel) -> Array:
    if atlas not in _found:
        _found[atlas] = _with_data(atlas) if atlas.area.has_map else np.ones(len(atlas.area.regions), bool)
    return _found[atlas]


def _with_data(atlas: AtlasModel) -> Array:
    if atlas.has_posts is not None:
        enough, is_certain = atlas.has_posts, True
    else:
        posts = _posts_in_prior(atlas)
        enough = are_enough(posts)
        # Were the thinnest region not empty, it would tie with no other, and the posts would not be whole.
        one_is_empty = (posts < ROUNDING).sum() > 1 or np.abs(posts - posts.round()).max() < ROUNDING
        is_certain = bool(one_is_empty and enough.any())
    if atlas.usage is not None and atlas.usage.counts.authors.any():
        # The counts leave out posts that have only a region.
        return np.asarray(enough | (atlas.usage.counts.authors @ atlas.cells.membership > 0))
    return enough if is_certain else np.ones(len(enough), bool)


def _posts_in_prior(atlas: AtlasModel) -> Array:
    """Each region's posts, if the thinnest region has none; and else fewer than it has.

    In a folder with no `has_posts`, the prior is the posts and `PRIOR_POSTS` more that are spread as the
    people are. This takes those out.
    """
    area = atlas.area
    homes = area.locate(area.towns[COORDINATES].to_numpy())[0]
    people = np.bincount(homes, area.towns["population"] + 1.0, len(area.regions)) + MIN_POPULATION + 1
    spread, prior = PRIOR_POSTS * people / people.sum(), atlas.cells.prior @ atlas.cells.membership
    return np.asarray(prior * (spread / prior).max() - spread)
