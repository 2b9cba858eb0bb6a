import re
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import pandas as pd
import pytest
from helpers.land import EAST, make_posts
from typer.testing import CliRunner

from isogloss.cli.main import app
from isogloss.config.experiment import AtlasRecipe
from isogloss.errors import InputError
from isogloss.geo.area import Area
from isogloss.geo.boundaries import build_area
from isogloss.models.atlas.train import train_atlas
from isogloss.models.folder import save
from isogloss.models.kinds.centroid_kind import Centroid
from isogloss.models.kinds.most_frequent_kind import MostFrequent
from isogloss.posts.read import read_posts
from isogloss.web.app import _listen, serve
from isogloss.web.guard import MAX_REQUEST_BYTES
from isogloss.web.page import Page
from isogloss.web.views import Asked

JSON = {"Content-Type": "application/json"}
_NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # plain HTTP needs none, and they are slow to load


def connect(url):
    return httpx.Client(base_url=url, trust_env=False, verify=_NO_CERTIFICATES, timeout=60)


@pytest.fixture
def url(site, atlas):
    return site.serve(atlas)


@pytest.fixture
def client(url):
    with connect(url) as client:
        yield client


def predicted(client, texts, **more):
    return client.post("/predict", json={"texts": texts, **more}).raise_for_status().json()["predictions"]


def viewed(client, **asked):
    [page] = re.findall(r'"page": "(\w+)"', client.get("/").text)
    return client.post("/view", json={"page": page, **asked}).raise_for_status().json()


def test_answers_equal_the_commands_on_real_posts(real_data, site, tmp_path):
    posts = read_posts([real_data / "smg-ch" / "dev.txt"], area := build_area("switzerland"))
    model = train_atlas(posts[60:360], None, area, AtlasRecipe(cells=32), "median_km")
    texts = posts["text"][:60].str[:1000].tolist()
    pd.DataFrame({"text": texts}).to_parquet(tmp_path / "posts.parquet")
    with connect(site.serve(model)) as client:
        served = pd.DataFrame(predicted(client, texts))
        shown = pd.DataFrame(viewed(client, text=text)["panel"]["answer"] for text in texts[:15])
    save(model, tmp_path / "model")
    files = [tmp_path / "model", tmp_path / "posts.parquet", "-o", tmp_path / "out.parquet"]
    CliRunner().invoke(app, ["predict", "--probabilities", *map(str, files)], catch_exceptions=False)
    written = pd.read_parquet(tmp_path / "out.parquet")
    assert written["region"].nunique() > 2
    for found in (served, shown):
        found = found.join(pd.DataFrame(found.pop("probabilities").tolist()).add_prefix("p_"))
        pd.testing.assert_frame_equal(
            found, written[found.columns][: len(found)], check_dtype=False, atol=1e-6, rtol=1e-6
        )


def test_a_spelling_that_is_left_out_is_not_logged(atlas, caplog):
    shown = Page(atlas, "atlas").show(Asked(page="", view="variants", variants="wibble|secret mumbo"))
    assert shown["panel"]["left_out"] == ["secret"] and "secret" not in caplog.text


@pytest.mark.parametrize("metric", [None, "median_km"])
def test_a_batch_gets_the_models_own_answers_in_order(client, atlas, metric):
    texts = [*make_posts(1200, 3)["text"], "", "🙂"]
    found, expected = predicted(client, texts, metric=metric), atlas.predict(texts, metric)
    assert [answer["region"] for answer in found[:3]] == ["West", "Middle", EAST]
    for name in ("longitude", "radius_km", "confidence", "evidence"):
        assert [answer[name] for answer in found] == pytest.approx(expected[name].tolist(), abs=1e-3)
    assert found[0]["probabilities"]["West"] == found[0]["confidence"] and found[0]["town"]
    assert predicted(client, []) == []


@pytest.mark.parametrize("balanced", [False, True])
def test_balance_is_passed_on(client, atlas, balanced):
    texts = make_posts(60, 4)["text"].str[:6].tolist()
    found, expected = predicted(client, texts, balanced=balanced), atlas.predict(texts, balanced=balanced)
    assert [answer["region"] for answer in found] == expected["region"].tolist()


