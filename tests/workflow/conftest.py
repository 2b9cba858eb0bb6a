import os

import pytest
import yaml
from helpers.loopback import Loopback
from helpers.project import Project, copy_checkout, merged
from helpers.tiny import tiny_experiment

from isogloss.files import ROOT


@pytest.fixture(scope="session")
def with_gpu(tmp_path_factory):
    """The environment of a machine whose driver lists a card. torch is not taken in, and uses the CPU."""
    program = tmp_path_factory.mktemp("bin") / "nvidia-smi"
    program.write_text("#!/bin/sh\necho 'GPU 0: Pretend'\n")
    program.chmod(0o755)
    return {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}", "CUDA_VISIBLE_DEVICES": "99"}


@pytest.fixture(scope="session")
def finished(tmp_path_factory, italy, with_gpu):
    """One run of every method, from a copy of the code that tests edit. Its users are one xdist group."""
    folder, checkout = tmp_path_factory.mktemp("finished"), copy_checkout(tmp_path_factory.mktemp("checkout"))
    catalogue = yaml.safe_load((ROOT / "config" / "config.yaml").read_bytes())["methods"]
    methods = {
        "geobert": {"encoder": "scratch", "seeds": 2, "search": {"trials": 2, "batch_size": [48]}},
        "geobert_kmeans": {"places": {"clusters": 12}},
    }
    analyses = {
        "negation": {"kind": "variants", "variants": ["non", "che"]},
        "words": {"kind": "words"},
        "areas": {"kind": "dialects", "k": 2},
    }
    changes = {"run": [*catalogue], "methods": methods, "analyses": analyses}
    with Loopback() as server:
        settings = merged(tiny_experiment(folder, server, italy), changes)
        project = Project(folder, settings, checkout, with_gpu)
        project.printed = project.run("--cores", "2")
    return project
