"""A click, and a tap through a real ntfy server, reach the real agents' models as the user's."""

import json

import pytest
import rig.app
from rig.app import CARDS
from rig.hosts import Say, claude, codex
from rig.hosts.bridge import bridged
from rig.ntfy import Ntfy, labels
from rig.waiting import wait_until

DATABASE = "Which database should I use?\n\n1. Postgres\n2. SQLite"
REGION = "Which region should I deploy to?\n\n1. Frankfurt\n2. Singapore"


@pytest.fixture
def ntfy(lab):
    with Ntfy() as server, bridged(lab, server.port):
        yield server


@pytest.fixture
def app(closed_app, lab, ntfy, monkeypatch):
    """It may run `codex queue`, so it too is kept off the network."""
    monkeypatch.setattr(rig.app, "_PROBED", lab.inside(*rig.app._PROBED))
    return closed_app.configure(ntfy.toml()).start()


def begin(lab, host, name):
    host.set_up(lab)
    lab.ipet("install", "--agent", name, "--yes")
    tui = host.open_tui(lab)
    tui.submit("Set up the shop")
    return tui


def said_by_the_user(lab):
    """In the latest turn, each part by itself."""
    news = json.loads(lab.model.turns[-1].news)
    contents = [message["content"] for message in news if message.get("role") == "user"]
    return [p["text"] for c in contents for p in ([{"text": c}] if isinstance(c, str) else c)]


def open_items(app, kind):
    return [i for i in app.call("inbox")["items"] if (i["kind"], i["state"]) == (kind, "open")]


def state(app):
    return app.call("sessions")["items"][0]["state"]


@pytest.mark.parametrize(("host", "name"), [(claude, "claude"), (codex, "codex")])
def test_a_click_and_then_a_tap(lab, app, ntfy, host, name):
    lab.model.script(Say(DATABASE), Say(REGION, when="SQLite"), Say("Done.", when="Singapore"))
    begin(lab, host, name)
    app.find(name="option-2", window=CARDS)
    option = open_items(app, "asking")[0]["options"][1]
    app.call("enter_cooking_mode")
    app.click(name="option-2", window=CARDS)
    push = ntfy.phone.wait_for("Which region", buttons=True)
    assert "SQLite" in option
    assert option in said_by_the_user(lab)

    (label,) = [label for label in labels(push) if "Singapore" in label]
    ntfy.phone.tap(push, label)
    wait_until(lambda: state(app) == "finished", "the last turn to end")
    assert label in said_by_the_user(lab)
    assert len(lab.model.turns) == 3
    assert not [item for item in app.call("inbox")["items"] if item["kind"] == "notice"]


def test_a_draft_turns_a_tap_back_and_makes_a_cue_wait(lab, app, ntfy):
    lab.model.script(Say(DATABASE), Say("Done.", when="SQLite"))
    tui = begin(lab, claude, "claude")
    app.find(name="option-2", window=CARDS)
    tui.type("half a thought")
    tui.wait_for("half a thought")
    app.call("enter_cooking_mode")
    push = ntfy.phone.wait_for("Which database", buttons=True)
    ntfy.phone.tap(push, labels(push)[1])
    assert "SQLite" in ntfy.phone.wait_for("There is a draft")["message"]
    wait_until(lambda: len(ntfy.phone.pushes("Which database")) > 1, "the question to come back")
    assert (state(app), len(lab.model.turns)) == ("waiting", 1)
    assert tui.shows("half a thought")

    tui.keys("C-u")
    tui.wait_until_gone("half a thought")
    app.click(name="option-2", window=CARDS)
    wait_until(lambda: state(app) == "finished", "the reply's turn to end")

    tui.type("another thought")
    tui.wait_for("another thought")
    wake = {"type": "wake_agent", "message": "/clear the cache"}
    assert app.call("cue_deliver", rule="build", action=wake)["delivery"] == "queued"
    tui.keys("C-u")
    lab.model.wait_for("/clear the cache")
    assert said_by_the_user(lab)[-1].startswith('[iPet cue "build"] This message comes from a cue.')
    assert not lab.model.heard("another thought")
