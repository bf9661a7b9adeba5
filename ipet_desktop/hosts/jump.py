"""Taking the person to a session's terminal, editor or browser tab."""

import contextlib
import uuid
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from ipet_desktop.core.errors import Code, IpetError
from ipet_desktop.core.i18n import _
from ipet_desktop.hosts.session import Session

if TYPE_CHECKING:
    from ipet_desktop.system.jump import Place, Search

# Codex's processes that show no thread of the daemon's.
_NOT_ON_THE_DAEMON = {"app-server", "mcp-server", "exec", "--no-daemon"}


async def jump_to(session: Session, sessions: Iterable[Session], browser: str) -> None:
    from ipet_desktop.system.jump import bring_forward

    if fault := await bring_forward(_place(session, sessions), browser):
        hint = _("Switch to {host} in {project} yourself.")
        raise IpetError(
            Code.NOT_FOUND, fault, hint.format(host=session.host.title, project=session.project)
        )


async def is_in_view(session: Session, sessions: Iterable[Session], window: str) -> bool:
    """Whether that window is known to show the session's own tab or pane."""
    from ipet_desktop.system.jump import is_showing

    return not session.headless and await is_showing(_place(session, sessions), window)


def _place(session: Session, sessions: Iterable[Session]) -> "Place":
    from ipet_desktop.hosts.titles import fit
    from ipet_desktop.system.jump import Place

    others = [other for other in sessions if other.key != session.key and not other.headless]
    is_on_daemon = session.host.daemon_argument and not (session.ancestors or session.guest)
    # One terminal shows one of its process's sessions at a time: the one typed to last.
    siblings = [s for s in others if s.process == session.process and not s.parent]
    is_put_aside = bool(session.ancestors and siblings and not session.window)
    return Place(
        session.ancestors,
        session.terminal_environ,
        session.window,
        session.project,
        session.title if session.host.in_browser else None,
        partial(fit, session, others),
        is_unsure=session.guest or is_put_aside,
        search=_search(session, others) if is_on_daemon else None,
    )


def _search(session: Session, others: list[Session]) -> "Search":
    from ipet_desktop.system.jump import Search

    made_at = 0.0
    with contextlib.suppress(ValueError):
        if (id := uuid.UUID(session.id)).version == 7:  # which begins with its time in ms
            made_at = (id.int >> 80) / 1000
    taken = {other.process for other in others if other.process}
    facts = session.id, session.cwd, made_at, session.last_heard
    return Search(session.host.program, _NOT_ON_THE_DAEMON.isdisjoint, taken, *facts)
