"""A file's change in plain words: what iPet's entries in it are for."""

import json
from collections.abc import Iterator
from pathlib import Path

from ipet_desktop.core.i18n import _
from ipet_desktop.hosts.setup.document import MISSING, dotted
from ipet_desktop.hosts.setup.edits import Difference
from ipet_desktop.hosts.setup.receipt import Edit


def summary_lines(path: Path, differences: list[Difference]) -> list[str]:
    lines = (
        _verb(difference).format(what=what)
        for difference in differences
        for what in _purposes(path, difference.edit)
    )
    return list(dict.fromkeys(lines))


def consequences(differences: list[Difference]) -> list[str]:
    """What follows from the change, and cannot be seen in it."""
    added = (edit for edit, old, _new in differences if old is MISSING)
    if not any(edit.host == "codex" and edit.keys[:1] == ("hooks",) for edit in added):
        return []
    return [
        _(
            "The pet attaches to Codex's daemon, so that you can answer in either place. Codex "
            "then names iPet in the User-Agent of its model requests. To turn that off, run "
            "`ipet config set approvals.codex_daemon false`."
        )
    ]


def _verb(difference: Difference) -> str:
    if difference.old is MISSING:
        return _("Adds {what}")
    return _("Removes {what}") if difference.new is MISSING else _("Changes {what}")


def _purposes(path: Path, edit: Edit) -> Iterator[str]:
    server = _("the MCP server that offers iPet's tools")
    plugin = _("the plugin that tells the pet what the agent is doing")
    leave = _("permission for iPet's harmless tools to run unasked")
    match edit.keys:
        case () if edit.kind == "write":
            skill = _("the skill that explains iPet's tools to the agent")
            yield {".md": skill, ".toml": leave}.get(path.suffix, plugin)
        case ():  # dsh lists both in one entry
            yield from (plugin, server)
        case ("hooks", *_event):
            yield _("the hooks that tell the pet what the agent is doing")
        case ("permission" | "permissions", *_rule):
            yield leave
        case (*_table, "ipet"):
            yield server
            if '"approval_mode": "approve"' in json.dumps(edit.value, default=str):  # Codex
                yield leave
        case _:
            yield _("the setting {key}").format(key=dotted(edit.keys))
