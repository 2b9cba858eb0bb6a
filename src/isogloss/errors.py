from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user gave is wrong. The message is shown as it is, with no traceback."""


def suggestion(given: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known name, or else all of them."""
    names = sorted(known)
    close = get_close_matches(given, names, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(names)}."
