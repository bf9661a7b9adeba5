"""ipet gateway backup and restore."""

from dataclasses import asdict
from pathlib import Path

import click

from ipet_desktop.cli.output import json_option, print_text, printed_as_json
from ipet_desktop.core.i18n import _
from ipet_desktop.core.paths import Paths


@click.command(help=_("Copy the gateway's database to a new file, also while it runs."))
@click.argument("file", type=Path)
@json_option
def backup(file: Path) -> None:
    from ipet_desktop.gateway.backup import back_up

    back_up(Paths.from_environment().gateway_database, file)
    if not printed_as_json({"file": str(file), "bytes": file.stat().st_size}):
        wording = _("Wrote {path}. It holds every user's data, so keep it private.")
        print_text(wording.format(path=file))


@click.command(help=_("Put a backup in place. The database in use is set aside, not deleted."))
@click.argument("file", type=Path)
@json_option
def restore(file: Path) -> None:
    from ipet_desktop.core.clock import Clock
    from ipet_desktop.gateway import backup

    done = backup.restore(file, Paths.from_environment(), Clock())
    if printed_as_json(asdict(done)):
        return
    report = _("Restored. Users: {users}. Unfinished tasks, now interrupted: {tasks_interrupted}.")
    print_text(report.format(**asdict(done)))
    if done.set_aside:
        print_text(_("The database that was in use is in {path}.").format(path=done.set_aside))
    if done.tokens_current:
        print_text(_("Revoked tokens stay revoked, and newer ones keep working."))
    else:
        print_text(
            _(
                "The tokens are those of the backup, less those listed in the file revoked-tokens. "
                "Check `ipet gateway token list` before you start the gateway."
            )
        )
