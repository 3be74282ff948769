"""Pictures of the A-distance, and of how well it is estimated."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.stats import norm

from dareport.exact import Region
from dareport.plots import style

ESTIMATES = {"paper": style.ORANGE, "convex": style.PURPLE, "searched": style.GREEN}


def two_gaussians(shift: float, spread: float, regions: Sequence[Region]) -> np.ndarray:
    """N(0, 1) and N(shift, spread²), with the best half-line and the best interval shaded."""
    _, axes = plt.subplots(1, 2, figsize=(8, 3), sharey=True, layout="none")
    axes[0].figure.subplots_adjust(0.08, 0.16, 0.99, 0.9, wspace=0.08)  # quick, for a slider
    z = np.linspace(-7, 7, 400)
    for ax, name, region in zip(axes, ("half-line", "interval"), regions):
        inside = (region.low < z) & (z <= region.high)
        for label, density, colour in (
            ("source", norm.pdf(z), style.SOURCE),
            ("target", norm.pdf(z, shift, spread), style.TARGET),
        ):
            ax.plot(z, density, color=colour, label=label)
            ax.fill_between(z, density, where=inside, color=colour, alpha=0.25, lw=0)
        ax.set(xlabel="z", xticks=[-5, 0, 5], ylim=(0, 0.85))
        ax.set_title(f"Best {name}: distance {region.distance:.2f}", y=1)
    axes[0].set_ylabel("density")
    axes[0].legend(loc="upper left")
    return axes


def two_samples(ax: Axes, source: np.ndarray, target: np.ndarray, title: str) -> Axes:
    """Two samples in the plane, in the domains' colours and markers."""
    ax.scatter(
        source[:, 0], source[:, 1], s=9, c=style.SOURCE, marker=style.SOURCE_MARKER, label="source"
    )
    ax.scatter(target[:, 0], target[:, 1], s=12, c="none", ec=style.TARGET, label="target")
    ax.set(title=title, xlabel="$z_1$", ylabel="$z_2$", aspect="equal")
    ax.set(xlim=(-4, 4), ylim=(-4, 4))
    return ax


def half_plane(ax: Axes, region: Region) -> Axes:
    """Shade a half-plane, without changing the view."""
    normal = np.array(region.direction)
    corners = [region.low, 0] + 100 * np.array([[0, -1], [0, 1], [1, 1], [1, -1]])
    outline = corners @ [normal, [-normal[1], normal[0]]]
    ax.fill(*outline.T, fc="0.9", ec=style.BLACK, zorder=0)
    return ax


def half_planes(cases: Mapping[str, tuple[np.ndarray, np.ndarray, Region]]) -> np.ndarray:
    """A panel for each pair of samples, with a half-plane shaded."""
    figure, axes = plt.subplots(1, len(cases), figsize=(9, 3.4), sharey=True)
    for ax, (name, (source, target, region)) in zip(axes, cases.items()):
        half_plane(two_samples(ax, source, target, f"{name}: {region.distance:.2f}"), region)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return axes


def shattering() -> np.ndarray:
    """The eight subsets that half-planes cut from three points, and one of four that none does."""
    _, axes = plt.subplots(3, 3, figsize=(5.4, 5))
    angles = np.radians([90, 210, 330])
    triangle = np.column_stack([np.cos(angles), np.sin(angles)])
    square = 0.8 * np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])
    subsets = [*sorted(product([False, True], repeat=3), key=sum), (True, False, True, False)]
    for ax, inside in zip(axes.flat, subsets):
        points = triangle if len(inside) == 3 else square
        ax.scatter(*points.T, s=70, c=np.where(inside, "k", "w"), ec="k")
        ax.set(xlim=(-1.7, 1.7), ylim=(-1.5, 1.7), xticks=[], yticks=[])
        ax.spines[:].set(visible=True, color="0.8")
        if points is triangle:
            normal = points[list(inside)].sum(axis=0) if sum(inside) in (1, 2) else [0, 1]
            low = [1.35, 0.25, -0.25, -1.05][sum(inside)]
            half_plane(ax, Region(0, low, np.inf, tuple(normal)))
    axes[2, 2].text(0, 1.3, "no line does this", ha="center", color=style.VERMILION)
    axes[0, 0].figure.suptitle("Half-planes shatter three points, but never four")
    return axes


