"""Chats that stream while long prompts arrive: what the split is for."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from statistics import mean

import loads
import report
import servers
import setups
from client import Timing, stream, token_ids
from options import Options

CHATS = 3
CHAT_TOKENS = 600
LONG_PROMPTS = 4
LONG_PROMPT_TOKENS = 1024
# Times what llama-server takes to read one long prompt alone, so that the load is alike on any machine.
APART = 1.7
BATCH_SIZES = ("16", "32", "68")


def seconds_apart(ports: setups.Ports) -> float:
    return APART * loads.first_token(LONG_PROMPT_TOKENS)(ports, 0)


def play(apart: float, ports: setups.Ports, seed: int) -> dict[str, float]:
    def ask(port: int, name: str, length: int, tokens: int) -> Timing:
        return stream(port, {"prompt": token_ids(f"{name} {seed}", length)}, tokens)

    with ThreadPoolExecutor(CHATS + LONG_PROMPTS) as pool:
        chats = [
            pool.submit(ask, next(ports), f"chat {i}", 32, CHAT_TOKENS)
            for i in range(CHATS)
        ]
        long_ones = []
        for i in range(LONG_PROMPTS):
            time.sleep(apart if i else 1)
            long_ones.append(
                pool.submit(ask, next(ports), f"long {i}", LONG_PROMPT_TOKENS, 4)
            )
    gaps = [
        1000 * (later - earlier)
        for chat in chats
        for earlier, later in pairwise(chat.result().arrivals)
    ]
    return {
        "Longest gap, ms": max(gaps),
        "Each chat's tokens/s": mean(c.result().tokens_per_second for c in chats),
        "Long prompts' first token, s": mean(p.result().first_token for p in long_ones),
    }


def run(options: Options) -> None:
    """llama-server trades its longest gap against the first token by its batch size, so Baton is beside each."""
    model, threads = options.model, options.threads
    peer = partial(servers.llama_server, model, 2 * threads)
    starts = {
        "Baton": [servers.baton(model, threads)],
        "llama-server": [peer(*setups.SLOTS)],
        "A cache for each slot": [peer(*setups.OWN_CACHES)],
        "Two replicas": [
            servers.llama_server(model, threads, *setups.SLOTS) for _ in range(2)
        ],
    }
    for size in BATCH_SIZES:
        starts[f"Batches of {size}"] = [peer(*setups.SLOTS, "-b", size, "-ub", size)]
    with setups.started(starts) as everyone:
        load = partial(play, seconds_apart(everyone["llama-server"]))
        outcomes = setups.in_turns(everyone, options.rounds, load)
    report.Table("interference", *everyone).rows_of(outcomes)
