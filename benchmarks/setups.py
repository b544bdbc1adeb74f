"""Ways to spend the same cores, and the rounds in which they take turns."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import TypeVar

import servers
from client import stream, token_ids

T = TypeVar("T")

# Gives the port for each next request. Taking turns in the client spares the replicas a proxy.
Ports = Iterator[int]
Setups = dict[str, Ports]
Starts = dict[str, list[AbstractContextManager[int]]]

# Enough that no request waits for a slot, all sharing the KV capacity as Baton's do.
SLOTS = ("--parallel", "16", "--kv-unified")

# With a cache for each slot, a step need not pass over the other requests' cells.
OWN_CACHES = ("--parallel", "8")

# A JVM compiles a method after 200 calls, on the cores that are being measured.
WARM_UP_REQUESTS = 250


@contextmanager
def started(starts: Starts) -> Iterator[Setups]:
    """Starts each set-up's servers, and warms them up."""
    with ExitStack() as stack:
        setups: Setups = {}
        for name, replicas in starts.items():
            ports = [stack.enter_context(replica) for replica in replicas]
            for port, length in itertools.product(ports, (256, 48)):
                stream(port, {"prompt": token_ids(f"warm-up {length}", length)}, 24)
            for port, _ in itertools.product(ports, range(WARM_UP_REQUESTS)):
                stream(port, {"prompt": token_ids("warm-up", 1)}, 1)
            setups[name] = itertools.cycle(ports)
        yield setups


def both_caches(model: str, threads: int) -> Starts:
    """llama-server with each kind of KV cache, since which is faster depends on the load."""
    return {
        "llama-server, a cache for each slot": [
            servers.llama_server(model, threads, *OWN_CACHES)
        ],
        "llama-server, one cache": [servers.llama_server(model, threads, *SLOTS)],
    }


def in_turns(
    setups: Setups, rounds: int, measure: Callable[[Ports, int], T]
) -> list[list[T]]:
    """For each set-up, its result in each round. Who goes first changes with the round."""
    results: dict[str, list[T]] = {name: [] for name in setups}
    for number in range(rounds):
        for name in reversed(setups) if number % 2 else setups:
            results[name].append(measure(setups[name], number))
    return list(results.values())
