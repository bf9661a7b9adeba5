"""Follows Codex's rollouts, and finds the sessions that began unseen."""

import contextlib
import math
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ipet_desktop.attention.forms import Approval
from ipet_desktop.core.clock import Timer
from ipet_desktop.core.i18n import N_
from ipet_desktop.hosts import events
from ipet_desktop.hosts.adapters.codex import HOST
from ipet_desktop.hosts.adapters.codex_home import CodexHome
from ipet_desktop.hosts.adapters.codex_processes import Command, commands
from ipet_desktop.hosts.adapters.codex_requests import request_of
from ipet_desktop.hosts.adapters.codex_rollout import Rollout
from ipet_desktop.hosts.discovery import connected_folders
from ipet_desktop.hosts.records import MISSHAPEN, Log
from ipet_desktop.hosts.session import Session

if TYPE_CHECKING:
    from ipet_desktop.hosts.agents import Agents

_LOOK_EVERY_SECS = 0.5  # for the command, which is the only sign of a yes in the terminal


@dataclass
class _Followed:
    log: Log
    rollout: Rollout
    opened: float  # rows before it are of an earlier run
    home: CodexHome | None
    running: set[Command] = field(default_factory=set)
    ran_before: set[Command] = field(default_factory=set)  # one may ask for the network midway
    ran_at: float = 0  # when a command of its own was last seen
    next_look: Timer | None = None

    def close(self) -> None:
        self.log.close()
        if self.next_look:
            self.next_look.cancel()


class CodexWatcher:
    def __init__(self, agents: "Agents") -> None:
        self._agents, self._sessions = agents, agents.sessions
        self._started = agents.clock.now()
        self._homes: dict[Path, CodexHome] = {}
        self._followed: dict[str, _Followed] = {}

    def start(self) -> None:
        for folder in connected_folders(HOST, "hooks.json"):
            self._home(folder)

    def follow(self, session: Session) -> None:
        if not session.transcript or self._sessions.get(session.key) is None:
            return
        file, followed = Path(session.transcript), self._followed.get(session.key)
        if followed and followed.log.file == file:
            self._look_later(session, followed)
            return
        self.forget(session)
        rollout, opened = Rollout(), session.began_at or session.since
        folder = next((up.parent for up in file.parents if up.name == "sessions"), None)
        home = self._home(folder) if folder else None
        log = Log(file, rollout.take, partial(self._tell, session.key))
        self._followed[session.key] = _Followed(log, rollout, opened, home)
        self.look(session)
        if home:
            home.welcome(session)

    def look(self, session: Session) -> None:
        if (followed := self._followed.get(session.key)) and session.process:
            followed.log.read()
            is_in_doubt = self._is_in_doubt(session, followed)
            followed.running = commands(session.process) if is_in_doubt else set()
            if any(command.thread == session.id for command in followed.running):
                followed.ran_at = self._agents.clock.now()
        self._tell(session.key)

    def refine(self, session: Session, report: events.Report) -> events.Report:
        if (followed := self._followed.get(session.key)) is None:
            return report
        self.look(session)
        rollout = followed.rollout
        match report.happenings:
            case [events.Prompted()] if followed.home and not report.subagent:
                followed.home.prompted(session)
            case [events.TurnEnded() as turn] if rollout.plan:
                return replace(report, happenings=(replace(turn, plan=rollout.plan),))
            case [events.Idle() as idle] if session.ending and not session.ending.told:
                # The user's Stop hook had sent the turn on, so that was not its end.
                return replace(report, happenings=(events.Working(), idle))
            case [events.AsksApproval()] if not rollout.asks_the_person:
                return replace(report, happenings=(events.Working(),))
            case [events.AsksApproval()] if session.process:
                followed.ran_before = commands(session.process)
        return report

    def forget(self, session: Session) -> None:
        if followed := self._followed.pop(session.key, None):
            followed.close()

    def close(self) -> None:
        for followed in self._followed.values():
            followed.close()
        for home in self._homes.values():
            home.close()

    def _home(self, folder: Path) -> CodexHome:
        folder = folder.resolve()
        if folder not in self._homes:
            self._homes[folder] = CodexHome(folder, self._agents, self._found)
        return self._homes[folder]

    def _found(self, session: Session, opened: float) -> None:
        self.follow(session)
        if followed := self._followed.get(session.key):
            followed.opened = opened
            self.look(session)
            self._sessions.publish()

    def _unheard(self, followed: _Followed) -> events.Request | None:
        """A dialog that opened while the pet was closed."""
        rollout = followed.rollout
        if rollout.open_call and max(followed.opened, followed.ran_at) < rollout.moved_at:
            with contextlib.suppress(*MISSHAPEN):
                request = (
                    request_of(rollout.open_call) if rollout.moved_at < self._started else None
                )
                if rollout.asks_the_person or isinstance(request, events.AsksQuestions):
                    return request
        return None

    def _is_in_doubt(self, session: Session, followed: _Followed) -> bool:
        """Whether a command may have begun that still counts as waiting."""
        forms = [need.form for need in session.needs if not need.held]
        forms += [request.form] if (request := self._unheard(followed)) else []
        return any(isinstance(form, Approval) and form.shape == "command" for form in forms)

    def _look_later(self, session: Session, followed: _Followed) -> None:
        def look() -> None:
            followed.next_look = None
            self.look(self._sessions.get(session.key) or session)
            self._look_later(self._sessions.get(session.key) or session, followed)

        is_due = followed.next_look is None and self._followed.get(session.key) is followed
        if is_due and session.process and self._is_in_doubt(session, followed):
            followed.next_look = self._agents.clock.call_later(_LOOK_EVERY_SECS, look)

    def _tell(self, key: str) -> None:
        session, followed = self._sessions.get(key), self._followed.get(key)
        if session and followed:
            followed.log.read()
            if (record := _record(followed, session, self._unheard(followed))) != session.record:
                self._sessions.signal(key, record)


def _record(
    followed: _Followed, session: Session, unheard: events.Request | None
) -> events.Recorded:
    rollout = followed.rollout
    if rollout.status is None:
        return events.Recorded()
    begun = (command.call for command in followed.running - followed.ran_before)
    record = events.Recorded((N_("rollout"),), settled=frozenset((*rollout.settled, *begun)))
    opened = min(followed.opened, session.began_at or math.inf)
    # A killed Codex leaves its turn open, and a sub-agent's dialog outlasts its parent's turn.
    is_stale = rollout.status == "working" and max(rollout.since, rollout.moved_at) < opened
    if not (is_stale and not session.working) and not any(n.subagent for n in session.needs):
        record = replace(record, status=rollout.status, since=rollout.since)
    if unheard:
        record = replace(record, status="waiting", since=rollout.moved_at, request=unheard)
    elif record.status == "working" and any(need.guessed for need in session.needs):
        record = replace(record, since=max(rollout.moved_at, followed.ran_at))
    if rollout.began > opened:
        record = replace(record, began=rollout.began)
    if rollout.outcome and rollout.ended > opened:
        record = replace(record, outcome=rollout.outcome, ended=rollout.ended)
    return record
