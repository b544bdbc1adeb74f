"""The frontend beside vllm-router and smg, all on the same stub workers of vLLM or SGLang."""

import itertools
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

import client
import report
import router_load
import servers
import setups
import stub_engine
import stub_model
from options import Options
from router_load import Load, Result

# The pause keeps the first token from waiting for the handling of the second.
ONE_AT_A_TIME = Load(requests=500, concurrency=1, tokens=2, pause_ms=2)
LONG = Load(requests=20, concurrency=1, tokens=16000)
CROWD = Load(requests=4000, concurrency=32, tokens=16)
# Passes through all three loads. A peer, which has nothing to compile, gets one.
JVM_WARM_UPS = 10
READY_SECONDS = 120
PEERS = servers.CACHE / "engines" / "routers" / "bin"
PEER_ENVIRONMENT = {"DO_NOT_TRACK": "1", "HF_HUB_OFFLINE": "1", "NO_PROXY": "*"}


class Stubs(NamedTuple):
    engine: str
    prefill: str
    decode: str


def install() -> None:
    command = [str(servers.ROOT / "scripts" / "engines" / "install.sh"), "routers"]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


@contextmanager
def baton(stubs: Stubs) -> Iterator[int]:
    with tempfile.TemporaryDirectory() as folder:
        stub_model.write_files(Path(folder))
        settings = stubs._asdict() | {"files": folder}
        command = [
            str(servers.ROOT / "scripts" / "baton"),
            "frontend",
            "--baton.routing.remote-prefill=always",
            *(f"--baton.models.{stub_model.NAME}.{k}={v}" for k, v in settings.items()),
        ]
        deployed = {"BATON_QUICK_START": "0"}
        with servers.serving(command, deployed, "--server.port=") as port:
            yield port


def peer(program: str, flags: str) -> AbstractContextManager[int]:
    """A peer is spared all that it can be. With one worker of each role, it needs no prefix tree to choose."""
    common = (
        "--host 127.0.0.1 --log-level error --disable-retries --disable-circuit-breaker"
        " --worker-startup-check-interval 1"
        f" --prometheus-host 127.0.0.1 --prometheus-port {servers.free_port()}"
    )
    command = [str(PEERS / program), *flags.split(), *common.split()]
    return servers.serving(command, PEER_ENVIRONMENT)


def vllm_router(stubs: Stubs) -> AbstractContextManager[int]:
    workers = f"--prefill {stubs.prefill} --decode {stubs.decode}"
    return peer(
        "vllm-router", f"--vllm-pd-disaggregation --policy round_robin {workers}"
    )


@contextmanager
def smg(stubs: Stubs) -> Iterator[int]:
    flags = (
        "launch --pd-disaggregation --policy passthrough --disable-tokenizer-autoload --disable-load-monitoring"
        " --disable-worker-overload-protection --max-concurrent-requests 0 --sse-keepalive-secs 0"
    )
    if stubs.engine == "sglang":
        flags += f" --prefill {stubs.prefill} {stub_engine.BOOTSTRAP_PORT} --decode {stubs.decode}"
    with peer("smg", flags) as port:
        # Its flags cannot name a connector, and without one it passes on no ticket.
        for role in ("prefill", "decode") if stubs.engine == "vllm" else ():
            worker = {"url": getattr(stubs, role), "worker_type": role}
            client.post(
                port, "/workers", worker | {"kv_connector": "NixlConnector"}
            ).close()
        yield port


ROUTERS: dict[str, dict[str, Callable[[Stubs], AbstractContextManager[int]]]] = {
    "vllm": {"Baton": baton, "vllm-router": vllm_router, "smg": smg},
    "sglang": {"Baton": baton, "smg": smg},
}


def await_hand_over(port: int, stubs: int) -> None:
    """A router may be healthy before it has found both workers."""
    deadline = time.monotonic() + READY_SECONDS
    while True:
        try:
            router_load.run(port, stubs, Load(requests=1, concurrency=1, tokens=1))
            return
        except RuntimeError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def warm_up(name: str, port: int, stubs: int) -> None:
    """Prints each pass's rate, which shows whether it has levelled off."""
    print(f"\n{name}, process {servers.PID_BY_PORT[port]}, warms up at", end="")
    for _ in range(JVM_WARM_UPS if name == "Baton" else 1):
        router_load.run(port, stubs, ONE_AT_A_TIME)
        router_load.run(port, stubs, LONG)
        crowd = router_load.run(port, stubs, CROWD)
        print(f" {CROWD.requests / crowd.elapsed:.0f}", end="", flush=True)
    print(" requests a second", flush=True)


def measure(engine: str, rounds: int) -> dict[Load, list[list[Result]]]:
    """For each load, the rounds of the direct connection and then of each router."""
    with ExitStack() as running:
        prefill, decode = running.enter_context(stub_engine.started(engine))
        stubs = Stubs(engine, *(f"http://127.0.0.1:{p}" for p in (prefill, decode)))
        ports: setups.Setups = {"Direct": itertools.repeat(decode)}
        # The stubs make a long answer's events when it is first asked for.
        router_load.run(decode, decode, LONG)
        for name, start in ROUTERS[engine].items():
            port = running.enter_context(start(stubs))
            ports[name] = itertools.repeat(port)
            await_hand_over(port, decode)
            warm_up(name, port, decode)

        def in_turns(load: Load) -> list[list[Result]]:
            return setups.in_turns(
                ports, rounds, lambda each, _: router_load.run(next(each), decode, load)
            )

        return {load: in_turns(load) for load in (ONE_AT_A_TIME, LONG, CROWD)}


def compare(engine: str, results: dict[Load, list[list[Result]]]) -> None:
    def figures(load: Load, figure: Callable[[Result], float]) -> list[list[float]]:
        return [[figure(each) for each in rounds] for rounds in results[load]]

    def added(direct: list[float], *routers: list[float]) -> list[list[float]]:
        return [[a - b for a, b in zip(each, direct, strict=True)] for each in routers]

    first = figures(ONE_AT_A_TIME, lambda r: median(r.first_tokens) * 1e3)
    token = figures(LONG, lambda r: median(r.last_tokens) / LONG.tokens * 1e6)
    rate = figures(CROWD, lambda r: CROWD.requests / r.elapsed)
    request_cpu = figures(CROWD, lambda r: r.router_cpu / CROWD.requests * 1e3)
    token_cpu = figures(
        LONG, lambda r: r.router_cpu / LONG.requests / LONG.tokens * 1e6
    )

    table = report.Table(f"routers_{engine}", *ROUTERS[engine])
    table.row("Added to the first token, ms", *added(*first))
    table.row("Added to each token, µs", *added(*token))
    table.row("Requests a second", *rate[1:])
    table.row("Its CPU time for a request, ms", *request_cpu[1:])
    table.row("Its CPU time for a token, µs", *token_cpu[1:])

    table = report.Table(
        f"routers_{engine}_harness", "Direct", *ROUTERS[engine], ratios=False
    )
    table.row("First token, ms", *first)
    table.row("Each token, µs", *token)
    table.row("Requests a second", *rate)
    table.row(
        "Cores that the router takes meanwhile",
        [],
        *figures(CROWD, lambda r: r.router_cpu / r.elapsed)[1:],
    )
    table.row(
        "Cores that the stubs take", *figures(CROWD, lambda r: r.stubs_cpu / r.elapsed)
    )
    table.row(
        "Cores that the client takes",
        *figures(CROWD, lambda r: r.client_cpu / r.elapsed),
    )


def run(options: Options) -> None:
    for engine in ROUTERS:
        compare(engine, measure(engine, options.rounds))
