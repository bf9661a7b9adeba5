"""Cross-validates the scorer on scorer/data/train, then writes its weights."""

import argparse
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import compress, groupby
from math import log
from pathlib import Path
from textwrap import fill
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ipet_desktop.attention.scorer import CUT
from ipet_desktop.attention.scorer.excerpt import TELLING, excerpt, terms
from ipet_desktop.attention.scorer.features import features
from ipet_desktop.attention.scorer.model import HEADER, WEIGHTS, ZERO, hashes
from ipet_desktop.attention.scorer.reading import read
from scorer.compose import composed
from scorer.corpus import Message, Quality, training_messages
from scorer.network import Floats, Network, Passages, logistic

FOLDS = 5
BLOCK = 40  # neighbouring lines share a fold, so that near-identical pairs stay together
MISS_COST = 1.25  # of a missed urgent message, in false interruptions
TELLING_TERMS = 700  # in each language


@cache
def describe(text: str) -> Passages:
    clauses = read(excerpt(text))
    pairs = zip(clauses, features(clauses), strict=True)
    return [
        [[name for names in found.values() for name in names] for _, found in passage]
        for _, passage in groupby(pairs, lambda pair: pair[0].passage)
    ]


def fit(messages: Sequence[Message]) -> Network:
    every = [*messages, *composed(messages)]
    labels = np.array([message.interrupt for message in every])
    return Network([describe(message.text) for message in every], labels, len(messages))


def save_telling_terms(messages: Sequence[Message]) -> None:
    """The terms that most set urgent messages apart, by which a long message is skimmed."""
    urgent, calm = (
        Counter(
            t for m in messages if m.interrupt == label for t in {*terms(m.text)} if t.isalpha()
        )
        for label in (True, False)
    )
    ranked = sorted(urgent, key=lambda term: ((calm[term] + 3) / urgent[term], term))
    english = [term for term in ranked if term.isascii() and len(term) > 2]
    chinese = [term for term in ranked if min(term) >= "一"]
    chosen = sorted(english[:TELLING_TERMS] + chinese[:TELLING_TERMS])
    TELLING.write_text(fill(" ".join(chosen), 60) + "\n", "utf-8")


def block_fold(message: Message) -> int:
    return (crc32(message.file.encode()) + (message.line - 1) // BLOCK) % FOLDS


def unseen_margins(messages: Sequence[Message], folds: Sequence[int | str]) -> Floats:
    """Each message's margin from a network that never saw its fold."""
    margins = np.zeros(len(messages), np.float32)
    for fold in set(folds):
        held = np.array(folds) == fold
        network = fit(list(compress(messages, ~held)))
        margins[held] = network.margins([describe(m.text) for m in compress(messages, held)])
    return margins


def calibrate(margins: Floats, labels: NDArray[np.bool_]) -> tuple[float, float]:
    """The slope and offset that turn margins into weighted log-odds, by Newton's method."""
    inputs = np.column_stack([margins, np.ones_like(margins)])
    line = np.zeros(2, np.float32)
    for _ in range(20):
        chance = logistic(inputs @ line)
        curvature = (inputs.T * chance * (1 - chance)) @ inputs
        line -= np.linalg.solve(curvature, inputs.T @ (chance - labels))
    return float(line[0]), float(line[1]) + log(MISS_COST)


def save(network: Network, slope: float, offset: float, path: Path) -> None:
    keys, rows = np.unique(list(hashes(network.names)), return_index=True)
    step = float(np.abs(network.table).max()) / 127
    table = np.round(network.table[rows] / step + ZERO).astype(np.uint8)
    # Even odds land on the cut.
    header = HEADER.pack(*table.shape, slope * step, offset + log(CUT / (1 - CUT)))
    path.write_bytes(header + keys.astype("<u4").tobytes() + table.tobytes())


def main() -> None:
    parser = argparse.ArgumentParser("python -m scorer.train", description=__doc__)
    parser.add_argument(
        "--by-file", action="store_true", help="hold out one file at a time, and write nothing"
    )
    by_file = parser.parse_args().by_file
    messages = training_messages()
    if not by_file:
        save_telling_terms(messages)
    labels = np.array([message.interrupt for message in messages])
    folds: list[int | str] = [
        message.file if by_file else block_fold(message) for message in messages
    ]
    margins = unseen_margins(messages, folds)
    slope, offset = calibrate(margins, labels)
    verdicts = (margins * slope + offset >= 0).tolist()
    print(f"{len(messages)} messages, cross-validated: {Quality.of(messages, verdicts)}")
    if not by_file:
        save(fit(messages), slope, offset, WEIGHTS)
        print(f"Wrote {WEIGHTS} ({WEIGHTS.stat().st_size // 1000} kB)")


if __name__ == "__main__":
    main()
