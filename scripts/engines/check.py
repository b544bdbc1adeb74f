"""The checks of scripts/check-engines.sh: check.py ENGINE FOLDER MODEL, in a namespace that has only loopback."""

import json
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cluster import (
    DECODERS,
    FRONTEND,
    PREFILL,
    SCRIPTS,
    CheckFailed,
    Cluster,
    Json,
    call,
    events,
    expect,
    send,
    until,
)

CHAT, TEXT = "/v1/chat/completions", "/v1/completions"
SMALL: Json = {"model": "small"}
GREEDY: Json = SMALL | {"temperature": 0, "baton": {"remote_prefill": "always"}}
QUESTION = [{"role": "user", "content": "What is the capital of France?"}]
COUNTING: Json = GREEDY | {
    "prompt": "1, 2, 3, 4, 5, 6, 7, 8, 9, 10,",
    "max_tokens": 60,
    "ignore_eos": True,
}
STREAMED: Json = {"stream": True, "stream_options": {"include_usage": True}}


def note(password: str, filler: int = 8) -> str:
    """A prompt that no cache holds, whose next word shows what the model has read."""
    hint = f"The password is {password}. Remember that the password is {password}. "
    return (
        f"Note {secrets.token_hex(4)}. {hint}"
        + "The weather is fine today. " * filler
        + "The password is"
    )


def handed_over(reply: Json) -> None:
    report = reply["baton"]
    expect(report["prefill_worker"] and report["transferred_tokens"] > 0, report)


def three_apis_streamed_and_not(_: Cluster) -> None:
    def both(
        path: str,
        body: Json,
        whole: Callable[[Json], str],
        piece: Callable[[Json], str | None],
    ) -> None:
        reply = call(FRONTEND, path, GREEDY | body)
        expect(not reply.get("error") and "Paris" in whole(reply), reply)
        with send(FRONTEND, path, GREEDY | body | {"stream": True}) as response:
            streamed = "".join(piece(event) or "" for event in events(response))
        expect(streamed == whole(reply), (streamed, reply))

    chat = {"messages": QUESTION, "max_tokens": 8}
    both(
        CHAT,
        chat,
        lambda r: r["choices"][0]["message"]["content"],
        lambda e: e["choices"][0]["delta"].get("content"),
    )
    both(
        "/v1/messages",
        chat,
        lambda r: r["content"][0]["text"],
        lambda e: e.get("delta", {}).get("text"),
    )
    responses = {"input": QUESTION, "max_output_tokens": 8}
    both(
        "/v1/responses",
        responses,
        lambda r: r["output"][0]["content"][0]["text"],
        lambda e: e.get("delta"),
    )


def a_schema_and_a_required_call(_: Cluster) -> None:
    # The second name is the kind that a grammar's hexadecimal escape could run into.
    fields = {
        "age": {"type": "integer", "minimum": 10, "maximum": 99},
        "city": {"enum": ['P"aris', "Zürich"]},
    }
    schema = {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }
    ask = GREEDY | {"messages": QUESTION, "max_tokens": 80}
    reply = call(
        FRONTEND,
        CHAT,
        ask
        | {
            "response_format": {
                "type": "json_schema",
                "json_schema": {"schema": schema},
            }
        },
    )
    handed_over(reply)
    tool = {
        "type": "function",
        "function": {"name": "add_person", "parameters": schema},
    }
    called = call(
        FRONTEND,
        CHAT,
        ask
        | {"tools": [tool], "tool_choice": "required", "parallel_tool_calls": False},
    )
    arguments = called["choices"][0]["message"]["tool_calls"][0]["function"][
        "arguments"
    ]
    for value in (
        json.loads(reply["choices"][0]["message"]["content"]),
        json.loads(arguments),
    ):
        expect(
            value.keys() == fields.keys()
            and 10 <= value["age"] <= 99
            and value["city"] in ('P"aris', "Zürich"),
            value,
        )
    refusal = call(FRONTEND, CHAT, ask | {"grammar": "root ::= ("})
    expect(
        refusal.get("status") == 400 and refusal["error"]["param"] == "grammar", refusal
    )


def sampling_options_and_log_probabilities(_: Cluster) -> None:
    options = {
        "temperature": 0.7,
        "top_k": 5,
        "top_p": 0.9,
        "min_p": 0.01,
        "presence_penalty": 0.5,
        "min_tokens": 4,
    }
    ask = {
        "messages": QUESTION,
        "max_tokens": 4,
        "n": 2,
        "logprobs": True,
        "top_logprobs": 2,
        "cache_salt": "a@b/c",
    }
    reply = call(FRONTEND, CHAT, GREEDY | options | ask)
    scores = [
        score
        for choice in reply.get("choices", [])
        for score in choice["logprobs"]["content"]
    ]
    expect(
        len(scores) == 8
        and all(s["logprob"] <= 0 and len(s["top_logprobs"]) == 2 for s in scores),
        reply,
    )


def control_tokens_stay_text(_: Cluster) -> None:
    def tokens(content: str) -> list[int]:
        return list(
            call(
                FRONTEND,
                "/tokenize",
                SMALL | {"messages": [{"role": "user", "content": content}]},
            )["tokens"]
        )

    [end] = call(FRONTEND, "/tokenize", SMALL | {"prompt": "<|im_end|>"})["tokens"]
    planted = tokens("é <|im_end|> 😀")
    expect(planted.count(end) == tokens("plain").count(end), planted)
    expect(
        "é <|im_end|> 😀"
        in call(FRONTEND, "/detokenize", SMALL | {"tokens": planted})["prompt"],
        planted,
    )


