"""The time that a decode worker takes to sample one step of 64 streams, from a vocabulary of 150,000."""

import subprocess
from collections import defaultdict

import report
import servers
import setups
from options import Options


def build() -> None:
    """The measuring program lives among the engine's tests."""
    command = ["mvn", "-B", "-q", "-pl", "engine-lib", "-am", "test-compile"]
    subprocess.run(command, cwd=servers.ROOT, check=True)


def java(main: str, *flags: str, library: str = "engine") -> list[str]:
    """The command for a class among a library's tests."""
    return [
        str(servers.ROOT / "scripts" / "lab" / "llama" / "bin" / "java"),
        *flags,
        "--enable-native-access=ALL-UNNAMED",
        f"-Dloader.path={servers.ROOT}/{library}-lib/target/test-classes",
        f"-Dloader.main=dev.baton.{library}.{main}",
        f"--class-path={servers.ROOT}/decode-service/target/decode-service.jar",
        "org.springframework.boot.loader.launch.PropertiesLauncher",
    ]


def measure(threads: int, level: int) -> dict[str, float]:
    """Milliseconds for each way of sampling, in a JVM with a worker's heap."""
    flags = ("-Xmn24m", "-XX:+UseSerialGC", f"-XX:TieredStopAtLevel={level}")
    command = [*java("sampling.SamplingBenchmark", *flags), str(threads)]
    lines = subprocess.check_output(command, text=True).splitlines()
    pairs = (line.split("\t") for line in lines if "\t" in line)
    return {way: float(milliseconds) for way, milliseconds in pairs}


def run(options: Options) -> None:
    optimising, quick = setups.COMPILERS.values()
    columns = {
        "Two threads": (2, optimising),
        "One thread": (1, optimising),
        "Two threads, quick compiler": (2, quick),
    }
    results: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(options.rounds):
        for column, (threads, level) in columns.items():
            for way, milliseconds in measure(threads, level).items():
                results[way][column].append(milliseconds)
    table = report.Table("sampling", *columns, ratios=False)
    for way, cells in results.items():
        table.row(way, *cells.values())
