"""The exponential and the logarithm of a float32, for compiled loops.

numba calls the C library for each number. These are plain arithmetic, so a loop takes eight numbers at once.
Both are right to about one part in a million.
"""

import numpy as np
from numpy import float32

from isogloss.compiling import compiled

LOG_FLOOR = -40.0  # smaller probabilities would be denormal numbers further on, which are slow
_LOG_TWO = float32(np.log(2))
_FRACTION_BITS, _EXPONENT_OF_ONE = 23, 127  # in a float32
_ROOT_OF_HALF = float32(0.5**0.5).view(np.int32)
_EXP_SERIES = tuple(float32(1 / factorial) for factorial in (720, 120, 24, 6, 2, 1, 1))
_ARTANH_SERIES = tuple(float32(2 / power) for power in (7, 5, 3, 1))


@compiled
def exp(power: float32) -> float32:
    """A power of two, times Taylor's series for the rest. `power` counts as `LOG_FLOOR` at the least."""
    power = power if power > float32(LOG_FLOOR) else float32(LOG_FLOOR)
    twos = np.floor(power * (float32(1) / _LOG_TWO) + float32(0.5))
    rest, series = power - twos * _LOG_TWO, float32(0)
    for factor in _EXP_SERIES:
        series = series * rest + factor
    return series * np.int32(np.int32(twos) + _EXPONENT_OF_ONE << _FRACTION_BITS).view(float32)


@compiled
def log(number: float32) -> float32:
    """Of a positive number: that of a power of two, and a series for the rest, which is near one."""
    bits = float32(number).view(np.int32)
    twos = np.int32(np.int32(bits - _ROOT_OF_HALF) >> _FRACTION_BITS)
    rest = np.int32(bits - (twos << _FRACTION_BITS)).view(float32)
    ratio, series = (rest - float32(1)) / (rest + float32(1)), float32(0)
    for factor in _ARTANH_SERIES:
        series = series * (ratio * ratio) + factor
    return series * ratio + float32(twos) * _LOG_TWO
