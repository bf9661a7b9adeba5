"""Whether two messages are the same kind of message."""

import re
from array import array
from functools import lru_cache
from itertools import pairwise
from math import sqrt
from zlib import crc32

from ipet_desktop.attention.scorer.lexicon import fold, stem

_COMPARED = 400  # characters, from the start
_PIECE = re.compile(r"[a-z0-9_@#][a-z0-9_@#/.:'-]*|\w|[^\x00-\u25ff\u3000-\u303f\uff00-\uffef]")
_IDENTIFIER = re.compile(r"[0-9_@#/.]")
_FILLER = frozenset("a an the is are was to of in on at for and it 的 了 在 是".split())  # noqa: SIM905


@lru_cache(maxsize=256)
def _shape(text: str) -> "array[int]":
    """Hashes of the words and word pairs, with every number, path and id made the same."""
    pieces = (piece.rstrip(".:'-") for piece in _PIECE.findall(fold(text)))
    words = ["0" if _IDENTIFIER.search(p) else stem(p) for p in pieces if p not in _FILLER]
    parts = {*words, *map(" ".join, pairwise(words))} - {"0"} or {text}
    return array("I", {crc32(part.encode(errors="replace")) for part in parts})


def likeness(a: str, b: str) -> float:
    """From 0 (unrelated) to 1 (the same wording, whatever its numbers, paths and ids)."""
    first, second = _shape(a[:_COMPARED]), _shape(b[:_COMPARED])
    return len(set(first).intersection(second)) / sqrt(len(first) * len(second))
