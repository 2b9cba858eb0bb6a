import time

import pandas as pd
import pytest

from isogloss.config.lexicon import Dialettando
from isogloss.lexicon.dialettando import crawl, parse_pages

REGIONS = ["Campania", "Friuli-Venezia Giulia", "Lazio", "Valle d'Aosta", "Veneto"]


@pytest.fixture(autouse=True)
def _sleep_moves_the_clock(monkeypatch):
    """The server sees each wait in the times of its requests, and no test has to sit through it."""
    waits, monotonic = [], time.monotonic
    monkeypatch.setattr(time, "sleep", waits.append)
    monkeypatch.setattr(time, "monotonic", lambda: monotonic() + sum(waits))


@pytest.fixture
def run(server, tmp_path):
    """Crawl the server, and give the sorted [region, text] of its lines."""

    def run(**changes):
        crawl(Dialettando(**({"start": server.url("/"), "delay": 0} | changes)), tmp_path / "pages")
        fetched = len(server.requests)
        parse_pages(tmp_path / "pages", REGIONS, tmp_path / "text.parquet")
        assert len(server.requests) == fetched
        return sorted(pd.read_parquet(tmp_path / "text.parquet")[["region", "text"]].to_numpy().tolist())

    return run
