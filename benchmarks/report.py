"""Prints measurements as rows of a Markdown table."""

from statistics import median


def spread(values: list[float]) -> str:
    """The median, with the least and the greatest."""
    return f"{median(values):.4g} ({min(values):.4g}–{max(values):.4g})"


def heading(first: str, second: str) -> None:
    print(f"\n| | {first} | {second} | Ratio |\n|---|---|---|---|", flush=True)


def row(name: str, first: list[float], second: list[float]) -> None:
    """Element i of both lists is from the same round, so each ratio compares like conditions."""
    ratios = [round(a / b, 3) for a, b in zip(first, second, strict=True)]
    print(
        f"| {name} | {spread(first)} | {spread(second)} | {spread(ratios)} |",
        flush=True,
    )
