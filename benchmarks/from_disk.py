"""A 4,000-token prompt's first token, cold and when its KV is restored from disk."""

import os
import tempfile
import time
from pathlib import Path

import report
import servers
from client import stream, token_ids
from options import Options

PROMPT_TOKENS = 4000
ANSWER_TOKENS = 8


def ask(port: int, tokens: list[int], origin: str = "") -> float:
    """Seconds to the first token. Fails unless nearly all of the prompt comes from that origin, or with no origin none of it."""
    timing = stream(port, {"prompt": tokens}, ANSWER_TOKENS)
    found = timing.origins[origin] if origin else PROMPT_TOKENS - timing.cached_tokens
    if found < 0.97 * PROMPT_TOKENS:
        raise RuntimeError(f"Expected {origin or 'no cache'}, not {timing.origins}")
    return timing.first_token


def warm_up(port: int) -> None:
    """One short request, so that a new JVM's loading of classes counts on neither side."""
    stream(port, {"prompt": token_ids(f"warm-up {time.time()}", 100)}, ANSWER_TOKENS)


def drop_from_page_cache(folder: str) -> None:
    os.sync()
    for path in Path(folder).rglob("*.kv"):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def run(options: Options) -> None:
    """Each start of the stack restores the last one's prompt, and then reads a new one."""
    prompts = [token_ids(f"disk {n}", PROMPT_TOKENS) for n in range(options.rounds)]
    cold, warm = [], []
    servers.LOGS.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=servers.LOGS) as folder:
        for start in range(options.rounds + 1):
            drop_from_page_cache(folder)
            with servers.baton(
                options.model, options.threads, BATON_CACHE_DIRECTORY=folder
            ) as port:
                warm_up(port)
                if start > 0:
                    warm.append(ask(port, prompts[start - 1], "disk"))
                if start < options.rounds:
                    cold.append(ask(port, prompts[start]))
    report.Table("from-disk", "Cold", "After a restart").row(
        "First token, s", cold, warm
    )
