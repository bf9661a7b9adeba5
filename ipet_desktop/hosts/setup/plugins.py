"""The text of a host's JavaScript plugin."""

import json
from collections.abc import Mapping

from ipet_desktop.core.paths import RESOURCES
from ipet_desktop.hosts.setup.plan import Machine

HEADING = "// Written by `ipet install`, and removed by `ipet uninstall`.\n"


def plugin_source(
    host_name: str, machine: Machine, *extras: str, constants: Mapping[str, object] | None = None
) -> str:
    """One ES module that needs nothing else, so that it does no harm once iPet is removed."""
    values = {
        "HOST": host_name,
        "SOCKET": machine.socket,
        "LOGIN": machine.login,
        "HOOK": machine.hook,
        "IPET_ENVIRON": dict(machine.ipet_environ),
        **(constants or {}),
    }
    heading = HEADING + "".join(
        f"const {name} = {json.dumps(value)};\n" for name, value in values.items()
    )
    parts = (RESOURCES / "plugins" / f"{name}.js" for name in ("link", *extras, host_name))
    return "\n".join([heading, *(part.read_text("utf-8") for part in parts)])
