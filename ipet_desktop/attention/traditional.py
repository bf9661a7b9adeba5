"""Common Traditional characters, each with its Simplified form."""

from functools import cache

from ipet_desktop.core.paths import RESOURCES


@cache
def simplified_forms() -> dict[int, int]:
    """A table for `str.translate`."""
    pairs = (RESOURCES / "scorer" / "traditional.txt").read_text("utf-8").split()
    return {ord(pair[0]): ord(pair[1]) for pair in pairs}
