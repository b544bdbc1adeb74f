"""Measures Baton beside its peers, and prints each figure as its median with the least and the greatest."""

import argparse
import signal
import subprocess
import sys
import time
import traceback

import agent_traffic
import drafts
import encryption
import flood
import footprint
import from_disk
import frontend_alone
import interference
import isolation
import one_phase
import plot
import routers
import servers
from options import Options, Scenario
from transfer import scenarios as transfer

SCENARIOS = {
    "agents": Scenario(agent_traffic.run),
    "plot": Scenario(plot.run, plot.fetch, needs_model=False),
    "drafts": Scenario(drafts.run),
    "interference": Scenario(interference.run),
    "one-worker": Scenario(one_phase.one_worker),
    "lent-cores": Scenario(one_phase.lent_cores),
    "lent-workers": Scenario(one_phase.lent_workers),
    "from-disk": Scenario(from_disk.run),
    "flood": Scenario(flood.run),
    "encryption": Scenario(encryption.run, encryption.build),
    "transfer-tcp": Scenario(transfer.tcp, transfer.fetch_engines, needs_model=False),
    "transfer-shm": Scenario(transfer.shm, transfer.fetch_engines, needs_model=False),
    "transfer-ucx": Scenario(transfer.ucx, transfer.fetch_ucx, needs_model=False),
    "frontend": Scenario(frontend_alone.run, needs_model=False),
    "routers": Scenario(routers.run, routers.install, needs_model=False),
    "memory": Scenario(footprint.memory),
}


def parse() -> argparse.Namespace:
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
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_intermixed_args()
    for name in arguments.scenarios:
        if name not in SCENARIOS:
            parser.error(f"there is no scenario '{name}'")
    if min(arguments.rounds, arguments.threads) < 1:
        parser.error("--rounds and --threads must be 1 or more")
    return arguments


def main() -> None:
    arguments = parse()
    chosen = {name: SCENARIOS[name] for name in arguments.scenarios or SCENARIOS}
    if not isolation.is_inside():
        for scenario in chosen.values():
            scenario.fetch()
        needs_model = any(scenario.needs_model for scenario in chosen.values())
        model = servers.model_file(arguments.model) if needs_model else ""
        isolation.enter([*sys.argv[1:], f"--model={model}"])
    failed = []
    for name, scenario in chosen.items():
        began = time.monotonic()
        try:
            scenario.run(Options(arguments.model, arguments.threads, arguments.rounds))
            print(f"\n{name} took {time.monotonic() - began:.0f} s", file=sys.stderr)
        except Exception:  # noqa: BLE001 - the other scenarios' hour is worth keeping
            traceback.print_exc()
            failed.append(name)
    if failed:
        raise RuntimeError(f"these failed: {', '.join(failed)}")


if __name__ == "__main__":
    # As an exception, each stops the servers on its way out.
    for ending in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        main()
    except (OSError, RuntimeError, subprocess.CalledProcessError) as failure:
        sys.exit(f"benchmark: {failure}")
