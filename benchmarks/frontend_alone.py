"""The frontend on a stub worker, beside a direct connection to that stub."""

import os
import re
import resource
import sys
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import quantiles

import report
import servers
import stub_load
from options import Options
from stub_load import Load, Stream

# What run-local.sh adds to the flags of scripts/baton.
LAUNCHER_FLAGS = "-XX:TieredStopAtLevel=1"
WARM_UP = Load(requests=3000, per_second=300, tokens=8, gap_ms=5)
STEADY = Load(requests=1000, per_second=100, tokens=16, gap_ms=20)
CROWD = Load(requests=2000, per_second=400, tokens=75, gap_ms=200)
MIB = 1 << 20


@contextmanager
def stub_and_frontend() -> Iterator[tuple[int, int]]:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    stub_command = [sys.executable, str(servers.ROOT / "benchmarks" / "stub_worker.py")]
    baton = str(servers.ROOT / "scripts" / "baton")
    command = ["sh", "-c", 'exec "$0" frontend "--server.port=$2"', baton]
    with servers.serving(stub_command, {}) as stub:
        settings = {
            "JAVA_OPTS": f"{LAUNCHER_FLAGS} -Xmx256m {os.environ.get('JAVA_OPTS', '')}",
            "BATON_DISCOVERY_URLS": f"http://127.0.0.1:{stub}",
        }
        with servers.serving(command, settings) as frontend:
            yield stub, frontend


def metric(port: int, name: str, label: str = "") -> float:
    """The sum of the frontend's series of that name which have that label."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(
        f"http://127.0.0.1:{port}/actuator/prometheus", timeout=30
    ) as page:
        series = re.findall(
            rf"^{name}(\{{.*\}})? (\S+)$", page.read().decode(), re.MULTILINE
        )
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
    rounds: list[tuple[list[Stream], list[Stream]]],
) -> None:
    for percent in (50, 99):
        through, direct = (
            [quantiles(delays(streams), n=100)[percent - 1] for streams in side]
            for side in zip(*rounds, strict=True)
        )
        added = [a - b for a, b in zip(through, direct, strict=True)]
        table.row(f"{name}, p{percent}, ms", through, direct, added)


def run(options: Options) -> None:
    with stub_and_frontend() as (stub, frontend):

        def both(load: Load) -> tuple[list[Stream], list[Stream]]:
            return stub_load.run(frontend, load, False), stub_load.run(stub, load, True)

        stub_load.run(frontend, WARM_UP, direct=False)
        table = report.Table("frontend", "Frontend", "Direct", "Added", ratios=False)
        rounds = [both(STEADY) for _ in range(options.rounds)]
        compare(table, "First token", first_tokens, rounds)
        compare(table, "Each later token", later_tokens, rounds)

        rounds = [both(CROWD)]
        compare(table, "Each later token of 2,000 streams", later_tokens, rounds)
        through, direct = ([all_open_seconds(side)] for side in rounds[0])
        table.row("All 2,000 streaming together, s", through, direct, [])
        heap = metric(frontend, "jvm_memory_committed_bytes", 'area="heap"')
        table.row("Heap taken from the system, MiB", [heap / MIB], [], [])
