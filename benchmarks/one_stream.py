"""One request at a time: what the split costs beside llama-server."""

import report
import servers
from client import Timing, stream, token_ids
from options import Options


def run(options: Options) -> None:
    model, threads, rounds = options.model, options.threads, options.rounds
    with (
        servers.baton(model, threads, BATON_ROUTING_REMOTE_PREFILL="always") as ours,
        servers.llama_server(model, threads) as theirs,
    ):

        def both(prompt_length: int, tokens: int) -> tuple[list[Timing], list[Timing]]:
            timings: dict[int, list[Timing]] = {ours: [], theirs: []}
            for number in range(1 + rounds):
                prompt = {
                    "prompt": token_ids(f"{prompt_length}/{number}", prompt_length)
                }
                for port in (ours, theirs) if number % 2 else (theirs, ours):
                    timings[port].append(stream(port, prompt, tokens))
            return timings[ours][1:], timings[theirs][
                1:
            ]  # The first round warms both up.

        table = report.Table("one_stream", "Baton", "llama-server")
        baton, peer = both(32, 128)
        table.row(
            "Generation, tokens/s",
            [t.tokens_per_second for t in baton],
            [t.tokens_per_second for t in peer],
        )
        baton, peer = both(1024, 4)
        table.row(
            "First token of a 1,024-token prompt, s",
            [t.first_token for t in baton],
            [t.first_token for t in peer],
        )
