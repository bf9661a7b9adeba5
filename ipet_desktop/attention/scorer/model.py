"""The network. Each clause sums its features' rows, and each detector keeps its best clause.

The first half of the detectors argue for an interruption and the second half against. All but the
last quarter look at one passage, the most urgent, so that stray words far apart do not add up.
"""

import struct
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from zlib import crc32

from ipet_desktop.attention.scorer.features import features
from ipet_desktop.attention.scorer.reading import Clause, Cue
from ipet_desktop.core.paths import RESOURCES

WEIGHTS = RESOURCES / "scorer" / "weights.bin"
# Rows, detectors, scale and bias. Sorted 32-bit keys follow, then a row of bytes for each key.
HEADER = struct.Struct("<IIff")
ZERO = 128  # the byte that stands for a weight of 0

Shares = dict[Cue | Clause | None, float]


def hashes(names: Sequence[str]) -> Iterator[int]:
    return map(crc32, "\n".join(names).encode("utf-8", "replace").split(b"\n"))


class Model:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            header: tuple[int, int, float, float] = HEADER.unpack(file.read(HEADER.size))
            count, self._width, self._scale, self._bias = header
            self._keys = array("I", file.read(4 * count))
            self._table = file.read(self._width * count)
        # Where the keys with each 12-bit prefix begin, which shortens every search.
        self._starts = array("I", (bisect_left(self._keys, top << 20) for top in range(4097)))
        self._columns = [slice(first, None, self._width) for first in range(self._width)]
        self._common_rows = lru_cache(256)(self._rows)  # cues and places recur, unlike wording

    def shares(self, clauses: Sequence[Clause]) -> Shares:
        """Each part's share of the log-odds. Their sum is the whole verdict."""
        shares: Shares = defaultdict(float, {None: self._bias})
        if not clauses:
            return shares
        width = self._width
        half, local = width // 2, width * 3 // 4
        rows = [
            {
                part: (self._rows if isinstance(part, Clause) else self._common_rows)(*names)
                for part, names in found.items()
            }
            for found in features(clauses)
        ]
        levels = [self._levels(b"".join(parts.values())) for parts in rows]

        def urgency(passage: list[int]) -> int:
            best = list(map(max, [0] * local, *(levels[index] for index in passage)))
            return int(sum(best[:half]) - sum(best[half:]))

        everywhere = range(len(clauses))
        passages = [list(own) for _, own in groupby(everywhere, lambda i: clauses[i].passage)]
        chosen = max(passages, key=urgency) if len(passages) > 1 else passages[0]
        for detector, by_clause in enumerate(zip(*levels, strict=True)):
            winner = max(chosen if detector < local else everywhere, key=by_clause.__getitem__)
            if by_clause[winner] > 0:
                weight = self._scale if detector < half else -self._scale
                for part, block in rows[winner].items():
                    column = block[detector::width]
                    shares[part] += weight * (sum(column) - len(column) * ZERO)
        return shares

    def _levels(self, block: bytes) -> list[int]:
        zero = len(block) // self._width * ZERO
        return [sum(block[column]) - zero for column in self._columns]

    def _rows(self, *names: str) -> bytes:
        keys, starts, table, width, rows = self._keys, self._starts, self._table, self._width, b""
        for wanted in hashes(names):
            end = starts[(wanted >> 20) + 1]
            index = bisect_left(keys, wanted, starts[wanted >> 20], end)
            if index < end and keys[index] == wanted:
                rows += table[index * width : (index + 1) * width]
        return rows


@cache
def shipped() -> Model:
    return Model(WEIGHTS)
