"""Which version of a host is installed, and what of a plan that version knows."""

import contextlib
import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ipet_desktop.hosts.setup.plan import Change, Keys, Machine, Plan, SetValue, WriteFile
from ipet_desktop.system.children import NO_CONSOLE, kill_group

PATIENCE_SECS = 3
_VERSION = re.compile(r"\b\d{1,6}\.\d{1,6}\.\d{1,12}")


@dataclass(frozen=True)
class History:
    minimum: str  # taken to be installed when the version cannot be told
    package: str  # on npm, without the scope
    # The first version to know a key, a hook event, or a file or its folder.
    arrivals: Mapping[str, str] = field(default_factory=dict)
    # Moves all that `--version` may write. A host that has no such variable is never run.
    folder_variable: str = ""


HISTORIES = {
    # Before 2.1.101, one unknown event makes it skip all of settings.json, deny rules included.
    "claude": History(
        "2.0.56",
        "claude-code",
        {
            **dict.fromkeys(("hooks", "PreToolUse", "PostToolUse", "Notification"), "1.0.38"),
            **dict.fromkeys(("Stop", "SubagentStop"), "1.0.41"),
            "UserPromptSubmit": "1.0.54",
            "SessionStart": "1.0.62",
            "SessionEnd": "1.0.85",
            "SKILL.md": "2.0.20",
            "SubagentStart": "2.0.43",
            "PermissionRequest": "2.0.45",
            "PostToolUseFailure": "2.0.56",
            **dict.fromkeys(("Elicitation", "ElicitationResult"), "2.1.76"),
            "StopFailure": "2.1.78",
            "alwaysLoad": "2.1.121",
        },
        "CLAUDE_CONFIG_DIR",
    ),
    "codex": History(
        "0.150.0",
        "codex",
        {
            "hooks": "0.129.0",
            **dict.fromkeys(("SubagentStart", "SubagentStop"), "0.133.0"),
            "SessionEnd": "0.145.0",
            "omit_tools_from": "0.147.0",
            "Interrupt": "0.150.0",
        },
        "CODEX_HOME",
    ),
    "gemini": History(
        "0.26.0",
        "gemini-cli",
        {"policies": "0.18.0", "hooks": "0.26.0", "SKILL.md": "0.26.0"},
        "GEMINI_CLI_HOME",
    ),
    "pi": History("0.99.0", "pi-coding-agent", {"mcp.json": "0.99.0"}),
    "opencode": History("1.1.1", "opencode", {"permission": "1.1.1"}),
}


def is_older(version: str, other: str) -> bool:
    return _numbers(version) < _numbers(other)


def fitted(plan: Plan, host_name: str, version: str) -> Plan:
    """Without what that version does not know. An empty version stands for the minimum."""
    if (history := HISTORIES.get(host_name)) is None:
        return plan
    unknown = {
        name
        for name, since in history.arrivals.items()
        if is_older(version or history.minimum, since)
    }
    known = (change for change in plan.changes if unknown.isdisjoint(_names(change)))
    changes = tuple(_without(unknown, change) for change in known)
    withheld = tuple(change for change in plan.changes if change not in changes)
    return replace(plan, changes=changes, withheld=withheld, version=version)


def installed_version(host_name: str, program: Path, machine: Machine) -> str:
    """Empty if it cannot be told. Files are tried first: they are quick, and run nothing."""
    if (history := HISTORIES.get(host_name)) is None:
        return ""
    return _from_package(program, history) or _from_running(program, history, machine)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in version.split(".")]


def _names(change: Change) -> Keys:
    keys = () if isinstance(change, WriteFile) else change.keys
    return (change.file.parent.name, change.file.name, *keys)


def _without(unknown: set[str], change: Change) -> Change:
    if isinstance(change, SetValue) and isinstance(change.value, dict):
        return replace(change, value={k: v for k, v in change.value.items() if k not in unknown})
    return change


def _from_package(program: Path, history: History) -> str:
    real = program.resolve()
    if real.parts[-3:-1] == ("claude", "versions") and _VERSION.fullmatch(real.name):
        return real.name  # as its own installer lays it out
    manifests = [folder / "package.json" for folder in list(real.parents)[:3]]
    if program.suffix.lower() == ".cmd":  # on Windows, npm writes a script instead of a link
        manifests += program.parent.glob(f"node_modules/@*/{history.package}/package.json")
    for manifest in manifests:
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            package = json.loads(manifest.read_bytes())
            name, version = str(package["name"]), _VERSION.match(package["version"])
            if version and name.rpartition("/")[2].startswith(history.package):
                return version[0]
    return ""


def _from_running(program: Path, history: History, machine: Machine) -> str:
    if not history.folder_variable:
        return ""
    folder = Path(tempfile.mkdtemp(prefix="ipet-"))
    try:
        # Not a pipe, which a process left behind could hold open.
        with (folder / "printed").open("w+b") as printed:
            child = subprocess.Popen(
                [program, "--version"],
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=subprocess.DEVNULL,
                cwd=folder,
                env={**machine.environ, history.folder_variable: str(folder)},
                start_new_session=True,
                creationflags=NO_CONSOLE,
            )
            try:
                failed = child.wait(PATIENCE_SECS)
            finally:
                if child.poll() is None:
                    kill_group(child.pid)
                    child.wait()
            printed.seek(0)
            found = _VERSION.findall(printed.read(4096).decode(errors="replace"))
    except (OSError, subprocess.TimeoutExpired):
        return ""
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    # A wrapper may name its own version too. The oldest is the safe one to believe.
    return "" if failed else min(map(str, found), key=_numbers, default="")
