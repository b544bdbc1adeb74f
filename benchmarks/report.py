"""Prints measurements as Markdown tables, and keeps them as JSON for the plot."""

import json
from pathlib import Path
from statistics import median

RESULTS = Path(__file__).resolve().parent.parent / "target" / "benchmark-results"


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def spread(values: list[float]) -> str:
    """The median, with the least and the greatest."""
    if min(values) == max(values):
        return number(values[0])
    return f"{number(median(values))} ({number(min(values))}–{number(max(values))})"


class Table:
    """Each cell holds one value a round. With `ratios`, every later column also shows the first one's ratio to it."""

    def __init__(self, name: str, *columns: str, ratios: bool = True) -> None:
        self.name = name
        self.columns = columns
        self.ratios = ratios
        self.rows: dict[str, dict[str, list[float]]] = {}
        print(f"\n{name}\n\n| | {' | '.join(columns)} |")
        print("|---" * (1 + len(columns)) + "|", flush=True)

    def rows_of(self, outcomes: list[list[dict[str, float]]]) -> None:
        """A row for each figure, from each column's figures in each round."""
        for figure in outcomes[0][0]:
            self.row(
                figure, *[[each[figure] for each in rounds] for rounds in outcomes]
            )

    def row(self, name: str, *cells: list[float]) -> None:
        """Element i of every cell is from the same round, so a ratio compares like conditions. Empty is not measured."""
        texts = [spread(cell) if cell else "–" for cell in cells]
        for column, cell in enumerate(cells):
            if self.ratios and column and cell and cells[0] and all(cell):
                ratios = [a / b for a, b in zip(cells[0], cell, strict=True)]
                texts[column] += f"<br>**×{spread(ratios).replace(' (', '** (')}"
                texts[column] += "" if texts[column].endswith(")") else "**"
        print(f"| {name} | {' | '.join(texts)} |", flush=True)
        self.rows[name] = dict(zip(self.columns, cells, strict=True))
        RESULTS.mkdir(parents=True, exist_ok=True)
        (RESULTS / f"{self.name}.json").write_text(json.dumps(self.rows))
