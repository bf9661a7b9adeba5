"""Which session a terminal's title shows. A title is only compared, and never kept."""

import re
from collections.abc import Iterator, Sequence

from ipet_desktop.core.secrets import HIDDEN
from ipet_desktop.hosts.session import Session
from ipet_desktop.system.jump.place import Fit, has_word

_SEPARATOR = re.compile(r"( [|·—–-] )")
_SPINNER = re.compile(r"^[^\w\s]{1,2} ")
_CUT = re.compile(r"(\.\.\.|…)$")
_CODEX_WAITS = re.compile(r"\[ . \] Action Required")  # the middle sign blinks
_CODEX_ID_CHARS = 29  # with `terminal_title = ["thread-id"]`
_TELLING_CHARS = 12  # of a name that is cut or masked
_LONGEST_CHARS = 300


def fit(session: Session, others: Sequence[Session], title: str) -> Fit:
    title = " ".join(title[:_LONGEST_CHARS].split())
    parts = set(_parts(title))
    everyone = (session, *others)
    shown = [s for s in everyone if len(s.id) > _CODEX_ID_CHARS and s.id[:_CODEX_ID_CHARS] in title]
    shown = shown or [s for s in everyone if any(_is_name(part, s) for part in parts)]
    if shown and all(s.host.daemon_argument for s in shown):  # its title says more than a name
        waits = bool(_CODEX_WAITS.search(title))
        shown = [s for s in shown if has_word(title, s.project)] or shown
        shown = [s for s in shown if any(need.form for need in s.needs) == waits] or shown
    if not any(s is session for s in shown):
        return Fit.ANOTHERS if shown else Fit.SILENT
    return Fit.ITS_OWN if len(shown) == 1 else Fit.SHARED


def _parts(title: str) -> Iterator[str]:
    """Each run of its fields, since a name may hold a separator."""
    pieces = _SEPARATOR.split(title)
    for start in range(0, len(pieces), 2):
        for end in range(start + 1, len(pieces) + 1, 2):
            part = "".join(pieces[start:end])
            yield from (part, _SPINNER.sub("", part.strip('"')))  # tmux quotes a pane's title


def _is_name(part: str, session: Session) -> bool:
    """The terminal and iPet each cut a long name in their own way, and iPet masks secrets."""
    name = session.title
    if not name or name == session.project:  # any shell in that folder may show it
        return False
    if part == name:
        return True
    start, known = _CUT.sub("", part), _CUT.sub("", name).partition(HIDDEN)[0]
    if start != part and len(start) >= _TELLING_CHARS and known.startswith(start):
        return True
    return known != name and len(known) >= _TELLING_CHARS and start.startswith(known)
