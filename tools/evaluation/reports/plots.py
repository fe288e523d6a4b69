"""Result rows as SVG plots."""

import io
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter
from matplotlib.transforms import Bbox

from tools.evaluation.matching import precision_recall_f1
from tools.evaluation.reports.tables import Row, distinct, groups, mean_cpu_ms, summed

Arguments = ParamSpec("Arguments")
Line = tuple[Sequence[Any], Sequence[float]]

_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"]
_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(linestyle=["-", "--", ":", "-."]) * cycler(color=_COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "font.size": 10,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "edge",  # The same figures then give the same file.
}


def _plot(draw: Callable[Concatenate[Axes, Arguments], None]) -> Callable[Arguments, str]:
    @wraps(draw)
    def as_svg(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> str:
        with matplotlib.rc_context(_STYLE):
            figure = Figure((6.8, 4.2), layout="constrained")
            draw(figure.subplots(), *arguments, **keywords)
            text = io.StringIO()
            figure.savefig(text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        return text.getvalue()

    return as_svg


def _lines(axes: Axes, lines: Mapping[str, Line], **labels: str) -> None:
    for name, (x, y) in lines.items():
        axes.plot(x, y, marker="o", markersize=3, label=name)
    axes.set(ylim=(0, 1.02), **labels)
    if lines:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=9 if len(lines) < 16 else 7)


@_plot
def against_time(axes: Axes, points: Mapping[str, tuple[float, float]], title: str, measure: str) -> None:
    """Named points of CPU milliseconds and a share."""
    times, shares = np.array(list(points.values())).T
    times = times.clip(0.01)
    axes.scatter(times, shares, color=_COLOURS[0], zorder=3)
    axes.set(xscale="log", xlim=(times.min() / 1.6, times.max() * 2.6), ylim=(0, 1.02))
    axes.set(title=title, xlabel="CPU milliseconds a picture", ylabel=measure)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure = axes.get_figure(root=True)
    assert figure
    figure.draw_without_rendering()
    taken = [axes.transData.transform(point) for point in zip(times, shares, strict=True)]
    boxes = [Bbox([centre - 4, centre + 4]) for centre in taken]
    for name, point in zip(points, zip(times, shares, strict=True), strict=True):
        # The first place around the point where the name covers nothing.
        for x, y in [(6, 0), (-6, 0), (3, 9), (3, -9), (-3, 9), (-3, -9), (6, 0)]:
            side = "left" if x > 0 else "right"
            label = axes.annotate(
                name, point, (x, y), textcoords="offset points", ha=side, va="center", size=9
            )
            if not label.get_window_extent().count_overlaps(boxes):
                break
            label.remove()
        else:
            axes.add_artist(label)
        boxes.append(label.get_window_extent())


def reads_against_time(rows: Sequence[Row]) -> str:
    points = {}
    for reader in distinct(rows, "reader"):
        mine = [row for row in rows if row["reader"] == reader]
        total = summed(mine)
        points[reader] = mean_cpu_ms(mine), total["right"] / (total["codes"] or 1)
    return against_time(points, "Reads against time", "Codes read")


@_plot
def reads_against_modules(axes: Axes, rows: Sequence[Row]) -> None:
    ranges = {name: each for name, each in groups(rows, "by_pixels_per_module").items() if name != "unknown"}
    lines = {}
    for reader in distinct(rows, "reader"):
        totals = [summed(each[reader]) for each in ranges.values()]
        lines[reader] = list(ranges), [total["right"] / (total["codes"] or 1) for total in totals]
    _lines(axes, lines, title="Read rate against module size", xlabel="Pixels a module", ylabel="Codes read")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


@_plot
def against_iou(axes: Axes, rows: Sequence[Row], share: str = "f1") -> None:
    lines = {}
    for reader in distinct(rows, "reader"):
        mine = [row for row in rows if row["reader"] == reader]
        codes, regions = summed(mine, ("codes", "regions")).values()
        matched = [sum(row["by_iou"][iou]["matched"] for row in mine) for iou in mine[0]["by_iou"]]
        index = ("precision", "recall", "f1").index(share)
        lines[reader] = (
            [float(iou) for iou in mine[0]["by_iou"]],
            [precision_recall_f1(count, regions, codes)[index] for count in matched],
        )
    name = share.capitalize()
    _lines(axes, lines, title=f"{name} against IoU", xlabel="Least IoU of a match", ylabel=name)


@_plot
def shrunk_codes(axes: Axes, rows: Sequence[Row]) -> None:
    lines = {}
    for reader in distinct(rows, "reader"):
        mine = [row for row in rows if row["reader"] == reader]
        lines[reader] = [row["pixels_per_module"] for row in mine], [row["share"] for row in mine]
    _lines(
        axes, lines, title=f"Shrunk {rows[0]['kind']} codes", xlabel="Pixels a module", ylabel="Codes read"
    )
    axes.yaxis.set_major_formatter(PercentFormatter(1))
