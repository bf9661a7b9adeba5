"""Where a session is, and which window that means. It runs on any platform."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ipet_desktop.system.programs import terminal_device

# Makers put their name in a browser's name on one platform and leave it out on the next.
_MAKERS = re.compile(r"^(google|microsoft|mozilla|ms(?=edge))|(browser|stable|esr)$")


class JumpError(Exception):
    """Says why, in words for the person."""


@dataclass(frozen=True, slots=True)
class Place:
    ancestors: tuple[int, ...]  # the host's process, its parent, and so on
    environ: Mapping[str, str]  # the variables that identify its terminal
    window: str  # what was in front when the person last typed to it; may be empty or gone
    project: str
    tab_title: str | None  # None unless the session is in a browser


class Window(NamedTuple):
    id: str  # as presence gives it
    pid: int
    app: str
    title: str


def window_of(place: Place, windows: Sequence[Window]) -> Window | None:
    """The terminal or editor that holds the session. `windows` run from front to back."""
    # WINDOWID is inherited by whatever a terminal starts, so it only chooses among a program's own.
    named = place.environ.get("WINDOWID")
    for pid in place.ancestors:
        if own := [window for window in windows if window.pid == pid]:
            return max(
                own, key=lambda w: (w.id == named, w.id == place.window, _names(w, place.project))
            )
    if place.ancestors and not terminal_device(place.ancestors):
        return None  # a script or a service: what was in front has nothing to do with it
    # Behind ssh, screen or a sandbox, no ancestor owns the window.
    others = {window.id: window for window in windows if window.pid != os.getpid()}
    return others.get(place.window) or others.get(named or "")


def title_has(window: Window, text: str) -> bool:
    """A title that iPet shortened ends in an ellipsis, which the window's lacks."""
    wanted = text.removesuffix("…").strip()
    return bool(wanted) and wanted in " ".join(window.title.split())


def is_app(app: str, name: str) -> bool:
    """Whether "Google Chrome" and the like mean `chrome`, `google-chrome` or `org.x.Chrome`."""
    return _plain(name) in {_plain(app), _plain(app.rpartition(".")[2])} - {""}


def _plain(name: str) -> str:
    letters = re.sub(r"\.(exe|app)$|[\W_]", "", name.strip().casefold())
    return _MAKERS.sub("", letters)


def _names(window: Window, project: str) -> bool:
    """As a whole word: the window of `shop-api` is not that of `shop`."""
    whole = rf"(?<![\w-]){re.escape(project)}(?![\w-])"
    return bool(project and re.search(whole, window.title))
