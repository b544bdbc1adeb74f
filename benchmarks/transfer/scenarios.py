"""The three tables: which loads, and who runs them."""

from collections.abc import Callable
from functools import partial

import report
from options import Options

from transfer import contenders
from transfer.load import KIB, MIB, Load
from transfer.processes import Failed

Row = dict[str, Callable[[], float]]

ONE_BUFFER = Load(MIB, working_set=MIB)
BLOCKS = {"1 MiB": Load(MIB), "16 MiB": Load(16 * MIB)}
SCATTERED = {"128 × 4 KiB": Load(4 * KIB, 128)}


def fetch_engines() -> None:
    contenders.build_baton()
    contenders.fetch_engines()
    contenders.fetch_iperf3()


def fetch_ucx() -> None:
    contenders.build_baton()
    contenders.fetch_ucx()


def tcp(options: Options) -> None:
    rows: dict[str, Row] = {}
    for name, load in ({"1 MiB, one buffer": ONE_BUFFER} | BLOCKS | SCATTERED).items():
        rows[name] = {
            "Baton": partial(contenders.baton, "tcp", load, {}),
            "Mooncake": partial(contenders.mooncake, load),
            "NIXL": partial(contenders.nixl, "tcp", load),
        }
        if load.pieces == 1:
            rows[name]["iperf3"] = lambda: max(
                contenders.iperf3(1, f"--parallel={streams}") for streams in (1, 2)
            )
        if load == ONE_BUFFER:
            rows[name]["Two iperf3 pairs"] = partial(contenders.iperf3, 2)
            rows[name]["iperf3 --zerocopy"] = partial(
                contenders.iperf3, 1, "--zerocopy"
            )
    compare("transfer-tcp", rows, options.rounds)


def shm(options: Options) -> None:
    rows: dict[str, Row] = {}
    for name, load in (BLOCKS | SCATTERED).items():
        rows[name] = {
            "Baton": partial(contenders.baton, "shm", load, {}),
            "NIXL": partial(contenders.nixl, "sm", load),
        }
        # With small pieces, calling memcpy from Python would cost more than the copy.
        if load.pieces == 1:
            rows[name]["memcpy"] = partial(contenders.memcpy, load)
    compare("transfer-shm", rows, options.rounds)


def ucx(options: Options) -> None:
    segments = contenders.LARGE_SEGMENTS

    def row(transports: str, *settings: dict[str, str]) -> Row:
        perftest = partial(contenders.ucx_perftest, transports, ONE_BUFFER)
        return {
            "Baton": partial(contenders.baton_on_ucx, transports, ONE_BUFFER),
            "ucx_perftest": lambda: max(map(perftest, settings)),
        }

    rows = {
        "TCP": row("tcp", segments | {"UCX_RNDV_SCHEME": "am"}, segments),
        "Shared memory": row("sm", {}),
    }
    compare("transfer-ucx", rows, options.rounds)


def compare(title: str, rows: dict[str, Row], rounds: int) -> None:
    """The order turns with each round. A peer that fails has no figure in that row, and a line below says why."""
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    table = report.Table(title, *columns)
    failures = []
    for name, row in rows.items():
        cells: dict[str, list[float]] = {column: [] for column in row}
        for turn in range(rounds):
            order = list(cells)
            first = turn % len(order)
            for column in order[first:] + order[:first]:
                try:
                    cells[column].append(row[column]())
                except Failed as failure:
                    if column == "Baton":
                        raise RuntimeError(
                            f"Baton failed on {name}: {failure}"
                        ) from failure
                    failures.append(f"{column} did not run on {name}: {failure}")
                    del cells[column]
        table.row(f"{name}, GB/s", *(cells.get(column, []) for column in columns))
    for line in failures:
        print(f"\n{line}", flush=True)
