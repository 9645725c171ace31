"""Drawing. Each chart takes rows of id, speaker, label, group, and the coordinates x and y."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray

from tierwork.base.words import count

# Okabe and Ito's colours, with an indigo for their yellow, and dashes for print in grey.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#332288", "#56B4E9", "#000000")
_DASHES: Any = ("-", "--", ":", "-.") * 2
_MOST_PANELS, _MOST_LABELS, _MOST_TRACKS, _MOST_VECTORS = 12, 40, 300, 3000


def vowels(rows: pl.DataFrame, by: str | None, *, normalised: bool) -> Figure:
    """F1 against F2: the tokens, each vowel's symbol at its mean, and an ellipse of one standard deviation."""
    figure, panels = _panels(rows, apart=not normalised and by != "speaker", height=0.85)
    groups, labels = _groups(rows), _commonest(rows, figure)
    for axes, part in panels:
        size = 12 if len(panels) == 1 else 9
        for (label, group), tokens in _each(part.filter(pl.col("label").is_in(labels)), "label", "group"):
            n = groups.index(group)
            colour = _COLOURS[(n if by else labels.index(label)) % len(_COLOURS)]
            points = tokens.select("x", "y").to_numpy()
            many = len(part) > _MOST_VECTORS
            alpha = 0.08 if many else 0.3
            axes.scatter(points[:, 0], points[:, 1], s=5, color=colour, alpha=alpha, linewidths=0, rasterized=many)
            if len(points) >= 5:
                axes.add_patch(_ellipse(points, edgecolor=colour, linestyle=_DASHES[n], linewidth=0.7, fill=False))
            x, y = points.mean(axis=0)
            halo = [withStroke(linewidth=2, foreground="white")]
            axes.text(x, y, _cut(label), color=colour, size=size, ha="center", va="center", path_effects=halo)
    panels[0][0].xaxis.set_inverted(True)
    panels[0][0].yaxis.set_inverted(True)
    unit = "Lobanov z" if normalised else "Hz"
    return _finished(figure, f"F2 ({unit})", f"F1 ({unit})", by, groups)


def pitch(rows: pl.DataFrame, by: str | None) -> Figure:
    """f0 over normalised time: the tokens' tracks, and each group's median."""
    if by is None and 1 < rows["label"].n_unique() <= len(_COLOURS):
        rows, by = rows.with_columns(group="label"), "label"
    figure, panels = _panels(rows, apart=by != "speaker", height=0.7)
    groups, places = _groups(rows), rows["x"].unique().sort().to_numpy()
    grid = places if len(places) <= 21 else np.linspace(0, 100, 21)
    for axes, part in panels:
        for (group,), tokens in _each(part, "group"):
            n = groups.index(group)
            tracks = [track.sort("x").select("x", "y").to_numpy() for _, track in _each(tokens, "id")]
            shown = tracks[:: ceil(len(tracks) / _MOST_TRACKS)]
            alpha = float(np.clip(1.5 / len(shown) ** 0.5, 0.08, 0.4))
            axes.add_collection(LineCollection(shown, colors=_COLOURS[n], linewidths=0.5, alpha=alpha))
            axes.plot(grid, _median(tracks, grid), color=_COLOURS[n], linestyle=_DASHES[n], linewidth=1.8, zorder=3)
        axes.set_xlim(0, 100)
    return _finished(figure, "Time (% of duration)", "f0 (Hz)", by, groups)


