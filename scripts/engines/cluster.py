"""A real engine's workers and Baton's frontend as processes, and a client of both."""

import contextlib
import json
import os
import signal
import subprocess
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from http.client import HTTPResponse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

SCRIPTS = Path(__file__).resolve().parent.parent
FRONTEND, PREFILL, RELAY, DECODERS = 8000, 8100, 8101, (8200, 8201)
START_SECONDS = 900
CALL_SECONDS = 300
Json = dict[str, Any]


class CheckFailed(Exception):
    pass


def expect(holds: object, seen: object) -> None:
    if not holds:
        raise CheckFailed(seen)


def until(condition: Callable[[], object], what: str, seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        expect(time.monotonic() < deadline, f"timed out waiting until {what}")
        time.sleep(0.2)


def send(port: int, path: str, body: Json | None = None) -> HTTPResponse:
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(
        f"http://127.0.0.1:{port}{path}", data, {"Content-Type": "application/json"}
    )
    response: HTTPResponse = urllib.request.build_opener(
        urllib.request.ProxyHandler({})
    ).open(request, None, CALL_SECONDS)
    return response


def call(port: int, path: str, body: Json | None = None) -> Json:
    try:
        with send(port, path, body) as response:
            reply: Json = json.load(response)
    except urllib.error.HTTPError as refusal:
        reply = json.load(refusal) | {"status": refusal.code}
    return reply


def events(response: HTTPResponse) -> Iterator[Json]:
    return (
        json.loads(line[len("data: ") :])
        for line in response
        if line.startswith(b"data: {")
    )


def relay(swaps: dict[int, int]) -> ThreadingHTTPServer:
    """Stands before the prefill worker, and changes these tokens of each prompt."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.forward(None)

        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            for field in "prompt", "input_ids":
                if isinstance(body.get(field), list):
                    body[field] = [swaps.get(token, token) for token in body[field]]
            self.forward(body)

        def forward(self, body: Json | None) -> None:
            with (
                contextlib.suppress(OSError),
                send(PREFILL, self.path, body) as response,
            ):
                self.send_response(response.status)
                self.end_headers()
                self.wfile.write(response.read())

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", RELAY), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


class Cluster(contextlib.ExitStack):
    """Serves the model `small`, and the same decode workers behind the relay as `relayed`."""

    def __init__(self, engine: str, folder: str, model: str, logs: Path) -> None:
        super().__init__()
        self.engine, self.folder, self.model, self.logs = engine, folder, model, logs
        self.processes: dict[int, subprocess.Popen[bytes]] = {}
        self.swaps: dict[int, int] = {}

    def start(self) -> None:
        self.start_worker("prefill", PREFILL)
        for port in DECODERS:
            self.start_worker("decode", port)
        settings = {
            "engine": self.engine,
            "files": self.model,
            "decode": ",".join(f"http://127.0.0.1:{port}" for port in DECODERS),
            # Three workers share a few cores, and the first step compiles kernels.
            "stall-timeout": "2m",
        }
        self.enter_context(relay(self.swaps))
        flags = [
            f"--baton.models.{model}.{name}={value}"
            for model, prefill in (("small", PREFILL), ("relayed", RELAY))
            for name, value in (
                settings | {"prefill": f"http://127.0.0.1:{prefill}"}
            ).items()
        ]
        self._run(FRONTEND, [str(SCRIPTS / "baton"), "frontend", *flags])
        self.await_ready(3)

    def start_worker(self, role: str, port: int) -> None:
        self._run(
            port,
            [
                str(SCRIPTS / "engines/serve.sh"),
                self.engine,
                self.folder,
                self.model,
                role,
                str(port),
            ],
        )

    def await_ready(self, count: int) -> None:
        def ready() -> bool:
            expect(
                all(process.poll() is None for process in self.processes.values()),
                "a process has ended",
            )
            try:
                return (
                    sum(
                        worker["state"] == "ready" for worker in self.workers().values()
                    )
                    == count
                )
            except urllib.error.URLError:
                return False

        until(ready, f"{count} workers are ready", START_SECONDS)

    def workers(self) -> dict[int, Json]:
        listed = call(FRONTEND, "/v1/cluster")["workers"]
        return {
            int(worker["url"].rsplit(":")[-1]): worker
            for worker in listed
            if worker["model"] == "small"
        }

    def requests_on(self, port: int) -> int:
        """By the engine's own figures."""
        worker = self.workers()[port]
        return int(worker.get("running", 0) + worker.get("waiting", 0))

    def signal(self, port: int, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.processes[port].pid, number)

    def kill(self, port: int) -> None:
        if port in self.processes:
            self.signal(port, signal.SIGKILL)
            self.processes.pop(port).wait()

    def _run(self, port: int, command: list[str]) -> None:
        with (self.logs / f"{port}.log").open("ab") as log:
            self.processes[port] = subprocess.Popen(
                command, cwd=self.logs, stdout=log, stderr=log, process_group=0
            )
        self.callback(self.kill, port)
