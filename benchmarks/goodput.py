"""The highest Poisson rate at which nine requests in ten meet both limits."""

import random
import sys
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import pairwise
from typing import NamedTuple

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
RATES = [0.025 * 2 ** (step / 4) for step in range(25)]


class Passed(NamedTuple):
    """So short a run can end on a backlog, and then the rate served is below the rate offered."""

    step: int
    served: float


NOTHING = Passed(-1, 0)


def longest_gap(timing: Timing) -> float:
    return max((b - a for a, b in pairwise(timing.arrivals)), default=0)


def misses(timing: Timing) -> bool:
    return (
        timing.first_token > FIRST_TOKEN_SECONDS
        or longest_gap(timing) > LONGEST_GAP_SECONDS
    )


def offer(ports: setups.Ports, seed: int, rate: float) -> tuple[list[Timing], float]:
    """Also gives the idle seconds skipped. A seed has the same pattern at every rate. Stops once too many have missed."""
    pattern = random.Random(seed)
    lengths = pattern.sample(PROMPT_LENGTHS, len(PROMPT_LENGTHS))
    pauses = [pattern.expovariate(1) for _ in lengths]
    # So few draws would otherwise stray a fifth from the rate.
    scale = len(pauses) / sum(pauses) / rate
    sent: list[Future[Timing]] = []
    skipped = 0.0
    with ThreadPoolExecutor(len(lengths)) as pool:
        for number, (length, pause) in enumerate(zip(lengths, pauses, strict=True)):
            # A pause ends early when the server falls idle, as the rest of it would change nothing.
            due = time.monotonic() + pause * scale
            while (busy := [f for f in sent if not f.done()]) and (
                left := due - time.monotonic()
            ) > 0:
                wait(busy, left, FIRST_COMPLETED)
            skipped += max(0, due - time.monotonic())
            if sum(misses(f.result()) for f in sent if f.done()) > MAY_MISS:
                break
            prompt = {"prompt": token_ids(f"{seed}/{rate}/{number}", length)}
            sent.append(pool.submit(stream, next(ports), prompt, OUTPUT_TOKENS))
    return [future.result() for future in sent], skipped


def served_rate(name: str, ports: setups.Ports, seed: int, step: int) -> float:
    """Requests a second until the last has ended, or 0 when too many missed."""
    timings, skipped = offer(ports, seed, RATES[step])
    missed = sum(map(misses, timings))
    late = sum(timing.first_token > FIRST_TOKEN_SECONDS for timing in timings)
    print(
        f"{name} at {RATES[step]:.3f}/s: {missed} of {len(timings)} missed, {late} of them on the first token",
        file=sys.stderr,
    )
    seconds = max(t.arrivals[-1] for t in timings) - timings[0].sent + skipped
    return len(timings) / seconds if missed <= MAY_MISS else 0


def highest(trial: Callable[[int], float], floor: Passed, guess: int | None) -> Passed:
    """By bisection, with strides that start small around a guess. Gives `floor` when nothing above it passes."""
    best, failed = floor, len(RATES)
    step, stride = (len(RATES) // 2, len(RATES)) if guess is None else (guess, 1)
    while failed - best.step > 1:
        step = min(max(step, best.step + 1), failed - 1)
        if served := trial(step):
            best = Passed(step, served)
        else:
            failed = step
        step = min(max((best.step + failed) // 2, step - stride), step + stride)
        stride *= 2
    return best


def run(options: Options) -> None:
    ours: list[Passed] = []
    theirs: list[Passed] = []
    with setups.on_the_same_cores(options) as all_four:
        baton, default, small_batches, replicas = all_four.items()
        for seed in range(options.rounds):
            for results, (likeliest, *others) in (
                (ours, [baton]),
                (theirs, [replicas, small_batches, default]),
            ):
                guess = results[-1].step if results else None
                best = highest(partial(served_rate, *likeliest, seed), NOTHING, guess)
                # The others only have to beat the best so far.
                for other in others:
                    best = highest(partial(served_rate, *other, seed), best, best.step)
                results.append(best)
    table = report.Table("goodput", "Baton", "Best llama-server")
    table.row(
        "Highest rate offered, requests/s",
        *[[RATES[p.step] if p.served else 0 for p in each] for each in (ours, theirs)],
    )
    table.row(
        "Served at that rate, requests/s",
        *[[p.served for p in each] for each in (ours, theirs)],
    )
