import json
import os

from rig.geometry import Point
from rig.waiting import wait_until
from rig.web import HOST, Site


def test_a_hit_shows_a_bubble_whose_link_opens(closed_app, desktop, home):
    app, opened, browser = closed_app, home / "opened", home / "bin" / "xdg-open"
    browser.parent.mkdir(exist_ok=True)
    browser.write_text(f'#!/bin/sh\nprintf %s "$1" > {opened}\n')
    browser.chmod(0o755)
    app.env["PATH"] = f"{browser.parent}{os.pathsep}{app.env['PATH']}"
    app.configure(f'[watches]\nallow_hosts = ["{HOST}"]\n').start()
    with Site() as site:
        url = site.feed("/news", "Old")
        made = app.ipet("watch", "create", f"Tell me about new posts on {url}", "--json")
        site.feed("/news", "<b>Fresh</b> news", "Old")
        ran = app.call("watch_run_now", id=json.loads(made.stdout)["id"])

    app.click("Open news.example")
    assert wait_until(lambda: opened.exists() and opened.read_text()) == ran["evidence"][0]["link"]
    assert "Shown" in app.ipet("watch", "events").stdout

    opened.unlink()
    app.ipet("inbox", "--window")
    text = app.resting_place("news.example", name="text", window="Inbox · iPet")
    desktop.click(Point(text.x + 40, text.y + text.height - 10))
    assert wait_until(lambda: opened.exists() and opened.read_text()) == ran["evidence"][0]["link"]
