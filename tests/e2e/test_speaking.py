"""Bubbles, danmaku and sounds."""

import numpy as np
import pytest
from rig.app import BUBBLE, CARDS, DANMAKU
from rig.geometry import Point
from rig.waiting import wait_until

MARKUP = "<b>Done</b> &amp; <img src='x.png'> __init__.py"


def test_say_shows_a_bubble_in_which_markup_stays_text(app, desktop):
    before = desktop.screenshot()
    app.ipet("say", f"{MARKUP} **now**")
    app.find(f"{MARKUP} now", window=BUBBLE)
    bubble = app.window(BUBBLE).rect
    assert desktop.screen.contains(bubble)
    wait_until(
        lambda: desktop.screenshot().getpixel(bubble.center) != before.getpixel(bubble.center),
        "the bubble to be drawn",
    )


def test_a_bubble_leaves_after_its_time(app):
    assert app.call("say", text="Back in a moment", hold_secs=1)["delivery"] == "shown"
    app.window(BUBBLE)
    app.wait_until_gone(window=BUBBLE)


def test_markup_stays_text_on_a_card(app):
    app.send("ask", question=MARKUP, options=["<i>Yes</i>"])
    app.find(MARKUP, window=CARDS)
    app.find("<i>Yes</i>", window=CARDS)


@pytest.mark.parametrize(
    "compositor",
    [True, pytest.param(False, marks=pytest.mark.desktop(compositor=False))],
    ids=["compositor", "no compositor"],
)
def test_danmaku_hides_little_and_lets_clicks_through(compositor, app, desktop, terminal):
    app.call("danmaku", text="█" * 40, color="#00ff00", speed="slow")
    app.window(DANMAKU)

    def line_on_screen():
        shot = desktop.screenshot()
        ys, xs = np.nonzero((np.asarray(shot) == (0, 255, 0)).all(axis=2))
        return xs.size and np.ptp(xs) > 100 and (shot, Point(int(xs.max()), int(np.median(ys))))

    shot, on_the_line = wait_until(line_on_screen, "the line to scroll in")
    white = np.asarray(shot.crop(app.window(DANMAKU).rect.box)).min(axis=2) == 255
    assert white.mean() > 0.5, "the terminal should show around the line"
    desktop.click(Point(on_the_line.x - 20, on_the_line.y))
    wait_until(terminal.clicks, "the click to reach the terminal")


def test_the_speaker_sounds_unless_muted(app, speaker):
    app.ipet("config", "set", "sound.enabled", "false")
    speaker.wait_for_quiet()
    speaker.forget()
    assert not app.call("play_sound", sound="success")["played"]
    app.send("ask", question="Quietly?")
    app.find(name="dismiss", enabled=True)
    speaker.wait_for_quiet()
    assert not speaker.heard()

    app.ipet("config", "set", "sound.enabled", "true")
    app.send("ask", question="Aloud?")
    speaker.wait_for_sound()
    speaker.wait_for_quiet()
    speaker.forget()
    wait_until(lambda: app.call("play_sound", sound="success")["played"], "a free speaker")
    speaker.wait_for_sound()
