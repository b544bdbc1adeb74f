"""What the command line chose, for every scenario."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    model: str
    threads: int
    rounds: int


@dataclass(frozen=True)
class Scenario:
    """`fetch` runs first, with a network, and may run twice. `run` has only loopback."""

    run: Callable[[Options], None]
    fetch: Callable[[], object] = lambda: None
    needs_model: bool = True
