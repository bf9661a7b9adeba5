"""Other programs: asking them, and finding their terminal."""

import os
import subprocess
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path


class ProgramError(OSError):
    """Holds the program's complaint."""


def output_of(
    *command: str,
    timeout_secs: float = 5,
    stdin: str = "",
    environ: Mapping[str, str] | None = None,
) -> str:
    try:
        done = subprocess.run(
            command, input=stdin.encode(), env=environ, capture_output=True, timeout=timeout_secs
        )
    except (subprocess.TimeoutExpired, ValueError) as error:
        raise ProgramError(f"{command[0]}: {type(error).__name__}") from error
    if done.returncode:
        raise ProgramError(done.stderr.decode(errors="replace").strip())
    return done.stdout.decode(errors="replace").strip()


def terminal_device(pids: Iterable[int]) -> str:
    """The terminal of the first of these processes that has one; empty if none has."""
    return next(filter(None, map(_terminal_device, pids)), "")


def has_the_keyboard(pid: int) -> bool:
    """It runs, and is the foreground job of its terminal."""
    with suppress(OSError):
        if sys.platform == "linux":
            stat = Path(f"/proc/{pid}/stat").read_text("utf-8", "replace").rpartition(")")[2]
            state, _parent, group, _session, _device, foreground = stat.split()[:6]
        else:
            told = output_of("/bin/ps", "-o", "state=,pgid=,tpgid=", "-p", str(pid))
            state, group, foreground = told.split()
        return state[0] not in "TtZ" and group == foreground
    return False


def program_path(pid: int) -> str:
    """Empty if the process is gone or is another user's."""
    if sys.platform == "linux":
        with suppress(OSError):
            return os.fspath(Path(f"/proc/{pid}/exe").readlink())
    else:
        import psutil

        with suppress(psutil.Error):
            return psutil.Process(pid).exe()
    return ""


def _terminal_device(pid: int) -> str:
    if sys.platform == "linux":  # where importing psutil would cost 3 MB
        with suppress(OSError):
            device = os.fspath(Path(f"/proc/{pid}/fd/0").readlink())
            return device if device.startswith("/dev/pts/") else ""
    elif sys.platform == "darwin":
        import psutil

        with suppress(psutil.Error):
            return psutil.Process(pid).terminal() or ""
    return ""
