"""report.html: one page that holds its own styles and pictures, and runs no script."""

import base64
from pathlib import Path

from isogloss.evaluation.comparison import ranked_by, verdict
from isogloss.evaluation.scores import SCORES
from isogloss.posts.sample import SAMPLE_CAUTION
from isogloss.report.contents import chapters_of
from isogloss.report.grids import HEADINGS, Grid, shown
from isogloss.report.provenance import shareable_config
from isogloss.report.rendering import area_title, render
from isogloss.report.results import Results


def report_page(
    results: Results, tables: dict[str, Grid], figures: dict[str, Path], missing: dict[str, str]
) -> str:
    """`missing` says, for each figure that could not be drawn, why."""
    return render(
        "report.html",
        experiment=results.experiment,
        area=area_title(results.area),
        sizes={split: len(posts) for split, posts in results.posts.items()},
        split=results.split,
        caution=SAMPLE_CAUTION if results.model_written else "",
        verdict=verdict(results.scores, results.experiment.metric),
        headlines=_headlines(results),
        tables=tables,
        figures={name: base64.b64encode(path.read_bytes()).decode() for name, path in figures.items()},
        missing=missing,
        chapters=chapters_of(results.experiment),
        config=shareable_config(results.experiment),
    )


def _headlines(results: Results) -> list[dict[str, str]]:
    scores = results.split_scores.set_index("method")
    headlines = []
    for name in SCORES:
        if scores[name].notna().any():
            method = ranked_by(scores, name).index[0]
            value, low, high = (shown(name, scores.at[method, name + end]) for end in ("", "_low", "_high"))
            headlines.append(
                {"name": HEADINGS[name], "method": method, "value": value, "low": low, "high": high}
            )
    return headlines
