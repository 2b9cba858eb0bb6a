"""The compiled exponential and logarithm, against the standard library's."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.compiled import LOG_FLOOR, exp, log


@given(st.floats(LOG_FLOOR, 40, width=32))
def test_the_exponential(power):
    assert exp(np.float32(power)) == pytest.approx(math.exp(power), rel=5e-6, abs=0)


@pytest.mark.parametrize("power", [-41, -1e4, -np.inf])
def test_the_exponential_has_a_floor(power):
    assert exp(np.float32(power)) == pytest.approx(math.exp(LOG_FLOOR), rel=5e-6, abs=0)


@given(st.floats(2**-100, 2**100, width=32))
def test_the_logarithm(number):
    assert log(np.float32(number)) == pytest.approx(math.log(number), rel=1e-6, abs=1e-7)
