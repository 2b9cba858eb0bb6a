"""A polite crawl of one site, which keeps each page as it comes, and fills in the site's search form."""

import logging
import re
import string
import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path
from urllib.parse import quote, urlencode, urljoin, urlsplit

import requests
import webencodings
from bs4 import BeautifulSoup, Tag, UnicodeDammit
from bs4.dammit import EncodingDetector
from protego import Protego
from pydantic import BaseModel

from isogloss.config.lexicon import Dialettando
from isogloss.errors import InputError
from isogloss.files import digest, save_text
from isogloss.lexicon.download import BOT, NETWORK_ERRORS, TIMEOUT_SECONDS, chunks

log = logging.getLogger(__name__)

_FAILURES_IN_A_ROW = 5
_ROBOTS_REDIRECTS = 5
_TRIAL_SEARCHES = 10  # a form that answers none of these is given up
_FORM_DATA = {"Content-Type": "application/x-www-form-urlencoded"}
_MAX_PAGE_BYTES = 2 * 2**20
_CHARSET = re.compile(r"""charset=["']?([\w-]+)""")
_NOT_A_PAGE = re.compile(r"\.(jpe?g|png|gif|svg|ico|css|js|pdf|zip|mp[34]|wav|docx?)$", re.IGNORECASE)
_SESSION_FIELD = re.compile(r"-?session|phpsessid=|jsessionid=|sid=", re.IGNORECASE)
_REFRESH = re.compile(r"""\s*[\d.]+[\s;,]+(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*))""", re.IGNORECASE)

# Search forms.
_CONTROLS = ["input", "select", "textarea", "button"]
_DICTIONARY = re.compile(r"parola|dizionar|vocabolar|hitlist", re.IGNORECASE)
_SEARCH = re.compile(r"cerca|search|trova|hitlist", re.IGNORECASE)
# A form that takes something from the visitor must never be filled in.
_COLLECTS = re.compile(
    r"mail|newsletter|iscri[vz]|login|comment|inserisc|aggiung|suggeri|segnal|propon", re.IGNORECASE
)
_TEXT_BOXES, _BUTTONS = ("text", "search"), ("submit", "image")
_HARMLESS_TYPES = {*_TEXT_BOXES, *_BUTTONS, "hidden", "select", "radio", "checkbox", "button", "reset"}
_IN_ITALIAN = re.compile(r"\s*ita", re.IGNORECASE)


class Page(BaseModel):
    """A request of the crawl and, once it is made, what came of it."""

    url: str
    html: str = ""
    encoding: str = "utf-8"
    """How the page was sent, which is also how its links and forms spell their queries."""
    moved_to: str = ""
    refresh: str = ""
    """The `Refresh` header."""
    problem: str = ""
    """Why there is nothing to read."""
    parent: str = ""
    """The key of the page that first linked here, with the words `link_text`."""
    link_text: str = ""
    searched: str = ""
    """The word that was typed into a form to get this page."""
    posted: str = ""
    """The form's fields, if they are sent by POST."""
    posts_again: bool = False
    """Whether the redirect asks for the fields to be sent to its target too."""

    @property
    def key(self) -> str:
        """The answers to all searches may share one address."""
        return " ".join(filter(None, [self.url, self.searched, self.posted and "POST"]))

    @property
    def file_name(self) -> str:
        return f"{digest(self.key)[:32]}.json"

    def changed(self, **fields: object) -> "Page":
        return self.model_copy(update=fields)

    def save(self, folder: Path) -> None:
        save_text(folder / self.file_name, self.model_dump_json())

    @classmethod
    def load(cls, path: Path) -> "Page":
        return cls.model_validate_json(path.read_bytes())

    def parse(self) -> BeautifulSoup:
        """As browsers do. Python's own parser takes the `&reg` of `?tipo=1&regione=Lazio` for ®."""
        return BeautifulSoup(self.html, "html5lib")


