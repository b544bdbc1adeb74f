"""Coding agents' sessions: a shared system prompt, tool results of mixed sizes, pauses, and answers that partly copy."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from itertools import islice
from statistics import median

import report
import servers
import setups
from client import Timing, copy, cue, passage, stream, token_ids, tokenize
from options import Options

FIRST_TOKEN_SECONDS = 15
LONGEST_GAP_SECONDS = 0.5
STRICT_GAP_SECONDS = 0.25

# The mean prompt and the mean answer are a sixth of those in Mooncake's trace of tools and agents: 8,596 and 182 tokens.
SESSIONS = 6
SYSTEM = token_ids("system", 512)
RESULT_TOKENS = (64, 256, 1024)
# After a result that is long enough, the answer copies from it.
COPIED_TOKENS = 36
FREE_TOKENS = 18
MEAN_PAUSE_SECONDS = 2


def is_good(timing: Timing, gap_seconds: float = LONGEST_GAP_SECONDS) -> bool:
    return (
        timing.first_token <= FIRST_TOKEN_SECONDS and timing.longest_gap <= gap_seconds
    )


def session(port: int, seed: str) -> list[Timing]:
    pattern = random.Random(seed)
    history = list(SYSTEM)
    timings = []
    for turn, size in enumerate(pattern.sample(RESULT_TOKENS, len(RESULT_TOKENS))):
        time.sleep(pattern.uniform(0, 2 * MEAN_PAUSE_SECONDS))
        result = passage(port, f"{seed}/{turn}", size)
        history += result
        if size > 2 * COPIED_TOKENS:
            history += cue(port, result)
            timing = copy(port, history, COPIED_TOKENS)
        else:
            timing = stream(port, {"prompt": history}, FREE_TOKENS)
        history += tokenize(port, timing.text)
        timings.append(timing)
    return timings


def prime(ports: setups.Ports) -> None:
    """As in long service, every slot of every replica has the system prompt already."""
    with ThreadPoolExecutor(SESSIONS) as pool:
        homes = islice(ports, SESSIONS)
        list(pool.map(lambda port: stream(port, {"prompt": SYSTEM}, 8), homes))


def play(ports: setups.Ports, number: int) -> dict[str, float]:
    """Each session stays with one replica."""
    homes = list(islice(ports, SESSIONS))
    began = time.monotonic()
    with ThreadPoolExecutor(SESSIONS) as pool:
        sessions = [
            pool.submit(session, port, f"{number}/{index}")
            for index, port in enumerate(homes)
        ]
    seconds = time.monotonic() - began
    timings = [timing for each in sessions for timing in each.result()]
    good = sum(is_good(timing) for timing in timings)
    smooth = sum(is_good(timing, STRICT_GAP_SECONDS) for timing in timings)
    return {
        "Goodput, requests a minute": 60 * good / seconds,
        "Longest gap, ms": 1000 * max(timing.longest_gap for timing in timings),
        "Goodput within the strict gap": 60 * smooth / seconds,
        "All requests a minute": 60 * len(timings) / seconds,
        "Median first token, s": median(timing.first_token for timing in timings),
        "Prompt tokens reused, %": 100
        * sum(timing.cached_tokens for timing in timings)
        / sum(timing.prompt_tokens for timing in timings),
    }


def run(options: Options) -> None:
    """Each slot has its own cache. In a small batch, llama-server does better without drafts, which crowd out the prompt."""
    model, threads = options.model, options.threads

    def peer(replicas: int, flags: str) -> list[AbstractContextManager[int]]:
        slots = ("--parallel", str(SESSIONS // replicas))
        return [
            servers.llama_server(model, 2 * threads // replicas, *slots, *flags.split())
            for _ in range(replicas)
        ]

    # Its quick attention needs 64 rows of one prompt, so those batches have that many beside a row for each slot.
    starts = {
        "Baton": [servers.baton(model, threads)],
        "llama-server": peer(1, "--spec-type ngram-mod"),
        "Batches of 70": peer(1, "-b 70 -ub 64"),
        "Batches of 32": peer(1, "-b 32 -ub 32"),
        "Two replicas": peer(2, "-b 67 -ub 64"),
    }
    with setups.started(starts) as everyone:
        for ports in everyone.values():
            prime(ports)
        outcomes = setups.in_turns(everyone, options.rounds, play)
    report.Table("agents", *everyone).rows_of(outcomes)
