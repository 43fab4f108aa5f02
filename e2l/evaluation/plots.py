from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from e2l.errors import InputError
from e2l.evaluation.measures import DEEPEST, Evaluation


def plot_curves(evaluations: Mapping[str, Evaluation], path: Path) -> None:
    """Precision, recall and F1 at k, with a line for each method."""
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    ks = range(1, DEEPEST + 1)
    for axes, measure in zip(
        figure.subplots(1, 3, sharey=True), ("Precision", "Recall", "F1"), strict=True
    ):
        for method, found in evaluations.items():
            axes.plot(ks, getattr(found, measure.lower()), marker=".", label=method)
        axes.set(title=f"{measure} at k", xlabel="k", xticks=ks, ylim=(0, 1.02))
        axes.grid(alpha=0.3)
    figure.axes[1].legend(frameon=False, loc="lower right")
    try:
        figure.savefig(path, dpi=110)
    except ValueError as error:
        raise InputError(f"Cannot draw {path}: {error}") from error
