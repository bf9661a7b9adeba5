"""Muting a session, a folder or all headless runs."""

import os
from pathlib import Path

import click

from ipet_desktop.cli.output import call_app, json_option, print_table, print_text, printed_as_json
from ipet_desktop.core.errors import Code, IpetError
from ipet_desktop.core.i18n import _

_target = click.argument("target", metavar="[ID|FOLDER]", required=False)
_headless = click.option("--headless", is_flag=True, help=_("All runs that have no terminal."))


@click.command(
    help=_(
        "Mute a session, a folder or headless runs.\n\n"
        "Its finished and failed turns, messages and danmaku go only to the inbox. What needs you"
        " always gets through. With no argument, list what is muted."
    )
)
@_target
@_headless
@json_option
def mute(target: str | None, headless: bool) -> None:
    _change("mute", target, headless)


@click.command(help=_("Undo `ipet mute`."))
@_target
@_headless
@json_option
def unmute(target: str | None, headless: bool) -> None:
    _change("unmute", target, headless)


def _change(capability: str, target: str | None, headless: bool) -> None:
    source = {} if target is None else _source(target.strip())
    try:
        result = call_app(capability, headless=headless, **source)
    except IpetError as error:
        if error.code is Code.NOT_FOUND and "session" in source:
            error.message = _("No session or folder is called {name}.").format(name=target)
        raise
    if printed_as_json(result):
        return
    rows = [
        (_("Session"), " · ".join(filter(None, (row["id"], row["project"], row["title"]))))
        for row in result["sessions"]
    ]
    rows += [(_("Folder"), folder) for folder in result["folders"]]
    rows += [(_("All headless runs"), "")] if result["headless"] else []
    if rows:
        print_table((_("Muted"), ""), rows)
    else:
        print_text(_("Nothing is muted."))


def _source(target: str) -> dict[str, str]:
    if target.startswith("~"):
        return {"folder": target}
    path = Path(target)
    if target and (path.is_absolute() or target.startswith(".") or os.path.isdir(path)):  # noqa: PTH112
        return {"folder": str(path.absolute())}
    return {"session": target}
