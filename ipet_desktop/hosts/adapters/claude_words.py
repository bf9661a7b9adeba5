"""Text that Claude Code's prompt takes as words, and the keys that enter it."""

import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

from ipet_desktop.core.text import well_formed

_LABEL = "Reply: "  # untranslated: a model reads it
_COMMAND = re.compile(r"[/!&]|(exit|quit|:w?q!?)$", re.IGNORECASE)
_TERMINAL_SEQUENCE = re.compile(r"(\x1b\[|\x9b)[0-?]*[ -/]*[@-~]")
_LINE_END = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
_BLANKS = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u3164\uffa0]")  # not control characters
_JOINERS = "\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0020-\U000e01ef"  # in emoji and scripts
_STRAY_JOINERS = re.compile(f"(?<![^\\x00-\\x7f\\s])[{_JOINERS}]+(?!\u20e3)")
_MENTION = re.compile(r"(?<![\w!-~])@(?=(\S+))")
_NAME_OR_PACKAGE = re.compile(r"(?!agent-)([\w-]+)(/[a-z\d-]+)?[,.;!?)，。]*", re.ASCII)
# A longer paste, or one of several lines, is marked as possibly not the user's. One that holds
# the name of a picture attaches it, so a paste ends at that name's dot.
_PASTE = re.compile(r"(?i).{0,299}?(?:\n|\.(?=png|jpe?g|gif|webp))|.{1,300}")


def as_words(text: str, folders: Collection[str]) -> str:
    """Unchanged, unless it would run a command or attach a file from one of these folders."""
    text = _TERMINAL_SEQUENCE.sub("", _LINE_END.sub("\n", well_formed(text))).expandtabs(4)
    # Claude Code drops invisible characters itself, which would bare a command behind one.
    text = _STRAY_JOINERS.sub("", "".join(filter(_is_kept, _BLANKS.sub("", text)))).strip()

    def defused(mention: re.Match[str]) -> str:
        name = _NAME_OR_PACKAGE.fullmatch(mention[1])
        # At the very start, a name addresses a teammate.
        is_plain = name and mention.start() and not any(_has(f, name[1]) for f in folders)
        return "@" if is_plain else "\\@"

    text = _MENTION.sub(defused, text)
    return _LABEL + text if _COMMAND.match(re.sub(f"[{_JOINERS}]", "", text).strip()) else text


def keys_for(words: str) -> str:
    """The space ends a completion, or a backslash, that would take the Enter. It is dropped."""
    return "".join(f"\x1b[200~{part}\x1b[201~" for part in _PASTE.findall(f"{words} ")) + "\r"


def _is_kept(letter: str) -> bool:
    is_control = unicodedata.category(letter) in ("Cc", "Cf")
    return not is_control or bool(re.match(f"[\n{_JOINERS}]", letter))


def _has(folder: str, name: str) -> bool:
    try:
        return Path(folder, name).exists()
    except (OSError, ValueError):
        return True
