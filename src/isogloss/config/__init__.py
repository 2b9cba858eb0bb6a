"""Every setting, as pydantic models. Start at `experiment.Experiment`, which `load` fills and checks.

A job reruns when code that it imports changes, so the settings of transformers (`neural`) and of the
vocabularies (`lexicon`) have files of their own. `limits` and `areas` need no pydantic, which loads slowly.
"""

from typing import Literal

Metric = Literal["mean_km", "median_km"]
