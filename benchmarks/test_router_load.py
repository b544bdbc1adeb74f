"""A router that takes a short cut gets no figure. Only the stub engines run, and nothing is timed."""

import json
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import router_load
import servers
import stub_engine
import stub_model
from stub_engine import Json, Shape
from stub_load import Exchange


def exchange(message: str, tokens: int, ended: bool = True) -> Exchange:
    """The stub's stream, in reads that cut its chunks anywhere."""
    shape = Shape("vllm", True, 1, tokens if ended else tokens + 1)
    text = enumerate(stub_model.answer(message.encode(), tokens), 1)
    events = b"".join(stub_engine.event(shape, *each) for each in text)
    data = stub_engine.STREAM + events + stub_engine.END
    return Exchange(0, [(at, data[at : at + 7]) for at in range(0, len(data), 7)])


def ask(port: int, message: str, **fields: object) -> Json:
    chat = {"messages": [{"content": message}], "max_tokens": 1}
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("POST", "/v1/chat/completions", json.dumps(chat | fields))
        return dict(json.load(connection.getresponse()))


class RouterLoadTest(unittest.TestCase):
    def test_only_the_whole_answer_to_this_message_passes(self) -> None:
        first, last = router_load.checked("a", exchange("a", 12), 12)
        self.assertLess(first, last)
        for wrong in (exchange("b", 12), exchange("a", 11), exchange("a", 12, False)):
            with self.assertRaisesRegex(RuntimeError, "An answer is wrong"):
                router_load.checked("a", wrong, 12)

    def test_a_prompt_counts_once_and_only_with_its_own_ticket(self) -> None:
        with stub_engine.started("vllm") as (prefill, decode):
            field, wish = "kv_transfer_params", {"do_remote_decode": True}
            own, again, other = (ask(prefill, m, **{field: wish})[field] for m in "aab")
            counts = []
            for ticket in (None, other, own, again):
                ask(decode, "a", **{field: ticket})
                counts.append(int(servers.get(decode, "/hand-overs")))
            self.assertEqual(counts, [0, 0, 1, 1])

    def test_a_room_counts_only_if_both_legs_bring_the_same_prompt(self) -> None:
        with stub_engine.started("sglang") as ports, ThreadPoolExecutor(2) as legs:
            counts = []
            for messages in ("ab", "aa"):
                list(
                    legs.map(lambda p, m: ask(p, m, bootstrap_room=7), ports, messages)
                )
                counts.append(int(servers.get(ports[1], "/hand-overs")))
            self.assertEqual(counts, [0, 1])

    def test_right_answers_without_hand_overs_fail(self) -> None:
        # Another pair's decode worker stands for a router that skips the prefill leg.
        with (
            stub_engine.started("vllm") as (_, decode),
            stub_engine.started("vllm") as (_, router),
            self.assertRaisesRegex(RuntimeError, "3 requests made 0 hand-overs"),
        ):
            router_load.run(router, decode, router_load.Load(3, 2, 16))
