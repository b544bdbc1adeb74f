"""Chats for the stub engines, a fixed number at a time, with every answer and every hand-over checked."""

import asyncio
import gc
import itertools
import json
import random
import time
from dataclasses import dataclass

import servers
import stub_load
import stub_model
from stub_load import PROMPT_TOKENS, Connection, Exchange

MAX_ANSWER_SECONDS = 60
# No prompt comes twice, so that no router can count on a cache.
SEEDS = itertools.count()


@dataclass(frozen=True)
class Load:
    requests: int
    concurrency: int
    tokens: int
    pause_ms: int = 0


@dataclass(frozen=True)
class Result:
    """In seconds. The lists have each request's time until its first and its last token."""

    first_tokens: list[float]
    last_tokens: list[float]
    elapsed: float
    router_cpu: float
    stubs_cpu: float
    client_cpu: float


def new_message(load: Load) -> str:
    noise = random.Random(next(SEEDS)).randbytes(PROMPT_TOKENS).hex()
    return f"{load.pause_ms} {noise}"[:PROMPT_TOKENS]


def request(message: str, load: Load) -> bytes:
    chat = {
        "model": stub_model.NAME,
        "messages": [{"role": "user", "content": message}],
        "max_tokens": load.tokens,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    return stub_load.post("/v1/chat/completions", chat)


async def send_all(port: int, requests: list[bytes], load: Load) -> list[Exchange]:
    exchanges = [Exchange() for _ in requests]
    unsent = zip(requests, exchanges, strict=True)

    async def keep_asking() -> None:
        loop = asyncio.get_running_loop()
        transport, connection = await loop.create_connection(
            Connection, "127.0.0.1", port
        )
        try:
            for each, exchange in unsent:
                async with asyncio.timeout(MAX_ANSWER_SECONDS):
                    await connection.ask(each, exchange)
        except TimeoutError:
            raise RuntimeError(f"An answer took over {MAX_ANSWER_SECONDS} s") from None
        finally:
            transport.close()

    await asyncio.gather(*(keep_asking() for _ in range(load.concurrency)))
    return exchanges


def checked(message: str, exchange: Exchange, tokens: int) -> tuple[float, float]:
    """The seconds until the first and the last token. Fails unless the answer is this message's, whole and ended."""
    arrivals, pieces, ends = [], [], []
    for now, line in stub_load.lines(exchange):
        if not line.startswith(b"data: {"):
            continue
        event = json.loads(line.removeprefix(b"data: "))
        if "error" in event:
            raise RuntimeError(f"A stream failed: {event}")
        for choice in event["choices"]:
            ends += [choice["finish_reason"]] if choice["finish_reason"] else []
            if piece := choice["delta"].get("content"):
                pieces.append(piece)
                arrivals.append((now - exchange.sent) / 1e9)
    text, expected = "".join(pieces), stub_model.answer(message.encode(), tokens)
    if text != expected or ends != ["length"]:
        raise RuntimeError(
            f"An answer is wrong: {len(text)} tokens from {text[:16]!r}, ended by {ends},"
            f" in place of {tokens} from {expected[:16]!r}"
        )
    return arrivals[0], arrivals[-1]


def run(port: int, stubs: int, load: Load) -> Result:
    """`stubs` is the decode worker's port. If `port` is the same, there is no router, and no hand-over."""

    def clocks() -> list[float]:
        own = map(servers.cpu_seconds, (port, stubs))
        return [time.monotonic(), *own, time.process_time()]

    messages = [new_message(load) for _ in range(load.requests)]
    requests = [request(message, load) for message in messages]
    earlier = int(servers.get(stubs, "/hand-overs"))
    gc.disable()  # Its own pauses would hide the routers'.
    try:
        before = clocks()
        exchanges = asyncio.run(send_all(port, requests, load))
        spent = [now - then for now, then in zip(clocks(), before, strict=True)]
        times = [
            checked(*each, load.tokens)
            for each in zip(messages, exchanges, strict=True)
        ]
        handed = int(servers.get(stubs, "/hand-overs")) - earlier
        if port != stubs and handed != load.requests:
            raise RuntimeError(f"{load.requests} requests made {handed} hand-overs")
    except RuntimeError as failure:
        raise RuntimeError(f"{failure}; see {servers.log_of(port)}") from None
    finally:
        gc.enable()
    return Result([first for first, _ in times], [last for _, last in times], *spent)
