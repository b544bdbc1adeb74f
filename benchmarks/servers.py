"""Starts the servers under test on loopback, and stops them."""

import os
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(
    os.environ.get("BATON_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "baton"
)
LOGS = ROOT / "target" / "benchmark-logs"
START_SECONDS = 900
PID_BY_PORT: dict[int, int] = {}


def model_file(model: str) -> str:
    """The GGUF file behind a model's name, fetched if need be, so that a peer can be given the very same."""
    command = [str(ROOT / "scripts" / "baton"), "fetch", model]
    return subprocess.run(
        command, stdout=subprocess.PIPE, text=True, check=True
    ).stdout.splitlines()[-1]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def get(port: int, path: str, seconds: int = 30) -> bytes:
    """Never through a proxy that the environment names."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://127.0.0.1:{port}{path}", timeout=seconds) as reply:
        return bytes(reply.read())


def healthy(port: int) -> bool:
    try:
        get(port, "/health", seconds=5)
    except OSError:
        return False
    return True


def log_of(port: int) -> Path:
    return LOGS / f"{port}.log"


def cpu_seconds(port: int) -> float:
    """What the server's own process has used so far, in the kernel too, to a hundredth of a second."""
    fields = Path(f"/proc/{PID_BY_PORT[port]}/stat").read_text().rpartition(")")[2]
    return sum(map(int, fields.split()[11:13])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def serving(
    command: list[str],
    environment: dict[str, str],
    port_flag: str = "--port ",
) -> Iterator[int]:
    """Runs a command, on a free port, and yields the port once it is healthy."""
    port = free_port()
    LOGS.mkdir(parents=True, exist_ok=True)
    log = log_of(port)
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, *f"{port_flag}{port}".split()],
            env=os.environ | environment,
            stdout=output,
            stderr=output,
            # So that Ctrl-C reaches it once, from below, and does not cut its clean-up short.
            start_new_session=True,
        )
    PID_BY_PORT[port] = process.pid
    try:
        deadline = time.monotonic() + START_SECONDS
        while not healthy(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start; see {log}")
            time.sleep(0.1)
        yield port
    finally:
        process.terminate()
        process.wait()


def baton(
    model: str,
    threads: int,
    workers: int = 1,
    prefill: int | None = None,
    **settings: str,
) -> AbstractContextManager[int]:
    """The launcher's stack, with that many workers of each role unless `prefill` differs. Settings are environment variables."""
    flags = [
        "--model",
        model,
        "--threads",
        str(threads),
        "--prefill",
        str(workers if prefill is None else prefill),
        "--decode",
        str(workers),
    ]
    return serving([str(ROOT / "scripts" / "run-local.sh"), *flags], settings)


@contextmanager
def baton_on(prefixes: dict[str, list[str]], settings: dict[str, str]) -> Iterator[int]:
    """A frontend, and a worker of each role whose command begins with those words."""
    baton = str(ROOT / "scripts" / "baton")
    with ExitStack() as stack:
        urls = []
        for role, prefix in prefixes.items():
            worker = serving([*prefix, baton, role], settings, "--baton.worker.port=")
            urls.append(f"http://127.0.0.1:{stack.enter_context(worker)}")
        found = [
            f"--baton.discovery.urls={','.join(urls)}",
            f"--baton.discovery.min-workers={len(urls)}",
        ]
        yield stack.enter_context(
            serving([baton, "frontend", *found], settings, "--server.port=")
        )


def llama_server(
    model: str, threads: int, *flags: str, prefix: Sequence[str] = ()
) -> AbstractContextManager[int]:
    """The server that came with the library which Baton uses, with the KV capacity and attention of Baton's workers."""
    program = Path(os.environ["LLAMA_HOME"]) / "bin" / "llama-server"
    if not program.exists():
        raise RuntimeError(
            f"There is no {program}. Set LLAMA_HOME to a llama.cpp that includes its server."
        )
    common = [
        "--host",
        "127.0.0.1",
        "-m",
        model,
        "-t",
        str(threads),
        "-c",
        "16384",
        "-fa",
        "on",
    ]
    return serving(
        [*prefix, str(program), *common, *flags], {"MKL_NUM_THREADS": str(threads)}
    )
