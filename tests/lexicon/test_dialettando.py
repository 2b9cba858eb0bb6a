from itertools import pairwise

import pytest
from helpers.loopback import Loopback, Reply, html, redirect

from isogloss.errors import InputError
from isogloss.lexicon.standard_words import is_italian

UNDECLARED = {"Content-Type": "text/html"}
EXPECTED = [
    ["Campania", "jamme ja"],
    ["Friuli-Venezia Giulia", "mandi frut"],
    ["Lazio", "annamo a magnà"],
    ["Valle d'Aosta", "bondzor"],
    ["Valle d'Aosta", "tanque"],
]


def links(*targets):
    return "".join(f'<a href="{target}"></a>' for target in targets)


@pytest.fixture
def site(server):
    home = links("p?regione=campania&-session=1#top", "/3", "/old", "/a.jpg", "mailto:x", "http://[", "/gone")
    server.serve("/", html(f'<p>benvenuti</p>{home}<a href="/2">Proverbi del Friuli</a>'))
    server.serve("/p?regione=campania", html(f"<script>var x</script><td><b>j</b>amme ja</td>{links('/')}"))
    server.serve("/2", html("<nav>menu</nav><p>mandi frut</p>"))
    server.serve("/3", html("<title>Lazio</title>annamo a magnà", "iso-8859-1"))
    server.serve("/old", redirect("/valle-daosta/"))
    server.serve("/valle-daosta/", html(f"bondzor{links('../7')}"))
    server.serve("/7", html("tanque"))
    return server


def test_regions_come_from_addresses_links_headings_and_parents(site, run):
    assert run() == EXPECTED
    assert len(site.paths) == len(set(site.paths))
    assert "/a.jpg" not in site.paths


def test_a_line_that_recurs_across_regions_goes(server, run):
    server.serve("/", html(links("/lazio", "/veneto")))
    server.serve("/lazio", html("daje<div>Manda il tuo proverbio</div>"))
    server.serve("/veneto", html("schei<br>Manda il tuo proverbio"))
    assert run() == [["Lazio", "daje"], ["Veneto", "schei"]]


def test_obeys_robots_also_through_a_redirect(site, run):
    site.serve(
        "/robots.txt", Reply(b"User-agent: *\nDisallow: /*regione=\nDisallow: /valle\nCrawl-delay: 30")
    )
    assert run() == EXPECTED[1:3]
    assert not [path for path in site.paths if "regione" in path or "valle" in path]
    assert min(b.time - a.time for a, b in pairwise(site.requests)) >= 30


def test_stays_on_the_site(site, run):
    with Loopback() as other:
        site.serve("/7", html(links(other.url("/linked"))))
        site.serve("/gone", redirect(other.url("/redirected")))
        assert run() == EXPECTED[:-1]
        assert not other.requests


def test_stops_at_the_limit(site, run):
    assert run(max_pages=2) == EXPECTED[:1]
    assert site.paths == ["/robots.txt", "/", "/p?regione=campania"]


def test_resumes_after_the_site_fails(server, run, tmp_path):
    pages = [f"/veneto/{number}" for number in range(6)]
    server.serve("/", html(links(*pages)))
    server.serve(pages[0], html("schei"))
    for path in pages[1:]:
        server.serve(path, Reply(status=500), html("ostrega"))
    with pytest.raises(InputError, match="resume"):
        run()
    assert not (tmp_path / "pages").exists()
    assert run() == [["Veneto", "ostrega"], ["Veneto", "schei"]]
    assert server.paths.count(pages[0]) == 1


@pytest.mark.parametrize(
    ("path", "reply", "message"),
    [
        ("/robots.txt", Reply(b"User-agent: isogloss-bot\nDisallow: /"), "forbidden by robots.txt: 1"),
        ("/robots.txt", Reply(status=403), "nothing may be crawled"),
        ("/robots.txt", Reply(status=500), "nothing may be crawled"),
        ("/robots.txt", redirect("/robots.txt"), "too many redirects"),
        ("/", redirect("/gone"), "HTTP 404: 1"),
        ("/robots.txt", Reply(b"# citt\xe0\nUser-agent: *\nDisallow: /"), "forbidden by robots.txt: 1"),
        ("/", Reply(status=404), "HTTP 404: 1"),
        ("/", Reply(b"%PDF", headers={"Content-Type": "application/pdf"}), "not HTML"),
        ("/", html("a" * (2**21 + 1)), "larger than"),
    ],
)
def test_a_crawl_that_finds_nothing_says_why_and_can_be_repeated(site, run, tmp_path, path, reply, message):
    site.serve(path, reply)
    with pytest.raises(InputError, match=message):
        run()
    assert not (tmp_path / "pages").exists()
    site.serve("/robots.txt", Reply())
    site.serve("/", html("<title>Veneto</title>schei"))
    assert run() == [["Veneto", "schei"]]


