from itertools import pairwise
from urllib.parse import parse_qs

import pytest
from helpers.loopback import Loopback, Reply, html, redirect

from isogloss.errors import InputError
from isogloss.lexicon.standard_words import common_italian_words

HITS = "/dizionario/hitlist_new.lasso"
FIELDS = """<input type=hidden name=-session value=s1><input name=parola><input type=submit value=Cerca>
<select name=campo><option selected>Dialetto<option>Italiano</select>"""
FORM = f'<form method=post action="{HITS}">{FIELDS}</form>'
HOME = "<title>Lazio</title><p>daje</p>"
FOUND = [["Campania", "guaglione"], ["Lazio", "daje"], ["Veneto", "bocia"]]


def table(*rows):
    cells = "".join("<tr>" + "".join(f"<td><font>{cell}</font>" for cell in row) for row in rows)
    return f"<table><tr><td>Risultati della ricerca<tr><td><table>{cells}</table></table>"


RESULTS = table(["guaglione", "Campania"], ["bocia", "Veneto"])


def sent(server):
    return [parse_qs(request.body.decode(), encoding="cp1252") for request in server.requests if request.body]


@pytest.fixture
def site(server):
    server.serve("/", html(HOME + FORM, "cp1252"))
    server.serve(HITS, html(RESULTS))
    return server


def test_common_words_are_dictionary_forms():
    words = common_italian_words(1000)
    assert len(set(words)) == 1000
    assert {"casa", "bambino", "mangiare", "acqua"} <= set(words)
    assert not {"di", "che", "bambini", "the"} & set(words)


@pytest.mark.parametrize(
    "form", [FORM, f"<table><form method=POST action={HITS}><tr><td>{FIELDS}</td></tr></form></table>"]
)
def test_the_form_is_filled_in_as_a_browser_would(site, run, form):
    site.serve("/", html(HOME + form, "cp1252"))
    assert run(search_words=8) == FOUND
    words = common_italian_words(8)
    assert not all(map(str.isascii, words))
    assert sent(site) == [{"parola": [word], "campo": ["Italiano"], "-session": ["s1"]} for word in words]


@pytest.mark.parametrize(
    ("page", "accepted", "word"),
    [
        ("iso-8859-1", "", "citt%E0"),
        ("iso-8859-1", "none UTF-8", "citt%C3%A0"),
        ("utf-8", "ascii", "citt%E0"),
    ],
)
def test_a_word_is_sent_in_the_form_s_encoding(server, run, monkeypatch, page, accepted, word):
    monkeypatch.setattr("isogloss.lexicon.dialettando.common_italian_words", lambda number: ["città"])
    server.serve(
        "/", html(f'{HOME}<form action=/cerca accept-charset="{accepted}"><input name=q></form>', page)
    )
    server.serve(f"/cerca?q={word}", html(RESULTS))
    assert run() == FOUND


def test_a_form_sent_by_get_and_further_pages_of_results(server, run):
    server.serve("/", html(HOME + "<form action=/cerca><input type=search name=q></form>"))
    more = '<a href="?pagina=2">avanti</a>'
    server.serve(f"/cerca?q={common_italian_words(1)[0]}", html(table(["guaglione", "Campania"]) + more))
    server.serve("/cerca?pagina=2", html(table(["bocia", "Padova"])))
    assert run(search_words=1) == FOUND


@pytest.mark.parametrize("target", ["/risultati", HITS])
def test_each_redirect_to_results_is_followed_before_the_next_search(site, run, target):
    first, second = html(table(["guaglione", "Campania"])), html(table(["bocia", "Veneto"]))
    site.serve("/risultati", first, second)
    again = [first, redirect(HITS), second] if target == HITS else []
    site.serve(HITS, redirect(target), *again)
    assert run(search_words=2) == FOUND
    assert [bool(request.body) for request in site.requests[2:]] == [True, False, True, False]


@pytest.mark.parametrize(
    "results",
    [
        table(["guaglione", "Napoli (NA)"], ["zzuzzu", "Borgoignoto"], ["bocia", "Padova", "Veneto"]),
        table(["Campania", "guaglione"], ["Dialetto di Verona", "bocia"]),
        table(["guaglione"], ["Napoli"], ["zzuzzu"], ["Borgoignoto"], ["bocia"], ["Provincia di Treviso"]),
        "<p>Lazio<br>Veneto<br>Campania</p>parola<br>guaglione<br>Napoli<br>bocia<br>Venezia",
        "<ul><li><b>guaglione</b> (Napoli)<li>bocia - Veneto</ul>",
        "Risultati<h3>Campania</h3>ragazzo<br>guaglione<h3>Veneto</h3>bocia",
    ],
    ids=["rows", "place first", "a row each", "after a menu", "in one line", "under headings"],
)
def test_each_word_goes_to_its_locality(site, run, results):
    site.serve(HITS, html(results))
    assert run(search_words=1) == FOUND


def test_an_entry_may_belong_to_two_regions(site, run):
    site.serve(HITS, html(table(["frut", "Udine"], ["frut", "Belluno"])))
    assert run(search_words=1) == [["Friuli-Venezia Giulia", "frut"], ["Lazio", "daje"], ["Veneto", "frut"]]


def test_searches_share_the_page_limit_and_keep_the_delay(site, run):
    site.serve("/", html(HOME + FORM + "".join(f'<a href="/{number}"></a>' for number in range(20))))
    assert run(max_pages=8, delay=20) == FOUND
    assert site.paths == ["/robots.txt", "/", "/0", "/1", "/2", *[HITS] * 4]
    assert min(b.time - a.time for a, b in pairwise(site.requests)) >= 20


def test_a_form_that_robots_forbids_is_not_sent(site, run, caplog):
    site.serve("/robots.txt", Reply(b"User-agent: *\nDisallow: /dizionario/hitlist"))
    assert run() == [["Lazio", "daje"]]
    assert HITS not in site.paths
    assert "No word was looked up" in caplog.text


def test_only_the_dictionary_s_form_is_sent(site, run):
    with Loopback() as other:
        others = [
            f"<form method=post action={other.url('/dizionario/cerca')}><input name=parola></form>",
            "<form method=post action=/dizionario/aggiungi><input name=parola><button>Cerca</button></form>",
            "<form method=post action=/dizionario/cerca><input name=parola><textarea></textarea></form>",
            "<form method=post action=/dizionario/invia><input name=parola></form>",
            "<form method=post action=/cerca><input name=q></form>",
        ]
        site.serve("/", html(HOME + "".join(others) + FORM))
        assert run(search_words=1) == FOUND
        assert site.paths == ["/robots.txt", "/", HITS]
        assert not other.requests


@pytest.mark.parametrize(("words", "searches"), [(1000, 10), (0, 0)])
def test_a_dead_form_is_given_up_and_an_unwanted_one_never_tried(site, run, words, searches):
    site.serve(HITS, Reply(status=404))
    assert run(search_words=words) == [["Lazio", "daje"]]
    assert len(sent(site)) == searches


def test_searches_resume(site, run):
    site.serve(HITS, html(RESULTS), *[Reply(status=500)] * 5, html("nessun risultato"))
    with pytest.raises(InputError, match=r"resume.*search_words: 0"):
        run(search_words=6)
    assert run(search_words=6) == FOUND
    assert [fields["parola"] for fields in sent(site)].count(common_italian_words(1)) == 1
