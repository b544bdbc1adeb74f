"""The highest Poisson rate at which nine requests in ten meet both limits."""

import random
import sys
import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import pairwise

import report
import setups
from client import Timing, stream, token_ids
from options import Options

FIRST_TOKEN_SECONDS = 15
LONGEST_GAP_SECONDS = 0.5
PROMPT_LENGTHS = [48] * 22 + [1024] * 8
OUTPUT_TOKENS = 24
MAY_MISS = len(PROMPT_LENGTHS) // 10
# Requests a second, rising by 19% a step.
RATES = [0.025 * 2 ** (step / 4) for step in range(23)]


def longest_gap(timing: Timing) -> float:
    return max((b - a for a, b in pairwise(timing.arrivals)), default=0)


def misses(timing: Timing) -> bool:
    return (
        timing.first_token > FIRST_TOKEN_SECONDS
        or longest_gap(timing) > LONGEST_GAP_SECONDS
    )


def offer(ports: setups.Ports, seed: int, rate: float) -> list[Timing]:
    """A seed gives the same order and pattern at every rate. Stops sending once too many have missed."""
    pattern = random.Random(seed)
    lengths = pattern.sample(PROMPT_LENGTHS, len(PROMPT_LENGTHS))
    pauses = [pattern.expovariate(1) for _ in lengths]
    # So few draws would otherwise stray a fifth from the rate.
    scale = len(pauses) / sum(pauses) / rate
    sent: list[Future[Timing]] = []
    with ThreadPoolExecutor(len(lengths)) as pool:
        for number, (length, pause) in enumerate(zip(lengths, pauses, strict=True)):
            # A pause ends early when the server falls idle, as the rest of it would change nothing.
            due = time.monotonic() + pause * scale
            while (busy := [f for f in sent if not f.done()]) and (
                left := due - time.monotonic()
            ) > 0:
                wait(busy, left, FIRST_COMPLETED)
            if sum(misses(f.result()) for f in sent if f.done()) > MAY_MISS:
                break
            prompt = {"prompt": token_ids(f"{seed}/{rate}/{number}", length)}
            sent.append(pool.submit(stream, next(ports), prompt, OUTPUT_TOKENS))
    return [future.result() for future in sent]


def sustains(name: str, ports: setups.Ports, seed: int, step: int) -> bool:
    timings = offer(ports, seed, RATES[step])
    missed = sum(map(misses, timings))
    late = sum(timing.first_token > FIRST_TOKEN_SECONDS for timing in timings)
    print(
        f"{name} at {RATES[step]:.3f}/s: {missed} of {len(timings)} missed, {late} of them on the first token",
        file=sys.stderr,
    )
    return missed <= MAY_MISS


def highest_step(name: str, ports: setups.Ports, seed: int, floor: int = -1) -> int:
    """By bisection, or `floor` when the step above that already fails."""
    passed, failed = floor, len(RATES)
    step = floor + 1 if floor >= 0 else len(RATES) // 2
    while failed - passed > 1:
        if sustains(name, ports, seed, step):
            passed = step
        else:
            failed = step
        step = (passed + failed) // 2
    return passed


def run(options: Options) -> None:
    """When no set-up sustains even the lowest rate, that rate is still what it is credited with."""
    ours, theirs = [], []
    with setups.on_the_same_cores(options) as all_four:
        (name, baton), *peers = all_four.items()
        for seed in range(options.rounds):
            step = highest_step(name, baton, seed)
            ours.append(RATES[step] if step >= 0 else 0)
            best = -1
            # Each only has to beat the best so far, so the likeliest goes first.
            for peer, ports in (peers[1], peers[2], peers[0]):
                best = highest_step(peer, ports, seed, best)
            theirs.append(RATES[max(best, 0)])
    table = report.Table("goodput", "Baton", "Best llama-server set-up")
    table.row("Requests/s within the limits", ours, theirs)
