"""Makes long training messages out of routine reports and agents' short messages."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scorer.corpus import Message

COMPOSED = 2400
URGENT_SHARE = 0.36
SHORTEST_REPORT = 300  # bytes, unless it has paragraphs

_SENTENCE_END = re.compile(r"(?<=。)|(?<=[a-z`]\.) ")


def composed(messages: Sequence[Message]) -> Iterator[Message]:
    """Routine paragraphs around one message, which gives the label."""
    chance = random.Random(0)
    for chinese in False, True:
        own = [m for m in messages if m.source == "agent" and m.chinese == chinese]
        paragraphs = [part for m in own if _is_report(m) for part in m.text.split("\n\n")]
        paragraphs = [part for part in paragraphs if "```" not in part]
        sentences = [one for part in paragraphs for one in _SENTENCE_END.split(part) if one]
        cores = {urgent: [m for m in own if m.interrupt == urgent] for urgent in (False, True)}
        for _ in range(COMPOSED // 2 if paragraphs else 0):
            core = chance.choice(cores[chance.random() < URGENT_SHARE])
            # Lone sentences too, so that none is calm only thanks to its neighbours.
            parts = chance.choices(chance.choice([paragraphs, sentences]), k=chance.randint(1, 8))
            parts.insert(chance.choice([len(parts), chance.randint(0, len(parts))]), core.text)
            yield replace(core, text="\n\n".join(parts))


def _is_report(message: Message) -> bool:
    long = "\n\n" in message.text or len(message.text.encode()) >= SHORTEST_REPORT
    return long and not message.interrupt
