"""A decode worker with no model, which answers at once. Run as a program, with --port.

A word of a prompt is a number, which is also its token id. Each generated token's text is `STREAM:INDEX:NANOS `: the
prompt's first id, the token's place in the answer, and the monotonic time at which it left. The prompt's second id is
the time between tokens, in milliseconds.
"""

import asyncio
import base64
import gc
import json
import re
import sys
import time
from typing import cast

STATUS = {
    "id": "stub",
    "incarnation": "stub",
    "role": "decode",
    "pid": 0,
    "state": "ready",
    "model": "stub",
    "fingerprint": {
        "weights": "stub",
        "kvType": "f16",
        "flashAttention": True,
        "rope": "default",
        "blockTokens": 64,
        "stateFormat": "stub",
        "protocolVersion": 3,
    },
    "transports": ["tcp"],
    "contextLimit": 8192,
    "kvBytesPerToken": 23040,
    "cache": {
        "layout": {"blockTokens": 64, "spanTokens": 64, "stateBytes": 0},
        "changes": 0,
        "memoryBytes": 0,
        "memoryCapacity": 1 << 30,
        "diskBytes": 0,
        "diskCapacity": 0,
    },
    "shortPromptTokens": 128,
    "corePool": "",
    "load": {
        "kvTokensInUse": 0,
        "kvTokensCapacity": 1 << 24,
        "running": 0,
        "waiting": 0,
        "generating": 0,
        "pendingPromptTokens": 0,
        "prefillTokensPerSecond": 0,
        "linkBytesPerSecond": {},
    },
}
CARD = {
    "chatTemplate": "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}",
    "bosToken": "<s>",
    "eosToken": "<|im_end|>",
    "vocabularySize": 1 << 20,
}
OK = b"HTTP/1.1 200 OK\r\n"
STREAM = (
    OK + b"Content-Type: application/x-ndjson\r\nTransfer-Encoding: chunked\r\n\r\n"
)
ADMITTED = b'{"event":"Admitted","cachedTokens":0,"ticket":1}'
PREFILLED = (
    b'{"event":"Prefilled","transport":"none","transferredTokens":0,"transferredBytes":0,'
    b'"computedTokens":%d,"reusedTokens":{"memory":0,"peer":0,"disk":0}}'
)
TOKEN = b'{"event":"Token","id":%d,"bytes":"%s","control":false,"endsGeneration":false}'
FINISHED = b'{"event":"Finished","reason":"LENGTH"}'
LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)


def line(event: bytes) -> bytes:
    return b"%x\r\n%s\n\r\n" % (len(event) + 1, event)


class Connection(asyncio.Protocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.unread = b""

    def data_received(self, data: bytes) -> None:
        self.unread += data
        head, whole, body = self.unread.partition(b"\r\n\r\n")
        length = LENGTH.search(head)
        if not whole or (length and len(body) < int(length[1])):
            return
        self.unread = b""
        self.answer(head.split(b" ", 2)[1], body)

    def answer(self, path: bytes, body: bytes) -> None:
        if path == b"/internal/generate":
            self.generate(body)
        elif path == b"/internal/tokenize":
            text = json.loads(body)["text"]
            words = text[text.index("\n") : text.index("<|im_end|>")].split()
            self.reply(f'{{"tokens":[{",".join(words)}]}}')
        else:
            self.reply(json.dumps(CARD if path == b"/internal/model" else STATUS))

    def reply(self, body: str) -> None:
        head = f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        self.transport.write(OK + (head + body).encode())

    def generate(self, body: bytes) -> None:
        request = json.loads(body)
        stream, gap = request["tokens"][:2]
        loop = asyncio.get_running_loop()
        start = loop.time()

        def send(index: int) -> None:
            if self.transport.is_closing():
                return
            text = b"%d:%d:%d " % (stream, index, time.monotonic_ns())
            self.transport.write(line(TOKEN % (index, base64.b64encode(text))))
            if index + 1 < request["maxTokens"]:
                loop.call_at(start + (index + 1) * gap / 1000, send, index + 1)
            else:
                # Apart, as a real worker sends them.
                self.transport.write(line(FINISHED))
                self.transport.write(b"0\r\n\r\n")

        prefilled = PREFILLED % request["promptLength"]
        self.transport.write(STREAM + line(ADMITTED) + line(prefilled))
        send(0)


async def serve(port: int) -> None:
    loop = asyncio.get_running_loop()
    server = await loop.create_server(Connection, "127.0.0.1", port, backlog=4096)
    await server.serve_forever()


if __name__ == "__main__":
    gc.freeze()  # Its own pauses would hide the frontend's.
    asyncio.run(serve(int(sys.argv[-1])))
