"""Seeded random days in the real Claude Code and Codex, holding iPet's list to their screens.

    tally = live_a_day(desktop, seed=1, steps=100)
    assert not tally.faults

`day` chooses and takes the steps, `terminals` works the agents and reads their screens, `pet` works
iPet, and `judge` compares the two. What is true comes from the screens alone, never from a file
that iPet reads.
"""

from rig.days.day import live_a_day
from rig.days.judge import EXEMPTIONS, Tally

__all__ = ["EXEMPTIONS", "Tally", "live_a_day"]
