"""The report's figures: charts of the scores, maps of the errors, and the curves of training."""

from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from isogloss.arrays import Array
from isogloss.evaluation import result_paths as paths
from isogloss.evaluation.comparison import leading_score
from isogloss.geo.distance import haversine
from isogloss.models.card import read_record
from isogloss.models.targets import labels_of
from isogloss.plot.basemap import BaseMap, base_map
from isogloss.plot.projection import Projection
from isogloss.plot.style import BLUE, FAINT, HEAT, INK, LINES, WIDTH, Look
from isogloss.report.contents import methods_of
from isogloss.report.layouts import HEADINGS
from isogloss.report.results import Results, UnavailableError
from isogloss.report.tables import errors_when_sure

MOST_COLOURS = 6
MOST_REGIONS = 30
MOST_LINES = 300  # more hide the map
_MAP_LOOK = Look(size=12)
_LEGEND_COLUMNS = 2


def confusion(figure: Figure, results: Results) -> None:
    method = results.ranked("macro_f1")[0]
    gold, predicted = results.regions(method)
    if not len(gold):
        raise UnavailableError(f"The {results.split} posts have no regions.")
    support = np.bincount(gold)
    kept = np.sort(np.argsort(-support, kind="stable")[: min(np.count_nonzero(support), MOST_REGIONS)])
    slots = np.full(len(results.region_names), len(kept))
    slots[kept] = range(len(kept))
    counts = np.zeros((len(kept) + 1, len(kept) + 1))
    np.add.at(counts, (slots[gold], slots[predicted]), 1)
    shares = 100 * counts[:-1] / support[kept, None]
    names = [results.region_names[region][:24] for region in kept]
    columns = [*names, "Any other"] if shares[:, -1].any() else names

    figure.set_size_inches(1.4 * WIDTH, 1.4 * WIDTH if len(kept) > 10 else WIDTH)
    axes = figure.add_subplot(xlabel="Predicted region", ylabel="True region")
    heat = LinearSegmentedColormap.from_list("heat", HEAT)
    axes.imshow(np.ma.masked_equal(shares[:, : len(columns)], 0), cmap=heat, vmin=0, vmax=100, zorder=1)
    for row, column in np.argwhere(shares >= 5):
        share = shares[row, column]
        look = {"color": "white" if share > 55 else INK, "size": min(10, 165 / len(columns))}
        axes.text(column, row, f"{share:.0f}", look, ha="center", va="center", in_layout=False)
    axes.set_xticks(range(len(columns)), columns, rotation=50, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(labelsize=9)
    axes.grid(linewidth=0.3)
    axes.set_axisbelow(True)
    axes.set_title(results.about(method, results.split))


def error_curve(figure: Figure, results: Results) -> None:
    shares = np.linspace(0, 1, 401)
    methods = results.ranked(results.experiment.metric)
    curves = [results.placed(method)["error_km"].quantile(shares).to_numpy() for method in methods]
    axes = figure.add_subplot(xlabel="Distance, km", ylabel="Posts placed within it", ylim=(0, 1))
    for method, curve in zip(methods[:MOST_COLOURS], curves, strict=False):
        axes.plot(curve, shares, label=method, zorder=3 if method == methods[0] else 2)
    for curve in curves[MOST_COLOURS:]:
        axes.plot(curve, shares, color=FAINT, linewidth=0.9, zorder=1)
    axes.set_xlim(0, max(np.quantile(curves, 0.95, axis=1).max(), 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _finish(figure, results.about(results.split))


def confidence(figure: Figure, results: Results) -> None:
    metric = results.experiment.metric
    curves = errors_when_sure(results, np.arange(10, 101, 5) / 100)
    axes = figure.add_subplot(xlabel="Posts kept, surest first", ylabel=HEADINGS[metric])
    ranked = results.ranked(metric)
    for method, curve in list(curves.groupby("method", sort=False))[:MOST_COLOURS]:
        rank = ranked.index(method)  # gives it the colour that it has in the error curve
        axes.plot(curve["kept"], curve[metric], f"C{rank}", label=method, zorder=2 if rank else 3)
    axes.set(xlim=(0.1, 1), ylim=(0, None))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    _finish(figure, results.about(results.split))


def learning_curve(figure: Figure, results: Results) -> None:
    curve = results.read_table(paths.LEARNING_CURVE)
    if curve.empty:
        raise UnavailableError("No dev or test post has a label, so there is no learning curve.")
    split = curve["split"].max()
    curve = curve[curve["split"] == split]
    score = leading_score(curve, results.experiment.metric)
    axes = figure.add_subplot(xlabel="Training posts", ylabel=HEADINGS[score])
    methods = [method for method in results.ranked(score) if method in results.experiment.run]
    for method in methods[:MOST_COLOURS]:
        own = curve[curve["method"] == method]
        [line] = axes.plot(own["train_posts"], own[score], "o-", markersize=3, label=method)
        band = own[f"{score}_low"], own[f"{score}_high"]
        axes.fill_between(own["train_posts"], *band, color=line.get_color(), alpha=0.15, linewidth=0)
    axes.set_xlim(0)
    _finish(figure, results.about(split))


def errors(figure: Figure, results: Results) -> None:
    method = results.ranked(results.experiment.metric)[0]
    placed = results.placed(method)
    shown = placed.sample(min(len(placed), MOST_LINES), random_state=results.experiment.seed)
    shown = shown.sort_values("error_km", ascending=False)
    true, predicted = (labels_of(table, results.area)[0] for table in (results.gold.loc[shown.index], shown))
    count = f"{len(shown)} of {len(placed):,}" if len(shown) < len(placed) else len(placed)
    with _map_of_area(figure, results, np.vstack([true, predicted])) as base:
        colours = _classed(base, shown["error_km"].to_numpy(), HEAT[2:], "Error, km")
        _join(base, true, predicted, color=colours, linewidth=0.7, alpha=0.75)
        base.axes.scatter(*base.projection.points(true).T, s=4, color=INK, linewidth=0, zorder=4)
        base.finish(results.about(method, f"{count} {results.split} posts"))


def region_errors(figure: Figure, results: Results) -> None:
    method, area = results.ranked(results.experiment.metric)[0], results.area
    medians = results.placed(method)["error_km"].groupby(results.gold["region"]).median()
    medians = medians[medians.index.isin(area.regions)]
    if medians.empty:
        raise UnavailableError(f"None of the {results.split} posts is labelled with a region of the area.")
    with _map_of_area(figure, results) as base:
        colours = _classed(base, medians.to_numpy(), HEAT, "Median error, km")
        base.fill(area.shapes[area.region_indices(medians.index.to_series())], colours)
        base.key.swatches([base.blank], "no posts")
        base.finish(results.about(method, results.split))


def rectification(figure: Figure, results: Results) -> None:
    method = methods_of(results.experiment, "rectified")[0]
    [member] = results.experiment.members_of(method)
    before, after = (labels_of(results.predictions(name), results.area)[0] for name in (member, method))
    moved = np.flatnonzero((before != after).any(axis=1))
    if not len(moved):
        raise UnavailableError(
            f"Every {results.split} point of {member} was on land, so {method} moved none."
        )
    shown = np.random.default_rng(results.experiment.seed).permutation(moved)[:MOST_LINES]
    distance = np.median(haversine(before[moved], after[moved]))
    moves_made = f"{len(moved):,} of {len(before):,} points moved, by a median of {distance:.0f} km."
    with _map_of_area(figure, results, before[shown]) as base:
        _join(base, before[shown], after[shown], color=INK, linewidth=0.5)
        for name, points, edge, face in [
            (member, before, BLUE, "white"),
            (method, after, LINES[0], LINES[0]),
        ]:
            base.axes.plot(*base.projection.points(points[shown]).T, "o", ms=3, mec=edge, mfc=face, zorder=4)
            base.key.circle(2, name, edgecolor=edge, facecolor=face)
        base.finish(results.about(results.split), moves_made)


def _map_of_area(
    figure: Figure, results: Results, also_show: Array | None = None
) -> AbstractContextManager[BaseMap]:
    return base_map(figure, results.area, Projection.whole(results.area), _MAP_LOOK, also_show)


def _classed(base: BaseMap, values: Array, palette: list[str], label: str) -> list[str]:
    """Each value's colour, in classes with round bounds, which it adds to the key."""
    bounds = MaxNLocator(len(palette)).tick_values(0, max(values.max(), 1))[1:-1]
    colours = [
        palette[step] for step in np.linspace(0, len(palette) - 1, len(bounds) + 1).round().astype(int)
    ]
    base.key.steps(colours, [f"{bound:g}" for bound in bounds], label)
    return [colours[step] for step in np.digitize(values, bounds)]


def _join(base: BaseMap, starts: Array, ends: Array, **look: Any) -> None:
    lines = np.stack([base.projection.points(starts), base.projection.points(ends)], axis=1)
    base.axes.add_collection(LineCollection(list(lines), zorder=3, **look), autolim=False)


def training_loss(figure: Figure, results: Results) -> None:
    methods = methods_of(results.experiment, "transformer")
    contrasted = methods_of(results.experiment, "transformer", "contrastive")
    encoders = results.experiment.encoders
    pretraining = {f"{name} (masked words)": paths.ENCODER.format(encoder=name) for name in encoders}
    pretraining |= {f"{name} (pre-training)": paths.CONTRASTIVE.format(method=name) for name in contrasted}
    axes = figure.add_subplot(ylabel="Loss")
    for label, folder in ({name: paths.MODEL.format(method=name) for name in methods} | pretraining).items():
        epochs = read_record(results.folder / folder)["history"]
        dashes = "--" if label in pretraining else "-"
        _plot(axes, epochs, "loss", label=label, linestyle=dashes)
    axes.set_ylim(0)
    _finish_epochs(figure, results)


def training_dev(figure: Figure, results: Results) -> None:
    records = {
        name: read_record(results.folder / paths.MODEL.format(method=name))
        for name in methods_of(results.experiment, "transformer")
    }
    metrics = sorted({record["dev_metric"] for record in records.values()}, reverse=True)
    panels = dict(zip(metrics, figure.subplots(len(metrics), sharex=True, squeeze=False)[:, 0], strict=True))
    for number, (name, record) in enumerate(records.items()):
        metric, colour = record["dev_metric"], LINES[number % len(LINES)]
        scale = 100 if metric == "macro_f1" else 1
        epochs = [epoch | {"dev_score": scale * epoch["dev_score"]} for epoch in record["history"]]
        _plot(panels[metric], epochs, "dev_score", label=name, color=colour)
        kept = [epoch for epoch in epochs if epoch["epoch"] == record["best_epoch"]]
        _plot(panels[metric], kept, "dev_score", color=colour, markersize=9, markerfacecolor="none")
        panels[metric].set_ylabel(HEADINGS[metric])
    _finish_epochs(figure, results)


def _plot(axes: Axes, epochs: list[dict[str, float]], key: str, **style: Any) -> None:
    style.setdefault("markersize", 2.5)
    axes.plot(
        [epoch["epoch"] for epoch in epochs],
        [epoch[key] for epoch in epochs],
        marker="o",
        linewidth=1.3,
        **style,
    )


def _finish_epochs(figure: Figure, results: Results) -> None:
    figure.axes[-1].xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))  # the panels share it
    figure.axes[-1].set_xlabel("Epoch")
    _finish(figure, results.about(results.experiment.name))


def _finish(figure: Figure, title: str) -> None:
    """Add the grid, the title and a legend, and the height that it takes."""
    for axes in figure.axes:
        axes.grid(axis="y")
    figure.axes[0].set_title(title)
    entries = figure.legend(loc="outside lower center", ncols=_LEGEND_COLUMNS).get_texts()
    figure.set_figheight(figure.get_figheight() + 0.19 * -(-len(entries) // _LEGEND_COLUMNS))