class Crawler:
    def __init__(
        self, settings: Dialettando, session: requests.Session, kept: Path, words: Sequence[str] = ()
    ) -> None:
        """`words` are looked up in the site's search form, if it has one."""
        self._settings, self._session, self._kept, self._words = settings, session, kept, words
        self._starts = [_address(url, "") for url in settings.start]
        if not all(self._starts):
            raise InputError(f"`lexicon: dialettando: start:` needs http(s) addresses, not {settings.start}.")
        self._sites = {_site_of(url) for url in self._starts}
        self._robots: dict[str, Protego] = {}
        self._delay, self._last_request = settings.delay, -float("inf")
        self._failures = 0
        self._queue = deque(Page(url=url) for url in dict.fromkeys(self._starts))
        self._seen = set(self._starts)
        self._forms: list[_SearchForm] = []
        self._searches_left: deque[Page] | None = None  # None until a form is chosen
        self._searches_answered = 0

    def pages(self) -> Iterator[Page]:
        """Breadth first, up to the page limit. Pages that are already kept are not fetched again."""
        for pages_left in range(self._settings.max_pages, 0, -1):
            if not (link := self._next(pages_left)):
                break
            page = self._visit(link)
            yield page
            self._follow(page)
        if self._words and not self._searches_answered:
            log.warning(
                "No word was looked up, as the crawl met no search form that answers and that robots.txt "
                "allows. If the site has one, put its page under `lexicon: dialettando: start:`."
            )

    def _next(self, pages_left: int) -> Page | None:
        """Links come first, but leave the searches up to half of the page limit."""
        reserved = min(len(self._words), self._settings.max_pages // 2)
        if self._searches_left is None and self._forms and (pages_left <= reserved or not self._queue):
            form = max(self._forms, key=lambda form: form.is_dictionary)
            self._searches_left = deque(map(form.search, self._words))
        if self._queue and self._queue[0].searched:
            return self._queue.popleft()
        tried = len(self._words) - len(self._searches_left or ())
        if self._searches_left and (self._searches_answered or tried < _TRIAL_SEARCHES):
            return self._searches_left.popleft()
        return self._queue.popleft() if self._queue else None

    def _follow(self, page: Page) -> None:
        soup = page.parse()
        for link in _links_of(page, soup):
            if link.key not in self._seen and _site_of(link.url) in self._sites:
                self._seen.add(link.key)
                if link.searched:  # a search that redirects to its answer, which the next search may replace
                    self._queue.appendleft(link)
                else:
                    self._queue.append(link)
        self._searches_answered += bool(page.searched and page.html)
        if self._words and self._searches_left is None:
            forms = (form for form in _search_forms(page, soup) if _site_of(form.action) in self._sites)
            self._forms += [form for form in forms if self._allowed(form.search(self._words[0]))]

    def _allowed(self, link: Page) -> bool:
        return bool(self._rules(link.url).can_fetch(link.url, BOT))

    def _visit(self, link: Page) -> Page:
        if (self._kept / link.file_name).exists():
            kept = Page.load(self._kept / link.file_name)
            return kept.changed(parent=link.parent, link_text=link.link_text)
        if not self._allowed(link):
            return link.changed(problem="forbidden by robots.txt")
        try:
            page = self._fetch(link, "html")
        except NETWORK_ERRORS as error:
            self._failures += 1
            if self._failures == _FAILURES_IN_A_ROW:
                advice = " To go on without the search form, set `search_words: 0`." if link.searched else ""
                raise InputError(
                    f"The crawl stopped at {link.url}: {error}. Run again to resume.{advice}"
                ) from error
            log.warning("Skipped %s: %s", link.url, error)
            return link.changed(problem=str(error))
        self._failures = 0
        page.save(self._kept)
        return page

    def _rules(self, url: str) -> Protego:
        robots = target = urljoin(url, "/robots.txt")
        if robots not in self._robots:
            try:
                for _ in range(_ROBOTS_REDIRECTS):
                    answer = self._fetch(Page(url=target), "")
                    if not (target := answer.moved_to):
                        break
            except NETWORK_ERRORS as error:
                raise InputError(f"Could not read {robots}, so nothing may be crawled: {error}") from error
            if target or answer.problem not in ("", "HTTP 404", "HTTP 410"):
                reason = answer.problem or "too many redirects"
                raise InputError(f"Could not read {robots}, so nothing may be crawled: {reason}.")
            self._robots[robots] = Protego.parse(answer.html)
            self._delay = max(self._delay, self._robots[robots].crawl_delay(BOT) or 0)
        return self._robots[robots]

    def _fetch(self, link: Page, media: str) -> Page:
        """One request. A redirect is not followed here, so that its target is checked like any link."""
        time.sleep(max(0, self._last_request + self._delay - time.monotonic()))
        try:
            with self._session.request(
                "POST" if link.posted else "GET",
                link.url,
                data=link.posted,
                headers=_FORM_DATA if link.posted else {},
                stream=True,
                allow_redirects=False,
                timeout=TIMEOUT_SECONDS,
            ) as answer:
                if not answer.is_redirect:
                    return _with_content(link, answer, media)
                target = _address(link.url, answer.headers["Location"])
                if _site_of(target) in self._sites:
                    return link.changed(moved_to=target, posts_again=answer.status_code in (307, 308))
                return link.changed(problem=f"redirected off the site, to {answer.headers['Location']}")
        finally:
            self._last_request = time.monotonic()


def _with_content(link: Page, answer: requests.Response, media: str) -> Page:
    if answer.status_code == 429 or answer.status_code >= 500:
        answer.raise_for_status()
    if answer.status_code != 200:
        return link.changed(problem=f"HTTP {answer.status_code}")
    content_type = answer.headers.get("Content-Type", media).lower()
    if media not in content_type:
        return link.changed(problem="not HTML")
    body = bytearray()
    for chunk in chunks(answer):
        body += chunk
        if len(body) > _MAX_PAGE_BYTES:
            return link.changed(problem=f"larger than {_MAX_PAGE_BYTES:,} bytes")
    in_page = EncodingDetector.find_declared_encoding(bytes(body), is_html=True)
    declared = [each.codec_info.name for each in _encodings(*_CHARSET.findall(content_type), in_page or "")]
    # Left to guess, the library misreads three in four undeclared Windows-1252 pages of Italy's dialects.
    text = UnicodeDammit(bytes(body), declared, user_encodings=["utf-8", "cp1252"])
    return link.changed(
        html=text.unicode_markup or "",
        encoding=text.original_encoding or "utf-8",
        refresh=answer.headers.get("Refresh", ""),
    )


def _encodings(*labels: str) -> list[webencodings.Encoding]:
    """Those of the labels that browsers know, as they understand them: ISO-8859-1 is Windows-1252."""
    return list(filter(None, map(webencodings.lookup, labels)))


def _links_of(page: Page, soup: BeautifulSoup) -> Iterator[Page]:
    """Where the page leads: by a redirect, a refresh, a link or a frame."""
    if page.moved_to:
        posted = page.posted if page.posts_again else ""
        yield Page(url=page.moved_to, parent=page.key, searched=page.searched, posted=posted)
    base = _base_of(page, soup)
    refreshes = [str(tag["content"]) for tag in soup.select('meta[http-equiv="refresh" i][content]')]
    for refresh in filter(None, map(_REFRESH.match, [page.refresh, *refreshes])):
        url = _address(base, "".join(refresh.groups("")), page.encoding)
        yield Page(url=url, parent=page.key, searched=page.searched)
    for tag in soup.select("a[href], area[href], frame[src], iframe[src]"):
        url = _address(base, str(tag.get("href") or tag.get("src") or ""), page.encoding)
        if not _NOT_A_PAGE.search(urlsplit(url).path):
            text = tag.get_text(" ", strip=True) or str(tag.get("alt") or tag.get("title") or "")
            yield Page(url=url, parent=page.key, link_text=text)


def _base_of(page: Page, soup: BeautifulSoup) -> str:
    """The address from which the page's relative links start."""
    tag = soup.select_one("base[href]")
    return (tag and _address(page.url, str(tag["href"]))) or page.url


def _address(base: str, link: str, encoding: str = "utf-8") -> str:
    """The link as it will be requested, without what varies between visits; empty if it is not a page's."""
    try:
        path, mark, query = link.strip().partition("?")
        link = path + mark + quote(query, string.printable, encoding, "replace")
        parts = urlsplit(requests.Request("GET", urljoin(base, link)).prepare().url or "")
    except ValueError:
        return ""
    query = "&".join(field for field in parts.query.split("&") if not _SESSION_FIELD.match(field))
    return parts._replace(query=query, fragment="").geturl() if parts.scheme in ("http", "https") else ""


def _site_of(url: str) -> str:
    return urlsplit(url).netloc.removeprefix("www.")


@dataclass(frozen=True)
class _SearchForm:
    """A form, and the requests that a browser would make of it."""

    action: str
    by_post: bool
    encoding: webencodings.Encoding
    box: str
    """The name of the field that takes the word."""
    fields: list[tuple[str, str]]
    """All the others, with their values."""
    is_dictionary: bool
    """False for what may be a search of the whole site."""

    def search(self, word: str) -> Page:
        sent = partial(webencodings.encode, encoding=self.encoding, errors="xmlcharrefreplace")
        query = urlencode([(sent(name), sent(value)) for name, value in [(self.box, word), *self.fields]])
        if self.by_post:
            return Page(url=self.action, searched=word, posted=query)
        return Page(url=_address(self.action, f"?{query}"), searched=word)


def _search_forms(page: Page, soup: BeautifulSoup) -> Iterator[_SearchForm]:
    """The forms that have one box to type in, and say that they search."""
    for form in soup.select("form"):
        controls = _controls(form)
        boxes = [tag for tag in controls if _type(tag) in _TEXT_BOXES and tag.get("name")]
        if len(boxes) != 1 or not _HARMLESS_TYPES.issuperset(map(_type, controls)):
            continue
        written = str(form.get("action") or "")
        action = _address(_base_of(page, soup), written, page.encoding) if written else page.url
        buttons = [tag for tag in controls if _type(tag) in _BUTTONS]
        names = f"{urlsplit(action).path} {form.get('name')} {form.get('id')} {boxes[0]['name']}"
        labels = " ".join(map(str, [*boxes, *buttons]))
        if _SEARCH.search(f"{names} {labels}") and not _COLLECTS.search(names):
            yield _SearchForm(
                action,
                by_post=str(form.get("method")).lower() == "post",
                encoding=_encodings(*form.get_attribute_list("accept-charset"), page.encoding, "utf-8")[0],
                box=str(boxes[0]["name"]),
                fields=_fields(controls, buttons),
                is_dictionary=bool(_DICTIONARY.search(f"{names} {labels}")),
            )


def _controls(form: Tag) -> list[Tag]:
    """Old pages open a form between a table's rows. HTML5 leaves it empty, and its controls follow it."""
    if form.contents or not (table := form.find_parent("table")):
        controls = form.find_all(_CONTROLS)
    else:
        later = takewhile(lambda tag: tag.name != "form", form.find_all_next(["form", *_CONTROLS]))
        in_table = set(map(id, table.find_all(_CONTROLS)))
        controls = [tag for tag in later if id(tag) in in_table]  # type: ignore[assignment]
    return [tag for tag in controls if not tag.has_attr("disabled")]


def _type(control: Tag) -> str:
    default = {"input": "text", "button": "submit"}.get(control.name, control.name)
    return str(control.get("type") or default).lower()


def _fields(controls: list[Tag], buttons: list[Tag]) -> list[tuple[str, str]]:
    """What a browser sends when the first button is pressed. Where Italian is a choice, it is chosen."""
    fields = []
    choices: dict[str, list[Tag]] = {}
    for tag in controls:
        name, kind = str(tag.get("name") or ""), _type(tag)
        if kind == "select":
            choices[name] = tag.select("option")
        elif kind == "radio":
            choices.setdefault(name, []).append(tag)
        elif kind == "hidden" or tag.has_attr("checked") or (kind == "submit" and tag is buttons[0]):
            fields.append((name, _value(tag)))
    fields += [(name, _value(max(options, key=_preference))) for name, options in choices.items() if options]
    return [(name, value) for name, value in fields if name]


def _preference(option: Tag) -> tuple[bool, bool]:
    italian = _IN_ITALIAN.match(_value(option)) or _IN_ITALIAN.match(option.get_text())
    return bool(italian), option.has_attr("selected") or option.has_attr("checked")


def _value(tag: Tag) -> str:
    return str(tag.get("value", "on" if tag.has_attr("checked") else tag.get_text(strip=True)))
