import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from report.conftest import atlas, land  # noqa: F401

from isogloss.models.folder import save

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


@pytest.fixture(scope="session")
def url(serving, atlas):  # noqa: F811
    with serving(atlas) as server:
        yield server.url


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("there is no chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
