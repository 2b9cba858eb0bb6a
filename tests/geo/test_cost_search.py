import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from isogloss.models.atlas.decoder import CostSearch


@given(
    seed=st.integers(0, 1000),
    cells=st.integers(1, 150),
    concentration=st.sampled_from([0.02, 1, 50]),
    cost_of=st.sampled_from([np.abs, np.zeros_like, lambda distance: -np.exp(-((distance / 0.05) ** 2))]),
)
def test_the_search_finds_what_trying_every_candidate_does(seed, cells, concentration, cost_of):
    random = np.random.default_rng(seed)
    cost = cost_of(cdist(random.random((cells, 2)), random.random((3 * cells, 2))))
    maps = random.dirichlet(np.full(cells, concentration), 40)
    expected = maps @ cost
    found = expected[np.arange(len(maps)), CostSearch(cost)(maps)]
    np.testing.assert_allclose(found, expected.min(axis=1), atol=1e-6)
