"""Tells the pet which of this machine's sessions still live, since it cannot see their processes,
and what they did while it could not be reached.

A hook starts the one keeper of its home folder, which ends with the last session. Not on Windows.
"""

import contextlib
import json
import os
import sys
import time
from http.client import HTTPException
from pathlib import Path
from typing import IO

from ipet_desktop.hook import KEEP, address, backlog, connect, notes
from ipet_desktop.hook.posting import login_in, post

_LOOK_EVERY_SECS = 2
_VOUCH_EVERY_SECS = 60
_PATIENCE_SECS = 5
_LONGEST_RETRY_SECS = 10
_MOURNING_SECS = 600  # for which it tries to tell of a death; by then the pet drops the session
_PATH = "/v1/call/session_alive"


def entrust(folder: str, session: str, pid: int) -> None:
    notes.write(folder, session, pid)
    if lock := _take_lock(folder):
        import subprocess

        # The lock is its standard input, and so passes to it with no gap.
        nowhere = subprocess.DEVNULL
        command = [str(Path(sys.argv[0]).absolute()), KEEP]
        environ = os.environ | {"IPET_HOME": folder}
        subprocess.Popen(
            command, stdin=lock, stdout=nowhere, stderr=nowhere, cwd="/", env=environ,
            start_new_session=True,
        )  # fmt: skip


def keep(folder: str) -> None:
    vouched_at = worked_at = retry_at = time.monotonic()
    died_at: dict[str, float] = {}
    while Path(folder, "login.json").exists() and notes.read(folder):
        time.sleep(_LOOK_EVERY_SECS)
        if (now := time.monotonic()) < retry_at:
            continue
        due, is_behind = now - vouched_at > _VOUCH_EVERY_SECS, False
        for note in notes.read(folder):
            alive = _runs(note.pid)
            is_told = _tell(folder, note, alive, due)
            is_behind |= not is_told
            if alive:
                died_at.pop(note.session, None)
            elif is_told or now - died_at.setdefault(note.session, now) > _MOURNING_SECS:
                note.file.unlink(missing_ok=True)
                backlog.discard(folder, note.session)
        vouched_at = now if due else vouched_at
        worked_at = worked_at if is_behind else now
        retry_at = now + min((now - worked_at) / 10, _LONGEST_RETRY_SECS)


def _tell(folder: str, note: notes.Note, alive: bool, due: bool) -> bool:
    """False if something is still to be told."""
    if backlog.of(folder, note.session) and _has_own_pet():
        backlog.discard(folder, note.session)  # or it would list the session twice
    if not backlog.deliver(folder, note.session, _PATIENCE_SECS):
        return False
    if not alive:
        return not note.is_sure or _is_known(folder, note.session, alive=False) is not None
    if due and _is_known(folder, note.session, alive=True) is False:
        note.file.unlink(missing_ok=True)
    return True


def _has_own_pet() -> bool:
    with contextlib.suppress(OSError):
        return bool(connect(address()))
    return False


def _is_known(folder: str, session: str, alive: bool) -> bool | None:
    """Tells whether it lives. None if no pet could be asked."""
    with (
        contextlib.suppress(OSError, HTTPException, ValueError),
        post(login_in(folder), _PATH, {"alive": alive}, session, _PATIENCE_SECS) as reply,
    ):
        if reply.status == 200 or backlog.is_refusal(reply.status):
            return bool(json.load(reply).get("known"))
    return None


def _runs(pid: int) -> bool:
    with contextlib.suppress(OSError):  # in a container, nobody may ever reap the dead
        return not Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2].startswith(b"Z")
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def _take_lock(folder: str) -> IO[bytes] | None:
    if sys.platform == "win32":
        return None
    import fcntl

    lock = Path(folder, "keeper.lock").open("ab")  # noqa: SIM115
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        return None
    return lock
