"""The one file watcher: tells the event loop when a file or a folder has changed.

A path need not exist yet, and may be deleted or replaced. A symlink's target is watched too. What
the system will not watch, as when inotify's limits are reached, is polled instead.
"""

import asyncio
import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ipet_desktop.core.clock import Clock
from ipet_desktop.core.saves import FOLLOWED, LooksUnfinished, SavedFile
from ipet_desktop.system.file_events import Events, Inotify, Watchdog

POLL_SECS = 0.5
_SETTLE_SECS = 0.1  # editors save in several steps
_GATHER_SECS = 0.02  # a burst of writes makes one call


def follow(path: Path, on_change: Callable[[], object]) -> "Watch":
    """Calls back soon after any write, even to a file that stays open, until it is cancelled.

    A folder changes when a file directly in it does. A call may find nothing new, or a file half
    written; the rest then brings another.
    """
    return Watch(path, on_change, each_write=True)


@contextlib.contextmanager
def watching(path: Path, on_save: Callable[[], object]) -> Iterator[None]:
    """Calls back once a save is over."""
    watch = Watch(path, on_save, each_write=False)
    try:
        yield
    finally:
        watch.cancel()


@contextlib.contextmanager
def watching_saves(
    path: Path, on_save: Callable[[], object], clock: Clock, looks_unfinished: LooksUnfinished
) -> Iterator[None]:
    """Also waits out a slow save, during which `read_saved` gives the content from before it."""
    if path not in FOLLOWED:
        FOLLOWED[path] = SavedFile(path, looks_unfinished)
    file = FOLLOWED[path]
    file.listeners.append(on_save)
    try:
        with watching(path, lambda: file.wait.changed(clock)):
            yield
    finally:
        file.listeners.remove(on_save)
        if not file.listeners:
            file.wait.cancel()
            del FOLLOWED[path]


class Watch:
    def __init__(self, path: Path, callback: Callable[[], object], *, each_write: bool) -> None:
        self._path, self._callback, self._each_write = path.absolute(), callback, each_write
        self._loop = asyncio.get_running_loop()
        self._shared = _shared[self._loop] = _shared.get(self._loop) or _Shared(self._loop)
        self._shared.watches.add(self)
        self._removals: list[Callable[[], object]] = []
        self._pending: asyncio.TimerHandle | None = None
        self._may_have_moved = False
        self._seen: object = None
        self._listen()

    def cancel(self) -> None:
        """No call comes after this."""
        if self._pending:
            self._pending.cancel()
        while self._removals:
            self._removals.pop()()
        self._shared.drop(self)

    def poll(self) -> None:
        if (seen := _state_of(self._path)) != self._seen:
            self._seen = seen
            self._stir(is_write=False)

    def _listen(self) -> None:
        # The old ones go last, so that no event falls in between.
        outdated, self._removals = self._removals, []
        places: set[tuple[Path, str | None]] = set()
        try:
            events = self._shared.events()
            # Again, if a folder on the way was made just before its parent was listened to.
            while fresh := self._places(events) - places:
                places |= fresh
                for place, name in fresh:
                    heard = partial(self._hear, name)
                    writes = self._each_write and name is None
                    self._removals.append(events.add(place, heard, writes=writes))
            is_polled = self._each_write and not events.hears_open_files
        except OSError:
            is_polled = True
        for remove in outdated:
            remove()
        self._shared.set_polled(self, is_polled)
        self._seen = _state_of(self._path) if is_polled else None

    def _places(self, events: Events) -> set[tuple[Path, str | None]]:
        """Where to listen, and for which name there. None stands for any."""
        target = Path(os.path.realpath(self._path))
        places: set[tuple[Path, str | None]] = set()
        for path in {Path(os.path.realpath(self._path.parent), self._path.name), target}:
            while events.hears_open_files and path != path.parent and not path.parent.is_dir():
                path = path.parent
            places.add((path.parent, path.name))
        if target.is_dir() or (self._each_write and events.hears_open_files and target.exists()):
            places.add((target, None))
        return places

    def _hear(self, wanted: str | None, name: str, is_write: bool) -> None:
        is_ours = wanted is None or not name or name.casefold() == wanted.casefold()
        if is_ours and (self._each_write or not is_write):
            self._stir(is_write=is_write)

    def _stir(self, *, is_write: bool) -> None:
        self._may_have_moved |= not is_write
        if self._pending:
            if self._each_write:  # or a steady stream of writes would put the call off for ever
                return
            self._pending.cancel()
        secs = _GATHER_SECS if self._each_write else _SETTLE_SECS
        self._pending = self._loop.call_later(secs, self._call)

    def _call(self) -> None:
        self._pending = None
        if self._may_have_moved:
            self._may_have_moved = False
            self._listen()
        self._callback()


class _Shared:
    """What the watches of one event loop have in common. It goes with the last of them."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.watches: set[Watch] = set()
        self._loop = loop
        self._events: Events | None = None
        self._polled: set[Watch] = set()
        self._timer: asyncio.TimerHandle | None = None

    def events(self) -> Events:
        self._events = self._events or _system_events()
        return self._events

    def set_polled(self, watch: Watch, is_polled: bool) -> None:
        (self._polled.add if is_polled else self._polled.discard)(watch)
        if self._polled:
            self._timer = self._timer or self._loop.call_later(POLL_SECS, self._poll)
        elif self._timer:
            self._timer.cancel()
            self._timer = None

    def drop(self, watch: Watch) -> None:
        if watch in self.watches:
            self.watches.remove(watch)
            self.set_polled(watch, False)
            if not self.watches:
                del _shared[self._loop]
                if self._events:
                    self._events.close()

    def _poll(self) -> None:
        self._timer = self._loop.call_later(POLL_SECS, self._poll)
        for watch in self._polled:
            watch.poll()


_shared: dict[asyncio.AbstractEventLoop, _Shared] = {}


def _system_events() -> Events:
    return Inotify() if sys.platform == "linux" else Watchdog()


def _state_of(path: Path) -> object:
    try:
        inside = {each.name: _stamp(each) for each in path.iterdir()}
    except OSError:  # a file, or nothing yet
        inside = {}
    return _stamp(path), inside


def _stamp(path: Path) -> object:
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
