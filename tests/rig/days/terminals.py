"""An agent in a terminal: what the model makes it do, the person's keys, and its screen."""

import json
import os
import re
import signal
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from pathlib import Path
from threading import Event
from typing import ClassVar, Protocol

import psutil

from rig.hosts import Call, Fail, Lab, Say, Tui, claude, codex, shop

_FORM_SERVER = ["-IS", shop.__file__]
_OPTIONS = [{"label": label, "description": f"Use {label}"} for label in ("SQLite", "Postgres")]
_QUESTION = {"header": "Database", "question": "Which database?", "options": _OPTIONS}
_SENT_ON = "cannot answer in this terminal"  # iPet, while the person is away; the model insists
_KEY_SECS = 3  # a dialog can miss a key just after it appears


class Scene(StrEnum):
    CLOSED = "closed"
    UNCLEAR = "starting or between two screens"
    IDLE = "idle"
    ASKING = "ended on a question"
    LEFT_ASKING = "idle below a question that the person has been back to"
    FAILED = "failed"
    WORKING = "working"
    DELEGATING = "idle while a sub-agent works"
    HELD = "held by iPet's hook"
    APPROVAL = "an approval"
    QUESTION = "a question"
    PLAN = "a plan"
    FORM = "a form"


AT_REST = (Scene.IDLE, Scene.ASKING, Scene.LEFT_ASKING, Scene.FAILED)
BUSY = (Scene.WORKING, Scene.DELEGATING)
DIALOGS = (Scene.APPROVAL, Scene.QUESTION, Scene.PLAN, Scene.FORM)


class Turn(StrEnum):
    """What the model does with a prompt."""

    FINISH = "finish"
    ASK = "end on a question"
    FAIL = "API error"
    COMMAND = "command"
    LONG_COMMAND = "long command"
    QUESTION = "question tool"
    PLAN = "plan"
    FORM = "form"
    SUBAGENT = "sub-agent"  # which asks to run a command


class Wait(Protocol):
    def __call__(self, check: Callable[[], object], what: str, secs: float = ...) -> None:
        """Raises TimeoutError. Screens are read meanwhile."""


