"""Judges, offline, how an agent's turn ended."""

import re
from dataclasses import dataclass
from typing import Literal

__all__ = ["Ending", "Verdict", "judge_ending"]

Ending = Literal["blocked", "failed", "offer", "done"]

_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|[。！？]|$)", re.MULTILINE)
_OFFER = re.compile(r"(?i)want me to|would you like|if you (?:want|like)|如果|需要我|要不要")
_ASKS = re.compile(r"(?i)[?？]|tell me|please|[请請]|告[诉訴]我")


@dataclass(frozen=True)
class Verdict:
    kind: Ending
    sentence: str = ""
    """The sentence that decided it, as it stands in the text. A plain `done` has none."""
    start: int = 0
    """Where that sentence begins in the text."""


def judge_ending(text: str) -> Verdict:
    for found in reversed(list(_SENTENCE.finditer(text, max(0, len(text) - 600)))):
        if _OFFER.search(found[0]):
            return Verdict("offer", found[0], found.start())
        if _ASKS.search(found[0]):
            return Verdict("blocked", found[0], found.start())
    return Verdict("done")
