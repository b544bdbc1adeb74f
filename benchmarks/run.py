"""Measures Baton, and prints each figure as its median with the least and the greatest."""

import argparse

import interference
import one_stream
import reuse
import servers

SCENARIOS = {
    "interference": interference.run,
    "one-stream": one_stream.run,
    "second-turn": reuse.second_turn,
    "routing": reuse.routing,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark.sh", description=__doc__)
    parser.add_argument(
        "scenarios",
        nargs="*",
        metavar="SCENARIO",
        help=f"{', '.join(SCENARIOS)}; by default all",
    )
    parser.add_argument(
        "--model",
        default="",
        help="as for run-local.sh; its vocabulary needs 30,000 tokens",
    )
    parser.add_argument(
        "--threads",
        type=int,
        default=1,
        help="for each worker; llama-server gets as many as are busy",
    )
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    for name in arguments.scenarios:
        if name not in SCENARIOS:
            parser.error(f"there is no scenario '{name}'")
    if arguments.rounds < 1:
        parser.error("--rounds must be 1 or more")

    model = servers.model_file(arguments.model)
    for name in arguments.scenarios or SCENARIOS:
        SCENARIOS[name](model, arguments.threads, arguments.rounds)


if __name__ == "__main__":
    main()