class Terminal(ABC):
    """It has a folder of its own, by which iPet's rows are known to be its."""

    dialogs: ClassVar[dict[Scene, str]]
    ready: ClassVar[str]  # on the screen whenever it takes a prompt
    speech: ClassVar[str]  # a line of the conversation, and not a note of the host's

    def __init__(self, lab: Lab, name: str, wait: Wait) -> None:
        self.name, self.folder = name, lab.home / name
        self._lab, self._wait = lab, wait
        self.folder.mkdir()
        self.tui: Tui | None = None
        self.screen, self.scene = "", Scene.CLOSED
        self.session = ""  # its id, where the screen shows it
        self.turn = Turn.FINISH
        self.job = ""  # names the latest prompt, until the person types something else
        self.can_resume = False
        self.is_held = False
        self.dismissed: Scene | None = None  # the dialog that Esc has closed, in this turn
        self._jobs = 0
        self._steps: list[Say | Call | Fail] = []
        self._thought = Event()
        self._gate: int | None = None

    @abstractmethod
    def _command(self, resume: bool) -> list[str]: ...
    @abstractmethod
    def _script(self, turn: Turn, job: str) -> list[Say | Call | Fail]: ...
    @abstractmethod
    def _is_delegating(self) -> bool: ...
    @abstractmethod
    def _set_mode(self, turn: Turn) -> None: ...

    def look(self) -> None:
        self.screen = self.tui.screen() if self.tui else ""
        self.scene = self._read() if self.tui else Scene.CLOSED
        self.is_held &= self.scene in (*BUSY, Scene.UNCLEAR)
        if self.is_held:
            self.scene = Scene.HELD

    @property
    def is_in_a_turn(self) -> bool:
        """And not busy with a command of its own, such as /clear."""
        return bool(self._steps)

    @property
    def is_thinking(self) -> bool:
        return self.is_in_a_turn and not self._thought.is_set()

    def open(self, resume: bool = False) -> None:
        if not resume:
            self._forget_turn()
        self.tui = self._lab.tui(*self._command(resume), folder=self.folder)
        self.can_resume, self.scene = resume, Scene.UNCLEAR
        self._greet()
        self._wait(lambda: self.scene is not Scene.UNCLEAR, "the agent to start")

    def kill(self) -> None:
        if self.tui:
            tui, self.tui = self.tui, None
            if tui.running:
                process = psutil.Process(tui.pid)
                for each in (process, *self._own_children(process)):
                    each.send_signal(signal.SIGKILL)
            tui.tmux("kill-server")
        if not self._thinks_on():
            self._forget_turn()
        self.look()

    def prompt(self, turn: Turn) -> None:
        """The model then thinks, until `go_on`."""
        self._forget_turn(keep_job=True)
        self._set_mode(turn)
        self._jobs += 1
        job = f"{self.name}-job-{self._jobs}."
        self._steps, self._thought = self._script(turn, job), Event()
        held = self._steps[-1 if turn is Turn.SUBAGENT else 0]
        held.after = self._thought
        self._lab.model.script(*self._steps)
        self._submit(f"Do {job}")
        self.turn, self.job, self.dismissed, self.can_resume = turn, job, None, True
        scene = Scene.DELEGATING if turn is Turn.SUBAGENT else Scene.WORKING
        self._wait(
            lambda: self.scene is scene and self._was_asked(job, held), "the model to be asked"
        )

    def go_on(self, is_held: Callable[[], bool]) -> None:
        """The model answers. A hook that iPet holds keeps some dialogs off the screen."""
        again = Say(f"Did {self.job} Shall I go on?", when=_SENT_ON)
        if self.turn is Turn.ASK:
            self._steps.append(again)
            self._lab.model.script(again)
        self._thought.set()
        if self.turn is Turn.FINISH:
            self._wait_for(Scene.IDLE)
        elif self.turn is Turn.ASK:
            self._wait_for(Scene.ASKING)
            self._lab.model.unscript(again)
        elif self.turn is Turn.FAIL:
            self._wait_for(Scene.FAILED)
        else:
            self._wait(lambda: self.scene in DIALOGS or is_held(), "the dialog")
            self.is_held = self.scene not in DIALOGS
            self.look()

    def answer(self, yes: bool) -> None:
        dialog = self.scene
        if dialog is Scene.FORM and yes:
            self._fill_in()
        self.dismissed = None if yes else dialog
        self._press("Enter" if yes else "Escape", lambda: self.scene is not dialog)
        self.carry_on(yes)

    def carry_on(self, yes: bool) -> None:
        """After an answer on either side."""
        self.is_held = False
        if yes and self._gate is not None:
            started = self.folder / self.job
            self._wait(lambda: started.exists() and self.scene not in DIALOGS, "the command")
        else:
            self.end_command()

    def end_command(self) -> None:
        self._open_gate()
        self._wait_for(*AT_REST)

    def interrupt(self) -> None:
        self.is_held = False
        self._press("Escape", lambda: self.scene in AT_REST)
        self._forget_turn()
        self._keys("C-u")  # Claude Code hands back a prompt that had no answer

    def clear(self) -> None:
        self._forget_turn()
        self._submit("/clear")
        self.can_resume, self.dismissed = False, None
        self._wait(lambda: not re.search("-job-|/compact", self.screen), "an empty screen")
        self._wait_for(Scene.IDLE)

    def compact(self) -> None:
        self._forget_turn()
        asked = len(self._lab.model.requests)
        self._submit("/compact")
        self._wait(
            lambda: len(self._lab.model.requests) > asked or "Not enough" in self.screen,
            "the model to be asked for a summary",
        )
        self._wait_for(*AT_REST)

    def _read(self) -> Scene:
        foot = self._foot(22)
        for scene, words in self.dialogs.items():
            if re.search(words, foot):
                return scene
        if not re.search(self.ready, self._foot(12)):
            return Scene.UNCLEAR
        if self._is_working():
            return Scene.WORKING
        if self._is_delegating():
            return Scene.DELEGATING
        last = "".join(re.findall(self.speech, self.screen, re.MULTILINE)[-1:])
        is_news = bool(self.job) and self.job in last
        if last.endswith("Shall I go on?"):
            return Scene.ASKING if is_news else Scene.LEFT_ASKING
        return Scene.FAILED if is_news and "Broke on" in last else Scene.IDLE

    def _is_working(self) -> bool:
        return "esc to interrupt" in self._foot(12)

    def _shows(self, text: str) -> bool:
        return text in self.screen

    def _foot(self, lines: int) -> str:
        return "\n".join([line for line in self.screen.splitlines() if line.strip()][-lines:])

    def _greet(self) -> None:  # noqa: B027
        """Deal with what it asks at its start."""

    def _thinks_on(self) -> bool:
        """Whether the turn outlives its terminal."""
        return False

    def _fill_in(self) -> None:  # noqa: B027
        """Leave the form so that Enter sends it."""

    def _own_children(self, process: psutil.Process) -> list[psutil.Process]:
        return []

    def _plain_script(self, turn: Turn, job: str) -> list[Say | Call | Fail]:
        if turn is Turn.FAIL:  # a host may try again
            return [Fail(f"Broke on {job}", when=job, repeat=True)]
        return [Say(f"Did {job}{' Shall I go on?' if turn is Turn.ASK else ''}", when=job)]

    def _shell_line(self, turn: Turn, job: str) -> str:
        """A long command reads a pipe, until that is closed."""
        if turn is not Turn.LONG_COMMAND:
            return f"touch {job}"
        os.mkfifo(self.folder / "gate")
        self._gate = os.open(self.folder / "gate", os.O_RDWR)
        return f"touch {job} && cat gate"

    def _open_gate(self) -> None:
        if self._gate is not None:
            (self.folder / "gate").unlink()
            os.close(self._gate)
            self._gate = None

    def _was_asked(self, job: str, step: Say | Call | Fail) -> bool:
        model = self._lab.model
        if step.repeat:
            return any(job in request.news for request in model.turns[-5:])
        return not any(step is other for other in model.steps)

    def _forget_turn(self, keep_job: bool = False) -> None:
        self._lab.model.unscript(*self._steps)
        self._steps, self.is_held = [], False
        self.job = self.job if keep_job else ""
        self._open_gate()

    def _submit(self, text: str) -> None:
        assert self.tui
        self.tui.type(f"\x1b[200~{text}\x1b[201~\r")  # pasted, so that Enter need not wait

    def _press(self, key: str, done: Callable[[], bool]) -> None:
        for tries_left in reversed(range(6)):
            self._keys(key)
            try:
                return self._wait(done, f"{key} to be taken", _KEY_SECS)
            except TimeoutError:
                if not tries_left:
                    raise
        return None

    def _keys(self, *names: str) -> None:
        assert self.tui
        self.tui.keys(*names)

    def _wait_for(self, *scenes: Scene) -> None:
        self._wait(lambda: self.scene in scenes, " or ".join(scenes))


