"""Many streams at once from the stub worker, directly or through a frontend, with every token checked."""

import asyncio
import base64
import gc
import json
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import cast

PROMPT_TOKENS = 200
MAX_OVERRUN_SECONDS = 60


@dataclass(frozen=True)
class Load:
    """Requests arrive at random, whether or not earlier ones have been answered."""

    requests: int
    per_second: float
    tokens: int
    gap_ms: int


@dataclass(frozen=True)
class Stream:
    """In nanoseconds of the monotonic clock: when the request left, and when each token left and arrived."""

    sent: int
    departures: list[int]
    arrivals: list[int]


@dataclass
class Exchange:
    """Bytes are only kept while the load runs, so that parsing them delays no other stream."""

    sent: int = 0
    reads: list[tuple[int, bytes]] = field(default_factory=list)


class Connection(asyncio.Protocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.ended: asyncio.Future[None] | None = None

    def ask(self, request: bytes, exchange: Exchange) -> asyncio.Future[None]:
        self.exchange, self.tail = exchange, b""
        self.ended = asyncio.get_running_loop().create_future()
        exchange.sent = time.monotonic_ns()
        self.transport.write(request)
        return self.ended

    def data_received(self, data: bytes) -> None:
        self.exchange.reads.append((time.monotonic_ns(), data))
        if not self.tail and not data.startswith(b"HTTP/1.1 200"):
            self.end(RuntimeError(f"A request was refused: {data!r}"))
        self.tail = (self.tail + data)[-7:]
        if self.tail == b"\r\n0\r\n\r\n":
            self.end(None)

    def connection_lost(self, error: Exception | None) -> None:
        self.end(RuntimeError(f"A stream was cut short: {error}"))

    def end(self, error: Exception | None) -> None:
        if self.ended and not self.ended.done():
            if error:
                self.ended.set_exception(error)
            else:
                self.ended.set_result(None)


def request(number: int, load: Load, direct: bool) -> bytes:
    """The frontend gets a chat, to render and have tokenized. The stub gets the ids in one call."""
    ids = [number, load.gap_ms]
    ids += random.Random(number).choices(range(30000), k=PROMPT_TOKENS - 2)
    chat = [{"role": "user", "content": " ".join(map(str, ids))}]
    body = (
        {"tokens": ids, "promptLength": len(ids), "maxTokens": load.tokens}
        if direct
        else {"messages": chat, "max_tokens": load.tokens, "stream": True}
    )
    return post("/internal/generate" if direct else "/v1/chat/completions", body)


def post(path: str, fields: object) -> bytes:
    body = json.dumps(fields)
    return (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(body)}\r\n\r\n{body}"
    ).encode()


async def send_all(port: int, requests: list[bytes], load: Load) -> list[Exchange]:
    loop = asyncio.get_running_loop()
    idle: list[Connection] = []

    async def send(request: bytes) -> Exchange:
        if not idle:
            idle.append(
                (await loop.create_connection(Connection, "127.0.0.1", port))[1]
            )
        connection, exchange = idle.pop(), Exchange()
        await connection.ask(request, exchange)
        idle.append(connection)
        return exchange

    arrivals = random.Random(len(requests))
    due = loop.time()
    running = []
    for each in requests:
        due += arrivals.expovariate(load.per_second)
        await asyncio.sleep(due - loop.time())
        running.append(asyncio.create_task(send(each)))
    limit = load.tokens * load.gap_ms / 1000 + MAX_OVERRUN_SECONDS
    exchanges = await asyncio.wait_for(asyncio.gather(*running), limit)
    for connection in idle:
        connection.transport.close()
    return exchanges


def lines(exchange: Exchange) -> Iterator[tuple[int, bytes]]:
    """The lines of a chunked body, each with the time at which its chunk was whole."""
    unread = text = b""
    in_body = False
    for now, data in exchange.reads:
        unread += data
        if not in_body and b"\r\n\r\n" in unread:
            in_body, unread = True, unread.partition(b"\r\n\r\n")[2]
        done = 0
        while in_body and (size_end := unread.find(b"\r\n", done)) >= 0:
            end = size_end + 2 + int(unread[done:size_end], 16)
            if len(unread) < end + 2:
                break
            *whole, text = (text + unread[size_end + 2 : end]).split(b"\n")
            done = end + 2
            yield from ((now, line) for line in whole if line)
        unread = unread[done:]


def checked(number: int, exchange: Exchange, load: Load, direct: bool) -> Stream:
    """Fails unless the answer has its own tokens, each once and in order, from one attempt, and then its end."""
    pieces: list[tuple[int, str]] = []
    ends = []
    for now, line in lines(exchange):
        if direct:
            event = json.loads(line)
            pieces.append((now, base64.b64decode(event.get("bytes", "")).decode()))
            ends += [event["reason"].lower()] if "reason" in event else []
        elif line.startswith(b"data: {"):
            event = json.loads(line.removeprefix(b"data: "))
            if "error" in event or event.get("baton", {}).get("attempts", 1) != 1:
                raise RuntimeError(f"Stream {number} failed or was retried: {event}")
            choice = event["choices"][0]
            pieces.append((now, choice["delta"].get("content", "")))
            ends += [choice["finish_reason"]] if choice["finish_reason"] else []
    tokens = [
        (now, *map(int, word.split(":")))
        for now, text in pieces
        for word in text.split()
    ]
    expected = [(number, index) for index in range(load.tokens)]
    if [token[1:3] for token in tokens] != expected or ends != ["length"]:
        raise RuntimeError(f"Stream {number} is wrong: {tokens}, ended by {ends}")
    return Stream(exchange.sent, [t[3] for t in tokens], [t[0] for t in tokens])


def run(port: int, load: Load, direct: bool) -> list[Stream]:
    requests = [request(number, load, direct) for number in range(load.requests)]
    gc.disable()  # Its own pauses would hide the frontend's.
    try:
        exchanges = asyncio.run(send_all(port, requests, load))
    finally:
        gc.enable()
    return [checked(n, each, load, direct) for n, each in enumerate(exchanges)]
