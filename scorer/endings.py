"""Labelled endings, and how often the judge calls each class blocked."""

import json
from dataclasses import dataclass
from pathlib import Path

from ipet_desktop.attention.ending import judge_ending

_DATA = Path(__file__).parent / "data" / "endings"
TRAIN = _DATA / "train"
HELD_OUT = _DATA / "held-out.jsonl"


@dataclass(frozen=True)
class Labelled:
    text: str
    lang: str
    label: str


def read_endings(path: Path = HELD_OUT) -> list[Labelled]:
    """Rows with no label, or with `"sure": false`, are left out."""
    with path.open(encoding="utf-8-sig") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]
    return [
        Labelled(row["text"], row["lang"], row["label"])
        for row in rows
        if row.get("label") and row.get("sure") is not False
    ]


def percent_blocked(endings: list[Labelled]) -> float:
    return 100 * sum(judge_ending(row.text).kind == "blocked" for row in endings) / len(endings)
