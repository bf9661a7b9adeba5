"""Runs the set-up code in a child, so none of it stays in the app's memory."""

import asyncio
import json
import os
import subprocess
from collections.abc import Mapping
from typing import Any

from ipet_desktop.core.errors import Code, IpetError
from ipet_desktop.core.i18n import _
from ipet_desktop.system.children import NO_CONSOLE, module_command

Found = list[dict[str, Any]]  # the items of `ipet install --json`


async def run_setup(command: str, *options: str, environ: Mapping[str, str] = {}) -> Found:
    printed = await _output_of("ipet_desktop", command, "--json", *options, environ=environ)
    if not printed:
        raise IpetError(Code.INTERNAL, _("Looking for your agents failed."))
    result = json.loads(printed)
    if "error" in result:
        raise IpetError(**result["error"])
    items: Found = result["items"]
    return items


async def run_inspection() -> dict[str, Any]:
    report: dict[str, Any] = json.loads(await _output_of("ipet_desktop.hosts.setup.inspection"))
    return report


async def _output_of(module: str, *arguments: str, environ: Mapping[str, str] = {}) -> bytes:
    child = await asyncio.create_subprocess_exec(
        *module_command(module, *arguments),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        env={**os.environ, **environ},
        creationflags=NO_CONSOLE,
    )
    return (await child.communicate())[0]
