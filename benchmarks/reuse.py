"""Conversations: what the block cache, and routing by it, save."""

import json
import random
from statistics import mean

import report
import servers
from client import Timing, post, stream, token_ids
from options import Options

ANSWER_TOKENS = 16
CONVERSATIONS = 4
TURNS = 3


class Conversation:
    def __init__(self, port: int, seed: str, opening_tokens: int) -> None:
        self.port = port
        with post(
            port, "/detokenize", {"tokens": token_ids(seed, opening_tokens)}
        ) as response:
            self.messages = [{"role": "user", "content": json.load(response)["prompt"]}]

    def take_turn(self) -> Timing:
        timing = stream(self.port, {"messages": self.messages}, ANSWER_TOKENS)
        self.messages += [
            {"role": "assistant", "content": timing.text},
            {"role": "user", "content": "Thank you. Could you say more about that?"},
        ]
        return timing


def second_turn(options: Options) -> None:
    model, threads, rounds = options.model, options.threads, options.rounds
    with servers.baton(model, threads) as port:
        Conversation(port, "warm-up", 200).take_turn()
        conversations = [
            Conversation(port, str(number), 2000) for number in range(rounds)
        ]
        turns = [(each.take_turn(), each.take_turn()) for each in conversations]
    table = report.Table("second-turn", "First turn", "Second turn")
    table.row(
        "Prompt tokens",
        [t[0].prompt_tokens for t in turns],
        [t[1].prompt_tokens for t in turns],
    )
    table.row(
        "First token, s",
        [t[0].first_token for t in turns],
        [t[1].first_token for t in turns],
    )


def routing(options: Options) -> None:
    model, threads, rounds = options.model, options.threads, options.rounds

    def later_turns(port: int, number: int) -> list[Timing]:
        """Turns come one at a time, in an order that is shuffled so that taking turns gains nothing by luck."""
        conversations = [
            Conversation(port, f"{number}/{i}", 500) for i in range(CONVERSATIONS)
        ]
        order = random.Random(number)
        timings = [
            each.take_turn()
            for _ in range(TURNS)
            for each in order.sample(conversations, CONVERSATIONS)
        ]
        return timings[CONVERSATIONS:]

    results = []
    for policy in ("cache-aware", "round-robin"):
        with servers.baton(
            model, threads, workers=2, BATON_ROUTING_POLICY=policy
        ) as port:
            results.append([later_turns(port, number) for number in range(rounds)])
    table = report.Table("routing", "Cache-aware", "Round-robin")
    waits = [
        [mean(t.first_token for t in turns) for turns in policy] for policy in results
    ]
    table.row("Mean first token of later turns, s", waits[0], waits[1])
    cached = [
        [mean(float(t.cached_tokens) for t in turns) for turns in policy]
        for policy in results
    ]
    table.row("Mean cached tokens of later turns", cached[0], cached[1])
