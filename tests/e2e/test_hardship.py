"""The real app when its disk or its database fails."""

import sqlite3
import sys
from contextlib import closing

import pytest
from rig.app import App


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_it_replaces_a_damaged_database_and_outlasts_a_disk_that_takes_no_more(closed_app):
    import resource

    app = closed_app.configure("")
    (app.folder / "ipet.db").write_text("not a database" * 100)
    app.start().find("The database was damaged")
    (kept,) = app.folder.glob("damaged-*/ipet.db")
    assert kept.read_text() == "not a database" * 100

    asking = app.send("ask", question="Deploy where?", options=["staging"])
    app.find("staging")
    resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    assert "ipet.db" in app.send("memory_remember", key="k", value="v").error()["message"]
    app.click("staging")
    assert asking.result()["answer"] == "staging"
    resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert app.stop() == 0
    with closing(sqlite3.connect(app.folder / "ipet.db")) as database:
        assert ("staging",) in database.execute("SELECT answer FROM inbox").fetchall()


def test_started_without_a_terminal_it_says_in_a_window_why_it_cannot_run(home, desktop):
    with App(home, desktop).configure("") as app:
        with closing(sqlite3.connect(app.folder / "ipet.db")) as database:
            database.execute("PRAGMA user_version = 999")
        newer = (app.folder / "ipet.db").read_bytes()
        app.launch(probe=False)
        found = desktop.xdotool("search", "--sync", "--onlyvisible", "--name", "iPet cannot start")
        desktop.xdotool("windowactivate", "--sync", found, "key", "Escape")
        assert app.process.wait() == 1
        assert "written by a newer iPet" in app.output()
        assert (app.folder / "ipet.db").read_bytes() == newer


def test_another_programs_lock_stops_neither_cards_nor_commands(app):
    with closing(sqlite3.connect(app.folder / "ipet.db")) as database:
        database.execute("BEGIN EXCLUSIVE")
        assert "not stored yet" in app.ipet("say", "Green").stdout
        asking = app.send("ask", question="Deploy where?", options=["staging"])
        app.click("staging")
        assert asking.result()["answer"] == "staging"
        assert app.stop() == 0
    app.start()
    assert "staging" in [row["answer"] for row in app.call("inbox")["items"]]
    assert "Deleted" in app.ipet("inbox", "--clear", "--yes").stdout
    assert app.call("inbox", query="Deploy")["items"] == []
