"""One day: a person, five terminals and the pet, a seeded random step at a time."""

import contextlib
import random
import time
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rig.app import IPET
from rig.days.judge import Complaint, Fault, Judge, Tally
from rig.days.pet import Pet, Row
from rig.days.terminals import (
    AT_REST,
    BUSY,
    DIALOGS,
    Claude,
    Codex,
    CodexOnDaemon,
    Scene,
    Terminal,
    Turn,
)
from rig.desktop import Desktop
from rig.environment import short_temp_dir
from rig.hosts import Lab
from rig.ntfy import Ntfy
from rig.waiting import PATIENCE_SECS

LIMIT_SECS = 2.0
_TERMINALS: dict[str, type[Terminal]] = {
    "claude-a": Claude,
    "claude-b": Claude,
    "codex-alone": Codex,
    "codex-daemon-a": CodexOnDaemon,
    "codex-daemon-b": CodexOnDaemon,
}
_POLL_SECS = 0.08
_GLANCE_SECS = 0.5  # between looks at a screen where nothing is expected
_CARD_WAKES_SECS = 0.9
_ANSWER_SECS = 3
_STEPS_TOLD = 12
_REQUESTS_KEPT = 20


class Step(NamedTuple):
    weight: float
    name: str
    take: Callable[[], str | None]  # returns its name, if it turned out otherwise
    terminal: Terminal | None = None


def live_a_day(
    desktop: Desktop, seed: int, steps: int, program: str = IPET, limit_secs: float = LIMIT_SECS
) -> Tally:
    """`program` is any `ipet`, with its `ipet-hook` beside it."""
    tally = Tally()
    try:
        _live(desktop, seed, steps, program, limit_secs, tally)
    except Exception:  # such as a traceback of the pet's, which must not cost the other findings
        tally.faults.append(Fault("lost", f"the day of seed {seed}", traceback.format_exc()))
    return tally


def _live(
    desktop: Desktop, seed: int, steps: int, program: str, limit_secs: float, tally: Tally
) -> None:
    with (
        short_temp_dir() as home,
        Ntfy() as ntfy,
        Lab(Path(home), program) as lab,
        Pet(Path(home), desktop, ntfy, program) as pet,
    ):
        Claude.set_up(lab, [lab.home / name for name in _TERMINALS])
        Codex.set_up(lab, [lab.home / name for name in _TERMINALS])
        for host in ("claude", "codex"):
            lab.ipet("install", "--agent", host, "--yes")
        _Day(lab, pet, seed, limit_secs, tally).live(steps)


