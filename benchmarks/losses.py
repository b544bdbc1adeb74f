"""llama-server with the threads of both workers, on loads that keep only one of them busy: where splitting loses."""

import loads
import report
import servers
import setups
from options import Options

LOADS = {
    "First token of a 40-token prompt, s": loads.first_token(40),
    "First token of a 1,024-token prompt, s": loads.first_token(1024),
    "Four 512-token prompts at once, tokens/s": loads.throughput(4, 512, 4),
    "Eight 48-token answers at once, tokens/s": loads.throughput(8, 40, 48),
}


def run(options: Options) -> None:
    model, threads = options.model, options.threads
    with setups.started(
        {
            "Baton": [servers.baton(model, threads)],
            "llama-server": [servers.llama_server(model, 2 * threads, *setups.SLOTS)],
        }
    ) as both:
        table = report.Table("losses", *both)
        for name, load in LOADS.items():
            table.row(name, *setups.in_turns(both, options.rounds, load))
