"""The user's own say in whether their gateway pushes to their phone."""

from typing import Any

import click

from ipet_desktop.cli.output import json_option, print_text, printed_as_json
from ipet_desktop.core.config import Config
from ipet_desktop.core.errors import Code, IpetError
from ipet_desktop.core.i18n import _
from ipet_desktop.core.paths import Paths


@click.command(help=_("Have the gateway push to your phone what no pet was online to show."))
@click.argument(
    "action",
    type=click.Choice(["on", "off", "test", "status"], case_sensitive=False),
    default="status",
)
@json_option
def phone(action: str) -> None:
    result = _ask_gateway(action, Paths.from_environment())
    if printed_as_json(result):
        return
    if action == "test":
        print_text(_("The push service took the test. Look at your phone."))
    elif not result["on"]:
        print_text(_("The gateway does not push to your phone, and keeps none of its settings."))
    else:
        message = _("The gateway pushes to your phone, by {provider}, what no pet could show.")
        print_text(message.format(provider=result["provider"]))
        if result["problem"]:
            print_text(_("The last push failed: {reason}").format(reason=result["problem"]))
        else:
            print_text(_("`ipet watch phone test` tries it."))


def _ask_gateway(action: str, paths: Paths) -> dict[str, Any]:
    import asyncio

    from ipet_desktop.uplink import account
    from ipet_desktop.uplink.http import PATIENCE_SECS, GatewayClient
    from ipet_desktop.uplink.watch_wire import PHONE_PATH, SOURCE_HEADER, phone_json

    login = account.load(paths)
    if login is None:
        raise IpetError(
            Code.INVALID_ARGUMENT,
            _("This is for watches on a gateway, and this computer is not logged in to one."),
            _("Run `ipet login URL`. Without a gateway, the pet itself pushes to your phone."),
        )
    settings, headers = None, {}
    if action == "on":
        config = Config(paths)
        if config.problem:
            raise config.problem
        settings, headers = phone_json(config.settings.phone), {SOURCE_HEADER: _key(paths)}
    method = {"on": "PUT", "off": "DELETE", "test": "POST", "status": "GET"}[action]
    request = GatewayClient(login).request(
        method, PHONE_PATH, settings, secs=2 * PATIENCE_SECS, headers=headers
    )
    return asyncio.run(request)


def _key(paths: Paths) -> str:
    from contextlib import closing

    from ipet_desktop.core.database import open_database
    from ipet_desktop.uplink.device import device_key

    with closing(open_database(paths.database)) as database:
        return device_key(database)
