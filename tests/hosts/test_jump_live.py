"""Finding real Codex terminals on the daemon, and hushing only the one in view."""

import psutil
from rig.app import CARDS
from rig.hosts import Say
from rig.hosts.codex import open_tui, set_up, unsandboxed
from rig.peers import need
from rig.waiting import wait_until

LONG = "修复 the cart, whose total is off by one cent whenever a coupon is used twice"


def open_xterm(desktop, *command):
    terminal = desktop.spawn(need("xterm"), "-e", *map(str, command))
    window = desktop.xdotool("search", "--sync", "--onlyvisible", "--pid", terminal.pid)
    wait_until(lambda: desktop.focused_window() == int(window), "the terminal's focus")
    return int(window)


def finish(app, lab, tui, prompt, words):
    """Returns its item, once that is shown or hushed."""
    lab.model.script(Say(words))
    tui.submit(prompt)
    return wait_until(lambda: [i for i in app.call("inbox")["items"] if i["text"] == words])[0]


def test_each_thread_leads_to_its_own_terminal(lab, app, desktop):
    set_up(lab)
    lab.ipet("install", "--agent", "codex", "--yes")
    tuis = [open_tui(lab), open_tui(lab, trust=False), open_tui(lab, trust=False)]
    assert any("--listen" in each.cmdline() for each in psutil.Process(tuis[0].pid).children())
    prompts = ("Same name", LONG, "Same name")
    items = [finish(app, lab, tuis[n], prompts[n], f"Done {n}.") for n in range(3)]
    windows = [open_xterm(desktop, "tmux", "-u", "-S", tui.socket, "attach") for tui in tuis]
    for item, window in zip(items, windows, strict=True):
        app.call("jump", id=item["session"])
        assert desktop.focused_window() == window

    def is_hushed(number, words):
        item = finish(app, lab, tuis[number], "Go on", words)
        return "in front already" in app.ipet("why", item["id"]).stdout

    assert not is_hushed(1, "Behind.")
    assert not is_hushed(0, "A namesake is in front.")
    app.call("jump", id=items[1]["session"])
    assert is_hushed(1, "In front.")

    lab.model.script(unsandboxed("touch made"))
    tuis[0].submit("Make it")
    tuis[0].wait_for("Would you like to run")
    pane = tuis[0].tmux("display", "-p", "#{pane_id}")
    tuis[0].tmux("new-window", "cat")
    app.click(name="terminal", window=CARDS)
    wait_until(lambda: desktop.focused_window() == windows[0], "the waiting terminal")
    assert tuis[0].tmux("display", "-p", "#{pane_id}") == pane
    (approval,) = [item for item in app.call("inbox")["items"] if item["kind"] == "approval"]
    assert approval["state"] == "open"
    app.click(name="unfold", window=CARDS)
    app.find("touch made", window=CARDS)


def test_a_thread_in_a_plain_window_is_found(lab, app, desktop):
    set_up(lab)
    lab.ipet("install", "--agent", "codex", "--yes")
    first = open_tui(lab)
    finish(app, lab, first, "In tmux", "Done.")
    environ = (f"{name}={value}" for name, value in lab.env.items())
    lab.model.script(Say("Done here too."))
    window = open_xterm(desktop, *lab.inside("env", "-iC", lab.project, *environ, "codex", "Plain"))
    item = wait_until(lambda: [i for i in app.call("inbox")["items"] if "here" in i["text"]])[0]
    assert "in front already" in app.ipet("why", item["id"]).stdout
    open_xterm(desktop, "tmux", "-S", first.socket, "attach")
    app.call("jump", id=item["session"])
    assert desktop.focused_window() == window
