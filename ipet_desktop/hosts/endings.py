"""How a turn ended, read from its last message, which is usually long Markdown."""

import re

from ipet_desktop.attention.forms import Question
from ipet_desktop.attention.items import Kind
from ipet_desktop.core.i18n import _, ngettext
from ipet_desktop.core.secrets import mask
from ipet_desktop.core.text import fold, one_line
from ipet_desktop.hosts.events import TurnEnded, TurnFailed

_GIST_CHARS = 280
_SIGN_OFF_CHARS = 60  # such as "Let me know." under the choices
_LOOKED_AT_CHARS = 4000
_CODE_BLOCK = re.compile(r"^[ \t]{0,8}(```|~~~).*?(^[ \t]{0,8}\1|\Z)", re.DOTALL | re.MULTILINE)
_LINK = re.compile(r"!?\[([^\[\]\n]{0,200})\]\([^)\s]{0,500}\)")
_MARKS = re.compile(r"\*\*|`|^\s*(?:>+|[-*+]|\d+[.)])\s+")
_NOT_PROSE = re.compile(r"\s*(#+\s|\||[-*_=]{3,}\s*$)")
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)]|[A-Za-z][.)])\s")
_WORD = re.compile(r"[a-z]+|\d+|[^\W\d_]")  # in Chinese, each character
_NO_CHANGE = re.compile(
    r"\b(still|no (change|news|new)|nothing (new|yet)|not yet|unchanged|in progress|pending)"
    r"|仍|还在|还没|尚未|暂无|没有变化|没有新|进行中|還在|還沒|暫無|沒有變化|進行中"
)
_OUTCOME = re.compile(
    r"\b(fail|error|broke|crash|down\b|pass|succe|finish|complete|done|ready|merged|found)"
    r"|失败|失敗|错误|錯誤|报错|通过|通過|成功|完成|发现|發現"
)


def judge(turn: TurnEnded | TurnFailed, left: tuple[Question, ...]) -> tuple[Kind, str]:
    """Its kind, and the words to show. `left` are the questions that it asked on the way."""
    if isinstance(turn, TurnFailed):
        return Kind.FAILED, gist(turn.text) or _("The turn failed.")
    if question := gist(turn.plan) or in_lines(left) or closing_question(turn.text):
        return Kind.ASKING, question
    return Kind.FINISHED, gist(turn.text) or _("The turn has ended.")


def still_running(jobs: tuple[str, ...], subagents: int) -> str:
    running = [one_line(job, 40) for job in jobs[:3]]
    if subagents:
        agents = ngettext("{count} sub-agent", "{count} sub-agents", subagents)
        running.append(agents.format(count=subagents))
    return _("Still running: {jobs}").format(jobs=", ".join(running)) if running else ""


def is_news(before: str, after: str) -> bool:
    """Whether a timer's round says more than the last. Other numbers or phrasing are not more."""
    before, after = fold(before), fold(after)
    if _words(before) == _words(after):
        return False
    is_same_outcome = set(_OUTCOME.findall(after)) <= set(_OUTCOME.findall(before))
    return not (_NO_CHANGE.search(after) and is_same_outcome)


def _words(text: str) -> set[str]:
    """A count matters only in being zero or not."""
    return {str(not w.strip("0")) if w.isdigit() else w for w in _WORD.findall(text)}


def gist(message: str) -> str:
    start = message[:_LOOKED_AT_CHARS]
    lines = _prose(start) or start.strip().splitlines()[1:]  # or else it is one block of code
    return one_line(" ".join(map(_plain, lines)), _GIST_CHARS)


def closing_question(message: str) -> str | None:
    """The question that a message ends on, perhaps with a list of choices under it."""
    lines = _prose(message[: _LOOKED_AT_CHARS * 25])
    if len(lines) > 2 and _LIST_ITEM.match(lines[-2]) and not _LIST_ITEM.match(lines[-1]):
        lines = lines if _asks(lines[-1]) or len(lines[-1]) > _SIGN_OFF_CHARS else lines[:-1]
    for start in reversed(range(len(lines))):
        if _asks(lines[start]):
            question = _plain(lines[start])
            question = question if len(question) <= _GIST_CHARS else f"…{question[-_GIST_CHARS:]}"
            choices = (line.replace("**", "") for line in lines[start + 1 : start + 5])
            return "\n".join([question, *(one_line(choice, 80) for choice in choices)])
        if not _LIST_ITEM.match(lines[start]):
            break
    return None


def in_lines(questions: tuple[Question, ...]) -> str:
    """A question tool's questions, laid out like a closing one."""
    lines = []
    for question in questions[-3:]:
        lines.append(one_line(question.text, _GIST_CHARS))
        lines += [f"· {one_line(choice.label, 80)}" for choice in question.choices[:4]]
    return "\n".join(lines)


def _asks(line: str) -> bool:
    return _plain(line).rstrip("*_\"'”’)） ").endswith(("?", "？"))


def _prose(message: str) -> list[str]:
    lines = [line for line in _CODE_BLOCK.sub("", message).splitlines() if line.strip()]
    return [line for line in lines if not _NOT_PROSE.match(line)] or lines


def _plain(line: str) -> str:
    if mask(line) != line:  # its marks may be what shows where a secret ends
        return line.strip()
    return _MARKS.sub("", _LINK.sub(r"\1", line)).strip()
