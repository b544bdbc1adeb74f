"""memcpy, Mooncake Transfer Engine and NIXL behind one face. Each batch is prepared once, outside the timed passes."""

import ctypes
import importlib
import os
import time
from typing import Any, Protocol

from transfer.load import IN_FLIGHT, Load, Memory

DOZE_SECONDS = 0.001


class Engine(Protocol):
    def introduce(self) -> Any:
        """What the writer needs to reach this side."""

    def prepare(self, target: Any, address: int, load: Load) -> list[Any]:
        """One entry for each of the load's batches."""

    def start(self, batch: Any) -> Any: ...

    def wait(self, started: Any) -> None: ...


def require(status: int, what: str) -> None:
    if status != 0:
        raise RuntimeError(f"{what} returned {status}")


class Memcpy:
    """The C library's copy, within one process."""

    def __init__(self, memory: Memory, is_target: bool) -> None:
        self.address = memory.address
        self.copy: Any = ctypes.memmove

    def introduce(self) -> Any:
        return None

    def prepare(self, target: Any, address: int, load: Load) -> list[Any]:
        return [
            [(address + offset, self.address + offset, load.size) for offset in offsets]
            for offsets in load.batches()
        ]

    def start(self, batch: Any) -> Any:
        for arguments in batch:
            self.copy(*arguments)

    def wait(self, started: Any) -> None:
        pass


class SteppedMemcpy(Memcpy):
    """In the steps that Baton takes."""

    def __init__(self, memory: Memory, is_target: bool) -> None:
        super().__init__(memory, is_target)
        self.copy = ctypes.CDLL(os.environ["STEPS_LIBRARY"]).copy_in_steps
        self.copy.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t]


class Mooncake:
    def __init__(self, memory: Memory, is_target: bool) -> None:
        self.address = memory.address
        self.engine = importlib.import_module("mooncake.engine").TransferEngine()
        require(
            self.engine.initialize("127.0.0.1", "P2PHANDSHAKE", "tcp", ""), "initialize"
        )
        require(self.engine.register_memory(memory.address, memory.size), "register")

    def introduce(self) -> Any:
        return f"127.0.0.1:{self.engine.get_rpc_port()}"

    def prepare(self, target: Any, address: int, load: Load) -> list[Any]:
        return [
            (
                target,
                [self.address + offset for offset in offsets],
                [address + offset for offset in offsets],
                [load.size] * load.pieces,
            )
            for offsets in load.batches()
        ]

    def start(self, batch: Any) -> Any:
        started = self.engine.batch_transfer_async_write(*batch)
        if started == 0:
            raise RuntimeError("Mooncake refused a batch")
        return started

    def wait(self, started: Any) -> None:
        require(self.engine.get_batch_transfer_status([started]), "a batch")


class DozingMooncake(Mooncake):
    """Sleeps between looks, where the batch calls spin and take a core. Only single blocks can be watched so."""

    def start(self, batch: Any) -> Any:
        target, [source], [destination], [size] = batch
        started = self.engine.transfer_submit_write(target, source, destination, size)
        if started == 0:
            raise RuntimeError("Mooncake refused a block")
        return started

    def wait(self, started: Any) -> None:
        while (status := self.engine.transfer_check_status(started)) == 0:
            time.sleep(DOZE_SECONDS)
        if status < 0:
            raise RuntimeError(f"a block returned {status}")


class Nixl:
    def __init__(self, memory: Memory, is_target: bool) -> None:
        nixl = importlib.import_module("nixl_cu12")
        self.address = memory.address
        # The writer drives UCX by asking after its batches. A progress thread beside it would halve its speed.
        config = nixl.nixl_agent_config(enable_prog_thread=is_target)
        self.agent = nixl.nixl_agent("target" if is_target else "writer", config)
        self.agent.register_memory([(memory.address, memory.size, 0, "")], "DRAM")

    def introduce(self) -> Any:
        return self.agent.get_agent_metadata()

    def prepare(self, target: Any, address: int, load: Load) -> list[Any]:
        name = self.agent.add_remote_agent(target)

        def blocks(base: int, offsets: list[int]) -> Any:
            return self.agent.get_xfer_descs(
                [(base + offset, load.size, 0) for offset in offsets], "DRAM"
            )

        # A handle cannot be in flight twice, so a small working set needs several for each batch.
        batches = load.batches()
        return [
            self.agent.initialize_xfer(
                "WRITE", blocks(self.address, offsets), blocks(address, offsets), name
            )
            for offsets in batches * -(-IN_FLIGHT // len(batches))
        ]

    def start(self, batch: Any) -> Any:
        if self.agent.transfer(batch) == "ERR":
            raise RuntimeError("NIXL refused a batch")
        return batch

    def wait(self, started: Any) -> None:
        while (state := self.agent.check_xfer_state(started)) == "PROC":
            pass
        if state != "DONE":
            raise RuntimeError("A batch of NIXL's failed")
