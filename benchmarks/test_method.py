"""The arithmetic behind the figures. No server runs, and nothing is timed."""

import contextlib
import io
import itertools
import unittest
from unittest import mock

import agent_traffic
import last_block
import report
import setups
from client import Timing


def timing(*arrivals: float) -> Timing:
    return Timing(0, list(arrivals), len(arrivals), "", 0, 0)


class MethodTest(unittest.TestCase):
    def test_a_request_misses_on_either_limit(self) -> None:
        self.assertFalse(agent_traffic.misses(timing(15, 15.5)))
        self.assertTrue(agent_traffic.misses(timing(15.1, 15.2)))
        self.assertTrue(agent_traffic.misses(timing(1, 1.1, 1.7, 1.8)))

    def test_set_ups_change_places_but_keep_their_results(self) -> None:
        order = []

        def measure(ports: setups.Ports, number: int) -> int:
            order.append(next(ports))
            return order[-1] + number

        both: setups.Setups = {"a": itertools.repeat(10), "b": itertools.repeat(20)}
        self.assertEqual(setups.in_turns(both, 2, measure), [[10, 11], [20, 21]])
        self.assertEqual(order, [10, 20, 20, 10])

    def test_a_ratio_is_taken_within_each_round(self) -> None:
        printed = io.StringIO()
        with contextlib.redirect_stdout(printed), mock.patch("report.RESULTS"):
            report.Table("any", "A", "B", "C").row("x", [2, 9, 4], [1, 3, 4], [])
        self.assertIn(
            "| x | 4 (2–9) | 3 (1–4)<br>**×2** (1–3) | – |", printed.getvalue()
        )

    def test_the_hand_over_is_read_from_one_request(self) -> None:
        log = (
            "prefill-1 | @2030-01-01T10:00:00.999000 Ticket -7 is computed in 900 ms\n"
            "decode-1 | @2030-01-01T10:00:01.001500 Ticket -7 is whole\n"
        )
        self.assertEqual(last_block.last_hand_over(log), (900, 2.5))
        with self.assertRaises(RuntimeError):
            last_block.last_hand_over(log.replace("-7 is whole", "8 is whole"))
