"""One live agent session. Sessions are kept in memory only."""

import asyncio
import contextlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ipet_desktop.attention.forms import Question
from ipet_desktop.attention.items import Item, Kind
from ipet_desktop.attention.stage import SessionState, SessionView
from ipet_desktop.core.clock import Timer
from ipet_desktop.hosts.events import TurnEnded
from ipet_desktop.hosts.host import Host
from ipet_desktop.system.processes import Process


@dataclass(frozen=True, slots=True)
class OpenRequest:
    key: str
    subagent: str


@dataclass(frozen=True, slots=True)
class Remote:
    """Where a session runs that comes through a gateway."""

    machine: str  # its own name for itself
    origin: str  # the gateway's name for its token
    in_task: bool


def remote_label(session_id: str, origin: str) -> str:
    """By which a gateway names the session in its calls. It fits a caller's label."""
    return f"{session_id[:64]}@{origin}"


@dataclass(eq=False)
class Session:
    host: Host
    id: str
    cwd: str
    guest: bool  # on another machine, so its folder and environment mean nothing here
    remote: Remote | None = None
    process: Process | None = None  # the session is dead when this is
    ancestors: tuple[int, ...] = ()
    terminal_environ: dict[str, str] = field(default_factory=dict)
    window: str = ""  # what was in front when the person last typed to it
    title: str = ""
    branch: str = ""
    role: str = ""  # the name of the active one
    state: SessionState = SessionState.IDLE
    since: float = 0
    last_heard: float = 0
    vouched_at: float = 0  # when a remote one's machine last said that it lives
    requests: dict[str, OpenRequest] = field(default_factory=dict)  # by item id
    subagents: set[str] = field(default_factory=set)
    known_jobs: set[str] = field(default_factory=set)  # long-lived, and not waited for again
    untold: TurnEnded | None = None  # a turn's end that waits out the grace or the guard
    telling: Timer | None = None
    told: str = ""  # the item that told of the last turn's end
    left_questions: tuple[Question, ...] = ()  # since the last prompt
    sent: str = ""  # a reply from the pet, which the host will report as if it had been typed
    wakings: list[str] = field(default_factory=list)  # cues' messages, until it next listens
    tasks: int = 0  # the prompts that the person or a cue has given it
    shouted: bool = False  # in this turn, whose end then needs no alert of its own
    listener: asyncio.Future[str] | None = None

    @property
    def key(self) -> str:
        if self.remote:
            return f"{self.host.name}:{self.id}@{self.remote.machine}/{self.remote.origin}"
        return f"{self.host.name}:{self.id}{'@guest' if self.guest else ''}"

    @property
    def label(self) -> str:
        """By which a caller names it."""
        return remote_label(self.id, self.remote.origin) if self.remote else self.id

    @property
    def project(self) -> str:
        folder = self.cwd.replace("\\", "/").rstrip("/").rpartition("/")[2]
        return f"{self.remote.machine}:{folder}" if self.remote else folder

    @property
    def machine(self) -> str:
        if self.remote:
            return f"{self.remote.machine}/{self.remote.origin}"
        return "/guest" if self.guest else ""

    @property
    def in_task(self) -> bool:
        """A worker runs it: it has no terminal, and its end is told as the task's."""
        return self.remote.in_task if self.remote else "IPET_TASK_DEPTH" in self.terminal_environ

    @property
    def is_listening(self) -> bool:
        return self.listener is not None and not self.listener.done()

    @property
    def can_reply(self) -> bool:
        return self.is_listening or bool(self.host.send and self.process and not self.guest)

    def item(self, kind: Kind, text: str, **fields: Any) -> Item:
        sender = self.host.title, self.project, self.key
        fields |= {"machine": self.machine, "folder": self.cwd}
        return Item(kind, text, *sender, title=self.title, in_session=True, **fields)

    def view(self, waiting: bool) -> SessionView:
        state = SessionState.WAITING if waiting else self.state
        can_reply = self.can_reply and self.state is not SessionState.WORKING
        names = self.host.title, self.project, self.branch, self.title
        facts = state, self.since, can_reply, self.role
        return SessionView(self.key, self.host.name, *names, *facts)


def git_branch(folder: str) -> str:
    """Read from the files, since starting git for every event would be slow."""
    with contextlib.suppress(OSError, ValueError, StopIteration):
        start = Path(folder)
        git = next(up / ".git" for up in (start, *start.parents) if (up / ".git").exists())
        if git.is_file():  # a worktree or submodule
            git = git.parent / git.read_text("utf-8").removeprefix("gitdir:").strip()
        head = (git / "HEAD").read_text("utf-8").strip()
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:7]
    return ""
