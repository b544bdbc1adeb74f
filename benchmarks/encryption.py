"""What encryption costs: the same cluster with it and without, and the cipher's own speed."""

import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable
from statistics import median

import loads
import report
import servers
import setups
from options import Options

LONG_TOKENS = 2048
SHORT_REQUESTS = 40


def build() -> None:
    """The measuring program lives among the worker's tests."""
    command = ["mvn", "-B", "-q", "-pl", "worker-lib", "-am", "test-compile"]
    subprocess.run(command, cwd=servers.ROOT, check=True)


def short_request(ports: setups.Ports, number: int) -> float:
    """The median first token, in ms, of prompts that are little more than their calls."""
    numbers = range(number * SHORT_REQUESTS, (number + 1) * SHORT_REQUESTS)
    return 1000 * median(loads.first_token(8)(ports, each) for each in numbers)


def clusters(options: Options) -> None:
    measures: dict[str, Callable[[setups.Ports, int], float]] = {
        f"First token of {LONG_TOKENS:,}, s": loads.first_token(LONG_TOKENS),
        "First token of 8, ms": short_request,
    }
    with tempfile.TemporaryDirectory() as folder:
        script = servers.ROOT / "scripts" / "make-certificates.sh"
        subprocess.run([script, f"{folder}/tls"], check=True, stdout=subprocess.DEVNULL)
        starts = {
            name: [
                servers.baton(
                    options.model,
                    options.threads,
                    BATON_TLS_DIRECTORY=directory,
                    BATON_ROUTING_REMOTE_PREFILL="always",
                    BATON_TRANSFER_TRANSPORT="tcp",
                    JAVA_OPTS="-XX:TieredStopAtLevel=4",
                )
            ]
            for name, directory in {"Encrypted": f"{folder}/tls", "Plain": ""}.items()
        }
        with setups.started(starts) as both:
            table = report.Table("encryption", *both)
            for name, measure in measures.items():
                table.row(name, *setups.in_turns(both, options.rounds, measure))


def cipher(options: Options) -> None:
    """In a JVM with a worker's heap."""
    command = [
        "java",
        "-Xmn24m",
        "-XX:+UseSerialGC",
        f"-Dloader.path={servers.ROOT}/worker-lib/target/test-classes",
        "-Dloader.main=dev.baton.worker.blocks.SealingBenchmark",
        f"--class-path={servers.ROOT}/decode-service/target/decode-service.jar",
        "org.springframework.boot.loader.launch.PropertiesLauncher",
    ]
    speeds: dict[str, list[float]] = defaultdict(list)
    for _ in range(options.rounds):
        for line in subprocess.check_output(command, text=True).splitlines():
            work, speed = line.split("\t")
            speeds[work].append(float(speed))
    table = report.Table("sealing", "GB/s")
    for work, cell in speeds.items():
        table.row(work, cell)


def run(options: Options) -> None:
    clusters(options)
    cipher(options)
