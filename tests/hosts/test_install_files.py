"""Editing other people's settings files, and leaving them as they were."""

import json
import os
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from rig.environment import short_temp_dir

from ipet_desktop.core.errors import IpetError
from ipet_desktop.core.paths import Paths
from ipet_desktop.hosts.setup.document import Document
from ipet_desktop.hosts.setup.draft import Draft
from ipet_desktop.hosts.setup.plan import AddToList, Plan, SetValue, WriteFile

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")


def hook(place="/opt"):
    return {"hooks": [{"type": "command", "command": f"{place}/ipet-hook demo"}]}


def server(place="/opt"):
    return {
        "command": f"{place}/ipet",
        "args": ["mcp"],
        "timeout": 9,
        "env": {},
        "tools": {"say": {"mode": "approve"}},
    }


def skill(version):
    return f"---\nname: ipet\nversion: {version}\ndescription: Say\n---\n\n# iPet\n"


def plan_in(home, place="/opt"):
    folder = home / "host"
    changes = (
        AddToList(folder / "a.json", ("hooks", "Stop"), hook(place)),
        AddToList(folder / "a.json", ("allow",), "ipet_say"),
        SetValue(folder / "a.json", ("env", "WAIT"), "0"),
        SetValue(folder / "b.toml", ("servers", "ipet"), server(place)),
        AddToList(folder / "c.yml", (), {"insert": [{"id": "ipet", "name": place}]}),
        WriteFile(folder / "skills/ipet/SKILL.md", skill(place)),
    )
    return Plan(folder, changes)


def run(action, home, plan=None, host="demo"):
    draft = Draft(Paths(home / "ipet", home / "ipet"))
    outcome = action(draft, host, plan or plan_in(home))
    draft.save()
    return outcome


def write(home, name, text):
    (home / "host").mkdir(exist_ok=True)
    (file := home / "host" / name).write_bytes(text.encode())
    return file


def tree(home):
    return {p: p.is_file() and p.read_bytes() for p in (home / "host").rglob("*")}


FILES = [
    ("a.json", ""),
    ("a.json", "{ }"),
    ("a.json", "// nothing yet"),
    ("a.json", '{"hooks":{"Stop":[]},"allow":["x"],"env":{"WAIT":1e3}}'),
    ("a.json", '{\n\t"url": "http://a//b", // mine\n\t"allow": [ /* mine */ ],\n}\n'),
    ("a.json", '{\n  "allow": [\n    "好" // mine\n  ],\n  "env": {\n    // mine\n  }\n}'),
    ("a.json", '{\r\n  "allow": ["ipet_say"],\n  "hooks": {}\n}\n'),
    ("b.toml", ""),
    ("b.toml", "model = 'x' # mine"),
    ("b.toml", "[servers.a]\nx = 1\n\n# mine\n[tui]\ny = 2\n\n[servers.b]\nx = 1\n"),
    ("b.toml", "[servers]\n# mine\n"),
    ("b.toml", "servers = { a = { x = 1 } }\n"),
    ("b.toml", "servers.a.x = 1\nmodel = 'x'\n"),
    ("c.yml", "# mine\n"),
    ("c.yml", "# mine\n[]\n"),
    ("c.yml", "---\n  - id: a # mine\n    on: !!js process.env.X\n\n# mine\n"),
    ("c.yml", "- id: a\n  text: |\n    one\n    two\n"),
    ("c.yml", "- id: a\n  config:"),
    ("c.yml", '[{"id": "a"}]'),
]


@pytest.mark.parametrize("saved_on_windows", [False, True])
@pytest.mark.parametrize(("name", "text"), FILES)
def test_install_is_idempotent_and_uninstall_gives_the_same_bytes(
    home, name, text, saved_on_windows
):
    if saved_on_windows:
        text = "\ufeff" + text.replace("\r\n", "\n").replace("\n", "\r\n")
    file = write(home, name, text)
    before = tree(home)
    assert file in run(Draft.connect, home).changed
    installed = file.read_bytes().decode()
    assert installed.count("mine") == text.count("mine")
    assert installed.startswith("\ufeff") == saved_on_windows
    if saved_on_windows and "\n" in text:
        assert installed.count("\n") == installed.count("\r\n")
    assert Document(home / "host/a.json").get(("hooks", "Stop")) == [hook()]
    assert Document(home / "host/b.toml").get(("servers", "ipet")) == server()
    assert Document(home / "host/c.yml").data[-1]["insert"][0]["id"] == "ipet"
    assert not run(Draft.connect, home).changed
    run(Draft.connect, home, plan_in(home, "/moved"))
    run(Draft.disconnect, home)
    assert tree(home) == before


_values = st.recursive(
    st.text('a"\\/*,]} 好', max_size=4) | st.integers(0, 9),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("ab/", max_size=2), inner),
    max_leaves=4,
)


@settings(max_examples=60, deadline=None, database=None)
@given(st.lists(_values, max_size=2), st.data())
def test_any_layout_of_json_survives(entries, data):
    gaps = st.sampled_from(["", " ", "\n", "\n\t", " // ] c,\n", "/* , */"])
    comma = [","] if entries and data.draw(st.booleans()) else []
    listed = [part for entry in entries for part in (",", json.dumps(entry))][1:]
    tokens = ["{", '"allow"', ":", "[", *listed, *comma, "]", *comma, "}", ""]
    with short_temp_dir() as folder:
        home = Path(folder)
        file = write(home, "a.json", "".join(data.draw(gaps) + token for token in tokens))
        before = tree(home)
        run(Draft.connect, home)
        assert Document(file).get(("allow",)) == [*entries, "ipet_say"]
        run(Draft.disconnect, home)
        assert tree(home) == before


