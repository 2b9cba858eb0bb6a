from collections.abc import Iterator

_ROWS = 512


def blocks(count: int) -> Iterator[slice]:
    """Runs of rows whose maps fit in the processor's cache."""
    return (slice(start, start + _ROWS) for start in range(0, count, _ROWS))
