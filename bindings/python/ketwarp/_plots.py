"""Draws results with Matplotlib, which is imported only here. Each function returns its axes."""

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

_MOST_BARS = 40
_MOST_NAMED = 16


def _axes(axes: Any, x: str, y: str) -> Any:
    if axes is None:
        from matplotlib import pyplot

        axes = pyplot.subplots(layout="constrained")[1]
    axes.set(xlabel=x, ylabel=y)
    return axes


def _count_along_x(axes: Any) -> None:
    axes.xaxis.get_major_locator().set_params(integer=True)


def lines(
    axes: Any,
    x: str,
    y: str,
    series: Sequence[tuple[str, ArrayLike, ArrayLike]],
    *,
    is_counted: bool = False,
    log: bool = False,
    **style: Any,
) -> Any:
    axes = _axes(axes, x, y)
    drawn = [axes.plot(xs, ys, **style)[0] for _, xs, ys in series]
    if is_counted:
        _count_along_x(axes)
    if log:
        axes.set_yscale("log")
    if len(series) <= _MOST_NAMED and any(name for name, _, _ in series):
        for text in axes.legend(drawn, [name for name, _, _ in series]).get_texts():
            text.set_parse_math(False)
    return axes


def bars(axes: Any, y: str, heights: Mapping[str, float]) -> Any:
    axes = _axes(axes, "outcome", y)
    names = sorted(sorted(heights, key=lambda name: -heights[name])[:_MOST_BARS])
    axes.bar(range(len(names)), [heights[name] for name in names])
    axes.set_xticks(range(len(names)), names, rotation=90, family="monospace")
    return axes


def landscape(axes: Any, gammas: ArrayLike, betas: ArrayLike, by_beta: ArrayLike) -> Any:
    axes = _axes(axes, "gamma", "beta")
    axes.figure.colorbar(axes.pcolormesh(gammas, betas, by_beta), ax=axes, label="expected value at depth 1")
    return axes
