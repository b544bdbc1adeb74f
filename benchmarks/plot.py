"""Draws the README's plot from the results that the agents scenario left."""

import json
import subprocess
import sys
from statistics import median
from typing import Any

import report
import servers
from options import Options

MATPLOTLIB = "matplotlib==3.11.2"
HOME = servers.CACHE / "plots" / f"{MATPLOTLIB}-{sys.implementation.cache_tag}"
OURS, THEIRS = "#d9541e", "#8a94a0"

# Rows of the agents' table, and their titles.
PANELS = {
    "Goodput, requests a minute": "Timely answers a minute (more is better)",
    "Longest gap, ms": "Longest gap in a stream, ms (less is better)",
}


def fetch() -> None:
    if not (HOME / "installed").exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade"]
        subprocess.run(
            [*pip, f"--target={HOME}", MATPLOTLIB], stdout=sys.stderr, check=True
        )
        (HOME / "installed").touch()


def draw(axes: Any, cells: dict[str, list[float]], title: str) -> None:
    """A bar for each median, and a line from the least to the greatest."""
    for place, (name, values) in enumerate(cells.items()):
        axes.barh(place, median(values), color=OURS if name == "Baton" else THEIRS)
        axes.hlines(place, min(values), max(values), color="black", linewidth=1)
        axes.text(max(values), place, f" {report.number(median(values))}", va="center")
    axes.set_yticks(range(len(cells)), list(cells))
    axes.invert_yaxis()
    axes.margins(x=0.15)
    axes.set_title(title, loc="left", fontsize="medium")
    axes.spines[["top", "right"]].set_visible(False)


def run(_: Options) -> None:
    sys.path.insert(0, str(HOME))
    from matplotlib.figure import Figure

    results = report.RESULTS / "agents.json"
    if not results.exists():
        raise RuntimeError("there is nothing to draw until agents has run")
    rows = json.loads(results.read_text())
    figure = Figure(figsize=(10, 2), layout="constrained")
    for axes, (row, title) in zip(figure.subplots(1, 2), PANELS.items(), strict=True):
        draw(axes, rows[row], title)
    path = servers.ROOT / "docs" / "images" / "agents.png"
    figure.savefig(path, dpi=100, metadata={"Software": None})
    print(f"Drew {path}")
