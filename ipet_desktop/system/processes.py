"""Processes by identity, so that a reused pid is never taken for the one that has gone."""

import os
import sys
import time
from pathlib import Path
from typing import NamedTuple

from ipet_desktop.core.text import well_formed

_DEEPEST = 64
_WHEREABOUTS = ("TMUX", "TMUX_PANE", "WINDOWID", "__CFBundleIdentifier")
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


def _is_named(found: str, name: str) -> bool:
    """A program that is downloaded alone may have its processor in its name."""
    found = found.lower().removesuffix(".exe")
    return found == name or found.startswith((f"{name}-x86", f"{name}-aarch"))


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

    def is_piped(process: Process) -> bool:
        """Its standard input is known to be no terminal."""
        try:
            source = str(Path(f"/proc/{process.pid}/fd/0").readlink())
        except OSError:
            return False
        return not source.startswith(("/dev/pts/", "/dev/tty", "/dev/console"))

    def processes_named(name: str) -> list[Process]:
        every = (_facts(int(each.name)) for each in Path("/proc").glob("[0-9]*"))
        return [facts.process for facts in every if facts and _is_named(facts.name, name)]

    def start_time(process: Process) -> float:
        booted = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
        return booted + process.started / os.sysconf("SC_CLK_TCK")

    def variables(process: Process) -> dict[str, str]:
        """Those that say in which pane and window it runs."""
        try:
            entries = os.fsdecode(Path(f"/proc/{process.pid}/environ").read_bytes()).split("\0")
        except OSError:
            return {}
        pairs = (entry.partition("=") for entry in entries)
        return {name: value for name, _equals, value in pairs if name in _WHEREABOUTS}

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

    def is_piped(process: Process) -> bool:
        """Here that is known only of a process with no terminal at all, and never on Windows."""
        import psutil

        try:
            return sys.platform != "win32" and psutil.Process(process.pid).terminal() is None
        except (psutil.Error, OSError):
            return False

    def processes_named(name: str) -> list[Process]:
        import psutil

        return [
            Process(found.pid, found.info["create_time"])
            for found in psutil.process_iter(["name", "create_time"])
            if _is_named(found.info["name"] or "", name)
            if found.info["create_time"]
        ]

    def start_time(process: Process) -> float:
        return process.started

    def variables(process: Process) -> dict[str, str]:
        import psutil

        try:
            environ = psutil.Process(process.pid).environ()
        except (psutil.Error, OSError):
            return {}
        return {name: value for name, value in environ.items() if name in _WHEREABOUTS}
