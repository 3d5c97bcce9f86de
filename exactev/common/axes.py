"""The matplotlib axes of any plot, with their labels and colours."""

from importlib import import_module
from typing import Any

from exactev.common.extras import needing_extra
from exactev.errors import InvalidInput

FIGURE = {"figsize": (7.2, 4.6), "layout": "constrained"}
CURVE = "#222222"
SIDE_COLOURS = {"H1": "#0072B2", "H2": "#D55E00", "maximum": CURVE}  # from Okabe and Ito's colour-blind safe palette
_LONGEST_LABEL = 48


def matplotlib_module(module: str) -> Any:
    with needing_extra("plot", "a plot"):
        return import_module(f"matplotlib.{module}")


def check_axes(ax: Any) -> None:
    if not isinstance(ax, matplotlib_module("axes").Axes | None):
        raise InvalidInput(f"ax must be one matplotlib Axes, as from plt.subplots(), not a {type(ax).__name__}")


def axes_for(ax: Any) -> Any:
    """The axes that the user gave, or new ones."""
    check_axes(ax)
    return matplotlib_module("pyplot").subplots(**FIGURE)[1] if ax is None else ax


def shortened(text: str, longest: int = _LONGEST_LABEL) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def label_axes(ax: Any, x_label: str, y_label: str) -> None:
    ax.set_xlabel(shortened(x_label), parse_math=False)
    ax.set_ylabel(shortened(y_label), parse_math=False)
