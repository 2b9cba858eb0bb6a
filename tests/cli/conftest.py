import io
import logging
import sys
from types import SimpleNamespace

import pytest

from isogloss.cli.main import app, main
from isogloss.posts.sample import SAMPLE


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cli") / "model"
    arguments = ["train", SAMPLE / "train.tsv", "--dev", SAMPLE / "dev.tsv", "--area", "italy", "-o", folder]
    app(list(map(str, arguments)), standalone_mode=False)
    return folder


@pytest.fixture
def isogloss(capfd, monkeypatch, tmp_path):
    """Calls the command line in this process, in an empty folder. Only an exit may escape it."""
    logger = logging.getLogger("isogloss")
    level = logger.level
    monkeypatch.chdir(tmp_path)

    def call(*arguments, stdin=b""):
        capfd.readouterr()
        monkeypatch.setattr(logger, "handlers", [])
        monkeypatch.setattr(sys, "argv", ["isogloss", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capfd.readouterr()
        code = stopped.value.code
        return SimpleNamespace(failed=bool(code), out=out, err=err + (code if isinstance(code, str) else ""))

    yield call
    logger.setLevel(level)
