"""Processes by identity, so that a reused pid is never taken for the one that has gone."""

import sys
from pathlib import Path
from typing import NamedTuple

from ipet_desktop.core.text import well_formed

_DEEPEST = 64
_LAUNCHERS = {
    *("sh", "bash", "dash", "zsh", "fish", "ksh", "env", "timeout"),
    *("cmd", "powershell", "pwsh", "ipet-hook", "ipet-hook-script"),
}


class Process(NamedTuple):
    pid: int
    started: float


class _Facts(NamedTuple):
    process: Process
    parent: int
    name: str


def ancestry(pid: int) -> list[Process]:
    """The process itself, then its parent, and so on."""
    line: list[Process] = []
    while pid > 1 and len(line) < _DEEPEST and (facts := _facts(pid)):
        line.append(facts.process)
        pid = facts.parent
    return line


def process_of(pid: int) -> Process | None:
    facts = _facts(pid)
    return facts and facts.process


def is_alive(process: Process) -> bool:
    return process_of(process.pid) == process


def is_launcher(process: Process) -> bool:
    """It only stands between a host and its hook, and ends with the hook."""
    facts = _facts(process.pid)
    return facts is None or facts.name.lower().removesuffix(".exe") in _LAUNCHERS


if sys.platform == "linux":

    def _facts(pid: int) -> _Facts | None:
        """One small file, where importing psutil would cost the resting pet 3 MB."""
        try:
            stat = Path(f"/proc/{pid}/stat").read_text("utf-8", "replace")
        except OSError:
            return None
        name, _paren, rest = stat.partition("(")[2].rpartition(")")
        state, parent, *fields = rest.split()
        return None if state == "Z" else _Facts(Process(pid, int(fields[17])), int(parent), name)

    def command_line(process: Process) -> list[str]:
        try:
            return Path(f"/proc/{process.pid}/cmdline").read_text("utf-8", "replace").split("\0")
        except OSError:
            return []

    def working_folder(pid: int) -> str:
        try:
            return well_formed(str(Path(f"/proc/{pid}/cwd").readlink()))
        except OSError:
            return ""

else:

    def _facts(pid: int) -> _Facts | None:
        import psutil

        try:
            found = psutil.Process(pid)
            name = found.name()
            if name.lower().startswith("python") and "ipet-hook" in " ".join(found.cmdline()[:2]):
                name = "ipet-hook"
            return _Facts(Process(pid, found.create_time()), found.ppid(), name)
        except (psutil.Error, OSError):  # psutil passes on the errors that it does not know
            return None

    def command_line(process: Process) -> list[str]:
        import psutil

        try:
            return psutil.Process(process.pid).cmdline()
        except (psutil.Error, OSError):
            return []

    def working_folder(pid: int) -> str:
        import psutil

        try:
            return well_formed(psutil.Process(pid).cwd())
        except (psutil.Error, OSError):
            return ""
