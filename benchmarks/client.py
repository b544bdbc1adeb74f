"""Timed, streamed completions."""

import http.client
import json
import random
import re
import time
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

TIMEOUT_SECONDS = 600
KEY = "benchmark"
WORDS = 200
# Enough of a passage's start, said again after it, for a model to go on copying it.
CUE_TOKENS = 24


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
    def longest_gap(self) -> float:
        return max((b - a for a, b in pairwise(self.arrivals)), default=0)

    @property
    def tokens_per_second(self) -> float:
        return (self.tokens - 1) / (self.arrivals[-1] - self.arrivals[0])


def token_ids(seed: str, count: int) -> list[int]:
    """A prompt that shares no prefix with that of another seed."""
    generator = random.Random(seed)
    return [generator.randrange(1000, 30000) for _ in range(count)]


def post(
    port: int, path: str, body: dict[str, Any], key: str = KEY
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


@cache
def word_bias(port: int) -> dict[str, int]:
    """Towards tokens that are whole words. Part of a character would hide a token's time, and make llama-server answer 500."""
    bias: dict[str, int] = {}
    for token in range(1000, 30000):
        with post(port, "/detokenize", {"tokens": [token]}) as response:
            reply = json.load(response)
        if re.fullmatch(" [a-z]{2,}", reply.get("prompt", reply.get("content"))):
            bias[str(token)] = 100
        if len(bias) == WORDS:
            return bias
    raise RuntimeError(f"The model has fewer than {WORDS} tokens that are whole words")


def tokenize(port: int, text: str) -> list[int]:
    body = {"prompt": text, "content": text, "add_special_tokens": False}
    with post(port, "/tokenize", body) as response:
        return list(json.load(response)["tokens"])


@cache
def prose(port: int) -> list[int]:
    """The project's licence, since a small model copies prose and not random tokens."""
    licence = Path(__file__).resolve().parent.parent / "LICENSE"
    return tokenize(port, " ".join(licence.read_text().split()))


def passage(port: int, seed: str, length: int) -> list[int]:
    start = random.Random(seed).randrange(len(prose(port)) - length)
    return prose(port)[start : start + length]


def cue(port: int, text: list[int]) -> list[int]:
    """What follows a passage to make a model copy it."""
    return tokenize(port, "\n```\nAn exact copy:\n```\n") + text[:CUE_TOKENS]


def copy(port: int, prompt: list[int], tokens: int) -> Timing:
    """A greedy answer, for a prompt that ends with a `cue`."""
    return stream(port, {"prompt": prompt, "temperature": 0, "logit_bias": {}}, tokens)


def stream(port: int, prompt: dict[str, Any], tokens: int, key: str = KEY) -> Timing:
    """Asks for exactly that many tokens: by default, words that no draft can guess."""
    body: dict[str, Any] = {
        "max_tokens": tokens,
        "ignore_eos": True,
        "stream": True,
        "stream_options": {"include_usage": True},
        "logit_bias": word_bias(port),
        "temperature": 2,
        "top_k": 40,
        "top_p": 1,
        "min_p": 0,
        "seed": len(prompt["prompt"]),
    } | prompt
    arrivals: list[float] = []
    text = ""
    usage: dict[str, Any] = {}
    origins: dict[str, int] = {}
    sent = time.monotonic()
    with post(port, "/v1/completions", body, key) as response:
        for line in response:
            now = time.monotonic()
            if not line.startswith(b"data: {"):
                continue
            chunk = json.loads(line[len("data: ") :])
            usage = chunk.get("usage") or usage
            origins = chunk.get("baton", {}).get("cached_tokens", origins)
            for choice in chunk.get("choices", []):
                if piece := choice.get("text"):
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
