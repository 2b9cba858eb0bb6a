"""Every command and Python example of the README, the tutorial and the pages on Python, run as it stands."""

import re
import shlex
import subprocess
import sys

import pytest
import requests

import isogloss
from isogloss.files import ROOT
from isogloss.models.folder import save
from isogloss.posts.read import read_posts
from isogloss.posts.sample import SAMPLE

# Installing is tested in test_packaging.py, and `make` is what runs these tests.
SETTING_UP = ("pip ", "make ", "mkdir ", "python3 -m venv")


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    lines = [line for block in examples(page, "sh") for line in block.splitlines()]
    return [shlex.split(line, comments=True) for line in lines if not line.startswith(SETTING_UP)]


def run(command, folder):
    program, *arguments = command
    assert program == "isogloss"
    command = [sys.executable, "-m", program, *arguments]
    if arguments[0] != "serve":
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        for name in re.findall(r"(?:-o|--map) (\S+)", " ".join(arguments)):
            assert (folder / name).exists()
        return
    with subprocess.Popen([*command, "--port", "0"], cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            with requests.Session() as session:
                session.trust_env = False
                assert session.get(server.stdout.readline().split()[1], timeout=120).ok
        finally:
            server.terminate()


@pytest.fixture
def folder(tmp_path):
    """Some of the sample as a user's posts, with the tutorial's two words for two Italian ones."""
    posts = read_posts(SAMPLE / "train.tsv").sample(2000, random_state=0)
    texts = (
        posts["text"]
        .str.replace(r"\bpure\b", "hella", regex=True)
        .str.replace(r"\banca\b", "mad", regex=True)
    )
    # With a word added, the posts are no longer known as model-written, so maps count them.
    posts = posts.assign(
        text=texts + " oggi", author=posts["latitude"].astype(str) + " " + (posts.index % 3).astype(str)
    )
    posts[["text", "latitude", "longitude", "author"]].to_csv(tmp_path / "posts.csv", index=False)
    posts[["text"]][:5].to_csv(tmp_path / "new.csv", index=False)
    return tmp_path


@pytest.mark.slow
def test_the_readme_and_the_tutorial(folder):
    for command in dict.fromkeys(map(tuple, [*commands("README.md"), *commands("docs/tutorial.md")])):
        run(command, folder)
    assert (folder / "results/mine/report.html").is_file()


@pytest.mark.usefixtures("few_languages")
def test_the_python_examples(tmp_path, monkeypatch, atlas):
    for name in ("model", "results/sample/models/atlas"):
        save(atlas, tmp_path / name)
    # Moved out of Italy, where each of the examples' fits would learn from all the shipped posts too.
    posts = read_posts(SAMPLE / "dev.tsv").drop(columns="region")[:300]
    posts = posts.assign(latitude=posts["latitude"] / 4 + 40, author=posts.index // 3)
    posts.to_csv(tmp_path / "posts.csv", index=False)
    monkeypatch.chdir(tmp_path)
    for page in ("docs/command-line.md", "docs/maps.md"):
        exec("\n".join(examples(page, "python")), {})
    assert isogloss.load("model").card.training_posts == 300
