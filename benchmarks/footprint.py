"""A worker's own memory, beyond the model and its KV."""

import json
import re
from array import array
from dataclasses import dataclass
from itertools import groupby
from mmap import PAGESIZE
from pathlib import Path
from typing import Any

import report
import servers
from client import stream, token_ids
from options import Options

PROMPT_LENGTHS = (400, 4000)
MIB = 1 << 20
# No mapping tells the block cache from other allocations. So it is small, full after one prompt, and not subtracted.
CACHE_SIZE = "3MB"


@dataclass(frozen=True)
class Mapping:
    file: str
    start: int
    size: int
    resident: int


def mappings(pid: int) -> list[Mapping]:
    entry = r"^([0-9a-f]+)-([0-9a-f]+)(?: \S+){4} *(.*)\n(?:.*\n)*?Rss: +(\d+) kB"
    found = re.findall(entry, Path(f"/proc/{pid}/smaps").read_text(), re.MULTILINE)
    return [
        Mapping(file, int(start, 16), int(end, 16) - int(start, 16), int(rss) << 10)
        for start, end, file, rss in found
    ]


def longest_resident_run(pid: int, mapping: Mapping) -> int:
    """In bytes. The kernel has one word for each page, whose top bit says that it is resident."""
    with Path(f"/proc/{pid}/pagemap").open("rb") as pages:
        pages.seek(mapping.start // PAGESIZE * 8)
        words = array("Q", pages.read(mapping.size // PAGESIZE * 8))
    runs = groupby(words, key=lambda word: word >> 63)
    return PAGESIZE * max([0, *(len(list(run)) for present, run in runs if present)])


def resident_kv(pid: int, maps: list[Mapping], kv_bytes: int) -> int:
    """The KV cache is one allocation, which the kernel lists together with its half-used neighbours."""
    roomy = [m for m in maps if not m.file and m.size >= kv_bytes and m.resident]
    return min(kv_bytes, max([0, *(longest_resident_run(pid, m) for m in roomy)]))


def account(worker: dict[str, Any], model: str) -> dict[str, int]:
    maps = mappings(worker["pid"])
    resident = sum(each.resident for each in maps)
    weights = sum(m.resident for m in maps if m.file == str(Path(model).resolve()))
    kv = resident_kv(
        worker["pid"], maps, worker["kv_tokens_capacity"] * worker["kv_bytes_per_token"]
    )
    status = Path(f"/proc/{worker['pid']}/status").read_text()
    peak = max(resident, int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) << 10)
    return {
        "resident": resident,
        "model file": weights,
        "KV cache": kv,
        "the rest": resident - weights - kv,
        "the rest at its peak": peak - weights - kv,
    }


def memory(options: Options) -> None:
    """One stack, whatever the rounds: the long prompt is slow, and the figures hardly vary."""
    with servers.baton(
        options.model,
        options.threads,
        BATON_ROUTING_REMOTE_PREFILL="always",
        BATON_CACHE_SIZE=CACHE_SIZE,
    ) as port:
        cluster = json.loads(servers.get(port, "/v1/cluster"))
        workers = sorted(cluster["workers"], key=lambda w: w["role"])
        table = report.Table("memory", *(w["role"] for w in workers), ratios=False)
        for length in PROMPT_LENGTHS:
            stream(port, {"prompt": token_ids(f"memory/{length}", length)}, 32)
            accounts = [account(worker, options.model) for worker in workers]
            for part in accounts[0]:
                cells = ([each[part] / MIB] for each in accounts)
                table.row(f"After {length:,} tokens: {part}, MiB", *cells)
