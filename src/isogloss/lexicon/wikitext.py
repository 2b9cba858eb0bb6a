"""The prose of a wiki page, with no markup. Lists, tables, captions, headings and notes are left out."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import mwparserfromhell
import regex
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

_PROSE_TAGS = {"b", "big", "blockquote", "center", "div", "font", "p", "poem", "small", "span", "strong", "u"}
_LIST_TAGS = {"li", "dd", "dt"}
_GAP = "\ufffc"  # stands where something was taken out
# Two characters that no text holds keep escaped apostrophes from being read as marks.
_ESCAPED_APOSTROPHE = "\ufdd0"
_EMPTY_NOWIKI = "\ufdd1"
_APOSTROPHE_TEMPLATE = re.compile(r"(?:\w+:)?(?:(['’`]+s?)|apos(?:tro\w+)?)", re.IGNORECASE)
_ENTITY = re.compile(r"&\w+;")  # the parser knows only those of HTML 4, and so not &apos;
_GAP_BETWEEN_WORDS = regex.compile(rf"(?<=[\p{{L}}\p{{M}}]){_GAP}+(?=\p{{L}})")
_ASIDE = re.compile(r"\s?[(（][^()（）]*[)）]")  # dates, and names in other languages
_UNPARSED = re.compile(r"[{}\[\]|<>=*#\\]|__|://|^\s*!")

_STOP = r"[\p{Sentence_Terminal}།]"
_CLOSER = r"""["'\p{Pf}\p{Pe}]"""
# An ASCII stop may end an abbreviation or lie inside a number. Other scripts' stops need no space after them.
_SENTENCE_END = regex.compile(rf"(?:[.!?]{_CLOSER}*+\s++(?!\p{{Ll}})|(?![.!?．]){_STOP}++{_CLOSER}*+)\K")
_WHOLE = regex.compile(rf"(?r)(?:{_STOP}|[:：])(?:{_CLOSER}|\p{{Pi}})*")
_UNSPACED_LETTER = regex.compile(r"[\p{Line_Break=Ideographic}\p{Line_Break=Complex_Context}]")
_LEAST_WORDS = 3


_RUN = re.compile(r"('{2,})")
_ELIDED_ARTICLE = re.compile(r"[aeiouâêîôû] ", re.IGNORECASE)  # what follows the apostrophes in d''a cità
_SHORT_LAST_WORD = re.compile(r"\b\w{1,3}$")
_ITALIC, _BOLD = frozenset({"italic"}), frozenset({"bold"})
_STYLES_BY_LENGTH = {2: _ITALIC, 3: _BOLD, 5: _ITALIC | _BOLD}
_PLAIN: frozenset[str] = frozenset()

# The costs of reading a run of apostrophes one way or another. A mark at the edge of a word costs nothing.
_LIKELY_SPELLING = 1
_SPELLING_BESIDE_A_MARK = 3  # l'''Eneide''
_MARK_INSIDE_A_WORD = 4
_POSSIBLE_SPELLING = 3
_MARK_FACING_A_SPACE = 4
_STRAY = 10


def running_text(wikitext: str) -> str:
    """The paragraphs and lists, in which italics and bold are still marked."""
    # One unclosed quote mark would otherwise leave the rest of its template or link unparsed.
    return _plain(mwparserfromhell.parse(wikitext, skip_style_tags=True))


def sentences_of(text: str) -> Iterator[str]:
    """The whole sentences of a `running_text`, without italics and parentheses."""
    for line in text.splitlines():
        line = _GAP_BETWEEN_WORDS.sub(" ", _without_italics(line).replace(_EMPTY_NOWIKI, ""))
        line = _ASIDE.sub("", " ".join(line.replace(_GAP, "").replace(_ESCAPED_APOSTROPHE, "'").split()))
        if not _UNPARSED.search(line):
            for sentence in map(str.strip, _SENTENCE_END.split(line)):
                if _WHOLE.match(sentence) and _is_long_enough(sentence):
                    yield sentence


def _is_long_enough(sentence: str) -> bool:
    """In a script without spaces, letters count as words."""
    return len(sentence.split()) >= _LEAST_WORDS or len(_UNSPACED_LETTER.findall(sentence)) >= _LEAST_WORDS


def _plain(code: Wikicode) -> str:
    return "".join(map(_node_text, code.nodes))


def _node_text(node: nodes.Node) -> str:
    match node:
        case nodes.Text():
            return _ENTITY.sub(lambda entity: _escaped(html.unescape(entity[0])), str(node))
        case nodes.HTMLEntity():
            return _escaped(html.unescape(str(node))).replace("\ufffd", _GAP)  # it may name no character
        case nodes.Comment():
            return ""
        # A colon marks a file, a category or another edition, whatever the local name of its namespace.
        case nodes.Wikilink() if ":" not in node.title:
            return _plain(node.text or node.title)
        case nodes.Template() if name := _APOSTROPHE_TEMPLATE.fullmatch(node.name.strip()):
            return _escaped((name[1] or "'").replace("`", "'"))
        case nodes.Tag():
            return _tag_text(node)
    return _GAP


def _tag_text(tag: nodes.Tag) -> str:
    name = str(tag.tag).lower()
    if name in _PROSE_TAGS:
        return _plain(tag.contents)
    if name == "nowiki":
        text = _plain(tag.contents)
        return _GAP if _UNPARSED.search(text) else _escaped(text) or _EMPTY_NOWIKI
    return "*" if name in _LIST_TAGS else " " if name == "br" else _GAP


def _escaped(text: str) -> str:
    return text.replace("'", _ESCAPED_APOSTROPHE)


class _Place(NamedTuple):
    """What stands on either side of a run: a letter is `a`, a digit `0`, a space ` `, and all else `.`."""

    before: str
    after: str
    before_article: bool


@dataclass(frozen=True)
class _Reading:
    """One way to read a line up to the end of a run."""

    cost: int
    styles: frozenset[str]
    """Those that are open after the run."""
    spelling: str
    """The run's apostrophes that stay."""
    earlier: "_Reading | None"


def _without_italics(line: str) -> str:
    """The line without its marks, and with a gap for what was in italics: titles, Latin and foreign words.

    Apostrophes are both marks and spelling. MediaWiki's own rule would not do: it takes the `''` of
    Neapolitan `d''a` for the start of italics. Here each run of apostrophes has several readings, with a cost
    for how odd each is in its place. The line is read in the cheapest way that closes every style (the
    Viterbi algorithm).
    """
    pieces = _RUN.split(line)
    texts, runs = pieces[::2], pieces[1::2]
    best = {_PLAIN: _Reading(0, _PLAIN, "", None)}
    for before, run, after in zip(texts, runs, texts[1:], strict=False):
        place = _Place(_kind(before[-1:]), _kind(after[:1]), _before_article(before, after))
        so_far, best = best, {}
        for earlier in so_far.values():
            for cost, styles, spelling in _readings(len(run), place, earlier.styles):
                if styles not in best or earlier.cost + cost < best[styles].cost:
                    best[styles] = _Reading(earlier.cost + cost, styles, spelling, earlier)

    kept, reading = [], best[_PLAIN]
    while reading.earlier:
        text = texts.pop()
        kept += [_GAP if reading.styles >= _ITALIC else text, reading.spelling]
        reading = reading.earlier
    return texts[0] + "".join(reversed(kept))


def _before_article(before: str, after: str) -> bool:
    """A space may follow the apostrophes only of a short word, such as a preposition."""
    spaced = after.startswith(" ") and _SHORT_LAST_WORD.search(before[-4:])
    return bool(_ELIDED_ARTICLE.match(after, 1 if spaced else 0))


def _kind(character: str) -> str:
    return "0" if character.isdigit() else "a" if character.isalpha() else "." if character.strip() else " "


@cache
def _readings(length: int, place: _Place, styles: frozenset[str]) -> list[tuple[int, frozenset[str], str]]:
    """For each reading of a run: its cost, the styles that are then open, and the apostrophes that stay."""
    return [*_as_spelling(length, place, styles), *_as_marks(length, place, styles), (_STRAY, styles, "")]


def _as_spelling(
    length: int, place: _Place, styles: frozenset[str]
) -> Iterator[tuple[int, frozenset[str], str]]:
    spelling = "" if styles >= _ITALIC else "'" * length
    if place.before == "a" and place.before_article and length <= 3:
        yield _LIKELY_SPELLING, styles, spelling
    elif length == 2 and (place.before == place.after == "a" or place.before == "0"):  # 15'' are seconds
        yield _POSSIBLE_SPELLING, styles, spelling


def _as_marks(
    length: int, place: _Place, styles: frozenset[str]
) -> Iterator[tuple[int, frozenset[str], str]]:
    for marks, switched in _STYLES_BY_LENGTH.items():
        apostrophes = length - marks
        if not 0 <= apostrophes <= 2:
            continue
        opens, closes = switched - styles, switched & styles
        cost = apostrophes * _SPELLING_BESIDE_A_MARK
        if apostrophes == 2 and opens and place.before == "a" and place.before_article:
            cost = _SPELLING_BESIDE_A_MARK
        if (opens and not closes and place.after == " ") or (closes and not opens and place.before == " "):
            cost += _MARK_FACING_A_SPACE
        opens_late = opens and place.before in "a0" and not apostrophes
        closes_early = not opens and place.before == place.after == "a"
        if opens_late or closes_early:
            cost += _MARK_INSIDE_A_WORD
        # An apostrophe goes with the word that it touches, and with the earlier of two.
        its_styles = styles ^ switched if place.before != "a" and place.after == "a" else styles
        yield cost, styles ^ switched, "" if its_styles >= _ITALIC else "'" * apostrophes
