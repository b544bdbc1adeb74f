"""Measures Baton beside its peers, and prints each figure as its median with the least and the greatest."""

import argparse
import signal
import subprocess
import sys

import agent_traffic
import disk_tier
import drafts
import encryption
import flood
import footprint
import frontend_alone
import interference
import isolation
import last_block
import one_phase
import parity
import plots
import restored
import reuse
import routers
import sampling
import servers
import slow_link
from options import Options, Scenario
from transfer import scenarios as transfer

SCENARIOS = {
    "agents": Scenario(agent_traffic.run),
    "drafts": Scenario(drafts.run),
    "interference": Scenario(interference.run),
    "batch-sizes": Scenario(interference.batch_sizes),
    "flood": Scenario(flood.run),
    "parity": Scenario(parity.run),
    "compilers": Scenario(parity.compilers),
    "sampling": Scenario(sampling.run, sampling.build, needs_model=False),
    "last-block": Scenario(last_block.run),
    "lent-cores": Scenario(one_phase.lent_cores),
    "lent-workers": Scenario(one_phase.lent_workers),
    "slow-link": Scenario(slow_link.run),
    "encryption": Scenario(encryption.run, encryption.build),
    "second-turn": Scenario(reuse.second_turn),
    "routing": Scenario(reuse.routing),
    "from-disk": Scenario(restored.from_disk),
    "from-peer": Scenario(restored.from_peer),
    "hybrid-turn": Scenario(restored.hybrid_turn, sampling.build, needs_model=False),
    "working-set": Scenario(disk_tier.working_set),
    "many-blocks": Scenario(disk_tier.many_blocks, needs_model=False),
    "transfer-tcp": Scenario(transfer.tcp, transfer.fetch_engines, needs_model=False),
    "transfer-shm": Scenario(transfer.shm, transfer.fetch_engines, needs_model=False),
    "transfer-ucx": Scenario(transfer.ucx, transfer.fetch_ucx, needs_model=False),
    "frontend": Scenario(frontend_alone.run, needs_model=False),
    "routers": Scenario(routers.run, routers.install, needs_model=False),
    "memory": Scenario(footprint.memory),
    "start-up": Scenario(footprint.start_up),
    "plots": Scenario(plots.run, plots.fetch, needs_model=False),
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
    chosen = [SCENARIOS[name] for name in arguments.scenarios or SCENARIOS]
    if not isolation.is_inside():
        for scenario in chosen:
            scenario.fetch()
        needs_model = any(scenario.needs_model for scenario in chosen)
        model = servers.model_file(arguments.model) if needs_model else ""
        isolation.enter([*sys.argv[1:], f"--model={model}"])
    for scenario in chosen:
        scenario.run(Options(arguments.model, arguments.threads, arguments.rounds))


if __name__ == "__main__":
    # As an exception, each stops the servers on its way out.
    for ending in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(f"benchmark: {failure.cmd[0]} failed with status {failure.returncode}")
    except (OSError, RuntimeError) as failure:
        sys.exit(f"benchmark: {failure}")
