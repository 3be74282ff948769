"""What separates a user's source from their target."""

import matplotlib.pyplot as plt
import numpy as np

from dareport.plots.style import GREY
from dareport.plots.text import domain_bars
from lib.experiments.comparison import Comparison
from lib.experiments.kind import SHOWN

LONGEST_NAME = 30


def row_name(found: Comparison) -> str:
    """What the rates of words are counted in."""
    return "tokens" if found.task.pool.unit == "sentences" else "documents"


def separating(found: Comparison) -> np.ndarray:
    """The columns of a table, or the words and other features of text, that differ most."""
    if len(found.columns):
        ax, first = plt.subplots(figsize=(6.5, 4))[1], found.columns.head(SHOWN)
        ax.barh(range(len(first)), first, color=GREY)
        names = [str(name)[:LONGEST_NAME] for name in first.index]
        ax.set_yticks(range(len(first)), names, parse_math=False)
        ax.set(xlim=(0, 2), xlabel="Distance along this column alone", title="Columns")
        ax.invert_yaxis()
        return np.array([ax])
    _, axes = plt.subplots(1, 2, figsize=(9, 4))
    for ax, rates, title in zip(axes, (found.words, found.features), ("Words", "Other features")):
        shown = rates[["source", "target"]].rename(index=lambda name: name[:LONGEST_NAME])
        domain_bars(shown, f"Occurrences in 1,000 {row_name(found)}", title, ax)
    return axes
