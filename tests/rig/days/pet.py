"""iPet as its user has it: the program, its socket, the keyboard and the phone."""

import signal
import time
from pathlib import Path
from typing import Any, NamedTuple

from rig.app import App
from rig.desktop import Desktop
from rig.geometry import Point
from rig.ntfy import Ntfy, labels

Row = dict[str, Any]


class Listing(NamedTuple):
    sessions: list[Row]
    needs: list[Row]  # the open items that wait for the person, oldest first

    def of(self, project: str) -> "Listing":
        return Listing(*([row for row in rows if row["project"] == project] for rows in self))


class Pet(App):
    def __init__(self, home: Path, desktop: Desktop, ntfy: Ntfy, program: str) -> None:
        super().__init__(home, desktop, program)
        self.env.pop("PYTHONPATH", None)  # it would put this checkout's code into another program
        self.configure(ntfy.toml("approvals = true\n[away]\nspeech = false"))
        self._keyboard, self._phone = desktop, ntfy.phone
        self.is_up = self.is_paused = self.is_away = self.is_quiet = False

    def listing(self) -> Listing:
        sessions, items = self.call("sessions")["items"], self.call("inbox", limit=1)["items"]
        needs = [item for item in items if item["state"] == "open" and item["needs_answer"]]
        return Listing(sessions, sorted(needs, key=lambda item: item["created_at"]))

    def is_answered(self, item: Row) -> bool:
        return bool(self.call("why", id=item["id"])["item"]["state"] == "answered")

    def pause(self) -> None:
        self.is_up, self.is_paused = False, True
        self.process.send_signal(signal.SIGSTOP)

    def close(self, kill: bool) -> None:
        self.is_up = self.is_away = False  # away mode does not outlive it
        if kill:
            self.kill()
        else:
            self.stop()

    def come_back(self) -> None:
        if self.is_paused:
            self.process.send_signal(signal.SIGCONT)
        else:
            self.start(probe=False)
        self.is_up, self.is_paused = True, False
        self.is_quiet = bool(self.call("state")["dnd_until"])

    def set_quiet(self, on: bool) -> None:
        self.call("do_not_disturb", secs=3600 if on else 0)
        self.is_quiet = on

    def set_away(self, on: bool) -> None:
        self.ipet("away", "on" if on else "off")
        self.is_away = on

    def stir(self) -> None:
        """Or it would take the person for gone."""
        self._keyboard.move(Point(int(time.monotonic()) % 100, 0))

    def press(self, *keys: str) -> None:
        self._keyboard.press(*keys)

    def tap(self, item: Row, yes: bool) -> bool:
        """False if the phone shows no such button."""
        for push in reversed(self._phone.showing()):
            is_its = item["project"] in f"{push.get('title')} {push['message']}"
            if is_its and len(buttons := labels(push)) == 2:
                self._phone.tap(push, buttons[0 if yes else 1])
                return True
        return False
