"""A prefill and a decode worker of vLLM or SGLang, which answer at once: stub_engine.py ENGINE PREFILL_PORT DECODE_PORT.

They take chats and prompts of ids, and reply in the events of vLLM 0.32 and SGLang 1.0. Both are in one process, so
the decode worker knows what was prefilled, and /hand-overs counts the prompts that both legs have brought, each once.
A message's first word is the pause after the first token, in milliseconds. The other tokens then leave in one write.
"""

import asyncio
import gc
import itertools
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, NamedTuple

import servers
import stub_model
import stub_worker

Json = dict[str, Any]

ID = "0123456789abcdef" * 2
BOOTSTRAP_PORT = 8998
STREAM = stub_worker.STREAM.replace(b"application/x-ndjson", b"text/event-stream")
END = stub_worker.line(b"data: [DONE]\n") + b"0\r\n\r\n"
NOT_FOUND = b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"
TICKET = {
    "do_remote_prefill": True,
    "do_remote_decode": False,
    "remote_block_ids": [[1, 2]],
    "remote_engine_id": ID,
    "remote_host": "127.0.0.1",
    "remote_port": 5600,
    "tp_size": 1,
    "dcp_size": 1,
    "pp_size": 1,
    "transfer_mode": "pull",
}


def framed(event: Json) -> bytes:
    return stub_worker.line(
        b"data: %s\n" % json.dumps(event, separators=(",", ":")).encode()
    )


class Shape(NamedTuple):
    """All that an answer's events depend on but its text, so that they are made only once."""

    engine: str
    chat: bool
    prompt_tokens: int
    tokens: int

    def envelope(self, *choices: Json) -> Json:
        return {
            "id": f"chatcmpl-{ID}" if self.chat else f"cmpl-{ID}",
            "object": "chat.completion.chunk" if self.chat else "text_completion",
            "created": 1_800_000_000,
            "model": stub_model.NAME,
            "choices": [{"index": 0, "logprobs": None} | each for each in choices],
        }

    def usage(self, cached: int) -> Json:
        return {
            "prompt_tokens": self.prompt_tokens,
            "total_tokens": self.prompt_tokens + self.tokens,
            "completion_tokens": self.tokens,
            "prompt_tokens_details": {"cached_tokens": cached},
        }

    def delta(self, delta: Json, finish: str | None = None) -> Json:
        choice = {"delta": delta, "finish_reason": finish}
        if self.engine == "vllm":
            return self.envelope(choice | {"token_ids": None})
        delta = {"reasoning_content": None} | delta
        return self.envelope(choice | {"delta": delta, "matched_stop": None})

    def token(self, count: int, text: str) -> Json:
        """The event of the answer's `count`th token."""
        finish = "length" if count == self.tokens else None
        if self.chat:
            return self.delta({"content": text}, finish)
        if self.engine == "vllm":
            choice = {"text": text, "finish_reason": finish, "stop_reason": None}
            ids = {"prompt_token_ids": None, "token_ids": [ord(text)]}
            return self.envelope(choice | ids)
        meta = {
            "id": ID,
            "finish_reason": finish and {"type": finish, "length": count},
            "prompt_tokens": self.prompt_tokens,
            "weight_version": "default",
            "num_retractions": 0,
            "reasoning_tokens": 0,
            "completion_tokens": count,
            "cached_tokens": 0,
            "cached_tokens_details": None,
            "dp_rank": None,
        }
        return {"text": text, "output_ids": [ord(text)], "meta_info": meta}


@cache
def event(shape: Shape, count: int, text: str) -> bytes:
    role = shape.delta({"role": "assistant", "content": ""})
    opening = framed(role) if shape.chat and count == 1 else b""
    return opening + framed(shape.token(count, text))


@cache
def ending(shape: Shape) -> bytes:
    """All that follows the checksum."""
    tokens = list(enumerate(stub_model.answer(b"", shape.tokens), 1))
    events = [shape.token(*each) for each in tokens[stub_model.CHECKSUM_TOKENS :]]
    if shape.chat or shape.engine == "vllm":
        events.append(shape.envelope() | {"usage": shape.usage(shape.prompt_tokens)})
    return b"".join(map(framed, events)) + END


class Workers:
    def __init__(self, engine: str) -> None:
        self.engine = engine
        self.handed_over: set[bytes] = set()
        self.ticket_numbers = itertools.count()
        self.tickets: dict[str, bytes] = {}
        self.rooms: dict[tuple[int, str], tuple[bytes, Callable[[], None]]] = {}

    def page(self, role: str, path: str) -> str | None:
        """What a router may ask about a worker. The gauges are those of an idle one."""
        model = {"id": stub_model.NAME, "max_model_len": stub_model.CONTEXT}
        models = {"object": "list", "data": [model | {"owned_by": self.engine}]}
        pages: Json = {
            "/hand-overs": len(self.handed_over),
            "/health": "",
            "/v1/models": models,
        }
        if self.engine == "vllm":
            pages["/version"] = {"version": "0.32.0"}
            pages["/metrics"] = "".join(
                f'vllm:{name}{{engine="0"}} 0.0\n'
                for name in (
                    "num_requests_running",
                    "num_requests_waiting",
                    "kv_cache_usage_perc",
                )
            )
        else:
            names = {"model_path": model["id"], "served_model_name": model["id"]}
            load = {"num_running_reqs": 0, "num_waiting_reqs": 0, "token_usage": 0.0}
            pages["/ready"] = ""
            pages["/v1/loads"] = {"loads": [load]}
            pages["/model_info"] = names | {"is_generation": True}
            pages["/server_info"] = names | {
                "version": "1.0.1",
                "disaggregation_mode": role,
                "disaggregation_transfer_backend": "mooncake",
                "disaggregation_bootstrap_port": BOOTSTRAP_PORT,
                "incremental_streaming_output": True,
                "max_req_input_len": stub_model.CONTEXT,
            }
        page = pages.get(path.partition("?")[0])
        return page if page is None or isinstance(page, str) else json.dumps(page)


