"""How long a message needs to stay on screen."""

import re

from ipet_desktop.attention.items import Item

_CJK = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_GLANCE_SECS = 2.5
_CHARS_PER_SEC = 16
_CJK_CHARS_PER_SEC = 5
_LONGEST_SECS = 20.0
_LONGEST_WITH_BACKLOG_SECS = 10.0
_SHORTEST_SECS = 1.5
_CHOOSING_SECS = 8.0


def reading_secs(text: str) -> float:
    cjk = len(_CJK.findall(text))
    secs = _GLANCE_SECS + cjk / _CJK_CHARS_PER_SEC + (len(text) - cjk) / _CHARS_PER_SEC
    return min(secs, _LONGEST_SECS)


def stay_secs(item: Item, waiting: int) -> float:
    """The time that the sender asked for or the text needs, cut short while others wait."""
    shown = " ".join((item.summary, item.request, item.footnote)).strip() or item.text
    needed = reading_secs(shown) + (_CHOOSING_SECS if item.options else 0)
    wanted = needed if item.hold_secs is None else item.hold_secs
    if not waiting:
        return wanted
    hurried = min(wanted, _LONGEST_WITH_BACKLOG_SECS) / (1 + 0.15 * waiting)
    return min(wanted, max(hurried, _SHORTEST_SECS))
