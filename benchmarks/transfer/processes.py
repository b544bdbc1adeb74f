"""Runs a contender's processes, and leaves none of them behind."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

MAX_SECONDS = 120


class Failed(Exception):
    """A contender gave no figure."""


@contextmanager
def started(
    command: list[str], environment: dict[str, str]
) -> Iterator[subprocess.Popen[str]]:
    try:
        process = subprocess.Popen(
            command,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
    except OSError as error:
        raise Failed(f"cannot start {command[0]}: {error.strerror}") from error
    with process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def output_of(process: subprocess.Popen[str]) -> str:
    try:
        text = process.communicate(timeout=MAX_SECONDS)[0]
    except subprocess.TimeoutExpired as error:
        raise Failed(f"it had not finished after {MAX_SECONDS} s") from error
    if process.returncode != 0:
        last_line = text.strip().rpartition("\n")[2]
        raise Failed(f"exit status {process.returncode}: {last_line}")
    return text


def run(command: list[str], environment: dict[str, str]) -> str:
    with started(command, environment) as process:
        return output_of(process)


@contextmanager
def listening(
    command: list[str], environment: dict[str, str], port: int
) -> Iterator[None]:
    """Asks the kernel and does not connect, since these servers take only one client."""
    entry = f":{port:04X} 00000000:0000 0A "
    deadline = time.monotonic() + MAX_SECONDS
    with started(command, environment) as server:
        while entry not in Path("/proc/net/tcp").read_text():
            if server.poll() is not None or time.monotonic() > deadline:
                raise Failed(f"{command[0]} did not listen")
            time.sleep(0.01)
        yield
