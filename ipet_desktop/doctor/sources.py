"""What the pet learns a connected host's state from, besides its hooks."""

from collections.abc import Iterable
from typing import Any

from ipet_desktop import client
from ipet_desktop.core.errors import IpetError
from ipet_desktop.core.i18n import N_, _
from ipet_desktop.doctor.finding import Finding, Status
from ipet_desktop.hosts.host import Host

_HOOKS, _PLUGIN, _DAEMON = N_("hooks"), N_("plugin"), N_("daemon")
_STATUS_FILE = N_("status file")
_SOURCES = {  # the one that `ipet install` adds comes first
    "claude": (_HOOKS, _STATUS_FILE, N_("transcript")),
    "codex": (_HOOKS, N_("rollout"), _DAEMON),
    "gemini": (_HOOKS,),
}

Sessions = list[dict[str, Any]]


def live_sessions() -> Sessions:
    """Those on this machine: another's records cannot be read."""
    if not client.pet_is_running():
        return []
    try:
        found = client.call("sessions", {}, client.Identity.here(_("Terminal")))["items"]
    except IpetError:  # the check of the app tells of that
        return []
    return [session for session in found if "sources" in session and "@" not in session["id"]]


def sources(host: Host, sessions: Sessions) -> Finding:
    first, *records = _SOURCES.get(host.name, (_PLUGIN,))
    own = [session for session in sessions if session["host"] == host.name]
    in_use = dict.fromkeys([first, *(name for session in own for name in session["sources"])])
    # The others are begun with the first prompt.
    owed = [(s, name) for s in own for name in records if s["title"] or name == _STATUS_FILE]
    missing = dict.fromkeys(name for session, name in owed if name not in session["sources"])
    lacks_daemon = _DAEMON in missing  # as it does with `--no-daemon`, so it is no warning
    missing.pop(_DAEMON, None)
    parts = [
        _("{title} is followed through: {names}.").format(title=host.title, names=_list(in_use))
    ]
    if not own and records:
        parts.append(_("While a session runs, also: {names}.").format(names=_list(records)))
    if lacks_daemon:
        parts.append(_("A session is not on its daemon; hooks carry on without it."))
    if not missing:
        return Finding(f"{host.name}.sources", Status.OK, " ".join(parts))
    lack = _("Missing or changed in shape for a session: {names}. Hooks carry on alone.")
    parts.append(lack.format(names=_list(missing)))
    fix = _("Alerts still come, but a card may linger. If this lasts, update {title} and iPet.")
    return Finding(
        f"{host.name}.sources", Status.WARNING, " ".join(parts), fix.format(title=host.title)
    )


def _list(names: Iterable[str]) -> str:
    return ", ".join(map(_, names))
