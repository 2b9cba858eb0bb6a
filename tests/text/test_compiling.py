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
