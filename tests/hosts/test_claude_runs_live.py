"""The real Claude Code's runs that nobody typed to: headless, nested, teammates and timers."""

import json
from threading import Event

import pytest
from rig.hosts import Call, Say
from rig.hosts.claude import ASKING, confirm, open_tui, set_up
from rig.waiting import wait_until


@pytest.fixture(autouse=True)
def _connected(lab):
    set_up(lab)
    lab.write(".claude/settings.json", {"permissions": {"allow": ["Bash(claude *)"]}})
    lab.ipet("install", "--agent", "claude", "--yes")


def told(app):
    return [(item["kind"], item["text"]) for item in app.call("inbox")["items"]]


def states(app):
    return [session["state"] for session in app.call("sessions")["items"]]


def test_an_unattended_run_is_not_held_for_an_approval(lab, app):
    lab.model.script(Call("Bash", {"command": "touch refused"}), Say("It was refused."))
    assert lab.run(*ASKING, "-p", stdin="Try it").returncode == 0
    assert wait_until(lambda: told(app)) == [("finished", "It was refused.")]
    assert not (lab.project / "refused").exists()


def test_nested_runs_are_folded_into_their_parent(lab, headless_app):
    held = Event()
    lab.model.script(
        Call("Bash", {"command": "claude -p INNER; claude -p INNER"}, when="Fan out"),
        Say("Part done?", when="INNER", repeat=True, after=held),
        Say("All parts are done."),
    )
    open_tui(lab).submit("Fan out")
    wait_until(lambda: len(lab.model.turns) > 1, "the nested run")
    assert states(headless_app) == ["working"]
    lab.model.steps.reverse()
    lab.model.steps[0].when = "Part done?"
    held.set()
    assert wait_until(lambda: told(headless_app)) == [("finished", "All parts are done.")]


@pytest.mark.parametrize("mode", ["in-process", "tmux"])
def test_a_team_is_one_session_that_finishes_once(lab, headless_app, mode):
    app, held = headless_app, Event()
    lab.env["CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"] = "1"
    mate = {"description": "Docs", "prompt": "WRITE-DOCS", "name": "docs"}
    lab.model.script(
        Call("Agent", mate, when="Make a team"),
        Say("The team is on it.", when="Spawned"),
        Call("Bash", {"command": "touch docs"}, when="WRITE-DOCS", after=held),
        Say("Docs written.", when="no output"),
        Say("All done.", when="idle_notification"),
    )
    tui = lab.tui(*ASKING, "--teammate-mode", mode)
    tui.wait_for("for shortcuts")
    tui.submit("Make a team")
    tui.wait_for("The team is on it.")
    wait_until(lambda: len(lab.model.turns) == 3, "the teammate")
    assert states(app) == ["working"]
    held.set()
    wait_until(lambda: states(app) == ["waiting"], "the teammate's request")
    confirm(tui)
    wait_until(lambda: states(app) == ["finished"], "the team to finish")
    assert [each for each in told(app) if each[0] == "finished"] == [("finished", "All done.")]


def test_a_stop_hook_of_the_users_own_delays_the_ending(lab, headless_app):
    file, gate = lab.home / ".claude/settings.json", lab.home / "gate"
    settings = json.loads(file.read_text())
    block = json.dumps({"decision": "block", "reason": "GO-ON"})
    command = f"cat >/dev/null; test -e {gate} || {{ touch {gate}; sleep 2; echo '{block}'; }}"
    settings["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": command}]})
    lab.write(file, settings)
    lab.model.script(Say("First."), Say("Shall I go on?", when="GO-ON"))
    open_tui(lab).submit("Begin")
    assert wait_until(lambda: told(headless_app)) == [("asking", "Shall I go on?")]


def test_of_two_sub_agents_cards_the_allowed_one_goes_while_its_command_runs(lab, headless_app):
    def open_cards():
        return [i["text"] for i in headless_app.call("inbox")["items"] if i["state"] == "open"]

    held = Event()
    for name, when in ("ONE", "Fan out"), ("TWO", "launched"):
        task = {"description": "Part", "prompt": f"PART-{name}", "run_in_background": True}
        command = {"command": f"touch '{name}'; sleep 600"}
        lab.model.script(Call("Agent", task, when=when))
        lab.model.script(Call("Bash", command, when=f"PART-{name}", after=held))
    tui = open_tui(lab)
    tui.submit("Fan out")
    wait_until(lambda: not lab.model.steps, "both sub-agents")
    held.set()
    wait_until(lambda: len(open_cards()) == 2, "both cards")
    tui.wait_for("Do you want to proceed?")
    allowed, other = ("ONE", "TWO") if tui.shows("touch 'ONE'") else ("TWO", "ONE")
    confirm(tui, f"touch '{allowed}'")
    wait_until(lambda: open_cards() == [f"Bash: touch '{other}'; sleep 600"], "one card to go")
