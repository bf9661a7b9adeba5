"""Fits the network that ipet_desktop.attention.scorer.model runs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ipet_desktop.attention.scorer.features import CONCEPT

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Passages = list[list[list[str]]]  # one message: the features of each clause of each passage

MEMBERS = 2  # networks trained apart, then averaged
DETECTORS = 16  # in each member
EPOCHS = 12
BATCH = 64
RATE = 0.1
LEAST_MESSAGES = 2  # a rarer feature gets no row
KEEP_ROWS = 0.6  # the weakest are dropped, to save memory
KEEP_WORD, KEEP_CONCEPT, KEEP_DETECTOR = 0.6, 0.65, 0.85


@dataclass(frozen=True)
class Batch:
    rows: Indices  # every feature of every clause, end to end
    clause_sizes: Indices
    passage_sizes: Indices  # in clauses
    message_sizes: Indices  # in passages

    @classmethod
    def join(cls, batches: Sequence["Batch"]) -> "Batch":
        return cls(
            np.concatenate([batch.rows for batch in batches]),
            np.concatenate([batch.clause_sizes for batch in batches]),
            np.concatenate([batch.passage_sizes for batch in batches]),
            np.concatenate([batch.message_sizes for batch in batches]),
        )

    def levels(self, vectors: Floats) -> tuple[NDArray[np.bool_], Floats]:
        """The clauses that set each detector's level in their message, and those levels."""
        width, sizes = vectors.shape[1], self.message_sizes
        local = width * 3 // 4
        by_clause = np.add.reduceat(vectors, _starts(self.clause_sizes))
        by_passage = np.maximum(np.maximum.reduceat(by_clause, _starts(self.passage_sizes)), 0)
        urgency = by_passage[:, :local] @ _signs(width)[:local]
        chosen = np.lexsort((-urgency, np.arange(len(sizes)).repeat(sizes)))[_starts(sizes)]
        heard = np.ones(by_passage.shape, np.bool_)
        heard[:, :local] = False
        heard[chosen] = True
        best = np.maximum.reduceat(by_passage * heard, _starts(sizes))
        won = by_clause == best.repeat(self.clause_counts, axis=0)
        return won & heard.repeat(self.passage_sizes, axis=0), best

    @property
    def clause_counts(self) -> Indices:
        return np.asarray(np.add.reduceat(self.passage_sizes, _starts(self.message_sizes)), np.intp)


class Network:
    def __init__(
        self, messages: Sequence[Passages], labels: NDArray[np.bool_], originals: int | None = None
    ) -> None:
        """Messages after the first `originals` repeat their text, so make no feature commoner."""
        seen = Counter(name for own in messages[:originals] for name in set().union(*chain(*own)))
        self.names = sorted(name for name, count in seen.items() if count >= LEAST_MESSAGES)
        self._row = {name: row for row, name in enumerate(self.names)}
        encoded = [self._encode(message) for message in messages]
        concepts = np.array([name.startswith(CONCEPT) for name in self.names])
        members = [_fit(encoded, labels, concepts, seed) for seed in range(MEMBERS)]
        quarters = [np.hsplit(member, 4) for member in members]
        table = np.hstack([own[place] for place in range(4) for own in quarters]) / MEMBERS
        strength = np.where(concepts, np.inf, np.linalg.norm(table, axis=1))
        strongest = np.argsort(-strength)[: int(len(table) * KEEP_ROWS) + concepts.sum()]
        self.table = table[strongest]
        self.names = [self.names[row] for row in strongest]
        self._row = {name: row for row, name in enumerate(self.names)}

    def margins(self, messages: Sequence[Passages]) -> Floats:
        batch = Batch.join([self._encode(message) for message in messages])
        return batch.levels(self.table[batch.rows])[1] @ _signs(self.table.shape[1])

    def _encode(self, message: Passages) -> Batch:
        rows = [[self._row[n] for n in names if n in self._row] for names in chain(*message)]
        sizes = ([len(own) for own in rows], [len(own) for own in message], [len(message)])
        return Batch(np.concatenate(rows), *map(np.array, sizes))


def _fit(
    messages: Sequence[Batch], labels: NDArray[np.bool_], concepts: NDArray[np.bool_], seed: int
) -> Floats:
    """AdaGrad with dropout. The result is the mean of the later epochs."""
    random = np.random.default_rng(seed)
    table = random.standard_normal((len(concepts), DETECTORS), np.float32)
    table *= np.where(concepts, 0.1, 0.01)[:, None]
    keep = np.where(concepts, KEEP_CONCEPT, KEEP_WORD).astype(np.float32)
    travelled = np.full(len(table), 0.3, np.float32)
    outputs = _signs(DETECTORS) * 2 / DETECTORS**0.5
    later = []
    for epoch in range(EPOCHS):
        for chosen in np.array_split(random.permutation(len(messages)), len(messages) // BATCH + 1):
            batch = Batch.join([messages[index] for index in chosen])
            odds = keep[batch.rows, None]
            kept = (random.random(odds.shape, np.float32) < odds) / odds
            won, best = batch.levels(table[batch.rows] * kept)
            votes = outputs * (random.random(best.shape) < KEEP_DETECTOR) / KEEP_DETECTOR
            error = logistic((best * votes).sum(axis=1)) - labels[chosen]
            slopes = won * (error[:, None] * votes).repeat(batch.clause_counts, axis=0)
            slopes = slopes.repeat(batch.clause_sizes, axis=0) * kept
            order = batch.rows.argsort(kind="stable")
            rows, firsts = np.unique(batch.rows[order], return_index=True)
            gradient = np.add.reduceat(slopes[order], firsts)
            travelled[rows] += (gradient**2).mean(axis=1)
            table[rows] -= RATE * gradient / np.sqrt(travelled[rows, None])
        if epoch >= EPOCHS // 2:
            later.append(table * np.abs(outputs))
    return np.asarray(np.mean(later, axis=0), np.float32)


def logistic(odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(odds / 2)) / 2, np.float32)


def _signs(detectors: int) -> Floats:
    return np.array([1, -1], np.float32).repeat(detectors // 2)


def _starts(sizes: Indices) -> Indices:
    return np.asarray(sizes.cumsum() - sizes, np.intp)