def test_a_model_with_no_map_answers_with_nulls(site):
    posts = make_posts(30, 0).assign(latitude=np.nan, longitude=np.nan)
    model = MostFrequent(Area.of_labels(posts["region"]), np.array([0.2, 0.5, 0.3]))
    with connect(site.serve(model)) as client:
        [answer] = predicted(client, ["eekle"])
    assert answer["region"] in set(posts["region"]) and "dialect_score" in answer
    assert [answer[name] for name in ("latitude", "longitude", "town", "radius_km")] == [None] * 4


@pytest.mark.parametrize(
    ("body", "told"),
    [
        (b"secret", "Send a JSON object"),
        (b'["secret"]', "Send a JSON object"),
        (b'{"texts": "secret"}', "texts: Input should be a valid list"),
        (b'{"texts": ["secret", 5]}', "texts.1: Input should be a valid string"),
        (b'{"texts": ["secret \\ud800"]}', "texts.0"),
        (b'{"texts": ["secret"], "metric": "miles"}', "mean_km"),
        (b'{"texts": ["secret"], "\\ud800": 1}', "Send a JSON object"),
        (b'{"texts": ["%s"]}' % (b"secret" * 20_000), "at most 100000 characters"),
        (b'{"texts": [%s""]}' % (b'"secret",' * 10_000), "at most 10000 items"),
    ],
    ids=range(9),
)
def test_a_bad_request_is_told_why_and_not_echoed(client, body, told):
    response = client.post("/predict", content=body, headers=JSON)
    assert response.status_code == 422
    assert told in response.json()["detail"] and "secret" not in response.text


@pytest.mark.parametrize("chunked", [False, True])
def test_the_size_limit_is_exact(client, chunked):
    for extra, status in ((0, 200), (1, 413)):
        body = b'{"texts": []}'.ljust(MAX_REQUEST_BYTES + extra)
        response = client.post("/predict", content=iter([body]) if chunked else body, headers=JSON)
        assert ("content-length" in response.request.headers) != chunked
        assert response.status_code == status


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("[::1]:1", 200), ("other.example", 400), ("localhost.example", 400), ("[", 400)],
)
def test_only_names_that_cannot_be_rebound_are_answered(client, host, status):
    assert client.get("/", headers={"Host": host}).status_code == status


def test_the_api_is_described_without_pages_from_other_hosts(client):
    described = client.get("/openapi.json").json()
    assert list(described["paths"]) == ["/predict"]
    assert "radius_km" in described["components"]["schemas"]["Answer"]["properties"]
    assert client.get("/docs").status_code == client.get("/redoc").status_code == 404
    assert "default-src 'self'" in client.get("/").headers["Content-Security-Policy"]


def test_answers_are_sent_without_waiting_for_an_acknowledgement():
    with _listen("127.0.0.1", 0) as listener:
        assert listener.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_twenty_clients_each_get_their_own_answers(url):
    def regions(number):
        word = ["wibble", "mumbo"][number % 2]
        with connect(url) as client:
            seen = viewed(client, text=word)["panel"]["answer"]
            return {seen["region"], *(predicted(client, [word])[0]["region"] for _ in range(10))}

    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(regions, range(20))) == [{"West"}, {"Middle"}] * 10


def test_any_model_is_served_and_no_text_is_kept(serving, land):
    with serving(Centroid(land, np.array([45.5, 9.5]))) as server, connect(server.url) as client:
        files = sorted(server.folder.rglob("*"))
        [answer] = predicted(client, ["secret"])
        assert (answer["region"], answer["confidence"], answer["probabilities"]) == ("Middle", None, None)
        assert viewed(client, text="secret")["scene"]["fills"] == []
        assert "counts no words" in viewed(client, view="variants", variants="secret")["problem"]
        assert client.get("/predict?text=secret").status_code == 405
    assert server.printed == "" and sorted(server.folder.rglob("*")) == files


def test_a_port_in_use_is_named(atlas):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"port {port}: Address already in use"):
            serve(atlas, "127.0.0.1", port)
