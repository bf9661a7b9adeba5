"""The learned weights: one for each feature, found by the hash of its name."""

import struct
from array import array
from bisect import bisect_left
from functools import cache
from zlib import crc32

from ipet_desktop.attention.ending.features import Features
from ipet_desktop.core.paths import RESOURCES

WEIGHTS = RESOURCES / "scorer" / "endings.bin"
# The count and the scale. Sorted 32-bit keys follow, then a signed byte for each key.
HEADER = struct.Struct("<If")


def key(name: str) -> int:
    return crc32(name.encode("utf-8", "replace"))


class Model:
    def __init__(self, packed: bytes) -> None:
        header: tuple[int, float] = HEADER.unpack_from(packed)
        count, self._scale = header
        self._keys = array("I", packed[HEADER.size : -count])
        self._weights = array("b", packed[-count:])

    def score(self, features: Features) -> float:
        keys, last, total = self._keys, len(self._keys) - 1, 0.0
        for name, value in features.items():
            index = bisect_left(keys, wanted := key(name), 0, last)
            if keys[index] == wanted:
                total += self._weights[index] * value
        return total * self._scale


@cache
def shipped() -> Model:
    return Model(WEIGHTS.read_bytes())
