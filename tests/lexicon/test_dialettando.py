from itertools import pairwise

import pandas as pd
import pytest
from loopback import Loopback, Reply, html, redirect

from isogloss.config.lexicon import Dialettando
from isogloss.errors import InputError
from isogloss.lexicon.dialettando import crawl, parse_pages

REGIONS = ["Campania", "Friuli-Venezia Giulia", "Lazio", "Valle d'Aosta", "Veneto"]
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


@pytest.fixture
def run(server, tmp_path):
    def run(**changes):
        crawl(Dialettando(**({"start": server.url("/"), "delay": 0} | changes)), tmp_path / "pages")
        fetched = len(server.requests)
        parse_pages(tmp_path / "pages", REGIONS, tmp_path / "text.parquet")
        assert len(server.requests) == fetched
        return sorted(pd.read_parquet(tmp_path / "text.parquet")[["region", "text"]].to_numpy().tolist())

    return run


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
        "/robots.txt", Reply(b"User-agent: *\nDisallow: /*regione=\nDisallow: /valle\nCrawl-delay: 0.05")
    )
    assert run() == EXPECTED[1:3]
    assert not [path for path in site.paths if "regione" in path or "valle" in path]
    assert min(b.time - a.time for a, b in pairwise(site.requests)) >= 0.05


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
        ("/", Reply("<title>Lazio</title>più".encode("cp1252"), headers=UNDECLARED), "not UTF-8 text"),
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


@pytest.mark.parametrize(("head", "encoding"), [("", "utf-8"), ('<meta charset="ISO-8859-1">', "cp1252")])
def test_a_page_is_read_as_it_declares_or_as_utf_8(server, run, head, encoding):
    server.serve("/", Reply(f"{head}<title>Lazio</title>più l’ommo".encode(encoding), headers=UNDECLARED))
    assert run() == [["Lazio", "più l’ommo"]]
