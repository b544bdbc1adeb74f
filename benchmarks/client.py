"""Timed, streamed completions."""

import http.client
import json
import random
import time
from dataclasses import dataclass, field
from typing import Any

TIMEOUT_SECONDS = 600
# Random prompts can lead to part of a character, which hides a token's time and makes llama-server answer 500.
ONE_PRINTABLE_TOKEN = {"logit_bias": {"1500": 100}}


@dataclass(frozen=True)
class Timing:
    """When a request went out and when each piece of text came back, on the monotonic clock."""

    sent: float
    arrivals: list[float]
    tokens: int
    text: str
    prompt_tokens: int
    cached_tokens: int
    origins: dict[str, int] = field(default_factory=dict)

    @property
    def first_token(self) -> float:
        return self.arrivals[0] - self.sent

    @property
    def tokens_per_second(self) -> float:
        return (self.tokens - 1) / (self.arrivals[-1] - self.arrivals[0])


def token_ids(seed: str, count: int) -> list[int]:
    """A prompt that shares no prefix with that of another seed."""
    generator = random.Random(seed)
    return [generator.randrange(1000, 30000) for _ in range(count)]


def post(
    port: int, path: str, body: dict[str, Any], key: str = "unused"
) -> http.client.HTTPResponse:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=TIMEOUT_SECONDS)
    connection.request(
        "POST",
        path,
        json.dumps(body),
        {"Content-Type": "application/json", "Connection": "close", "x-api-key": key},
    )
    response = connection.getresponse()
    if response.status not in (200, 202):
        raise RuntimeError(
            f"{path} answered {response.status}: {response.read().decode()}"
        )
    return response


def stream(
    port: int, prompt: dict[str, Any], tokens: int, key: str = "unused"
) -> Timing:
    """Asks for exactly that many greedy tokens. `prompt` has the `prompt` or the `messages` field."""
    path = "/v1/chat/completions" if "messages" in prompt else "/v1/completions"
    body = prompt | {
        "max_tokens": tokens,
        "temperature": 0,
        "ignore_eos": True,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    if "prompt" in prompt:
        body |= ONE_PRINTABLE_TOKEN
    arrivals: list[float] = []
    text = ""
    usage: dict[str, Any] = {}
    origins: dict[str, int] = {}
    sent = time.monotonic()
    with post(port, path, body, key) as response:
        for line in response:
            now = time.monotonic()
            if not line.startswith(b"data: {"):
                continue
            chunk = json.loads(line[len("data: ") :])
            usage = chunk.get("usage") or usage
            origins = chunk.get("baton", {}).get("cached_tokens", origins)
            for choice in chunk.get("choices", []):
                piece = choice.get("text") or choice.get("delta", {}).get("content")
                if piece:
                    arrivals.append(now)
                    text += piece
    if usage.get("completion_tokens") != tokens or not arrivals:
        raise RuntimeError(f"Asked for {tokens} tokens, and got {usage}")
    return Timing(
        sent,
        arrivals,
        tokens,
        text,
        usage["prompt_tokens"],
        usage.get("prompt_tokens_details", {}).get("cached_tokens", 0),
        origins,
    )
