from pathlib import Path


def test_either_ending_names_the_config(isogloss, monkeypatch):
    calls = []
    monkeypatch.setattr("os.execv", lambda _, arguments: calls.append(arguments))
    Path("isogloss.yml").touch()
    assert not isogloss("run").failed
    assert calls[0][calls[0].index("--configfile") + 1] == "isogloss.yml"
    assert "isogloss.yml exists already" in isogloss("init").err
    Path("isogloss.yaml").touch()
    assert "Both isogloss.yaml and isogloss.yml" in isogloss("run").err


def test_run_names_a_cache_folder_that_cannot_be_written(isogloss, tmp_path, monkeypatch):
    (tmp_path / "home").touch()  # a file, where a folder would have to be: root may write to any folder
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home" / ".cache"))
    [line] = isogloss("run").err.splitlines()
    assert str(tmp_path / "home" / ".cache" / "snakemake") in line and "XDG_CACHE_HOME" in line
