"""Charts of how the methods did."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from isogloss.drawing.colours import FAINT, INK
from isogloss.drawing.style import HEAT_MAP, WIDTH, legend_below
from isogloss.evaluation.comparison import leading_score
from isogloss.evaluation.result_paths import LEARNING_CURVE
from isogloss.report.grids import HEADINGS
from isogloss.report.results import Results, UnavailableError
from isogloss.report.score_tables import errors_when_sure

MOST_COLOURS = 6
MOST_REGIONS = 30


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
    axes.imshow(np.ma.masked_equal(shares[:, : len(columns)], 0), cmap=HEAT_MAP, vmin=0, vmax=100, zorder=1)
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
    axes.grid(axis="y")
    axes.set_title(results.about(results.split))
    legend_below(figure)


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
    axes.grid(axis="y")
    axes.set_title(results.about(results.split))
    legend_below(figure)


def learning_curve(figure: Figure, results: Results) -> None:
    curve = results.read_table(LEARNING_CURVE)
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
    axes.grid(axis="y")
    axes.set_title(results.about(split))
    legend_below(figure)
