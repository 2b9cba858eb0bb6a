import asyncio
import re
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Hashable
from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace

import pytest
import uvicorn
from helpers.land import atlas, land  # noqa: F401

from isogloss.models.folder import save
from isogloss.web.app import _listen, create_app

_SERVE = [sys.executable, "-m", "isogloss", "serve", "model", "--port", "0"]


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    """Serves a model from a process of its own. `printed` is filled in once that has stopped."""

    @contextmanager
    def serve(model):
        folder = tmp_path_factory.mktemp("served")
        save(model, folder / "model")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(_SERVE, cwd=folder, **pipes) as process:
            server = SimpleNamespace(folder=folder)
            try:
                first = process.stdout.readline()
                assert first.startswith("Open http://127.0.0.1:"), first
                server.url = first.split()[1]
                yield server
            finally:
                process.send_signal(signal.SIGTERM)
                server.printed = process.communicate(timeout=30)[0]

    return serve


class Site:
    """One port in this process. Its model can be changed, as by a restart, and its answers held back."""

    def __init__(self, port):
        self.url, self.is_paused, self.requested = f"http://127.0.0.1:{port}/", False, []
        self._app_of = cache(create_app)

    def serve(self, model, name=None):
        self._app = self._app_of(model, name) if isinstance(model, Hashable) else create_app(model, name)
        return self.url

    async def __call__(self, scope, receive, send):
        self.requested.append(scope["raw_path"] + scope["query_string"])
        while self.is_paused:
            await asyncio.sleep(0.01)
        await self._app(scope, receive, send)


@pytest.fixture(scope="session")
def site():
    with _listen("127.0.0.1", 0) as listener:
        site = Site(listener.getsockname()[1])
        server = uvicorn.Server(uvicorn.Config(site, log_config=None, lifespan="off"))
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        yield site
        server.should_exit = True
        thread.join()


@pytest.fixture
def visit(browser, site, atlas):  # noqa: F811
    """Opens a model's page, or a file. It must have no error, and ask for nothing from elsewhere."""
    pages, faults = [], []

    def open_page(model=atlas, fragment="", *, name=None, width=1280, **options):
        address = model if isinstance(model, str) else site.serve(model, name)
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        own = (address, "data:", f"blob:{address}")
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: _is_fault(said) and faults.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        pages.append(page)
        page.goto(address + fragment)
        return page

    yield open_page
    site.is_paused = False
    hacked = [page.evaluate("window.hacked") for page in pages]
    for page in pages:
        page.close()
    assert not faults and not any(hacked)


def _is_fault(message):
    """A request that is refused or fails is the page's to explain."""
    return message.type == "error" and not re.search("409|ERR_FAILED", message.text)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("there is no chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