def durations(rows: pl.DataFrame, by: str | None) -> Figure:
    """A box for each label and group, in order of median, with its number of tokens."""
    figure, groups = Figure(layout="constrained"), _groups(rows)
    rows = rows.filter(pl.col("label").is_in(_commonest(rows, figure)))
    labels = rows.group_by("label").agg(pl.col("x").median()).sort("x", "label")["label"].to_list()
    figure.set_size_inches(4.5, 1.1 + len(labels) * (0.08 + 0.11 * len(groups)))
    axes, width = figure.subplots(), 0.8 / len(groups)
    for (label, group), tokens in _each(rows, "label", "group"):
        n = groups.index(group)
        y, line = labels.index(label) - 0.4 + (n + 0.5) * width, {"color": _COLOURS[n], "linewidth": 0.7}
        axes.boxplot(
            tokens["x"].to_numpy(),
            positions=[y],
            widths=0.8 * width,
            orientation="horizontal",
            patch_artist=True,
            manage_ticks=False,
            showcaps=False,
            boxprops={"facecolor": (_COLOURS[n], 0.25), "edgecolor": _COLOURS[n], "linewidth": 0.7},
            whiskerprops=line | {"linestyle": _DASHES[n]},
            medianprops=line | {"linewidth": 1.4, "solid_capstyle": "butt"},
            flierprops={"marker": ".", "markersize": 3, "markerfacecolor": _COLOURS[n], "markeredgewidth": 0},
        )
        axes.text(1.02, y, f"{len(tokens):,}", transform=axes.get_yaxis_transform(), va="center", size=6, color="0.35")
    axes.text(1.02, 1, "n", transform=axes.transAxes, va="bottom", size=7, style="italic", color="0.35")
    axes.set_yticks(range(len(labels)), [_cut(label) for label in labels], size=9)
    axes.set(xlim=(0, None), ylim=(len(labels) - 0.5, -0.5), axisbelow=True)
    axes.grid(axis="x", color="0.9", linewidth=0.5)
    return _finished(figure, "Duration (ms)", "", by, groups)


def _panels(rows: pl.DataFrame, *, apart: bool, height: float) -> tuple[Figure, list[tuple[Axes, pl.DataFrame]]]:
    """A panel for each speaker, since hertz do not compare between them, unless they are too many."""
    speakers = rows["speaker"].n_unique()
    if not (apart and 1 < speakers <= _MOST_PANELS):
        figure = Figure((5, 5 * height), layout="constrained")
        axes = figure.subplots()
        axes.set_title(f"{speakers:,} speakers" if apart and speakers > 1 else "")
        return figure, [(axes, rows)]
    across = 2 if speakers in (2, 4) else 3
    down = ceil(speakers / across)
    figure = Figure((6.9, 0.5 + 6.9 / across * height * down), layout="constrained")
    cells = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
    for n in range(speakers, len(cells)):
        cells[n].remove()
        cells[n - across].tick_params(labelbottom=True)
    panels = []
    for axes, ((speaker,), part) in zip(cells, _each(rows, "speaker"), strict=False):
        axes.set_title(f"{_cut(speaker or 'unknown speaker')} ({count(part['id'].n_unique(), 'token')})")
        panels.append((axes, part))
    return figure, panels


def _finished(figure: Figure, x: str, y: str, by: str | None, groups: Sequence[str]) -> Figure:
    if len(figure.axes) == 1:
        figure.axes[0].set(xlabel=x, ylabel=y)
    else:
        figure.supxlabel(x)
        figure.supylabel(y)
    if by:
        lines = [Line2D([], [], color=_COLOURS[n], linestyle=_DASHES[n]) for n in range(len(groups))]
        figure.legend(lines, map(_cut, groups), title=by.rpartition(".")[2], loc="outside right upper")
    return figure


def _each(rows: pl.DataFrame, *keys: str) -> Iterator[tuple[Any, pl.DataFrame]]:
    return iter(rows.sort(keys, maintain_order=True).group_by(keys, maintain_order=True))


def _groups(rows: pl.DataFrame) -> list[str]:
    return sorted(rows["group"].unique())


def _commonest(rows: pl.DataFrame, figure: Figure) -> list[str]:
    """As many labels as fit. The figure says so if that is not all."""
    labels = rows["label"].value_counts().sort("count", "label", descending=[True, False])["label"].to_list()
    if len(labels) > _MOST_LABELS:
        figure.suptitle(f"The {_MOST_LABELS} commonest of {len(labels):,} labels", size=8)
    return labels[:_MOST_LABELS]


def _cut(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())[:24] or "(empty)"


def _ellipse(points: NDArray[Any], **style: Any) -> Ellipse:
    variances, directions = np.linalg.eigh(np.cov(points.T))
    width, height = 2 * np.sqrt(variances.clip(0))
    angle = np.degrees(np.arctan2(directions[1, 0], directions[0, 0]))
    return Ellipse(tuple(points.mean(axis=0)), width, height, angle=angle, **style)


def _median(tracks: Sequence[NDArray[Any]], grid: NDArray[Any]) -> NDArray[Any]:
    """The median track, where at least half of the tokens are voiced."""
    sampled = np.array([np.interp(grid, *track.T) for track in tracks])
    voiced, median = np.isfinite(sampled).mean(axis=0) >= 0.5, np.full(len(grid), np.nan)
    if voiced.any():
        median[voiced] = np.nanmedian(sampled[:, voiced], axis=0)
    return median
