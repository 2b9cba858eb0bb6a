"""The prose of a wiki page, with no markup."""

import re
from collections.abc import Iterator

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

_PROSE_TAGS = {"b", "big", "blockquote", "center", "div", "font", "p", "poem", "small", "span", "strong", "u"}
_LIST_TAGS = {"li", "dd", "dt"}
_BOLD = re.compile("'''")
_ITALIC = re.compile(r"''.*?(?:''|$)")  # titles, Latin names and foreign words
_ASIDE = re.compile(r"\s*\([^()]*\)")  # dates, and names in other languages
_UNPARSED = re.compile(r"[{}\[\]|<>=*#\\]|__|://|^\s*!")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![a-z])")
_LEAST_WORDS = 3


def sentences(wikitext: str) -> Iterator[str]:
    """The whole sentences of the paragraphs. Lists, tables, captions, headings and notes are left out."""
    # One unclosed quote mark would otherwise leave the rest of its template or link unparsed.
    for line in _plain(mwparserfromhell.parse(wikitext, skip_style_tags=True)).splitlines():
        line = _ASIDE.sub("", _ITALIC.sub("", _BOLD.sub("", line)))
        if not _UNPARSED.search(line):
            for sentence in _SENTENCE_END.split(line):
                words = sentence.split()
                if len(words) >= _LEAST_WORDS and words[-1].rstrip("\"»”'").endswith((".", "!", "?", ":")):
                    yield " ".join(words)


def _plain(code: Wikicode) -> str:
    return "".join(map(_node_text, code.nodes))


def _node_text(node: nodes.Node) -> str:
    match node:
        case nodes.Text():
            return str(node)
        case nodes.HTMLEntity():
            return str(node.normalize()).encode(errors="ignore").decode()  # it may name a lone surrogate
        # A colon marks a file, a category or another edition, whatever the local name of its namespace.
        case nodes.Wikilink() if ":" not in node.title:
            return _plain(node.text or node.title)
        case nodes.Tag():
            name = str(node.tag).lower()
            if name in _PROSE_TAGS:
                return _plain(node.contents)
            return "*" if name in _LIST_TAGS else " " if name == "br" else ""
    return ""
