"""Measures one of the other engines as `transfer.sh bench` measures Baton: warm up, refill, time, compare checksums."""

import os
import sys
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

from transfer.engines import (
    DozingMooncake,
    Engine,
    Memcpy,
    Mooncake,
    Nixl,
    SteppedMemcpy,
)
from transfer.load import IN_FLIGHT, SECONDS, WARM_UP_SECONDS, Load, Memory

Maker = Callable[[Memory, bool], Engine]
ENGINES: dict[str, Maker] = {
    "memcpy": Memcpy,
    "memcpy-stepped": SteppedMemcpy,
    "mooncake": Mooncake,
    "mooncake-dozing": DozingMooncake,
    "nixl": Nixl,
}


def stream(engine: Engine, batches: list[Any], seconds: float) -> float:
    """Batches a second, over that time or one whole round if that takes longer."""
    in_flight: deque[Any] = deque()
    count = 0
    start = time.perf_counter()
    while count < len(batches) or time.perf_counter() - start < seconds:
        if len(in_flight) == IN_FLIGHT:
            engine.wait(in_flight.popleft())
        in_flight.append(engine.start(batches[count % len(batches)]))
        count += 1
    for started in in_flight:
        engine.wait(started)
    return count / (time.perf_counter() - start)


def measure(
    engine: Engine,
    memory: Memory,
    load: Load,
    batches: list[Any],
    target_checksum: Callable[[], int],
) -> None:
    stream(engine, batches, WARM_UP_SECONDS)
    # New contents, so that what the warm-up moved cannot pass the check.
    memory.fill(2)
    rate = stream(engine, batches, SECONDS)
    with ThreadPoolExecutor() as beside:
        theirs = beside.submit(target_checksum)
        if memory.checksum() != theirs.result():
            sys.exit("The bytes differ after the transfer.")
    print(f"GB/s {rate * load.size * load.pieces / 1e9}", flush=True)
    # An engine's own shutdown can wait for its peer, which waits for this process.
    os._exit(0)


def be_target(make: Maker, load: Load, writer: Connection) -> None:
    memory = Memory(load.working_set)
    engine = make(memory, True)
    writer.send((engine.introduce(), memory.address))
    with suppress(EOFError):
        while writer.recv():
            writer.send(memory.checksum())
    os._exit(0)


def main() -> None:
    make, load = ENGINES[sys.argv[1]], Load(*map(int, sys.argv[2:]))
    if make in (Memcpy, SteppedMemcpy):
        memory, target = Memory(load.working_set), Memory(load.working_set)
        engine: Engine = make(memory, False)
        batches = engine.prepare(None, target.address, load)
        measure(engine, memory, load, batches, target.checksum)
        return
    ours, theirs = Pipe()
    if os.fork() == 0:
        ours.close()
        be_target(make, load, theirs)
    theirs.close()

    def ask_for_checksum() -> int:
        ours.send("checksum")
        return int(ours.recv())

    # The target sets itself up meanwhile.
    memory = Memory(load.working_set)
    engine = make(memory, False)
    introduction, address = ours.recv()
    batches = engine.prepare(introduction, address, load)
    measure(engine, memory, load, batches, ask_for_checksum)


if __name__ == "__main__":
    main()
