"""The scorer's mistakes and speed on its test set, beside a list of alarming words."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from statistics import quantiles

from rig.desktop import Desktop

from benchmarks.figure import Figure
from benchmarks.instruments import wall_ms
from ipet_desktop.attention.scorer import CUT, judge
from scorer.corpus import LONG_TEST, Quality, held_out_messages

ROUNDS = 3

_ALARMING = re.compile(
    "urgent|critical|error|fail|down|crash|block|approv|confirm|now|asap|alert"
    "|紧急|严重|错误|失败|宕机|崩溃|阻塞|批准|确认|马上|立即|告警",
    re.IGNORECASE,
)


def measure(desktop: Desktop) -> Iterator[Figure]:
    messages = held_out_messages()
    texts = [message.text for message in messages]
    ipet = _mistakes(Quality.of(messages, [judge(text).score >= CUT for text in texts]))
    keywords = _mistakes(Quality.of(messages, [bool(_ALARMING.search(text)) for text in texts]))
    for name, target in zip(ipet, (10, 10, 8, 5), strict=True):
        yield Figure(f"Scorer: {name}", "%", ipet[name], keywords[name], at_most=target)

    long = held_out_messages(LONG_TEST)
    ipet = _mistakes(Quality.of(long, [judge(m.text).score >= CUT for m in long]))
    keywords = _mistakes(Quality.of(long, [bool(_ALARMING.search(m.text)) for m in long]))
    for name, target in zip(ipet, (10, 10, 8), strict=False):
        yield Figure(f"Scorer, reports: {name}", "%", ipet[name], keywords[name], at_most=target)

    def p95(action: Callable[[str], object], inputs: list[str]) -> float:
        times = [min(wall_ms(partial(action, text)) for _ in range(ROUNDS)) for text in inputs]
        return quantiles(times, n=20)[-1]

    longest = [((text + " ") * 16_000)[:16_000] for text in texts[::10]]
    for name, inputs, limit in ("a message", texts, 1), ("16,000 characters", longest, 5):
        times = p95(judge, inputs), p95(_ALARMING.findall, inputs)
        yield Figure(f"Scorer: {name}, p95", "ms", *times, at_most=limit)


def _mistakes(quality: Quality) -> dict[str, float]:
    return {
        "wrong verdicts": 100 - quality.accuracy,
        "urgent messages missed": 100 - quality.recall,
        "false interruptions": quality.false_interruptions,
        "gap between the languages": abs(quality.english - quality.chinese),
    }