def luck(distances: pd.DataFrame) -> Axes:
    """The sample distance of each class of sets (a column) against the samples' size."""
    _, ax = plt.subplots(figsize=(6.5, 3.6))
    colours = [style.GREEN, style.PURPLE, style.GREY]
    for (name, values), colour, nudge in zip(distances.items(), colours, (5, -5, 0)):
        ax.loglog(values, "o-", color=colour)
        style.label_point(ax, values.index[-1], values.iloc[-1], str(name), colour, dy=nudge)
    ax.minorticks_off()
    ax.set_xticks(distances.index, distances.index)
    ax.set_yticks([0.1, 0.2, 0.5, 1], ["0.1", "0.2", "0.5", "1"])
    ax.set(xlabel="points in each sample, m′", ylabel="mean sample distance")
    ax.set_title("Four times the data about halves the false distance")
    return ax


def losses(functions: Mapping[str, Callable[[np.ndarray], np.ndarray]]) -> Axes:
    """Losses as functions of the margin."""
    _, ax = plt.subplots(figsize=(6, 3.4))
    u = np.linspace(-2, 2, 801)
    for (name, loss), colour in zip(functions.items(), [style.BLACK, style.PURPLE, style.GREEN]):
        ax.plot(u, loss(u), color=colour, label=name)
    ax.set(xlabel="margin u (negative for a mistake)", ylabel="loss ℓ(u)", ylim=(-0.1, 4))
    ax.set_title("A convex loss must keep growing; the sigmoid levels off")
    ax.legend()
    return ax


def shapes(pairs: Mapping[str, tuple[Any, Any]], distances: Mapping[str, float]) -> np.ndarray:
    """A panel for each pair of SciPy distributions on the line."""
    _, axes = plt.subplots(2, 2, figsize=(7.5, 4.4), sharex=True)
    z = np.linspace(-6, 6, 600)
    for ax, (name, pair) in zip(axes.flat, pairs.items()):
        for label, side, colour in zip(("source", "target"), pair, (style.SOURCE, style.TARGET)):
            ax.plot(z, side.pdf(z), color=colour, label=label)
            ax.fill_between(z, side.pdf(z), color=colour, alpha=0.15, lw=0)
        ax.set_title(f"{name.capitalize()}: distance {distances[name]:.2f}")
    plt.setp(axes[1], xlabel="z")
    plt.setp(axes[:, 0], ylabel="density")
    axes[0, 0].legend()
    return axes


def estimates(table: pd.DataFrame) -> np.ndarray:
    """For each shape, the mean and range of each estimate against the number of dimensions."""
    figure, axes = plt.subplots(2, 2, figsize=(7.5, 5), sharex=True, sharey=True)
    for ax, (name, panel) in zip(axes.flat, table.groupby("shape", sort=False)):
        ax.axhline(panel["exact"].iloc[0], ls="--", color=style.BLACK, label="exact", zorder=3)
        for method, colour in ESTIMATES.items():
            found = panel.groupby("dimensions")[method].agg(["mean", "min", "max"])
            ax.semilogx(found["mean"], "o-", color=colour, label=method)
            ax.fill_between(found.index, found["min"], found["max"], color=colour, alpha=0.2, lw=0)
        ax.set_xticks(found.index, found.index)
        ax.minorticks_off()
        ax.set_title(str(name).capitalize())
    plt.setp(axes[1], xlabel="dimensions")
    plt.setp(axes[:, 0], ylabel="A-distance")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper left", ncols=4)
    return axes
