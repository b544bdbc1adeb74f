"""Each way of moving a load, with its settings. Every function gives GB/s."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from servers import CACHE, ROOT, free_port

from transfer import processes
from transfer.load import IN_FLIGHT, MIB, SECONDS, Load

UCX = CACHE / "ucx"
IPERF3 = CACHE / "transfer-peers" / "iperf3"
# The engines' other declared dependencies, such as PyTorch, play no part in moving host memory.
PACKAGES = {
    "mooncake": ["mooncake-transfer-engine-non-cuda==0.3.13.post1"],
    "nixl": ["nixl-cu12==1.5.2", "numpy==2.4.6"],
}
PERFTEST_MESSAGES = 6000
LARGE_SEGMENTS = {"UCX_TCP_TX_SEG_SIZE": "256K", "UCX_TCP_RX_SEG_SIZE": "256K"}


def home_of(engine: str) -> Path:
    release = PACKAGES[engine][0].replace("==", "-")
    return CACHE / "transfer-peers" / f"{release}-{sys.implementation.cache_tag}"


def fetch_engines() -> None:
    """One that cannot be installed fails later, where the table can say so."""
    for engine, packages in PACKAGES.items():
        home = home_of(engine)
        if not (home / "installed").exists():
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade"]
            pip += ["--no-deps", "--only-binary=:all:", f"--target={home}", *packages]
            if subprocess.run(pip, stdout=sys.stderr, check=False).returncode == 0:
                (home / "installed").touch()


def fetch_iperf3() -> None:
    """Unpacks Debian's where the system has none, so that no service is installed."""
    if shutil.which("iperf3") or (IPERF3 / "installed").exists():
        return
    IPERF3.mkdir(parents=True, exist_ok=True)
    script = (
        'apt-get -qq -o APT::Sandbox::User="$(id -un)" download iperf3 libiperf0 libsctp1'
        ' && for deb in *.deb; do dpkg-deb --extract "$deb" . || exit; done'
        " && rm ./*.deb && touch installed"
    )
    subprocess.run(["sh", "-c", script], cwd=IPERF3, stdout=sys.stderr, check=False)


def fetch_ucx() -> None:
    script = ROOT / "scripts" / "test-deps" / "gpu-and-ucx.sh"
    subprocess.run([script], stdout=sys.stderr, check=True)


def build_baton() -> None:
    script = ROOT / "scripts" / "transfer.sh"
    subprocess.run([script, "--help"], stdout=subprocess.DEVNULL, check=True)


def baton(transport: str, load: Load, environment: dict[str, str]) -> float:
    command = [
        str(ROOT / "scripts" / "transfer.sh"),
        "bench",
        f"--transport={transport}",
        f"--sizes={load.size}",
        f"--batches={load.pieces}",
        f"--working-set={load.working_set}",
        f"--depth={IN_FLIGHT}",
        f"--seconds={SECONDS}",
    ]
    lines = processes.run(command, environment).splitlines()
    return float(next(line for line in lines if line.endswith("verified")).split()[3])


def baton_on_ucx(transports: str, load: Load) -> float:
    library = {"LD_LIBRARY_PATH": str(UCX / "lib")}
    return baton("ucx", load, on_loopback(transports) | library)


def driven(engine: str, load: Load, environment: dict[str, str]) -> float:
    folders = [
        ROOT / "benchmarks",
        *(home_of(name) for name in PACKAGES if engine.startswith(name)),
    ]
    path = {"PYTHONPATH": os.pathsep.join(map(str, folders))}
    sizes = [str(load.size), str(load.pieces), str(load.working_set)]
    command = [sys.executable, "-B", "-m", "transfer.driver", engine, *sizes]
    text = processes.run(command, environment | path)
    return float(text.rpartition("GB/s")[2].split()[0])


def memcpy(load: Load) -> float:
    with tempfile.TemporaryDirectory() as folder:
        library, source = f"{folder}/steps.so", str(Path(__file__).with_name("steps.c"))
        flags = ["-O2", "-fno-builtin", "-shared", "-fPIC"]
        processes.run(["cc", *flags, "-o", library, source], {})
        ways = ("memcpy", "memcpy-stepped")
        return max(driven(way, load, {"STEPS_LIBRARY": library}) for way in ways)


def mooncake(load: Load) -> float:
    settings = {
        "MC_FORCE_TCP": "1",
        "MC_TCP_BIND_ADDRESS": "127.0.0.1",
        "MC_TCP_ENABLE_CONNECTION_POOL": "1",
        "MC_TCP_SLICE_SIZE": str(MIB),
        # It would log a line for each batch.
        "MC_LOG_LEVEL": "ERROR",
    }
    ways = ["mooncake", "mooncake-dozing"] if load.pieces == 1 else ["mooncake"]
    return max(driven(way, load, settings) for way in ways)


def nixl(transports: str, load: Load) -> float:
    # NIXL asks to hear of dead peers, which otherwise rules out shared memory.
    settings = on_loopback(transports) | {"UCX_MM_ERROR_HANDLING": "y"}
    ways = [settings, settings | LARGE_SEGMENTS] if transports == "tcp" else [settings]
    return max(driven("nixl", load, way) for way in ways)


def iperf3(pairs: int, *flags: str) -> float:
    """The sum over that many pairs of processes, since before 3.16 each has one thread. 1 MiB is its largest block."""
    program, libraries = "iperf3", {}
    if not shutil.which(program) and (IPERF3 / "installed").exists():
        program = str(IPERF3 / "usr" / "bin" / "iperf3")
        folder = next(IPERF3.glob("usr/lib/*/libiperf.so.0")).parent
        libraries = {"LD_LIBRARY_PATH": str(folder)}
    with ExitStack() as stack:
        commands = []
        for _ in range(pairs):
            port = free_port()
            common = [program, f"--port={port}", "--json"]
            server = [*common, "--server", "--one-off", "--bind=127.0.0.1"]
            stack.enter_context(processes.listening(server, libraries, port))
            commands.append(
                [*common, "--client=127.0.0.1", "--length=1M", f"--time={SECONDS}"]
            )
        clients = [
            stack.enter_context(processes.started([*command, *flags], libraries))
            for command in commands
        ]
        ends = [json.loads(processes.output_of(client))["end"] for client in clients]
    return float(sum(end["sum_received"]["bits_per_second"] for end in ends) / 8e9)


def ucx_perftest(transports: str, load: Load, settings: dict[str, str]) -> float:
    """Active messages, as Baton sends. It has one buffer on each side."""
    port = free_port()
    common = [str(UCX / "bin" / "ucx_perftest"), "-p", str(port)]
    environment = on_loopback(transports) | settings
    client = [*common, "127.0.0.1", "-t", "ucp_am_bw", "-f", "-v"]
    client += ["-s", str(load.size), "-O", str(IN_FLIGHT)]
    client += ["-n", str(PERFTEST_MESSAGES), "-w", str(PERFTEST_MESSAGES // 4)]
    with processes.listening(common, environment, port):
        lines = processes.run(client, environment).splitlines()
    result = next(line for line in lines if line.startswith(f"{PERFTEST_MESSAGES},"))
    return float(result.split(",")[5]) * MIB / 1e9


def on_loopback(transports: str) -> dict[str, str]:
    return {"UCX_TLS": transports, "UCX_NET_DEVICES": "lo"}
