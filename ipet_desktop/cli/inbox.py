"""Looking at the inbox, and at why iPet did what it did."""

import sys
from datetime import UTC, datetime

import click

from ipet_desktop.attention.items import Kind, State
from ipet_desktop.cli.output import (
    call_app,
    json_option,
    local_time,
    print_table,
    print_text,
    printed_as_json,
)
from ipet_desktop.client import Result
from ipet_desktop.core.errors import Code, IpetError
from ipet_desktop.core.i18n import _, ngettext
from ipet_desktop.core.text import one_line


def _state(row: Result) -> str:
    if not (row["state"] == State.OPEN and row["needs_answer"]):
        return State(row["state"]).label
    waited = datetime.now(UTC) - datetime.fromisoformat(row["created_at"])
    minutes, secs = divmod(max(0, int(waited.total_seconds())), 60)
    return _("Waiting {time}").format(time=f"{minutes}:{secs:02}")


def _from(row: Result) -> str:
    return " · ".join(filter(None, (row["sender"], row["place"])))


def _delete(item_id: str | None, yes: bool) -> None:
    everything, question = item_id is None, _("Delete all settled items?")
    if everything and not (yes or (sys.stdin.isatty() and click.confirm(question, err=True))):
        raise IpetError(Code.NEEDS_CONFIRM, _("Nothing was deleted."), _("Give --yes to confirm."))
    result = call_app("inbox_delete", id=item_id, all=everything)
    if not printed_as_json(result):
        count = result["deleted"]
        done = ngettext("Deleted {count} item.", "Deleted {count} items.", count)
        print_text(done.format(count=count))


@click.command(help=_("List what is waiting, and what came lately.\n\nQUERY searches the history."))
@click.argument("query", required=False)
@click.option("--limit", metavar="N", help=_("The most entries to show."))
@click.option(
    "--window", is_flag=True, help=_("Open the inbox window; QUERY is then the id of an item.")
)
@click.option("--delete", metavar="ID", help=_("Delete this item."))
@click.option("--clear", is_flag=True, help=_("Delete every settled item."))
@click.option("--yes", "-y", is_flag=True, help=_("Clear without asking."))
@json_option
def inbox(
    query: str | None, limit: str | None, window: bool, delete: str | None, clear: bool, yes: bool
) -> None:
    if delete is not None or clear:
        if query is not None or window or (clear and delete is not None):
            raise click.UsageError(_("Give --delete ID or --clear by itself."))
        _delete(delete, yes)
        return
    if window:
        printed_as_json(call_app("open_inbox", id=query))
        return
    result = call_app("inbox", query=query, limit=limit)
    if printed_as_json(result):
        return
    if not result["items"]:
        print_text(_("Nothing found.") if query else _("The inbox is empty."))
        return
    print_table(
        ("ID", _("When"), _("State"), _("From"), _("Text")),
        (
            (r["id"], local_time(r["created_at"]), _state(r), _from(r), one_line(r["text"], 200))
            for r in result["items"]
        ),
    )


@click.command(help=_("Tell what happened to an item, and why.\n\nWith no ID, the latest item."))
@click.argument("item_id", metavar="[ID]", required=False)
@json_option
def why(item_id: str | None) -> None:
    result = call_app("why", id=item_id)
    if printed_as_json(result):
        return
    item = result["item"]
    print_text(" · ".join([item["id"], Kind(item["kind"]).label, item["sender"], _state(item)]))
    print_text(one_line(item["text"], 400) + "\n")
    if item["answer"] is not None:
        print_text(f"{_('Your answer')}: {item['answer']}\n")
    if item["score"] is not None:
        print_text(_("Score {score:.2f}").format(score=item["score"]))
        print_text("".join(f"  {reason}\n" for reason in result["score_reasons"]))
    print_table(
        (_("When"), _("What"), _("Why")),
        ((local_time(d["at"], "%H:%M:%S"), d["label"], d["reason"]) for d in result["decisions"]),
    )
