"""Holds iPet's list to the screens, and times how long each disagreement lasts."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rig.days.pet import Listing, Row
from rig.days.terminals import AT_REST, BUSY, DIALOGS, Codex, CodexOnDaemon, Scene, Terminal, Turn

# Where the host gives no timely signal. A fault of iPet's has no place here.
EXEMPTIONS = {
    "Codex's plan dialog is dismissed": "The dialog is the terminal's alone, and leaves no trace.",
    "Codex without its daemon shows an MCP form": (
        "No hook fires and nothing is written, so it looks like any slow tool."
    ),
}
_PLAN_DISMISSED, _UNTOLD_FORM = EXEMPTIONS
_LATE_SECS = 4  # watched for this long past the limit, to tell what is slow from what is wrong

# Wrong: neither missed nor stale, but not what the screen shows. Lost: a step did not come off.
Kind = Literal["missed", "stale", "wrong", "lost"]


class Complaint(NamedTuple):
    kind: Kind
    what: str
    exemption: str = ""


@dataclass
class Fault:
    kind: Kind
    what: str
    evidence: str
    lasted: float | None = None  # None: it did not come right by itself

    def __str__(self) -> str:
        end = "" if self.lasted is None else f" (came right after {self.lasted:.1f} s)"
        return f"{self.kind.upper()}: {self.what}{end}\n{self.evidence}"


@dataclass
class Tally:
    steps: Counter[str] = field(default_factory=Counter)
    faults: list[Fault] = field(default_factory=list)
    exempt: Counter[str] = field(default_factory=Counter)
    settle_secs: list[float] = field(default_factory=list)  # from a new scene until iPet agrees

    def count(self, kind: Kind) -> int:
        return sum(fault.kind == kind for fault in self.faults)

    def add(self, other: "Tally") -> None:
        self.steps += other.steps
        self.faults += other.faults
        self.exempt += other.exempt
        self.settle_secs += other.settle_secs


@dataclass
class _Dispute:
    since: float
    fault: Fault | None = None


class Judge:
    """One terminal's. Each disagreement counts once, however many steps it outlasts."""

    def __init__(
        self, terminal: Terminal, tally: Tally, limit_secs: float, story: Callable[[], str]
    ) -> None:
        self._terminal, self._tally, self._limit, self._story = terminal, tally, limit_secs, story
        self.listing = Listing([], [])
        self._left: set[str] = set()  # the sessions that the terminal no longer shows
        self._disputes: dict[Complaint, _Dispute] = {}
        self._exempt: set[Complaint] = set()
        self._scene: Scene | None = None
        self._changed_at: float | None = None

    @property
    def is_settled(self) -> bool:
        given_up = time.monotonic() - self._limit - _LATE_SECS
        return all(each.fault and each.since < given_up for each in self._disputes.values())

    @property
    def needs(self) -> list[Row]:
        """Those of the session on the screen."""
        return [item for item in self.listing.needs if self._is_shown(item["session"])]

    def leave_session(self, how: Callable[[], None]) -> None:
        """`how` puts a new session on the screen."""
        listed = {row["id"] for row in self.listing.sessions}
        how()
        self._left |= listed

    def recess(self) -> None:
        """The pet is down. Time runs anew once it is back."""
        self._disputes = {key: each for key, each in self._disputes.items() if each.fault}
        self._scene = None

    def compare(self, listing: Listing, seen_at: float) -> None:
        """With the screen as it was read just before."""
        self.listing, scene, now = listing, self._terminal.scene, time.monotonic()
        if scene is Scene.UNCLEAR:
            return
        if scene is not self._scene:
            self.recess()
            self._scene, self._changed_at = scene, seen_at
        found = self._complaints()
        exempt = {complaint for complaint in found if complaint.exemption}
        self._tally.exempt.update(complaint.exemption for complaint in exempt - self._exempt)
        self._exempt = exempt
        for complaint in self._disputes.keys() - found:
            dispute = self._disputes.pop(complaint)
            if dispute.fault and now - dispute.since < self._limit + _LATE_SECS:
                dispute.fault.lasted = now - dispute.since
        for complaint in found - exempt:
            dispute = self._disputes.setdefault(complaint, _Dispute(seen_at))
            if not dispute.fault and now - dispute.since > self._limit:
                dispute.fault, self._changed_at = self.record(complaint), None
        if not self._disputes and self._changed_at is not None:
            self._tally.settle_secs.append(now - self._changed_at)
            self._changed_at = None

    def record(self, complaint: Complaint) -> Fault:
        terminal = self._terminal
        rows = [f"  {row['id']} is {row['state']}" for row in self.listing.sessions]
        rows += [f"  open {item['kind']}: {item['text'][:80]}" for item in self.listing.needs]
        screen = [f"  | {line}" for line in terminal.screen.splitlines() if line.strip()][-20:]
        evidence = "\n".join([self._story(), "iPet lists:", *rows, "The screen:", *screen])
        what = f"{terminal.name} ({terminal.scene}): {complaint.what}"
        self._tally.faults.append(Fault(complaint.kind, what, evidence))
        return self._tally.faults[-1]

    def _is_shown(self, session: str) -> bool:
        terminal = self._terminal
        if terminal.scene is Scene.CLOSED:
            return False
        return session.endswith(terminal.session) if terminal.session else session not in self._left

    def _complaints(self) -> set[Complaint]:
        sessions = self.listing.sessions
        rows = [row for row in sessions if self._is_shown(row["id"])]
        rows = sorted(rows, key=lambda row: row["since"])[-1:]
        # A call for a failed turn is news for someone who is away, and outlives its session.
        others = {item["session"] for item in self.listing.needs if item["kind"] != "call"}
        dead = {id for id in others if not self._is_shown(id)}
        dead |= {row["id"] for row in sessions if row not in rows}
        found = {Complaint("stale", f"{id} is gone, and still listed") for id in dead}
        complaint = self._complaint(rows[0]["state"] if rows else "unlisted")
        return found | {complaint} if complaint else found

    def _complaint(self, state: str) -> Complaint | None:
        scene, needs = self._terminal.scene, self.needs
        waits = bool(needs) or state == "waiting"
        if scene in (*DIALOGS, Scene.HELD, Scene.ASKING):
            if not waits:
                return Complaint("missed", "it waits, and iPet does not say so", self._exemption())
            if len(needs) > 1:
                return Complaint("stale", "it has more than one open item")
            if not (needs and state == "waiting"):
                return Complaint("wrong", "its state and its items differ")
            return None
        if scene in AT_REST and state == "working":
            return Complaint("stale", "it is listed as working")
        if waits:
            has_failed = scene in AT_REST and self._terminal.turn is Turn.FAIL
            is_called = has_failed and [item["kind"] for item in needs] == ["call"]
            if is_called or (scene is Scene.LEFT_ASKING and len(needs) == 1):
                return None
            return Complaint("stale", "it is listed as waiting", self._exemption())
        if scene in BUSY and state != "working":
            return Complaint("wrong", "it is not listed as working")
        if scene is Scene.FAILED and state != "failed":
            return Complaint("wrong", "its failure is not listed")
        return None

    def _exemption(self) -> str:
        terminal = self._terminal
        if not isinstance(terminal, Codex):
            return ""
        if terminal.dismissed is Scene.PLAN and terminal.scene is Scene.IDLE:
            return _PLAN_DISMISSED
        is_alone = not isinstance(terminal, CodexOnDaemon)
        return _UNTOLD_FORM if is_alone and terminal.scene is Scene.FORM else ""
