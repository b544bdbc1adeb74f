"""Coding agents' sessions: a shared system prompt, tool results of mixed sizes, pauses, and answers that partly copy."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from statistics import median

import report
import servers
import setups
from client import Timing, copy, cue, passage, stream, token_ids, tokenize
from options import Options

FIRST_TOKEN_SECONDS = 15
LONGEST_GAP_SECONDS = 0.5

SESSIONS = 6
SYSTEM_TOKENS = 768
RESULT_TOKENS = (32, 64, 192, 512)
# After a result that is long enough, the answer copies from it.
COPIED_TOKENS = 64
FREE_TOKENS = 24
MEAN_PAUSE_SECONDS = 2
BATCH_SIZES = ("32", "68", "128")


def misses(timing: Timing) -> bool:
    return (
        timing.first_token > FIRST_TOKEN_SECONDS
        or timing.longest_gap > LONGEST_GAP_SECONDS
    )


def session(port: int, system: list[int], seed: str) -> list[Timing]:
    pattern = random.Random(seed)
    history = list(system)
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


def play(ports: setups.Ports, number: int) -> dict[str, float]:
    """Each session stays with one replica, and every replica has the system prompt already."""
    system = token_ids(f"system {number}", SYSTEM_TOKENS)
    homes = list(islice(ports, SESSIONS))
    for port in set(homes):
        stream(port, {"prompt": system}, 1)
    began = time.monotonic()
    with ThreadPoolExecutor(SESSIONS) as pool:
        sessions = [
            pool.submit(session, port, system, f"{number}/{index}")
            for index, port in enumerate(homes)
        ]
    seconds = time.monotonic() - began
    timings = [timing for each in sessions for timing in each.result()]
    good = sum(not misses(timing) for timing in timings)
    return {
        "Goodput, requests a minute": 60 * good / seconds,
        "Longest gap, ms": 1000 * max(timing.longest_gap for timing in timings),
        "All requests a minute": 60 * len(timings) / seconds,
        "Median first token, s": median(timing.first_token for timing in timings),
        "Prompt tokens reused, %": 100
        * sum(timing.cached_tokens for timing in timings)
        / sum(timing.prompt_tokens for timing in timings),
    }


def run(options: Options) -> None:
    model, threads = options.model, options.threads
    tuned = (*setups.OWN_CACHES, "--spec-type", "ngram-mod")

    def batches(size: str) -> tuple[str, ...]:
        # llama-server aborts when its slots' drafts do not fit a batch.
        longest = str(int(size) // SESSIONS - 1)
        drafts = ("--spec-ngram-mod-n-min", longest, "--spec-ngram-mod-n-max", longest)
        return (*tuned, *drafts, "-b", size, "-ub", size)

    starts = {
        "Baton": [servers.baton(model, threads)],
        "llama-server": [servers.llama_server(model, 2 * threads, *tuned)],
    }
    for size in BATCH_SIZES:
        starts[f"Batches of {size}"] = [
            servers.llama_server(model, 2 * threads, *batches(size))
        ]
    starts[f"Two replicas, batches of {BATCH_SIZES[0]}"] = [
        servers.llama_server(model, threads, *batches(BATCH_SIZES[0])) for _ in range(2)
    ]
    with setups.started(starts) as everyone:
        outcomes = setups.in_turns(everyone, options.rounds, play)
    report.Table("agents", *everyone).rows_of(outcomes)
