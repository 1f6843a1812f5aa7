"""The rounds of the burst benchmark, as a picture."""

from pathlib import Path
from statistics import median

from matplotlib.figure import Figure

TITLES = {"runs": "Runs delivered a second", "creates": "Creates a second"}


def draw(figures: dict[str, dict[str, list[float]]], path: Path) -> None:
    figure = Figure(figsize=(9, 2.4), layout="constrained")
    for axes, (work, title) in zip(figure.subplots(1, 2), TITLES.items(), strict=True):
        for name, rounds in figures[work].items():
            axes.barh(name, median(rounds), height=0.6, color="#4345c2" if name == "Wakeful" else "#b9b9c3")
            axes.plot(
                rounds,
                [name] * len(rounds),
                "o",
                color="black",
                markersize=3,
                markeredgecolor="white",
                markeredgewidth=0.4,
            )
        axes.set_title(title, loc="left")
        axes.set_xlabel("bar: median; dots: rounds")
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)