def test_pages_without_a_region_say_how_to_crawl_again(site, run):
    site.serve("/", html("<h1>Lazio e Veneto</h1>sito in manutenzione"))
    with pytest.raises(InputError, match=r"names one region.*delete that folder"):
        run()


@pytest.mark.parametrize(
    ("charset", "head", "encoding", "line"),
    [
        ("", "", "utf-8", "più l’ommo"),
        ("", "", "utf-8-sig", "più l’ommo"),
        ("", "", "utf-16", "più l’ommo"),
        ("", "", "cp1252", "più l’ommo"),
        ("", '<meta charset="ISO-8859-1">', "cp1252", "più l’ommo"),
        ("", '<meta charset="ISO-8859-2">', "iso-8859-2", "čače žuč"),
        ("; charset=utf-8", "", "cp1252", "più l’ommo"),
        ("; charset=latin1", "", "cp1252", "più l’ommo"),
        ("; charset=none", "", "cp1252", "più l’ommo"),
    ],
)
def test_a_page_is_read_whatever_it_declares(server, run, charset, head, encoding, line):
    body = f"{head}<title>Lazio</title>{line}".encode(encoding)
    server.serve("/", Reply(body, headers={"Content-Type": f"text/html{charset}"}))
    assert run() == [["Lazio", line]]


@pytest.mark.parametrize(
    ("written", "requested"),
    [
        ("p.lasso?tipo=1&regione=Lazio", "/p.lasso?tipo=1&regione=Lazio"),
        ("p.lasso?tipo=1&amp;regione=Lazio", "/p.lasso?tipo=1&regione=Lazio"),
        ("lazio?a=1&copy=2&para=3&section=4&notes", "/lazio?a=1&copy=2&para=3&section=4&notes"),
        ("lazio?in=città", "/lazio?in=citt%E0"),
    ],
)
def test_an_address_is_requested_as_a_browser_would(server, run, written, requested):
    server.serve("/", html(links(written), "cp1252"))
    server.serve(requested, html("daje"))
    assert run() == [["Lazio", "daje"]]


@pytest.mark.parametrize(
    "page",
    [
        html('<base href="/sito/"><a href="lazio">a</a>'),
        html('<base target="_top"><base href="/sito/x.html"><base href="/no/"><iframe src="lazio"></iframe>'),
        html('<frameset><frame src="/sito/lazio"></frameset>'),
        html('<meta http-equiv="refresh" content="0; url=sito/lazio">'),
        html("""<META HTTP-EQUIV="Refresh" CONTENT="2.5;URL = '/sito/lazio'">"""),
        html('<base href="/sito/"><meta http-equiv=refresh content="0, lazio">'),
        Reply(b"<p>", headers=UNDECLARED | {"Refresh": "0; url=/sito/lazio"}),
    ],
)
def test_bases_and_refreshes_are_followed(server, run, page):
    server.serve("/", page)
    server.serve("/sito/lazio", html('<meta http-equiv="refresh" content="300">daje'))
    assert run() == [["Lazio", "daje"]]
    assert server.paths == ["/robots.txt", "/", "/sito/lazio"]


def test_a_base_or_refresh_does_not_lead_off_the_site(server, run):
    with Loopback() as other:
        away = f'<base href="{other.url("/")}"><meta http-equiv="refresh" content="0; url={other.url("/a")}">'
        server.serve("/", html(f"<title>Lazio</title>{away}{links('b')}daje"))
        assert run() == [["Lazio", "daje"]]
        assert not other.requests


def test_translations_go_and_the_log_says_how_much_and_which_regions_got_nothing(server, run, caplog):
    dialect = "Ogne scarrafone è bello a mamma soja"
    italian = "Ogni scarafaggio è bellissimo per la madre di Totò"
    server.serve("/", html(f"<title>Campania</title><p>{dialect}<br><i>{italian}</i></p>"))
    assert run() == [["Campania", dialect]]
    assert "kept 42% of its text (30 letters). Left out: lines in Italian 58%." in caplog.text
    assert "no words for: Friuli-Venezia Giulia, Lazio, Valle d'Aosta, Veneto" in caplog.text


def test_real_italian_is_told_from_real_dialect(real_data):
    shares = {}
    for file in (real_data / "dialect-text" / "oldi").glob("*.txt"):
        lines = file.read_text(encoding="utf-8").splitlines()[-200:]
        shares[file.stem] = sum(map(is_italian, lines)) / len(lines)
    assert shares.pop("ita_Latn") > 0.9
    assert max(shares.values()) < 0.05
