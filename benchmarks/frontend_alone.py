"""The frontend on a stub worker, beside a direct connection to that stub."""

import os
import re
import resource
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from statistics import quantiles

import report
import servers
import stub_load
from options import Options
from stub_load import Load, Stream

# So many get most of the compiling done.
WARM_UPS = 5
WARM_UP = Load(requests=2500, per_second=250, tokens=8, gap_ms=5)
STEADY = Load(requests=1000, per_second=100, tokens=16, gap_ms=20)
CROWD = Load(requests=2000, per_second=400, tokens=75, gap_ms=200)
MIB = 1 << 20


def stub_worker() -> AbstractContextManager[int]:
    program = servers.ROOT / "benchmarks" / "stub_worker.py"
    return servers.serving([sys.executable, str(program)], {})


def frontend(stub: int) -> AbstractContextManager[int]:
    settings = {
        "JAVA_OPTS": f"-Xmx256m {os.environ.get('JAVA_OPTS', '')}",
        "BATON_DISCOVERY_URLS": f"http://127.0.0.1:{stub}",
    }
    command = [str(servers.ROOT / "scripts" / "baton"), "frontend"]
    return servers.serving(command, settings, "--server.port=")


def metric(port: int, name: str, label: str = "") -> float:
    """The sum of the frontend's series of that name which have that label."""
    page = servers.get(port, "/actuator/prometheus").decode()
    series = re.findall(rf"^{name}(\{{.*\}})? (\S+)$", page, re.MULTILINE)
    return sum(float(value) for labels, value in series if label in labels)


def first_tokens(streams: list[Stream]) -> list[float]:
    return [(each.arrivals[0] - each.sent) / 1e6 for each in streams]


def later_tokens(streams: list[Stream]) -> list[float]:
    return [
        (arrived - left) / 1e6
        for each in streams
        for left, arrived in zip(each.departures[1:], each.arrivals[1:], strict=True)
    ]


def all_open_seconds(streams: list[Stream]) -> float:
    """From the last stream's first token until the first stream's last."""
    begun = max(each.arrivals[0] for each in streams)
    seconds = (min(each.arrivals[-1] for each in streams) - begun) / 1e9
    if seconds <= 0:
        raise RuntimeError(f"The {len(streams)} streams were never open together")
    return seconds


def compare(
    table: report.Table,
    name: str,
    delays: Callable[[list[Stream]], list[float]],
    rounds: list[list[list[Stream]]],
) -> None:
    """A round has the direct streams, and then the frontend's."""
    for percent in (50, 99):
        direct, through = (
            [quantiles(delays(streams), n=100)[percent - 1] for streams in column]
            for column in zip(*rounds, strict=True)
        )
        added = [a - b for a, b in zip(through, direct, strict=True)]
        table.row(f"{name}, p{percent}, ms", direct, added)


def run(options: Options) -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with stub_worker() as stub, frontend(stub) as port:
        for _ in range(WARM_UPS):
            stub_load.run(port, WARM_UP, direct=False)

        def in_turn(load: Load) -> list[list[Stream]]:
            return [stub_load.run(p, load, p == stub) for p in (stub, port)]

        table = report.Table("frontend", "Direct", "The frontend adds", ratios=False)
        rounds = [in_turn(STEADY) for _ in range(options.rounds)]
        compare(table, "First token", first_tokens, rounds)
        compare(table, "Each later token", later_tokens, rounds)
        crowd = in_turn(CROWD)
        compare(table, "Each later token of 2,000 streams", later_tokens, [crowd])

        table = report.Table("frontend_crowd", "The frontend", ratios=False)
        table.row("All 2,000 streaming together, s", [all_open_seconds(crowd[1])])
        heap = metric(port, "jvm_memory_committed_bytes", 'area="heap"')
        table.row("Heap taken, of 256 MiB", [heap / MIB])