class Claude(Terminal):
    dialogs: ClassVar = {
        Scene.APPROVAL: r"Do you want to proceed\?",
        Scene.QUESTION: r"enter to select · esc to cancel",
        Scene.PLAN: r"Exit plan mode\?|Would you like to proceed\?",
        Scene.FORM: r"requests your input",
    }
    ready = r"(mode|edits) on"
    speech = r"^(?:[●∷] |❯ \w).*"

    @staticmethod
    def set_up(lab: Lab, folders: list[Path]) -> None:
        claude.set_up(lab)
        state = json.loads((lab.home / ".claude.json").read_text())
        state["projects"] = {str(folder): {"hasTrustDialogAccepted": True} for folder in folders}
        server = {"command": sys.executable, "args": _FORM_SERVER, "alwaysLoad": True}
        lab.write(".claude.json", state | {"mcpServers": {"shop": server}})
        permissions = {"allow": ["mcp__shop"], "disableAutoMode": "disable"}
        settings = {"permissions": permissions, "prefersReducedMotion": True}
        lab.write(".claude/settings.json", settings)

    def _command(self, resume: bool) -> list[str]:
        return [*claude.ASKING, *(["--continue"] if resume else [])]

    def _script(self, turn: Turn, job: str) -> list[Say | Call | Fail]:
        match turn:
            case Turn.COMMAND | Turn.LONG_COMMAND:
                return [Call("Bash", {"command": self._shell_line(turn, job)}, when=job)]
            case Turn.QUESTION:
                asked = {"questions": [_QUESTION | {"multiSelect": False}]}
                return [Call("AskUserQuestion", asked, when=job)]
            case Turn.PLAN:
                return [Call("ExitPlanMode", {}, when=job)]
            case Turn.FORM:
                return [Call("mcp__shop__ship", {}, when=job)]
            case Turn.SUBAGENT:
                part = job.replace("job", "part")
                task = {"description": "Count", "prompt": part, "run_in_background": True}
                command = Call("Bash", {"command": f"touch {job}"}, when=f'"text": "{part}')
                return [Call("Agent", task, when=job), command]
        return self._plain_script(turn, job)

    def _fill_in(self) -> None:
        for key, shown in (("Right", "◯ Leeds"), ("Space", "▸ Leeds"), ("Down", "❯ Accept")):
            self._press(key, partial(self._shows, shown))

    def _is_delegating(self) -> bool:
        since_it_spoke = self.screen.rpartition("\n● ")[2]
        return self.is_in_a_turn and "Waiting for 1 background" in since_it_spoke

    def _set_mode(self, turn: Turn) -> None:
        while ("plan mode on" if turn is Turn.PLAN else "manual mode on") not in self.screen:
            self._next_mode()

    def _next_mode(self) -> None:
        def mode() -> list[str]:
            return re.findall(r"\w+ (?:mode|edits) on", self.screen)[-1:]

        before = mode()
        self._press("BTab", lambda: mode() not in (before, []))


