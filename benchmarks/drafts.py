"""What drafts gain on an answer that copies its prompt, and what they cost on one that cannot be guessed."""

from functools import partial
from itertools import pairwise

import loads
import report
import servers
import setups
from client import copy, cue, passage, tokenize
from options import Options

COPIED_TOKENS = 200
PASSAGE_TOKENS = (256, 1024)
LEAST_COPIED = 0.5


def copying(length: int, ports: setups.Ports, number: int) -> float:
    port = next(ports)
    text = passage(port, f"copy {length} {number}", length)
    prompt = tokenize(port, "Original:\n```\n") + text + cue(port, text)
    timing = copy(port, prompt, COPIED_TOKENS)
    read = set(pairwise(text))
    copied = sum(pair in read for pair in pairwise(tokenize(port, timing.text)))
    if copied < LEAST_COPIED * COPIED_TOKENS:
        raise RuntimeError(f"The model did not copy its prompt: {timing.text}")
    return timing.tokens_per_second


def run(options: Options) -> None:
    """Tokens a second."""
    model, threads = options.model, options.threads
    peer = partial(servers.llama_server, model, 2 * threads, *setups.OWN_CACHES)
    with setups.started(
        {
            "Baton": [servers.baton(model, threads)],
            "Drafts off": [
                servers.baton(model, threads, 1, None, BATON_ENGINE_SPECULATION="off")
            ],
            "llama-server": [peer()],
            "ngram-mod": [peer("--spec-type", "ngram-mod")],
            "ngram-simple": [peer("--spec-type", "ngram-simple")],
        }
    ) as every:
        table = report.Table("drafts", *every)
        rows: dict[str, loads.Load] = {
            f"Copying from {length:,} tokens": partial(copying, length)
            for length in PASSAGE_TOKENS
        }
        rows["One stream, unguessable"] = loads.throughput(1, 32, 200)
        rows["Eight streams, unguessable"] = loads.throughput(8, 32, 96)
        for name, load in rows.items():
            table.row(name, *setups.in_turns(every, options.rounds, load))