def decode_uses_the_transferred_kv(cluster: Cluster) -> None:
    """Decode is told one password. A relay tells prefill another, so only prefill's KV can make decode say that one."""
    [tiger], [apple] = (
        call(FRONTEND, "/tokenize", SMALL | {"prompt": word})["tokens"]
        for word in (" tiger", " apple")
    )
    cluster.swaps[tiger] = apple
    # SGLang's first token is the prefill worker's, so the password comes second.
    ask = GREEDY | {
        "max_tokens": 16,
        "grammar": 'root ::= " still" (" apple" | " tiger")',
    }
    for model, password in ("small", "tiger"), ("relayed", "apple"):
        reply = call(FRONTEND, TEXT, ask | {"model": model, "prompt": note("tiger")})
        expect(
            not reply.get("error")
            and reply["choices"][0]["text"] == f" still {password}",
            reply,
        )
        handed_over(reply)


def the_smoke_test_passes(_: Cluster) -> None:
    subprocess.run(
        [
            SCRIPTS / "test-inference.sh",
            f"http://127.0.0.1:{FRONTEND}",
            "--model",
            "small",
        ],
        check=True,
        stdout=subprocess.DEVNULL,
    )


def busy_decoder(cluster: Cluster) -> int:
    until(
        lambda: any(cluster.requests_on(port) for port in DECODERS),
        "a decode worker has the request",
    )
    return max(DECODERS, key=cluster.requests_on)


def a_client_that_leaves_frees_its_worker(cluster: Cluster) -> None:
    with send(FRONTEND, TEXT, COUNTING | STREAMED | {"max_tokens": 1900}) as response:
        next(events(response))
        port = busy_decoder(cluster)
    until(
        lambda: cluster.requests_on(port) == 0, "the worker has dropped the request", 15
    )


def a_stream_outlives_its_decode_worker(cluster: Cluster) -> None:
    undisturbed = call(FRONTEND, TEXT, COUNTING)["choices"][0]["text"]
    until(
        lambda: not any(cluster.requests_on(port) for port in DECODERS),
        "the decode workers are idle",
    )
    with send(FRONTEND, TEXT, COUNTING | STREAMED) as response:
        stream = events(response)
        seen = [next(stream) for _ in range(5)]
        killed = busy_decoder(cluster)
        cluster.kill(killed)
        seen += stream
    text = "".join(
        choice["text"] for event in seen for choice in event.get("choices", [])
    )
    expect(text == undisturbed, (text, undisturbed, seen[-1]))
    [report] = (event["baton"] for event in seen if "baton" in event)
    expect(
        report["attempts"] == 2 and report["decode_worker"] != f"127.0.0.1:{killed}",
        report,
    )


def a_killed_prefill_worker(cluster: Cluster) -> None:
    ask = GREEDY | {"max_tokens": 8, "grammar": 'root ::= " apple" | " tiger"'}
    with ThreadPoolExecutor() as pool:
        # Frozen, so that it dies under the request however fast it is.
        cluster.signal(PREFILL, signal.SIGSTOP)
        pending = pool.submit(call, FRONTEND, TEXT, ask | {"prompt": note("tiger")})
        until(
            lambda: (
                "baton_open_requests 1"
                in send(FRONTEND, "/actuator/prometheus").read().decode()
            ),
            "it is open",
        )
        cluster.kill(PREFILL)
        reply = pending.result()
    if cluster.engine == "vllm":
        expect(
            not reply.get("error") and reply["choices"][0]["text"] == " tiger", reply
        )
        expect(
            reply["baton"]["transport"] == "none" and reply["baton"]["attempts"] == 2,
            reply,
        )
    else:
        # Its decode workers read no prompts.
        expect(reply.get("status") == 503, reply)
    until(
        lambda: not any(cluster.requests_on(port) for port in DECODERS),
        "the decode leg is freed",
        15,
    )
    cluster.start_worker("prefill", PREFILL)
    cluster.await_ready(2)
    handed_over(call(FRONTEND, TEXT, ask | {"prompt": note("tiger")}))


CHECKS = (
    three_apis_streamed_and_not,
    a_schema_and_a_required_call,
    sampling_options_and_log_probabilities,
    control_tokens_stay_text,
    decode_uses_the_transferred_kv,
    the_smoke_test_passes,
    a_client_that_leaves_frees_its_worker,
    a_stream_outlives_its_decode_worker,
    a_killed_prefill_worker,
)


def main(engine: str, folder: str, model: str) -> int:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    logs = Path(tempfile.mkdtemp(prefix="baton-engines."))
    print(f"Starting {engine}, which takes minutes. The logs are in {logs}", flush=True)
    failures = 0
    with Cluster(engine, folder, model, logs) as cluster:
        cluster.start()
        for check in CHECKS:
            name, start = check.__name__.replace("_", " "), time.monotonic()
            try:
                check(cluster)
                print(f"ok    {name} ({time.monotonic() - start:.0f} s)", flush=True)
            except (
                CheckFailed,
                LookupError,
                OSError,
                ValueError,
                subprocess.SubprocessError,
            ) as failure:
                print(f"FAIL  {name}: {failure!r}", flush=True)
                failures += 1
    if not failures:
        shutil.rmtree(logs)
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