class Connection(stub_worker.Connection):
    def __init__(self, workers: Workers, role: str) -> None:
        self.workers = workers
        self.role = role

    def answer(self, path: bytes, body: bytes) -> None:
        if path in (b"/v1/chat/completions", b"/v1/completions", b"/generate"):
            self.generate(body)
        elif path == b"/tokenize":
            ids = stub_model.tokenize(json.loads(body)["prompt"])
            counts = {"count": len(ids), "max_model_len": stub_model.CONTEXT}
            self.reply(json.dumps(counts | {"tokens": ids}, separators=(",", ":")))
        elif (page := self.workers.page(self.role, path.decode())) is not None:
            self.reply(page)
        else:
            self.transport.write(NOT_FOUND)

    def generate(self, body: bytes) -> None:
        request, workers = json.loads(body), self.workers
        ids = request.get("prompt") or request.get("input_ids")
        message = (
            stub_model.message_in(ids)
            if ids
            else request["messages"][0]["content"].encode()
        )
        limits = request.get("sampling_params", request)
        tokens = (
            limits.get("max_new_tokens")
            or limits.get("max_completion_tokens")
            or limits["max_tokens"]
        )
        prefills = self.role == "prefill"
        shape = Shape(
            workers.engine, not ids, len(ids or message), 1 if prefills else tokens
        )
        ticket = request.get("kv_transfer_params") or {}
        respond = partial(self.respond, request, shape, message)
        if workers.engine == "sglang" and "bootstrap_room" in request:
            self.meet(request["bootstrap_room"], message, respond)
        elif prefills and ticket.get("do_remote_decode"):
            name = f"cmpl-{next(workers.ticket_numbers)}"
            workers.tickets[name] = message
            own = {"remote_request_id": name, "remote_num_tokens": shape.prompt_tokens}
            respond(TICKET | own)
        else:
            prefilled = workers.tickets.pop(ticket.get("remote_request_id", ""), None)
            if ticket.get("do_remote_prefill") and prefilled == message:
                workers.handed_over.add(message)
            respond()

    def meet(self, room: int, message: bytes, respond: Callable[[], None]) -> None:
        """Each of SGLang's legs waits for the other."""
        prefills = self.role == "prefill"
        other = self.workers.rooms.pop(
            (room, "decode" if prefills else "prefill"), None
        )
        if other is None:
            self.workers.rooms[room, self.role] = message, respond
            return
        if other[0] == message:
            self.workers.handed_over.add(message)
        for leg in (respond, other[1]) if prefills else (other[1], respond):
            leg()

    def respond(
        self, request: Json, shape: Shape, message: bytes, ticket: Json | None = None
    ) -> None:
        text = stub_model.answer(message, min(shape.tokens, stub_model.CHECKSUM_TOKENS))
        if not request.get("stream"):
            self.reply(json.dumps(whole(shape, text, ticket)))
            return
        first, *others = (event(shape, *each) for each in enumerate(text, 1))
        if request.get("return_token_ids"):
            # vLLM repeats the prompt in its first event.
            repeating = shape.token(1, text[0])
            repeating["choices"][0]["prompt_token_ids"] = request["prompt"]
            first = framed(repeating)
        rest = b"".join([*others, ending(shape)])
        self.transport.write(STREAM + first)
        pause = int(message.partition(b" ")[0]) / 1000
        if pause and self.role == "decode":
            asyncio.get_running_loop().call_later(pause, self.transport.write, rest)
        else:
            self.transport.write(rest)


def whole(shape: Shape, text: str, ticket: Json | None) -> Json:
    """The reply to a prefill leg that does not stream."""
    reply = shape.token(1, text)
    if shape.chat:
        reply["object"] = "chat.completion"
        del reply["choices"][0]["delta"]
        reply["choices"][0]["message"] = {"role": "assistant", "content": text}
    if "choices" in reply:
        reply |= {"usage": shape.usage(0), "kv_transfer_params": ticket}
    return reply


async def serve(engine: str, *ports: str) -> None:
    loop, workers = asyncio.get_running_loop(), Workers(engine)
    for role, port in zip(("prefill", "decode"), ports, strict=True):
        connect = partial(Connection, workers, role)
        server = await loop.create_server(connect, "127.0.0.1", int(port), backlog=4096)
    await server.serve_forever()


@contextmanager
def started(engine: str) -> Iterator[tuple[int, int]]:
    """Runs this program, and yields the prefill and the decode worker's port."""
    prefill = servers.free_port()
    command = [sys.executable, "-B", __file__, engine, str(prefill)]
    with servers.serving(command, {}, port_flag="") as decode:
        yield prefill, decode


if __name__ == "__main__":
    gc.freeze()  # Its own pauses would hide the routers'.
    asyncio.run(serve(*sys.argv[1:]))
