"""Codex on the scripted model."""

import json
import sys

from rig.hosts import shop
from rig.hosts.lab import Lab
from rig.hosts.steps import Call
from rig.hosts.tui import Tui
from rig.waiting import wait_until

SHIP = Call("ship", {"to": "Hull"}, namespace="mcp__shop")


def set_up(lab: Lab, await_tools: bool = False) -> None:
    """No model is named: Codex's default one calls tools in a way of its own.

    Without `await_tools`, the first step may come before the MCP server has started.
    """
    lab.use("codex")
    lab.env["SCRIPTED_API_KEY"] = "dummy"
    config = f"""\
# The user's own settings.
model_provider = "scripted"
sandbox_mode = "read-only"
approval_policy = "on-request"
check_for_update_on_startup = false
mcp_optional_startup_grace_ms = {60_000 if await_tools else 1}

[model_providers.scripted]
name = "scripted"
base_url = "{lab.model.url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"

[projects."{lab.project}"]
trust_level = "trusted"
"""
    lab.write(".codex/config.toml", config)


def add_shop(lab: Lab) -> None:
    """After `set_up` with `await_tools`. `SHIP` needs approval, and then shows a form."""
    config = lab.home / ".codex/config.toml"
    server = f"""
[mcp_servers.shop]
command = "{sys.executable}"
args = ["-IS", "{shop.__file__}"]
omit_tools_from = ["deferred", "code_mode"]
"""
    config.write_text(config.read_text() + server)


def open_tui(lab: Lab, *arguments: str, trust: bool = True) -> Tui:
    """With `trust`, it agrees to the hooks as a user does at the first start."""
    tui = lab.tui("codex", *arguments)
    if trust:
        tui.wait_for("Trust all and continue")

        def chosen() -> bool:
            tui.keys("2")  # the dialog ignores keys in its first moments
            return tui.shows("› 2.")

        wait_until(chosen, "the choice to trust the hooks")
        tui.keys("Enter")
    tui.wait_for("for shortcuts")
    return tui


def in_script(tool: str, arguments: object, when: str = "") -> Call:
    """The default model reaches the shell and `apply_patch` only through JavaScript."""
    return Call("exec", f"text(await tools.{tool}({json.dumps(arguments)}))", when=when)


def unsandboxed(command: str, when: str = "") -> Call:
    """A command that needs approval."""
    leave = {"sandbox_permissions": "require_escalated", "justification": "It has to write"}
    return in_script("exec_command", {"cmd": command, **leave}, when)
