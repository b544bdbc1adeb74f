"""What the launcher's stack costs before any work: a worker's own memory, and the time to start."""

import json
import re
import time
import urllib.request
from dataclasses import dataclass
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
    size: int
    resident: int


def mappings(pid: int) -> list[Mapping]:
    entry = r"^[0-9a-f]+-[0-9a-f]+(?: \S+){4} *(.*)\nSize: +(\d+) kB\n(?:.*\n)*?Rss: +(\d+) kB"
    found = re.findall(entry, Path(f"/proc/{pid}/smaps").read_text(), re.MULTILINE)
    return [Mapping(file, int(size) << 10, int(rss) << 10) for file, size, rss in found]


def resident_kv(maps: list[Mapping], kv_bytes: int) -> int:
    """The kernel may list the KV cache as one mapping with its neighbours. Any absent page is taken to be the cache's."""
    roomy = [each for each in maps if not each.file and each.size >= kv_bytes]
    return max([0, *(kv_bytes - (each.size - each.resident) for each in roomy)])


def account(worker: dict[str, Any], model: str) -> dict[str, int]:
    maps = mappings(worker["pid"])
    resident = sum(each.resident for each in maps)
    weights = sum(m.resident for m in maps if m.file == str(Path(model).resolve()))
    kv = resident_kv(maps, worker["kv_tokens_capacity"] * worker["kv_bytes_per_token"])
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
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://127.0.0.1:{port}/v1/cluster", timeout=30) as reply:
            workers = sorted(json.load(reply)["workers"], key=lambda w: w["role"])
        table = report.Table("memory", *(w["role"] for w in workers), ratios=False)
        for length in PROMPT_LENGTHS:
            stream(port, {"prompt": token_ids(f"memory/{length}", length)}, 32)
            accounts = [account(worker, options.model) for worker in workers]
            for part in accounts[0]:
                cells = ([each[part] / MIB] for each in accounts)
                table.row(f"After {length:,} tokens: {part}, MiB", *cells)


def start_up(options: Options) -> None:
    healthy, answered = [], []
    for _ in range(options.rounds):
        began = time.monotonic()
        # The launcher's check of the jars is part of a warm start, even where the benchmark's own build is skipped.
        with servers.baton(
            options.model, options.threads, BATON_SKIP_BUILD="0"
        ) as port:
            healthy.append(time.monotonic() - began)
            chat = {"messages": [{"role": "user", "content": "Why is the sky blue?"}]}
            answered.append(stream(port, chat, 4).arrivals[0] - began)
    table = report.Table("start_up", "Baton", ratios=False)
    table.row("Until healthy, s", healthy)
    table.row("Until a first chat's first token, s", answered)
