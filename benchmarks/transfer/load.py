"""What every contender is asked to move."""

import ctypes
import mmap
import random
import zlib
from dataclasses import dataclass

KIB = 1 << 10
MIB = 1 << 20
IN_FLIGHT = 16
SECONDS = 1
WARM_UP_SECONDS = 0.5


@dataclass(frozen=True)
class Load:
    """Batches of `pieces` blocks of `size` bytes, which go round a working set on each side."""

    size: int
    pieces: int = 1
    working_set: int = 256 * MIB

    def batches(self) -> list[list[int]]:
        """Each batch's offsets, as `transfer.sh bench` has them: spread over the working set, last to first."""
        count = self.working_set // (self.size * self.pieces)
        return [
            [(piece * count + batch) * self.size for piece in range(self.pieces)][::-1]
            for batch in range(count)
        ]


class Memory:
    """A working set, in huge pages where the kernel gives them."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.bytes = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
        self.bytes.madvise(mmap.MADV_HUGEPAGE)
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self.bytes))
        self.fill(1)

    def fill(self, seed: int) -> None:
        """The pattern's length is odd, so that no two blocks are equal."""
        pattern = random.Random(seed).randbytes(MIB + 1)
        for at in range(0, self.size, len(pattern)):
            self.bytes[at : at + len(pattern)] = pattern[: self.size - at]

    def checksum(self) -> int:
        return zlib.crc32(self.bytes)
