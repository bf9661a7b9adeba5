"""`ipet install --list`: how each agent stands, and what could be changed."""

from typing import Any

from ipet_desktop.cli.output import print_table, printed_as_json
from ipet_desktop.core.errors import IpetError
from ipet_desktop.core.i18n import N_, _
from ipet_desktop.core.paths import Paths
from ipet_desktop.hosts.adapters import HOST_NAMES, host_named
from ipet_desktop.hosts.host import Host
from ipet_desktop.hosts.setup.draft import Draft
from ipet_desktop.hosts.setup.last_steps import step_left, update_advice
from ipet_desktop.hosts.setup.locking import setup_lock
from ipet_desktop.hosts.setup.machine import fitted_plan, is_found
from ipet_desktop.hosts.setup.plan import Machine, Plan
from ipet_desktop.hosts.setup.preview import changed_files, short_path

_LABELS = {
    "connected": N_("Connected"),
    "found": N_("Not connected"),
    "outdated": N_("Out of date"),
    "waiting": N_("One step left"),
    "broken": N_("Problem"),
    "absent": N_("Not found"),
}


def list_agents(machine: Machine, names: tuple[str, ...]) -> None:
    with setup_lock(Paths.from_environment()):
        items = [_standing(host_named(name), machine) for name in names or HOST_NAMES]
    if not printed_as_json({"items": items}):
        print_table(
            (_("Agent"), _("State"), ""),
            (
                (item["title"], item["label"], item["problem"] or item["step_left"])
                for item in items
            ),
        )


def _standing(host: Host, machine: Machine) -> dict[str, Any]:
    item: dict[str, Any] = {"agent": host.name, "title": host.title, "state": "absent"}
    item |= {"folder": "", "to_connect": [], "to_disconnect": [], "step_left": "", "problem": ""}
    try:
        if is_found(host, machine):
            plan = fitted_plan(host, machine)
            item["folder"] = short_path(plan.folder)
            item |= _connection(host, plan, machine)
    except (IpetError, OSError) as error:
        item |= {"state": "broken", "problem": f"{error}\n{_('Correct that file.')}"}
    return item | {"label": _(_LABELS[item["state"]])}


def _connection(host: Host, plan: Plan, machine: Machine) -> dict[str, Any]:
    paths = Paths.from_environment()
    connecting = Draft(paths).connect(host.name, plan)
    is_current = not connecting.changed
    step = step_left(host, plan) if is_current else ""
    if is_current:
        state = "waiting" if step else "connected"
    else:
        state = "outdated" if connecting.was_connected else "found"
    return {
        "state": state,
        "step_left": " ".join(filter(None, [step, *connecting.advice, *update_advice(host, plan)])),
        "to_connect": changed_files(connecting.changed),
        "to_disconnect": changed_files(
            Draft(paths).disconnect(host.name, host.plan(machine)).changed
        ),
    }
