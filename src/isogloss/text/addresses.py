"""Finding what points to a person or a page, and what programs put into posts.

The patterns run on a copy of the text in which each character is one byte: itself, or a stand-in for its
kind. So `\\w` holds every script's letters and marks, but not those of a script with no spaces.
"""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from isogloss.arrays import Array
from isogloss.compiled import compiled
from isogloss.text.characters import EMOJI_STYLES, Characters, CharacterTable, is_unspaced

_DIGIT, _OTHER_LETTER, _UNSPACED, _DASH, _OTHER = "0", "1", "\x01", "\x02", "~"  # the stand-ins
_COLON = ord(":")

# With no `www` and no path, only these make an address. The likeliest to start a sentence (no, se) do not.
_ENDINGS = (
    "com|org|net|edu|gov|info|biz|app|dev|xyz|blog|shop|site|social|online|eu|io|co|tv|ly|uk|us|ca|nz|ie|de|at"
    "|ch|it|fr|nl|dk|fi|pt|pl|cz|sk|hu|ro|gr|tr|hr|rs|ba|ru|ua|br|mx|cn|tw|jp|kr|ph"
)


class _Rule(NamedTuple):
    """It starts at a fixed cue, such as the @ of an address, which `re` finds far faster than any word."""

    from_cue: re.Pattern[bytes]
    before_cue: re.Pattern[bytes]  # must stand before the cue, if the match passed `_LOOK_BACK`
    reach: int  # how many characters that may have


def _rule(from_cue: str, before_cue: str = "", reach: int = 0) -> _Rule:
    return _Rule(re.compile(from_cue.encode()), re.compile(rf"{before_cue}\Z".encode()), reach)


_LOOK_BACK = "()"

# A script with no spaces ends a path, unless it stands straight after a slash.
_PATH = rf"(?:[^/\s{_UNSPACED}]+|/{_UNSPACED}\S*|/)*+"
_LINKS = [_rule(f"://{_LOOK_BACK}{_PATH}", "(?i:https?|ftp)", 5), _rule(r"\[[A-Z_]{2,20}\]")]  # and [USER]
_RETWEETS = [_rule(rf"RT(?<![\w{_UNSPACED}]RT)(?![\w{_UNSPACED}])")]

# The bounds on repeats keep a very long word from being slow.
_HOST_END = rf"(?![\w@]|[.-]\w)(?:(?=[/?][\w{_UNSPACED}]){_PATH}|/)?"
_SUBDOMAINS = r"(?:\w++(?:-\w++){0,20}+\.(?=\w)){0,20}+"
_HOSTS = [
    r"(?<=\b(?i:www)\.)\w++(?:[.-]\w++){0,20}+",  # www.example.museum
    rf"{_SUBDOMAINS}[a-zA-Z]{{2,}}+(?=/[\w{_UNSPACED}])",  # t.me/ana
    rf"{_SUBDOMAINS}(?![A-Z][a-z])(?i:{_ENDINGS})",  # example.org, but not two sentences, as in bene.Io
]
_ACCOUNTS = [
    rf"\w++(?:[@-]\w++){{0,20}}+(?:\.\w++(?:[.@-]\w++)*+){_LOOK_BACK}",  # ana@example.org, @ana.example.org
    rf"(?<=\b(?i:rt) @)\w++(?:[@-]\w++)*+{_LOOK_BACK}",  # rt @ana
    r"(?!(?<=\w@)\w\b(?![@-]\w))\w++(?:[@-]\w++)*+",  # @ana, but not amig@s
    f"{_UNSPACED}+",
]
_PEOPLE = [
    _rule(f"@(?:{'|'.join(_ACCOUNTS)})", r"(?:\b\w++(?:[.+%'-]\w++)*+|\b(?i:rt) )?", 254),
    _rule(
        rf"\.(?<=[\w{_UNSPACED}]\.)(?=\w)(?:{'|'.join(_HOSTS)}){_HOST_END}{_LOOK_BACK}",
        r"(?:\b\w++(?:[.-]\w++)*+)?",
        254,
    ),
    _rule(rf"/(?<=[uUrR]/)\w(?:[.-]?\w){{2,}}+{_LOOK_BACK}", r"/?(?<!\w[.-])\b(?i:u|user)", 5),  # u/ana
    _rule(
        rf"{_DIGIT}(?:[ ./(){_DASH}-]{{0,3}}+{_DIGIT}){{6,}}+{_LOOK_BACK}", "[+(]*", 3
    ),  # seven digits or more
]


def _stand_in(character: str) -> int:
    if character.isspace() or character in EMOJI_STYLES:
        return ord(" " if character == " " else "\n")
    if character.isdecimal():
        return ord(_DIGIT)
    if "!" <= character <= "~":
        return ord(character)
    if is_unspaced(character):
        return ord(_UNSPACED)
    if character.isalnum() or unicodedata.category(character)[0] == "M":
        return ord(_OTHER_LETTER)
    return ord(_DASH if character in "\u2010\u2011\u2013" else _OTHER)


_STAND_INS = CharacterTable(_stand_in)


def blank_out(texts: Characters, *, links: bool, people: bool, retweets: bool) -> None:
    """Write spaces over links and masks; over handles, addresses and phone numbers; over "RT"."""
    plain = _as_bytes(texts.codes, _STAND_INS.covering(texts.codes))
    text = bytearray(plain.data)
    for from_cue, before_cue, reach in _LINKS * links + _PEOPLE * people + _RETWEETS * retweets:
        for found in from_cue.finditer(text):
            start, end = found.span()
            if found.lastindex:
                if not (before := before_cue.search(text, max(start - reach, 0), start)):
                    continue
                start = before.start()
            end += retweets and text[end] == _COLON  # so that RT @name: leaves none behind
            text[start:end] = b" " * (end - start)
    texts.codes[np.frombuffer(text, np.uint8) != plain] = ord(" ")


@compiled
def _as_bytes(codes: Array, table: Array) -> Array:
    plain = np.empty(len(codes), np.uint8)
    for at, code in enumerate(codes):
        plain[at] = table[code]
    return plain