class Codex(Terminal):
    dialogs: ClassVar = {
        Scene.APPROVAL: r"Would you like to run the following command\?",
        Scene.QUESTION: r"enter to submit answer",
        Scene.PLAN: r"Implement this plan\?",
        Scene.FORM: r"f6 to decline",
    }
    ready = r"[0-9a-f]{8}-[0-9a-f]{4}-"
    speech = r"^[•■] (?!Context compacted|Model changed).*"
    options: ClassVar[tuple[str, ...]] = ("--no-daemon",)

    @staticmethod
    def set_up(lab: Lab, folders: list[Path]) -> None:
        codex.set_up(lab)
        trusted = "".join(f'[projects."{each}"]\ntrust_level = "trusted"\n' for each in folders)
        with (lab.home / ".codex/config.toml").open("a") as config:
            config.write(f"""{trusted}
[tui]
status_line = ["thread-id"]

[mcp_servers.shop]
command = "{sys.executable}"
args = {json.dumps(_FORM_SERVER)}
required = true
omit_tools_from = ["deferred", "code_mode"]
default_tools_approval_mode = "approve"
""")

    def look(self) -> None:
        super().look()
        self.session = "".join(re.findall(r"[0-9a-f-]{36}", self._foot(3))[-1:]) or self.session

    def _command(self, resume: bool) -> list[str]:
        return ["codex", *(["resume", self.session] if resume else []), *self.options]

    def _greet(self) -> None:
        trust = "Trust all and continue"
        self._wait(lambda: trust in self.screen or self.scene is not Scene.UNCLEAR, "Codex")
        if trust in self.screen:
            self._press("2", lambda: "› 2." in self.screen)
            self._keys("Enter")

    def _own_children(self, process: psutil.Process) -> list[psutil.Process]:
        """A launcher starts the real program. The daemon serves other terminals too."""
        return [child for child in process.children() if "app-server" not in child.cmdline()]

    def _script(self, turn: Turn, job: str) -> list[Say | Call | Fail]:
        match turn:
            case Turn.COMMAND | Turn.LONG_COMMAND:
                return [codex.unsandboxed(self._shell_line(turn, job), when=job)]
            case Turn.QUESTION:
                asked = {"questions": [_QUESTION | {"id": "db"}]}
                return [Call("request_user_input", asked, when=job)]
            case Turn.PLAN:
                return [Say("<proposed_plan>\nAdd a login page\n</proposed_plan>", when=job)]
            case Turn.FORM:
                return [Call("ship", {}, namespace="mcp__shop", when=job)]
            case Turn.SUBAGENT:
                part = job.replace("job", "part")
                task = {"task_name": f"part{self._jobs}", "message": part, "fork_turns": "none"}
                start = Call("spawn_agent", task, namespace="collaboration", when=job)
                return [start, codex.unsandboxed(f"touch {job}", when=f'_content": "{part}')]
        return self._plain_script(turn, job)

    def _is_delegating(self) -> bool:
        marks = re.findall(rf"^• (\w+) `/root/part{self._jobs}`", self.screen, re.MULTILINE)
        return bool(self.job) and marks == ["Started"] and not self.dismissed  # Esc leaves no mark

    def _set_mode(self, turn: Turn) -> None:
        wanted = turn in (Turn.PLAN, Turn.QUESTION)
        if ("Plan mode" in self._foot(2)) != wanted:
            self._press("BTab", lambda: ("Plan mode" in self._foot(2)) == wanted)


class CodexOnDaemon(Codex):
    options = ()

    def _thinks_on(self) -> bool:
        return self.is_thinking and self.turn is not Turn.SUBAGENT
