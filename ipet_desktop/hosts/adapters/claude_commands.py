"""Which of Claude Code's queued requests have been allowed, going by the commands that it runs.

A sub-agent's transcript does not say when a call begins, and the status file says "waiting" until
the last dialog has gone.
"""

import contextlib

from ipet_desktop.attention.forms import Approval
from ipet_desktop.hosts.session import Session

_START_LAG_SECS = 2  # the system gives a process's start only roughly


def in_doubt(session: Session) -> list[tuple[str, str, float]]:
    """The call, command and time of each request that nothing else would show to be allowed."""
    if len(session.needs) < 2 or not session.process:
        return []
    return [
        (need.call, need.form.body, need.at)
        for need in session.needs
        if need.subagent and need.call and not need.hidden
        if isinstance(need.form, Approval) and need.form.shape == "command"
    ]


def begun(session: Session, known: dict[int, str]) -> dict[int, str]:
    """`known`, which has the call that each shell runs by its pid, and any that are new."""
    import psutil

    found, shells = dict(known), []
    with contextlib.suppress(psutil.Error, OSError):
        shells = psutil.Process(session.process.pid).children() if session.process else []
    for shell in shells:
        with contextlib.suppress(psutil.Error, OSError):
            line, started = " ".join(shell.cmdline()), shell.create_time()
            for call, command, at in in_doubt(session):
                quoted = command.replace("'", "'\"'\"'")
                is_new = started > at - _START_LAG_SECS and call not in found.values()
                if is_new and f"eval '{quoted}'" in line:
                    found.setdefault(shell.pid, call)
    return found
