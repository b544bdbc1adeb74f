"""Chats that stream while long prompts arrive: what the split is for."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from statistics import mean, median, quantiles

import loads
import report
import servers
import setups
from client import Timing, stream, token_ids
from options import Options

CHATS = 3
CHAT_TOKENS = 200
LONG_PROMPTS = 3
LONG_PROMPT_TOKENS = 1024
BATCH_SIZES = ("32", "64", "96", "128", "256")


def play(
    ports: setups.Ports, seed: int, first_arrival: float = 3, apart: float = 8
) -> dict[str, float]:
    def ask(port: int, name: str, length: int, tokens: int) -> Timing:
        return stream(port, {"prompt": token_ids(f"{name} {seed}", length)}, tokens)

    with ThreadPoolExecutor(CHATS + LONG_PROMPTS) as pool:
        chats = [
            pool.submit(ask, next(ports), f"chat {i}", 32, CHAT_TOKENS)
            for i in range(CHATS)
        ]
        long_ones = []
        for i in range(LONG_PROMPTS):
            time.sleep(apart if i else first_arrival)
            long_ones.append(
                pool.submit(ask, next(ports), f"long {i}", LONG_PROMPT_TOKENS, 4)
            )
    gaps = [
        1000 * (later - earlier)
        for chat in chats
        for earlier, later in pairwise(chat.result().arrivals)
    ]
    return {
        "p99 time between tokens, ms": quantiles(gaps, n=100)[-1],
        "Longest time between tokens, ms": max(gaps),
        "Median time between tokens, ms": median(gaps),
        "Each chat's tokens/s": mean(c.result().tokens_per_second for c in chats),
        "Long prompts' first token, s": mean(p.result().first_token for p in long_ones),
    }


def tabulate(table: report.Table, outcomes: list[list[dict[str, float]]]) -> None:
    for figure in outcomes[0][0]:
        table.row(figure, *[[each[figure] for each in rounds] for rounds in outcomes])


def run(options: Options) -> None:
    own_caches = servers.llama_server(
        options.model, 2 * options.threads, *setups.OWN_CACHES
    )
    with setups.on_the_same_cores(
        options, **{"A cache for each slot": own_caches}
    ) as everyone:
        outcomes = setups.in_turns(everyone, options.rounds, play)
    tabulate(report.Table("interference", *everyone), outcomes)


def batch_sizes(options: Options) -> None:
    """Finds llama-server's best batch size for this load, which is setups.SMALL_BATCH."""
    flags = {size: (*setups.SLOTS, "-b", size, "-ub", size) for size in BATCH_SIZES}
    with setups.started(
        {
            size: [servers.llama_server(options.model, 2 * options.threads, *each)]
            for size, each in flags.items()
        }
    ) as sizes:
        outcomes = setups.in_turns(sizes, options.rounds, play)
    tabulate(report.Table("batch-sizes", *sizes, ratios=False), outcomes)


def tuned_kernels(options: Options) -> None:
    """This build has no llama-server, so the peer is one decode worker with both workers' threads."""
    model, threads, home = options.model, options.threads, setups.tuned_library()
    whole = servers.baton(
        model,
        2 * threads,
        prefill=0,
        LLAMA_HOME=home,
        BATON_ROUTING_REMOTE_PREFILL="never",
    )
    with setups.started(
        {"Split": [servers.baton(model, threads, LLAMA_HOME=home)], "`never`": [whole]}
    ) as both:
        # The chats end three times as soon here, and must still meet the long prompts.
        outcomes = setups.in_turns(
            both, options.rounds, lambda ports, seed: play(ports, seed, 0.5, 2.5)
        )
        table = report.Table("tuned-kernels", *both)
        tabulate(table, outcomes)
        table.row(
            "One stream alone, tokens/s",
            *setups.in_turns(both, options.rounds, loads.generation(1, 128)),
        )
