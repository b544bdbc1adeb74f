"""llama-server with the threads of one worker: what the three processes and the hand-over cost."""

import loads
import report
import servers
import setups
from options import Options

LOADS = {
    "One stream, tokens/s": loads.generation(1, 128),
    "Eight streams, tokens/s": loads.generation(8, 64),
    "First token of a 2,048-token prompt, s": loads.first_token(2048),
}


def run(options: Options) -> None:
    model, threads = options.model, options.threads
    slots = (*setups.OWN_CACHES, "--ctx-size", "32768")
    with setups.started(
        {
            "Baton": [servers.baton(model, threads)],
            "llama-server": [servers.llama_server(model, threads, *slots)],
        }
    ) as both:
        table = report.Table("parity", *both)
        for name, load in LOADS.items():
            table.row(name, *setups.in_turns(both, options.rounds, load))
