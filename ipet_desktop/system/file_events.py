"""Each system's word of changed files, for `file_watch`."""

import asyncio
import contextlib
import ctypes
import os
import struct
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Protocol

# Takes the name of what changed in a folder, or "" for the place itself, and whether that was only
# a write to a file that is still open.
Listener = Callable[[str, bool], object]

_IN_MODIFY, _IN_Q_OVERFLOW, _IN_MASK_ADD = 0x2, 0x4000, 0x2000_0000
# Closed after writing, moved from, moved to, created, deleted; itself deleted, itself moved.
_IN_SAVES = 0x8 | 0x40 | 0x80 | 0x100 | 0x200 | 0x400 | 0x800
_INOTIFY_EVENT = struct.Struct("iIII")  # watch, mask, cookie, length of the name that follows


class Events(Protocol):
    hears_open_files: bool  # it reports each write at once, and can listen to a single file

    def add(self, place: Path, listener: Listener, *, writes: bool) -> Callable[[], object]:
        """Returns what removes the listener. Raises OSError if the system refuses."""

    def close(self) -> None: ...


class Inotify:
    """One instance for all. watchdog would take one for each folder, and threads."""

    hears_open_files = True

    def __init__(self) -> None:
        if sys.platform != "linux":
            raise OSError("inotify needs Linux")
        self._libc: ctypes.CDLL = ctypes.CDLL(None, use_errno=True)
        self._queue: int = _checked(self._libc.inotify_init1(os.O_CLOEXEC | os.O_NONBLOCK))
        self._listeners: dict[int, list[Listener]] = {}
        self._loop: asyncio.AbstractEventLoop = asyncio.get_running_loop()
        self._loop.add_reader(self._queue, self._read)

    def add(self, place: Path, listener: Listener, *, writes: bool) -> Callable[[], object]:
        # Writes only where they are wanted, or each one to the database would wake us.
        mask = _IN_SAVES | _IN_MASK_ADD | (_IN_MODIFY if writes else 0)
        number = _checked(self._libc.inotify_add_watch(self._queue, bytes(place), mask))
        self._listeners.setdefault(number, []).append(listener)
        return partial(self._remove, number, listener)

    def close(self) -> None:
        self._loop.remove_reader(self._queue)
        os.close(self._queue)

    def _remove(self, number: int, listener: Listener) -> None:
        self._listeners[number].remove(listener)
        if not self._listeners[number]:
            del self._listeners[number]
            self._libc.inotify_rm_watch(self._queue, number)  # fails if the file has gone

    def _read(self) -> None:
        events, at = os.read(self._queue, 65_536), 0
        while at < len(events):
            number, mask, _cookie, length = _INOTIFY_EVENT.unpack_from(events, at)
            at += _INOTIFY_EVENT.size + length
            name = os.fsdecode(events[at - length : at].rstrip(b"\0"))
            for each in self._listeners if mask & _IN_Q_OVERFLOW else [number]:
                for listener in self._listeners.get(each, ()):
                    listener(name, mask == _IN_MODIFY)


def _checked(result: int) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"inotify: {os.strerror(number)}")
    return result


class Watchdog:
    """macOS and Windows, which may keep word of a write back until the file is closed."""

    hears_open_files = False

    def __init__(self) -> None:
        from watchdog import events
        from watchdog.observers import Observer

        loop, hear = asyncio.get_running_loop(), self._hear

        class Handler(events.FileSystemEventHandler):
            def on_any_event(self, event: events.FileSystemEvent) -> None:
                for path in filter(None, (event.src_path, event.dest_path)):
                    with contextlib.suppress(RuntimeError):  # the loop has closed
                        loop.call_soon_threadsafe(hear, Path(os.fsdecode(path)))

        self._kinds: list[type[events.FileSystemEvent]] = [
            *(events.FileCreatedEvent, events.FileDeletedEvent, events.FileMovedEvent),
            *(events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
            events.FileModifiedEvent,
        ]
        self._handler, self._observer = Handler(), Observer()
        self._listeners: dict[Path, list[Listener]] = {}
        self._scheduled: dict[Path, Any] = {}
        self._observer.start()

    def add(self, place: Path, listener: Listener, *, writes: bool) -> Callable[[], object]:
        if not place.is_dir():
            raise NotADirectoryError(place)
        if place not in self._scheduled:
            self._scheduled[place] = self._observer.schedule(
                self._handler, str(place), event_filter=self._kinds
            )
        self._listeners.setdefault(place, []).append(listener)
        return partial(self._remove, place, listener)

    def close(self) -> None:
        self._observer.stop()

    def _remove(self, place: Path, listener: Listener) -> None:
        self._listeners[place].remove(listener)
        if not self._listeners[place]:
            del self._listeners[place]
            self._unschedule(place)

    def _unschedule(self, place: Path) -> None:
        if watch := self._scheduled.pop(place, None):
            self._observer.unschedule(watch)

    def _hear(self, path: Path) -> None:
        self._unschedule(path)  # a watched folder that came or went is listened to afresh
        for place, name in ((path, ""), (path.parent, path.name)):
            for listener in self._listeners.get(place, ()):
                listener(name, False)
