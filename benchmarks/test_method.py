"""The arithmetic behind the figures. No server runs, and nothing is timed."""

import contextlib
import io
import itertools
import unittest
from unittest import mock

import agent_traffic
import report
import setups
from client import Timing


def timing(*arrivals: float) -> Timing:
    return Timing(0, list(arrivals), len(arrivals), "", 0, 0)


class MethodTest(unittest.TestCase):
    def test_a_request_misses_on_either_limit(self) -> None:
        self.assertTrue(agent_traffic.is_good(timing(15, 15.5)))
        self.assertFalse(agent_traffic.is_good(timing(15.1, 15.2)))
        self.assertFalse(agent_traffic.is_good(timing(1, 1.1, 1.7, 1.8)))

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
