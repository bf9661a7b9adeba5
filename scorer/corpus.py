"""The labelled messages, and how well a set of verdicts matches them."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

DATA = Path(__file__).parent / "data"
LONG_TEST = DATA / "test_long.jsonl"


@dataclass(frozen=True)
class Message:
    text: str
    interrupt: bool
    source: str
    file: str
    line: int

    @property
    def chinese(self) -> bool:
        return re.search("[一-鿿]", self.text) is not None


@dataclass(frozen=True)
class Quality:
    """In percent."""

    accuracy: float
    recall: float
    false_interruptions: float
    english: float
    chinese: float

    @classmethod
    def of(cls, messages: Sequence[Message], verdicts: Sequence[bool]) -> "Quality":
        marks = [(m, 100 * (m.interrupt == v)) for m, v in zip(messages, verdicts, strict=True)]
        return cls(
            fmean(mark for _, mark in marks),
            fmean(mark for message, mark in marks if message.interrupt),
            100 - fmean(mark for message, mark in marks if not message.interrupt),
            fmean(mark for message, mark in marks if not message.chinese),
            fmean(mark for message, mark in marks if message.chinese),
        )

    def __str__(self) -> str:
        return ", ".join(f"{name.replace('_', ' ')} {x:.1f}%" for name, x in vars(self).items())


def training_messages(folder: Path = DATA / "train") -> list[Message]:
    messages = []
    for path in sorted(folder.glob("*.tsv")):
        for number, line in enumerate(path.read_text("utf-8-sig").split("\n"), 1):
            match [field.strip() for field in line.split("\t", 2)]:
                case ["0" | "1" as label, source, text] if re.search(r"\w", text):
                    text = text.replace("\\n", "\n")
                    messages.append(Message(text, label == "1", source, path.name, number))
                case [""]:
                    pass
                case _:
                    raise SystemExit(f"{path}:{number}: write 0 or 1, tab, source, tab, words")
    return messages


def held_out_messages(path: Path = DATA / "test.jsonl") -> list[Message]:
    rows = map(json.loads, path.read_text("utf-8-sig").strip().split("\n"))
    return [
        Message(row["text"], row["interrupt"], row["source"], path.name, number)
        for number, row in enumerate(rows, 1)
    ]
