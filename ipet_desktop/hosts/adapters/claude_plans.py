"""Claude Code's plans. Each way to approve one names the mode in which the session goes on."""

import contextlib
import json
from dataclasses import replace
from pathlib import Path

from ipet_desktop.attention.forms import Approval, Decision
from ipet_desktop.core.i18n import N_, _
from ipet_desktop.hosts.adapters.command_hooks import permission_answer
from ipet_desktop.hosts.events import AsksApproval, Output
from ipet_desktop.hosts.host import Payload
from ipet_desktop.hosts.records import tail
from ipet_desktop.hosts.tool_calls import as_arguments

_MODES = {  # the terminal's name for the choice, and what it allows
    "auto": (N_("Yes, and use auto mode"), N_("Whatever auto mode judges safe")),
    "acceptEdits": (
        N_("Yes, auto-accept edits"),
        N_("All file edits, and commands such as mkdir, mv and rm, in the project"),
    ),
}


def plan_request(key: str, payload: Payload, delays_dialog: bool) -> AsksApproval:
    tool, arguments, wider = str(payload["tool_name"]), payload["tool_input"], _wider_mode(payload)

    def respond(decision: Decision) -> Output:
        # With no mode named, the one before plan mode returns: after Shift+Tab, accept-edits.
        mode = wider if decision.verdict == "always" and wider else "default"
        switch = {"type": "setMode", "mode": mode, "destination": "session"}
        # Without updatedInput the allow is ignored.
        return permission_answer(decision, updatedInput=arguments, updatedPermissions=[switch])

    match arguments:
        case {"plan": str(plan), **rest} if rest.keys() <= {"planFilePath"}:
            form = Approval(tool, "plan", plan)
        case _:
            form = as_arguments(tool, arguments)
    form = replace(
        form, allow_label=_("Yes, manually approve edits"), deny_label=_("No, keep planning")
    )
    if wider:
        label, allows = _MODES[wider]
        always = _("{what}, for this session").format(what=_(allows))
        form = replace(form, always_label=_(label), always=always)
    return AsksApproval(key, form, respond, delays_dialog)


def _wider_mode(payload: Payload) -> str:
    """The terminal's first choice, where that is certain. The hook is not told.

    Claude Code would take "auto" from a hook even where its settings forbid that mode.
    """
    transcript = Path(str(payload.get("transcript_path") or ""))
    project = Path(str(payload.get("cwd") or ""), ".claude")
    files = [project / "settings.json", project / "settings.local.json"]
    files += [folder / "settings.json" for folder in transcript.parents[2:3]]
    if any(map(_forbids_auto, files)):
        return "acceptEdits"
    return "auto" if b'"permissionMode":"auto"' in tail(transcript) else ""


def _forbids_auto(file: Path) -> bool:
    with contextlib.suppress(ValueError, AttributeError):
        settings = json.loads(tail(file))
        places = settings, settings.get("permissions", {})
        return any(place.get("disableAutoMode") == "disable" for place in places)
    return False
