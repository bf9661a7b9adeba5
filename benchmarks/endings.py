"""The ending judge's mistakes and speed, beside the rule "it ends in a question mark"."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from rig.desktop import Desktop

from benchmarks.figure import Figure
from benchmarks.instruments import wall_ms
from ipet_desktop.attention.ending import judge_ending
from scorer.endings import HELD_OUT, percent_blocked, read_endings

ROUNDS = 3

# Repeated, these keep the patterns searching longest.
_AWKWARD = (
    "a\n",
    "?",
    "“",
    "once you ",
    "i will ",
    ", run ",
    "把",
    "是,",
    "- 要我把你确认后是还是,",
)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--endings",
        type=Path,
        default=HELD_OUT,
        metavar="FILE",
        help="JSONL with text, lang and label",
    )


def measure(desktop: Desktop, options: argparse.Namespace) -> Iterator[Figure]:
    endings = read_endings(options.endings)
    for label, limit in ("blocked", 10), ("offer", 15), ("done", 2):
        for lang in sorted({row.lang for row in endings if row.label == label}):
            rows = [row for row in endings if (row.label, row.lang) == (label, lang)]
            shares = percent_blocked(rows), 100 * sum(_asks(row.text) for row in rows) / len(rows)
            mistake = "missed" if label == "blocked" else "called blocked"
            value, floor = (100 - share if label == "blocked" else share for share in shares)
            name = f"Endings: {label} {mistake}, {lang}, of {len(rows)}"
            yield Figure(name, "%", value, floor, at_most=limit)

    def slowest(action: Callable[[str], object], texts: list[str]) -> float:
        return max(min(wall_ms(partial(action, text)) for _ in range(ROUNDS)) for text in texts)

    awkward = [(((piece * 340)[:340] + ".\n") * 47)[:16_000] for piece in _AWKWARD]
    for name, texts in ("a message", [row.text for row in endings]), ("awkward text", awkward):
        times = slowest(judge_ending, texts), slowest(_asks, texts)
        yield Figure(f"Endings: {name}, slowest", "ms", *times, at_most=20)


def _asks(text: str) -> bool:
    return text.rstrip().endswith(("?", "？"))
