"""Where compiled loops are kept."""

import os
import subprocess
import sys

LOOP = """
from isogloss.compiled import compiled

@compiled
def twice(number):
    return 2 * number

print(twice(21), sum(twice.stats.cache_hits.values()))
"""
OTHER_PROCESSOR = "import llvmlite.binding as b; b.get_host_cpu_name = lambda: 'x86-64'"


def run(script, cache):
    environment = os.environ | {
        "XDG_CACHE_HOME": str(cache),
        "NUMBA_CACHE_DIR": "",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    return subprocess.check_output([sys.executable, script], env=environment, text=True).split()


def test_each_processor_has_its_own_cache_outside_the_install(tmp_path):
    (install := tmp_path / "install").mkdir()
    (install / "loop.py").write_text(LOOP)
    (install / "other.py").write_text(f"{OTHER_PROCESSOR}\nimport loop")
    assert [run(install / "loop.py", tmp_path) for _ in range(2)] == [["42", "0"], ["42", "1"]]
    assert run(install / "other.py", tmp_path) == ["42", "0"]
    assert len(list((tmp_path / "isogloss").iterdir())) == 2
    assert sorted(path.name for path in install.iterdir()) == ["loop.py", "other.py"]


def test_a_users_own_loops_keep_numbas_setting(tmp_path):
    (tmp_path / "loop.py").write_text(f"{LOOP}\nimport numba\nprint(repr(numba.config.CACHE_DIR))")
    assert run(tmp_path / "loop.py", tmp_path)[-1] == "''"


def test_loops_run_where_nothing_can_be_written(tmp_path):
    (tmp_path / "loop.py").write_text(LOOP)
    for name in ("__pycache__", "cache"):  # files, where folders would have to be
        (tmp_path / name).touch()
    assert run(tmp_path / "loop.py", tmp_path / "cache") == ["42", "0"]


def test_a_file_that_was_cut_short_is_made_anew(tmp_path):
    (tmp_path / "loop.py").write_text(LOOP)
    run(tmp_path / "loop.py", tmp_path)
    for kind, size in [("nbi", 0), ("nbc", 100)]:
        os.truncate(next(tmp_path.rglob(f"*.{kind}")), size)
        assert run(tmp_path / "loop.py", tmp_path) == ["42", "0"]
    assert [path.stat().st_size > 100 for path in tmp_path.rglob("*.nb[ic]")] == [True, True]


def test_loops_run_where_the_cache_is_full_and_one_line_names_it(tmp_path, capfd):
    quota = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    (tmp_path / "loop.py").write_text(quota + LOOP)
    assert run(tmp_path / "loop.py", tmp_path) == ["42", "0"]
    [line] = capfd.readouterr().err.splitlines()
    assert str(tmp_path / "isogloss") in line