def test_new_entries_follow_the_files_indentation(home):
    file = write(home, "a.json", '{\n\t"z": 1 // mine\n}\n')
    run(Draft.connect, home, Plan(file.parent, (SetValue(file, ("a", "b"), 2),)))
    assert file.read_text() == '{\n\t"z": 1, // mine\n\t"a": {\n\t\t"b": 2\n\t}\n}\n'


def test_files_and_folders_that_were_made_are_removed(home):
    run(Draft.connect, home)
    run(Draft.disconnect, home)
    assert [path.name for path in home.rglob("*")] == ["ipet"]


def test_what_the_user_did_since_stays(home):
    run(Draft.connect, home)
    data = json.loads((home / "host/a.json").read_text())
    data["hooks"]["Stop"].append({"command": "mine"})
    data["env"]["WAIT"] = "5"
    write(home, "a.json", json.dumps(data))
    toml = write(home, "b.toml", (home / "host/b.toml").read_text() + "\n# mine\n[tui]\ny = 2\n")
    rows = write(home, "c.yml", (home / "host/c.yml").read_text() + "# mine\n- id: a\n")
    outcome = run(Draft.disconnect, home)
    assert Document(home / "host/a.json").data == {
        "hooks": {"Stop": [{"command": "mine"}]},
        "env": {"WAIT": "5"},
    }
    assert toml.read_text().strip() == "# mine\n[tui]\ny = 2"
    assert rows.read_text() == "# mine\n- id: a\n"
    assert [edit.keys for _path, edit in outcome.kept] == [("env", "WAIT")]


def test_a_key_added_to_our_server_survives_another_install(home):
    run(Draft.connect, home)
    text = (home / "host/b.toml").read_text() + "[servers.ipet.tools.other]\nmode = 'approve'\n"
    file = write(home, "b.toml", text)
    assert not run(Draft.connect, home).changed
    assert file.read_text() == text


@pytest.mark.parametrize("receipt", ["kept", "lost", "damaged"])
def test_after_a_move_the_old_entries_are_replaced_in_place(home, receipt):
    run(Draft.connect, home)
    data = json.loads((home / "host/a.json").read_text())
    data["hooks"]["Stop"].append({"command": "mine"})
    file = write(home, "a.json", json.dumps(data, indent=2))
    if receipt == "lost":
        (home / "ipet/connected.json").unlink()
    elif receipt == "damaged":
        (home / "ipet/connected.json").write_text('{"files": 3')
    run(Draft.connect, home, plan_in(home, "/moved"))
    assert Document(file).get(("hooks", "Stop")) == [hook("/moved"), {"command": "mine"}]
    assert tomllib.loads((home / "host/b.toml").read_text())["servers"]["ipet"] == server("/moved")
    assert len(yaml.safe_load((home / "host/c.yml").read_text())) == 1
    run(Draft.disconnect, home)
    assert list(tree(home)) == [file]
    maybe_theirs = {} if receipt == "kept" else {"env": {"WAIT": "0"}}
    assert Document(file).data == {"hooks": {"Stop": [{"command": "mine"}]}, **maybe_theirs}


def test_uninstall_without_a_receipt(home):
    write(home, "a.json", '{\n  "env": {"WAIT": "0"},\n  "allow": ["mine"] // mine\n}\n')
    write(home, "b.toml", "[servers.a]\nx = 1\n")
    before = tree(home)
    run(Draft.connect, home)
    (home / "ipet/connected.json").unlink()
    run(Draft.disconnect, home, plan_in(home, "/moved"))
    assert tree(home) == before


def test_an_entry_that_a_new_version_drops_is_removed(home):
    run(Draft.connect, home)
    run(Draft.connect, home, Plan(home / "host", plan_in(home).changes[1:]))
    assert "hooks" not in Document(home / "host/a.json").data


def test_a_file_that_two_hosts_share_goes_with_the_last(home):
    plan = Plan(home / "host", (WriteFile(home / "host/SKILL.md", "---\n"),))
    for host in ("one", "two"):
        run(Draft.connect, home, plan, host)
    run(Draft.disconnect, home, plan, "one")
    assert (home / "host/SKILL.md").exists()
    run(Draft.disconnect, home, plan, "two")
    assert not (home / "host").exists()


@posix_only
def test_links_and_modes_survive(home):
    real = write(home, "dotfiles.json", "{}\n")
    real.chmod(0o640)
    (link := home / "host/a.json").symlink_to(real)
    run(Draft.connect, home)
    assert "ipet-hook" in real.read_text()
    run(Draft.disconnect, home)
    assert (link.is_symlink(), real.stat().st_mode & 0o777, real.read_text()) == (
        True,
        0o640,
        "{}\n",
    )


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", '{\n/* a\nb */ "a": 1\n"b": 2}', "a.json, line 4"),
        ("a.json", '{"hooks": []}', "hooks holds the wrong kind"),
        ("b.toml", "a = 1\na = 2\n", "b.toml, line 2"),
        ("c.yml", "- a\n- b: c: d\n", "c.yml, line 2"),
        ("c.yml", "a: 1\n", "the file holds the wrong kind"),
    ],
)
def test_a_bad_file_is_refused_before_any_is_changed(home, name, text, cause):
    write(home, name, text)
    before = tree(home)
    with pytest.raises(IpetError, match=cause):
        run(Draft.connect, home)
    assert tree(home) == before


def test_a_failed_write_takes_back_the_others(home, monkeypatch):
    write(home, "a.json", "{}")
    before, replace = tree(home), os.replace

    def disk_fills_up(source, target):
        if target.name == "SKILL.md":
            raise OSError("No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", disk_fills_up)
    with pytest.raises(OSError, match="No space"):
        run(Draft.connect, home)
    assert tree(home) == before
