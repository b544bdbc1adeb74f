"""One tenant's first token while another floods the workers."""

import json
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple
from urllib.request import Request, urlopen

import report
import servers
import setups
from client import KEY, TIMEOUT_SECONDS, post, stream, token_ids
from options import Options

CHUNK_TOKENS = 256
PROBE_TOKENS = (32, 1024)
HEAD_START_SECONDS = 8
# Long enough for the time that one probe used to count against the next less than the flood's.
PAUSE_SECONDS = 3
KEYS = {
    "BATON_API_KEYS": KEY,
    "BATON_API_TENANTS_LOUD_KEY": "loud",
    "BATON_API_TENANTS_QUIET_KEY": "quiet",
}


class Flood(NamedTuple):
    clients: int
    prompt_tokens: int
    output_tokens: int


FLOODS = {
    "Long prompts": Flood(16, 2048, 4),
    "Streams": Flood(96, 32, 256),
    "Both": Flood(32, 512, 128),
}

seeds = count()


def fresh(length: int) -> dict[str, list[int]]:
    return {"prompt": token_ids(f"flood {next(seeds)}", length)}


def first_token(port: int, length: int) -> float:
    time.sleep(PAUSE_SECONDS)
    return 1000 * stream(port, fresh(length), 4, "quiet").first_token


def batch_milliseconds(port: int) -> float:
    """A chunk at the prefill worker's speed on its own cores, which is all that it has while both workers are busy."""
    request = Request(f"http://127.0.0.1:{port}/v1/cluster", headers={"x-api-key": KEY})
    with urlopen(request, timeout=TIMEOUT_SECONDS) as reply:
        workers = json.load(reply)["workers"]
    prefill = next(worker for worker in workers if worker["role"] == "prefill")
    return 1000 * CHUNK_TOKENS / float(prefill["prefill_tokens_per_second"])


@contextmanager
def flooding(port: int, flood: Flood) -> Iterator[None]:
    """Each client sends its next request as soon as the last has ended. Leaving hangs up on them all."""
    stop = threading.Event()
    body = {"max_tokens": flood.output_tokens, "ignore_eos": True, "stream": True}

    def client() -> None:
        while not stop.is_set():
            request = body | fresh(flood.prompt_tokens)
            with post(port, "/v1/completions", request, "loud") as lines:
                any(stop.is_set() for _ in lines)

    with ThreadPoolExecutor(flood.clients) as pool:
        clients = [pool.submit(client) for _ in range(flood.clients)]
        try:
            time.sleep(HEAD_START_SECONDS)
            yield
        finally:
            stop.set()
    for each in clients:
        each.result()


def run(options: Options) -> None:
    rounds = range(options.rounds)
    with servers.baton(options.model, options.threads, 1, None, **KEYS) as port:
        for length in (CHUNK_TOKENS, 48, *[1] * setups.WARM_UP_REQUESTS):
            stream(port, fresh(length), 2)
        idle = {n: [first_token(port, n) for _ in rounds] for n in PROBE_TOKENS}
        batch = batch_milliseconds(port)
        flooded = {}
        for name, flood in FLOODS.items():
            with flooding(port, flood):
                flooded[name] = {
                    n: [first_token(port, n) for _ in rounds] for n in PROBE_TOKENS
                }
    table = report.Table("flood", "Idle", "Twice, and a batch", *FLOODS, ratios=False)
    for n in PROBE_TOKENS:
        table.row(
            f"First token of {n} tokens, ms",
            idle[n],
            [2 * alone + batch for alone in idle[n]],
            *[each[n] for each in flooded.values()],
        )
