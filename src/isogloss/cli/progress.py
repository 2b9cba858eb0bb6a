import logging
import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

logger = logging.getLogger(__name__)

Chunk = TypeVar("Chunk", bound=Sized)
_LOG_SECONDS = 10


def counted(chunks: Iterable[Chunk], live: bool) -> Iterator[Chunk]:
    """Pass chunks on, and show how many posts are done: in place if `live`, else in a line now and then."""
    done, began, shown = 0, time.monotonic(), False
    last = began
    for chunk in chunks:
        yield chunk
        done, now = done + len(chunk), time.monotonic()
        if now - last >= (0.5 if live else _LOG_SECONDS):
            line, last, shown = f"{done:,} posts, {done / (now - began):,.0f} a second", now, True
            if live:
                print(line, end="\033[K\r", file=sys.stderr, flush=True)
            else:
                logger.info(line)
    if shown:
        logger.info("Located %s posts in %.1f s%s", f"{done:,}", time.monotonic() - began, "\033[K" * live)
