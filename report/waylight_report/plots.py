"""Figures in the reports' one style."""

from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

BLUE, ORANGE, GREEN, PURPLE, BAD, MUTED = "#1f6fb2", "#e08a1e", "#2e9470", "#8560b5", "#c8372d", "#9aa3ad"
WIDTH_INCHES = 9.5

mpl.rcParams.update(
    {
        "axes.axisbelow": True,
        "axes.grid": True,
        "axes.prop_cycle": f"cycler(color={[BLUE, ORANGE, GREEN, PURPLE, BAD, MUTED]})",
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 10,
        "font.size": 9,
        "grid.color": "#e6e9ec",
        "legend.frameon": False,
        "text.parse_math": False,  # users' names stay text
    }
)


def new_figure(rows: int, columns: int, height: float = 3.0, **options: Any) -> tuple[Figure, list[Any]]:
    """A figure as wide as the page, and its axes in reading order."""
    figure = Figure(figsize=(WIDTH_INCHES, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **options).flat)
