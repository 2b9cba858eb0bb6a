"""A finished experiment's folder, and which split and methods the report looks at closely."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from isogloss.arrays import Array
from isogloss.config.experiment import Experiment, first_seed
from isogloss.evaluation import result_paths as paths
from isogloss.evaluation.comparison import ranked_by
from isogloss.evaluation.run_tables import read_result
from isogloss.geo.area import Area
from isogloss.geo.distance import COORDINATES, haversine
from isogloss.posts.sample import MODEL_WRITTEN

MOST_LISTED = 100  # of an area with more regions, the page lists those with most posts
OURS = "this experiment"  # as a source, beside those of published results


class UnavailableError(Exception):
    """This experiment cannot give a figure. The message says why."""


@dataclass
class Results:
    folder: Path
    experiment: Experiment  # with only the methods that were built
    sources: list[tuple[str, str, str]] = field(default_factory=list)  # split, name in the config, path

    def read_table(self, name: str) -> pd.DataFrame:
        return read_result(self.folder / name)

    @cached_property
    def area(self) -> Area:
        return Area.load(self.folder / paths.AREA)

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self.read_table(paths.SCORES)

    @cached_property
    def posts(self) -> dict[str, pd.DataFrame]:
        data = self.experiment.data
        splits = ["train", "dev", *(["test"] if data.test else []), *([paths.POOLED] if data.folds else [])]
        return {split: pd.read_parquet(self.folder / paths.POSTS.format(split=split)) for split in splits}

    @cached_property
    def split(self) -> str:
        return max(self.scores["split"], default="dev")

    @property
    def gold(self) -> pd.DataFrame:
        return self.posts[self.split]

    @property
    def model_written(self) -> bool:
        return bool(self.scores["data"].str.contains(MODEL_WRITTEN, na=False).any())

    @property
    def split_scores(self) -> pd.DataFrame:
        return self.scores[self.scores["split"] == self.split]

    def ranked(self, score: str) -> list[str]:
        """The methods, without their repeats over seeds, in the order of the table of scores.

        Another system is among them only if it has this score.
        """
        scores = self.split_scores.set_index("method")
        names = [name for name in self.experiment.run if first_seed(name) == name]
        names += [name for name in scores[score].dropna().index if name in self.experiment.outside]
        return list(ranked_by(scores.reindex(names), score).index)

    def predictions(self, method: str) -> pd.DataFrame:
        """A row for each of `gold`, in its order."""
        return pd.read_parquet(self.folder / paths.PREDICTIONS.format(method=method, split=self.split))

    @cached_property
    def region_names(self) -> list[str]:
        """The area's regions, and then the gold labels that it lacks, which no method can get right."""
        return [*self.area.regions, *sorted(set(self.gold["region"].dropna()) - set(self.area.regions))]

    def regions(self, method: str) -> tuple[Array, Array]:
        """The labelled posts' true and predicted regions, as indices of `region_names`."""
        gold, predicted = (
            pd.Index(self.region_names).get_indexer(table["region"])
            for table in (self.gold, self.predictions(method))
        )
        return gold[gold >= 0], predicted[gold >= 0]

    def outcomes(self, method: str) -> pd.DataFrame:
        """The predictions with `error_km` and `doubt`, a number that ranks posts. Either may be NaN."""
        table = self.predictions(method)
        table["error_km"] = haversine(self.gold[COORDINATES], table[COORDINATES])
        table["doubt"] = table["radius_km"] if "radius_km" in table else -table.get("confidence", np.nan)
        return table

    def placed(self, method: str) -> pd.DataFrame:
        """The outcomes of the posts that have coordinates."""
        if not self.area.has_map:
            raise UnavailableError("The regions are labels with no map, so there are no distances.")
        table = self.outcomes(method).dropna(subset="error_km")
        if table.empty:
            raise UnavailableError(f"The {self.split} posts have no coordinates, so there are no distances.")
        return table

    def about(self, *parts: str) -> str:
        """A figure's subtitle, which keeps it honest when it is copied out of the report."""
        return " · ".join([*parts, *([MODEL_WRITTEN] if self.model_written else [])])


def resolved_config(experiment: Experiment) -> str:
    """YAML with every default filled in, which runs the same experiment again."""
    heading = "# The experiment as it ran, with every default filled in.\n"
    if experiment.scale < 1:
        heading += f"# It ran with scale: {experiment.scale}, which is already applied to these settings.\n"
    settings = experiment.model_dump(mode="json") | {"scale": 1}
    return heading + yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, default_flow_style=None)


def shareable_config(experiment: Experiment) -> str:
    return without_secrets(resolved_config(experiment.model_copy(update={"contact": ""})))


def without_secrets(text: str) -> str:
    """Drop the passwords and queries of addresses, which often hold access tokens."""
    return re.sub(r"(?i)(https?://)(?:[^/\s]*@)?([^\s?]*)(?:\?\S*?(?=['\"\]},]*(?:\s|$)))?", r"\1\2", text)
