"""Loads that have only prompts to read, or only answers to write: what the JVM costs, and what lending is for."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager

import loads
import report
import servers
import setups
from options import Options

LOADS = {
    "One prompt": loads.throughput(1, 1024, 1),
    "Four prompts": loads.throughput(4, 512, 1),
    "One stream": loads.throughput(1, 32, 200),
    "Eight streams": loads.throughput(8, 32, 96),
}

# Streams first, since a prefill worker is not lent within 5 s of a long prompt.
SEVERAL_REQUESTS = ("Eight streams", "Four prompts")


def compare(
    name: str, starts: setups.Starts, rounds: int, rows: Iterable[str] = LOADS
) -> None:
    """Tokens a second."""
    with setups.started(starts) as every:
        table = report.Table(name, *every)
        for row in rows:
            table.row(row, *setups.in_turns(every, rounds, LOADS[row]))


def one_worker(options: Options) -> None:
    """A lone worker, and llama-server with as many threads."""
    model, threads = options.model, options.threads
    starts: setups.Starts = {"Baton": [servers.baton(model, threads, prefill=0)]}
    compare("one-worker", starts | setups.both_caches(model, threads), options.rounds)


def lent_cores(options: Options) -> None:
    """The launcher's stack as it comes, and a lone worker that has all the cores."""
    model, threads = options.model, options.threads
    starts: setups.Starts = {"Baton": [servers.baton(model, threads)]}
    starts |= setups.both_caches(model, 2 * threads)
    starts["One worker"] = [servers.baton(model, 2 * threads, prefill=0)]
    compare("lent-cores", starts, options.rounds)


def lent_workers(options: Options) -> None:
    """Each worker, and each replica, on cores of its own, as on two hosts."""
    model, threads = options.model, options.threads
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2 * threads:
        raise RuntimeError(f"Two hosts of {threads} threads need {2 * threads} cores")
    hosts = [
        ["taskset", "--cpu-list", ",".join(map(str, share))]
        for share in (cpus[:threads], cpus[threads : 2 * threads])
    ]
    settings = {
        "BATON_MODEL": model,
        "BATON_ENGINE_THREADS": str(threads),
        "BATON_WORKER_LEND_CORES": "false",
        "BATON_QUICK_START": "1",
    }
    workers = dict(zip(("prefill", "decode"), hosts, strict=True))

    def replicas(*flags: str) -> list[AbstractContextManager[int]]:
        return [
            servers.llama_server(model, threads, *flags, prefix=prefix)
            for prefix in hosts
        ]

    starts: setups.Starts = {
        "Baton": [servers.baton_on(workers, settings)],
        "Two replicas, a cache for each slot": replicas(*setups.OWN_CACHES),
        "Two replicas, one cache": replicas(*setups.SLOTS),
    }
    compare("lent-workers", starts, options.rounds, SEVERAL_REQUESTS)
