"""Chats that stream while long prompts arrive: what the split is for."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from statistics import mean, quantiles

import report
import servers
from client import stream, token_ids
from options import Options

CHATS = 3
CHAT_TOKENS = 200
LONG_PROMPTS = 3
LONG_PROMPT_TOKENS = 1024
FIRST_ARRIVAL_SECONDS = 3
SECONDS_APART = 8


@dataclass(frozen=True)
class Outcome:
    gap_p99_ms: float
    chat_tokens_per_second: float
    long_first_token: float


def play(port: int, seed: int) -> Outcome:
    with ThreadPoolExecutor(CHATS + LONG_PROMPTS) as pool:
        chats = [
            pool.submit(
                stream, port, {"prompt": token_ids(f"chat {seed}/{i}", 32)}, CHAT_TOKENS
            )
            for i in range(CHATS)
        ]
        long_ones = []
        for i in range(LONG_PROMPTS):
            time.sleep(SECONDS_APART if i else FIRST_ARRIVAL_SECONDS)
            long_ones.append(
                pool.submit(
                    stream,
                    port,
                    {"prompt": token_ids(f"long {seed}/{i}", LONG_PROMPT_TOKENS)},
                    4,
                )
            )
    gaps = [
        later - earlier
        for chat in chats
        for earlier, later in pairwise(chat.result().arrivals)
    ]
    return Outcome(
        1000 * quantiles(gaps, n=100)[-1],
        mean(chat.result().tokens_per_second for chat in chats),
        mean(each.result().first_token for each in long_ones),
    )


def run(options: Options) -> None:
    """llama-server gets the threads of both workers."""
    model, threads, rounds = options.model, options.threads, options.rounds
    with (
        servers.baton(model, threads) as ours,
        servers.llama_server(model, 2 * threads) as theirs,
    ):
        for port in (ours, theirs):
            stream(port, {"prompt": token_ids("warm-up", 256)}, 16)
        pairs = [(play(ours, seed), play(theirs, seed)) for seed in range(rounds)]
    baton, peer = zip(*pairs, strict=True)
    table = report.Table("interference", "Baton", "llama-server")
    table.row(
        "Chats' p99 time between tokens, ms",
        [o.gap_p99_ms for o in baton],
        [o.gap_p99_ms for o in peer],
    )
    table.row(
        "Each chat's tokens/s",
        [o.chat_tokens_per_second for o in baton],
        [o.chat_tokens_per_second for o in peer],
    )
    table.row(
        "Long prompts' first token, s",
        [o.long_first_token for o in baton],
        [o.long_first_token for o in peer],
    )