class _Day:
    """Screens and list are compared throughout. A step waits only for its own terminal's."""

    def __init__(self, lab: Lab, pet: Pet, seed: int, limit_secs: float, tally: Tally) -> None:
        self._lab, self._pet, self._seed, self._tally = lab, pet, seed, tally
        self._story: list[str] = []
        self._began = time.monotonic()
        terminals = [kind(lab, name, self._wait) for name, kind in _TERMINALS.items()]
        self._judges = {
            each: Judge(each, self._tally, limit_secs, partial(self._told, each.name))
            for each in terminals
        }
        self._patience = PATIENCE_SECS + limit_secs
        self._looked_at = dict.fromkeys(terminals, 0.0)
        self._in_use: Terminal | None = None

    def live(self, steps: int) -> None:
        self._pet.come_back()
        for terminal in self._judges:
            self._take(Step(0, "start", terminal.open, terminal))
        self._tally.steps.clear()
        for number in range(steps):
            self._take(self._choose(random.Random(f"{self._seed} {number}")))
            del self._lab.model.requests[:-_REQUESTS_KEPT]
        if not self._pet.is_up:
            self._pet.come_back()
        self._settle(*self._judges)

    def _choose(self, chance: random.Random) -> Step:
        if chance.random() < (0.1 if self._pet.is_up else 0.3):
            self._settle(*self._judges)
            options = list(self._pet_steps())
        else:
            weights = [1 if each.scene in AT_REST else 2 for each in self._judges]
            [terminal] = chance.choices(list(self._judges), weights)
            self._settle(terminal)
            options = [step._replace(terminal=terminal) for step in self._agent_steps(terminal)]
        return chance.choices(options, [step.weight for step in options])[0]

    def _pet_steps(self) -> Iterator[Step]:
        pet = self._pet
        if not pet.is_up:
            yield Step(1, "the pet is back", pet.come_back)
            return
        yield Step(1, "pause the pet", pet.pause)
        yield Step(1, "kill the pet", partial(pet.close, kill=True))
        yield Step(0.5, "quit the pet", partial(pet.close, kill=False))
        if pet.is_quiet:
            yield Step(4, "do not disturb ends", partial(pet.set_quiet, False))
        else:
            yield Step(1, "do not disturb", partial(pet.set_quiet, True))
        if pet.is_away:
            yield Step(2, "come back", partial(pet.set_away, False))
        else:
            yield Step(2, "go away", partial(pet.set_away, True))

    def _agent_steps(self, terminal: Terminal) -> Iterator[Step]:
        scene, judge = terminal.scene, self._judges[terminal]
        if scene is Scene.CLOSED:
            yield Step(1, "start", partial(judge.leave_session, terminal.open))
            if terminal.can_resume:
                yield Step(3, "resume", partial(terminal.open, resume=True))
            return
        yield Step(0.5, "kill the agent", terminal.kill)
        if scene in AT_REST:
            for turn in Turn:
                yield Step(1, f"prompt: {turn}", partial(self._prompt, terminal, turn))
                yield Step(0.3, f"slow prompt: {turn}", partial(terminal.prompt, turn))
            if terminal.can_resume:
                yield Step(0.7, "/clear", partial(judge.leave_session, terminal.clear))
                yield Step(0.7, "/compact", terminal.compact)
        if scene in BUSY and terminal.is_thinking:
            yield Step(6, "the model answers", partial(self._go_on, terminal))
        elif scene in BUSY:
            yield Step(6, "the command ends", terminal.end_command)
        if scene is Scene.WORKING and terminal.is_in_a_turn:
            yield Step(4, "Esc", terminal.interrupt)
        if scene in DIALOGS:
            yield Step(4, "yes in the terminal", partial(terminal.answer, True))
            yield Step(2, "Esc on the dialog", partial(terminal.answer, False))
        if scene in (*DIALOGS, Scene.HELD) and (item := self._answerable(terminal)):
            yield Step(8, "yes from the pet", partial(self._answer, terminal, item, True))
            yield Step(4, "no from the pet", partial(self._answer, terminal, item, False))
        elif scene is Scene.HELD:
            yield Step(4, "wait", lambda: None)

    def _take(self, step: Step) -> None:
        terminal = self._in_use = step.terminal
        who = f"{terminal.name} ({terminal.scene})" if terminal else "pet"
        self._story.append(f"{time.monotonic() - self._began:6.1f} s  {who}: {step.name}")
        self._pet.stir()
        try:
            name = step.take() or step.name
        except TimeoutError as error:
            if terminal is None:
                raise
            self._give_up(terminal, f"{step.name}: {error}")
            name = step.name
        self._story[-1] += "" if name == step.name else f" ({name})"
        self._tally.steps[name] += 1
        self._watch()
        self._in_use = None

    def _prompt(self, terminal: Terminal, turn: Turn) -> None:
        terminal.prompt(turn)
        self._settle(terminal)
        self._go_on(terminal)

    def _go_on(self, terminal: Terminal) -> None:
        needs = self._judges[terminal].needs

        def is_held() -> bool:
            new = [item for item in self._judges[terminal].needs if item not in needs]
            return self._pet.is_away and self._pet.is_up and any(i["answerable"] for i in new)

        terminal.go_on(is_held)

    def _answerable(self, terminal: Terminal) -> Row | None:
        pet, needs = self._pet, self._judges[terminal].needs
        if not (pet.is_up and needs and needs[-1]["answerable"] and needs[-1]["form"]):
            return None
        return needs[-1] if pet.is_away or not pet.is_quiet else None

    def _answer(self, terminal: Terminal, item: Row, yes: bool) -> str:
        pet, others = self._pet, self._pet.listing().needs
        with contextlib.suppress(TimeoutError):
            if pet.is_away:
                self._wait(lambda: pet.tap(item, yes), "a push with buttons", _ANSWER_SECS)
            else:
                pet.call("focus")
                if others[:1] != [item]:  # the oldest is on top, and requests lead the list
                    self._press_on_card("shift+Tab", "Return")
                self._press_on_card("ctrl+1" if yes else "ctrl+2")
            self._wait(lambda: any(map(pet.is_answered, others)), "the answer", _ANSWER_SECS)
        for each in self._judges:  # another card may have been on top
            if any(pet.is_answered(other) for other in others if other["project"] == each.name):
                each.carry_on(yes)
                return f"{'yes' if yes else 'no'} on the {'phone' if pet.is_away else 'card'}"
        pet.press("Escape")
        return "the pet offers no such answer"

    def _press_on_card(self, *keys: str) -> None:
        awake_at = time.monotonic() + _CARD_WAKES_SECS
        self._wait(lambda: time.monotonic() > awake_at, "the card to wake")
        self._pet.press(*keys)

    def _settle(self, *terminals: Terminal) -> None:
        def is_settled() -> bool:
            is_clear = all(each.scene is not Scene.UNCLEAR for each in terminals)
            judged = all(self._judges[each].is_settled for each in terminals)
            return is_clear and (judged or not self._pet.is_up)

        self._looked_at |= dict.fromkeys(terminals, 0.0)
        try:
            self._wait(is_settled, "the screens and the list to agree")
        except TimeoutError as error:
            for terminal in terminals:
                if terminal.scene is Scene.UNCLEAR or not self._judges[terminal].is_settled:
                    self._give_up(terminal, str(error))

    def _give_up(self, terminal: Terminal, why: str) -> None:
        self._judges[terminal].record(Complaint("lost", why))
        terminal.kill()
        terminal.can_resume = False

    def _wait(self, check: Callable[[], object], what: str, secs: float = 0) -> None:
        deadline = time.monotonic() + (secs or self._patience)
        self._watch()
        while not check():
            if time.monotonic() > deadline:
                raise TimeoutError(f"waited in vain for {what}")
            time.sleep(_POLL_SECS)
            self._watch()

    def _watch(self) -> None:
        now = time.monotonic()
        due = [
            terminal
            for terminal, judge in self._judges.items()
            if terminal is self._in_use
            or (self._pet.is_up and not judge.is_settled)
            or now - self._looked_at[terminal] > _GLANCE_SECS
        ]
        for terminal in due:
            terminal.look()
            self._looked_at[terminal] = time.monotonic()
        if not self._pet.is_up:
            for judge in self._judges.values():
                judge.recess()
        elif due:
            listing = self._pet.listing()
            for each in due:
                self._judges[each].compare(listing.of(each.name), self._looked_at[each])

    def _told(self, name: str) -> str:
        steps = [
            f"  {number - len(self._judges):4} {line}"
            for number, line in enumerate(self._story, 1)
            if f" {name} (" in line or " pet: " in line
        ]
        now = f"Seed {self._seed}, at {time.monotonic() - self._began:.1f} s, after:"
        return "\n".join([now, *steps[-_STEPS_TOLD:]])
