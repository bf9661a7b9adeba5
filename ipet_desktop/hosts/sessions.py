"""The live sessions: who they are, whether they still live, and what the windows show of them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from ipet_desktop.attention.inbox import Inbox
from ipet_desktop.attention.items import Kind, State
from ipet_desktop.attention.places import Place
from ipet_desktop.attention.stage import SessionsChanged, SessionState, SessionView, Stage
from ipet_desktop.core.clock import Timer
from ipet_desktop.core.errors import Code, IpetError
from ipet_desktop.core.i18n import _
from ipet_desktop.core.registry import Access, Caller
from ipet_desktop.hosts.events import Report
from ipet_desktop.hosts.host import Host
from ipet_desktop.hosts.session import Remote, Session, git_branch
from ipet_desktop.system.processes import Process, ancestry, command_line, is_alive, is_launcher

MOST_SESSIONS = 200
SILENT_WORK_SECS = 20 * 60  # some hosts send nothing when they are interrupted or fail
UNVOUCHED_LIFE_SECS = 10 * 60  # of a remote one, whose machine vouches for it every minute
_UNHEARD_LIFE_SECS = 24 * 3600
_SWEEP_EVERY_SECS = 3


class Sessions:
    def __init__(self, inbox: Inbox, stage: Stage) -> None:
        self._inbox, self._stage, self._clock = inbox, stage, inbox.clock
        self._live: dict[str, Session] = {}
        self._shown: tuple[SessionView, ...] = ()
        self._sweep: Timer | None = None
        self.on_start: Callable[[Session], object] = lambda session: None  # also in a new process
        self.on_end: Callable[[str], object] = lambda key: None
        inbox.on_change(self.publish)

    def __iter__(self) -> Iterator[Session]:
        return iter(list(self._live.values()))

    def get(self, key: str) -> Session | None:
        return self._live.get(key)

    def heard_from(
        self,
        host: Host,
        report: Report,
        caller: Caller,
        environ: Mapping[str, str],
        remote: Remote | None = None,
    ) -> Session:
        """Any event starts a session, since the app may have started after the agent."""
        now, guest = self._clock.now(), caller.access is Access.GUEST
        session = Session(host, report.session_id, report.cwd, guest, remote, since=now)
        if known := self._live.get(session.key):
            session = known
        else:
            if len(self._live) >= MOST_SESSIONS:
                self.end(min(self, key=lambda other: other.last_heard))
            self._live[session.key] = session
            session.branch = "" if guest else git_branch(report.cwd)
            self._inbox.meet(Place(session.project, session.machine, session.cwd))
        session.last_heard, session.vouched_at, before = now, now, session.process
        if not (session.process and is_alive(session.process)):
            line = ancestry(caller.pid) if caller.pid else []
            session.process = next((process for process in line if not is_launcher(process)), None)
            if _is_daemon(host, session.process):
                line, environ = [], {}
            session.ancestors = tuple(process.pid for process in line)
            session.terminal_environ = {} if guest else dict(environ)
        if not known or session.process != before:
            self.on_start(session)
        if self._sweep is None:
            self._sweep = self._clock.call_later(_SWEEP_EVERY_SECS, self._sweep_up)
        return session

    def set_state(self, session: Session, state: SessionState) -> None:
        if state is not session.state:
            session.state, session.since = state, self._clock.now()
            session.branch = "" if session.guest else git_branch(session.cwd)

    def end(self, session: Session) -> None:
        """Its questions go with it. Its calls, and the news of its last turn, stay."""
        self._live.pop(session.key, None)
        self.on_end(session.key)
        if session.listener:
            session.listener.cancel()
        if session.wakings:
            lost = _("{agent} ended before it could take a cue's message.")
            message = lost.format(agent=session.host.title)
            self._inbox.report(IpetError(Code.AGENT_OFFLINE, message, session.wakings[-1]))
        for item in self._inbox.blockers:
            if item.session == session.key and item.kind is not Kind.CALL:
                self._inbox.settle(item.id, State.CANCELLED)
        self.publish()

    def vouch(self, key: str, alive: bool) -> bool:
        """False if there is no such remote session."""
        session = self._live.get(key)
        if not (session and session.remote):
            return False
        session.vouched_at = self._clock.now()
        if not alive:
            self.end(session)
        return True

    def identify(self, caller: Caller) -> Caller:
        """Tie an MCP call or a command to the session that it came from."""
        session = self._session_of(caller) if self._live else None
        if session is None:
            return caller
        return replace(
            caller,
            agent=session.host.title,
            project=session.project,
            session=session.key,
            machine=session.machine,
            title=session.title,
        )

    def _session_of(self, caller: Caller) -> Session | None:
        within_reach = (s for s in self if s.guest or caller.access is not Access.GUEST)
        if named := [session for session in within_reach if session.label == caller.session]:
            return named[0]
        for process in ancestry(caller.pid) if caller.pid else []:
            if inside := [session for session in self if session.process == process]:
                # One process can hold several; the one that calls a tool has just reported it.
                # A web host has one MCP server for all its folders, so that one's says nothing.
                folder = None if inside[0].host.in_browser else caller.folder
                return max(inside, key=lambda s: (s.cwd == folder, s.last_heard))
        return None

    def views(self) -> tuple[SessionView, ...]:
        waiting = {item.session for item in self._inbox.blockers}
        return tuple(session.view(session.key in waiting) for session in self)

    def publish(self) -> None:
        if (views := self.views() if self._live else ()) != self._shown:
            self._shown = views
            self._stage.send(SessionsChanged(views))

    def _sweep_up(self) -> None:
        for session in self:
            silence = self._clock.now() - session.last_heard
            if self._is_dead(session):
                self.end(session)
            elif silence > SILENT_WORK_SECS and session.state is SessionState.WORKING:
                self.set_state(session, SessionState.IDLE)
        self.publish()
        self._sweep = None
        if self._live:
            self._sweep = self._clock.call_later(_SWEEP_EVERY_SECS, self._sweep_up)

    def _is_dead(self, session: Session) -> bool:
        if session.process:
            return not is_alive(session.process)
        if not session.remote:
            return self._clock.now() - session.last_heard > _UNHEARD_LIFE_SECS
        # A hook that waits is a sign of life, for it is withdrawn with its connection.
        held = any(item.answerable and item.id in session.requests for item in self._inbox.blockers)
        if held or session.is_listening:
            session.vouched_at = self._clock.now()
        return self._clock.now() - session.vouched_at > UNVOUCHED_LIFE_SECS


def not_running(**details: object) -> IpetError:
    hint = _("`ipet sessions` lists the live ones.")
    return IpetError(Code.NOT_FOUND, _("That session is not running."), hint, **details)


def _is_daemon(host: Host, process: Process | None) -> bool:
    return bool(host.daemon_argument and process and host.daemon_argument in command_line(process))
