"""A made-up working day: where the person is, and what five agents send."""

import bisect
import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ipet_desktop.attention.items import Item, Kind
from ipet_desktop.attention.scorer import judge
from ipet_desktop.system.presence import FrontWindow, Reading

Doing = Literal["focus", "call", "away"]

AGENTS = 5
SCHEDULE: list[tuple[Doing, int]] = [  # minutes
    ("focus", 80), ("call", 30), ("focus", 50), ("away", 10), ("focus", 40), ("away", 55),
    ("focus", 70), ("call", 45), ("focus", 50), ("away", 10), ("focus", 70),
]  # fmt: skip
TURN_SECS = 12 * 60
# In each turn, which then ends.
SAYS, DANMAKU = (0, 1, 2, 3), (0, 1, 2)
QUESTIONS, QUESTION_ODDS = (0, 1, 2, 3), (70, 20, 7, 3)
URGENT_SAYS, REPEATED_SAYS = 0.08, 0.05
# As in real transcripts: done, an offer, blocked. Only the last needs the person.
ENDINGS, ENDING_ODDS = (Kind.FINISHED, Kind.FINISHED, Kind.ASKING), (63, 23, 14)

_MESSAGES = Path(__file__).parents[2] / "scorer" / "data" / "test.jsonl"


@dataclass(frozen=True)
class Arrival:
    at: float
    item: Item
    blocker: bool  # a question, a blocked ending, or a message labelled as worth an interruption


class Day:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self.spans: list[tuple[float, Doing]] = []
        self.secs = 0.0
        for doing, minutes in SCHEDULE:
            self.spans.append((self.secs, doing))
            self.secs += minutes * 60
        self._pauses = self._moments(mean_gap=60)  # of five seconds each
        self.switches = self._moments(mean_gap=180)
        self._windows = [str(self._random.randrange(AGENTS + 2)) for _ in self.switches]
        rows = [json.loads(line) for line in _MESSAGES.read_text("utf-8").splitlines()]
        self._texts = {
            urgent: [r["text"] for r in rows if r["source"] == "agent" and r["interrupt"] == urgent]
            for urgent in (False, True)
        }
        arrivals = [arrival for agent in range(AGENTS) for arrival in self._work(agent)]
        self.arrivals = sorted(arrivals, key=lambda arrival: arrival.at)

    def span(self, at: float) -> tuple[float, Doing]:
        return self.spans[bisect.bisect(self.spans, at, key=lambda span: span[0]) - 1]

    def next_time(self, at: float, *doing: Doing) -> float:
        """The first moment from `at` when the person is doing one of these."""
        if self.span(at)[1] in doing:
            return at
        return next(start for start, what in self.spans if start > at and what in doing)

    def reading(self, at: float) -> Reading:
        since, doing = self.span(at)
        paused = at - self._pauses[bisect.bisect(self._pauses, at) - 1]
        window = self._windows[bisect.bisect(self.switches, at) - 1]
        return Reading(
            idle_secs=at - since if doing == "away" else paused if paused < 5 else 0,
            front=FrontWindow(window, "editor", None, fullscreen=False),
            microphone=doing == "call",
            online=True,
        )

    def _moments(self, mean_gap: float) -> list[float]:
        moments = [0.0]
        while moments[-1] < self.secs:
            moments.append(moments[-1] + self._random.expovariate(1 / mean_gap))
        return moments

    def _work(self, agent: int) -> list[Arrival]:
        chance, name, start, arrivals = self._random, f"agent {agent}", 0.0, []
        while (end := start + chance.uniform(0.2, 1.8) * TURN_SECS) < self.secs - 600:
            for _ in range(chance.choice(SAYS)):
                at, urgent = chance.uniform(start, end), chance.random() < URGENT_SAYS
                text = chance.choice(self._texts[urgent])
                for repeat in range(1 + (chance.random() < REPEATED_SAYS)):
                    item = Item(Kind.SAY, text, name, score=judge(text).score)
                    arrivals.append(Arrival(at + 20 * repeat, item, urgent and not repeat))
            for _ in range(chance.choice(DANMAKU)):
                item = Item(Kind.DANMAKU, f"note {len(arrivals)}", name)
                arrivals.append(Arrival(chance.uniform(start, end), item, False))
            at = chance.uniform(start, end)
            for number in range(chance.choices(QUESTIONS, QUESTION_ODDS)[0]):
                item = Item(Kind.QUESTION, f"question {len(arrivals)}", name)
                arrivals.append(Arrival(at + number * chance.uniform(0, 1), item, True))
            kind = chance.choices(ENDINGS, ENDING_ODDS)[0]
            item = Item(kind, f"turn {len(arrivals)}", name, window=str(agent), is_turns_end=True)
            arrivals.append(Arrival(end, item, kind.needs_user))
            start = end
        return arrivals
