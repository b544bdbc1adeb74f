"""Moves the benchmarks into a network namespace that has only loopback, since some peers listen everywhere."""

import os
import socket
import subprocess
import sys

MARK = "BATON_BENCHMARK_ISOLATED"
UNSHARE = ["unshare", "--net"] + ([] if os.geteuid() == 0 else ["--map-root-user"])


def is_inside() -> bool:
    return MARK in os.environ and [name for _, name in socket.if_nameindex()] == ["lo"]


def enter(arguments: list[str]) -> None:
    """Starts this program again inside, and does not return."""
    if MARK in os.environ:
        sys.exit("The new network namespace has more devices than loopback.")
    bring_up = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    try:
        subprocess.run([*UNSHARE, *bring_up, "true"], check=True)
    except (OSError, subprocess.CalledProcessError):
        sys.exit(
            "The benchmarks need Linux with unshare and ip, and either root or user namespaces."
        )
    command = [*UNSHARE, *bring_up, sys.executable, "-B", sys.argv[0], *arguments]
    os.execvpe(command[0], command, os.environ | {MARK: "1"})
