import contextlib
import json
import socket
import sys

import pytest
from rig.app import App
from rig.waiting import wait_until


def exchange(app, data):
    """Send bytes and close the sending half, as socat does; return every reply."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(app.socket))
        connection.sendall(data)
        connection.shutdown(socket.SHUT_WR)
        return [json.loads(line) for line in connection.makefile("rb")]


def request(method, request_id=1, **params):
    message = {"jsonrpc": "2.0", "id": request_id, "method": method, "params": params}
    return json.dumps(message).encode() + b"\n"


BAD_CALLS = [
    (request("say"), "invalid_argument", "text is required"),
    (request("say", text=5), "invalid_argument", "text must be a string"),
    (request("say", text=" "), "invalid_argument", "text must not be empty"),
    (request("say", text="\ud800"), "invalid_argument", "text must be valid Unicode"),
    (request("say", text="x" * 16_001), "too_large", "16,000"),
    (
        request("say", text="x", emotion="smug"),
        "invalid_argument",
        "emotion must be one of neutral",
    ),
    (request("say", text="x", mood="sad"), "invalid_argument", "mood is unknown"),
    (request("say", text="x", agent_id="elsewhere"), "agent_offline", "agent_id"),
    (request("ask", question="?", options=list("123456789")), "too_large", "limited to 8"),
    (request("ask", question="?", options="a,b"), "invalid_argument", "options must be a list"),
    (request("ask", question="?", timeout_secs=-1), "invalid_argument", "timeout_secs must be"),
    (request("ask", question="?", timeout_secs=True), "invalid_argument", "timeout_secs must be"),
    (request("ask_wait", id="nope"), "not_found", "no question"),
    (request("danmaku", text="x", color="plaid"), "invalid_argument", "color must be #rrggbb"),
    (request("danmaku", text="x", speed="warp"), "invalid_argument", "speed must be slow"),
    (request("play_sound", sound="../x"), "invalid_argument", "sound must be one of"),
    (request("answer", id="x", answer="yes"), "not_found", "no capability"),
    (b'{"jsonrpc": "2.0", "id": 1, "meth\n', "invalid_argument", "not valid JSON"),
    (b"\xff\xfe\n", "invalid_argument", "not valid JSON"),
    (b"[" * 100_000 + b"\n", "invalid_argument", "not valid JSON"),
    (b"[1, 2]\n", "invalid_argument", "one object"),
    (b'{"id": 1, "method": "say", "params": ["x"]}\n', "invalid_argument", "params must be"),
    (b"x" * (9 << 20) + b"\n", "too_large", "8 MB"),
]


def test_bad_input_is_named_and_the_connection_goes_on(headless_app):
    for line, code, message in BAD_CALLS:
        replies = exchange(headless_app, line + request("ipet.state", request_id="next"))
        [error] = [reply["error"]["data"] for reply in replies if "error" in reply]
        assert (error["code"], message in error["message"]) == (code, True), (line[:80], error)
        assert error["hint"]
        assert [reply["id"] for reply in replies if "result" in reply] == ["next"]


def test_a_pending_question_does_not_hold_up_its_own_connection(headless_app):
    replies = exchange(
        headless_app, request("ask", 1, question="?", timeout_ms=300) + request("state", 2)
    )
    assert [reply["id"] for reply in replies] == [2, 1]
    assert replies[0]["result"]["waiting"] == 1


def test_a_client_that_never_reads_disturbs_no_other(headless_app):
    headless_app.call("memory_remember", key="big", value="x" * 200_000)
    with socket.socket(socket.AF_UNIX) as deaf:
        deaf.connect(str(headless_app.socket))
        deaf.settimeout(0.5)
        with contextlib.suppress(TimeoutError):
            deaf.sendall(request("memory_recall") * 5000)
        assert headless_app.call("state")["online"]
        assert headless_app.stop() == 0


def test_hanging_up_leaves_the_question_open(headless_app):
    connection = headless_app.send("ask", question="Ship it?")
    wait_until(lambda: headless_app.call("state")["waiting"])
    connection.close()
    assert [item["state"] for item in headless_app.call("inbox")["items"]] == ["open"]


@pytest.mark.parametrize(("claimed", "shown"), [("Codex", "Codex"), ("IPET", "agent")])
def test_hello_labels_the_caller_but_not_as_ipet(headless_app, claimed, shown):
    exchange(
        headless_app,
        request("hello", agent=claimed) + request("memory_remember", key="k", value="v"),
    )
    assert headless_app.call("memory_recall")["items"][0]["agent"] == shown


def test_only_the_owner_can_connect(headless_app):
    assert headless_app.socket.stat().st_mode & 0o077 == 0
    assert headless_app.folder.stat().st_mode & 0o077 == 0


def test_a_saved_config_applies_live_and_a_broken_one_is_reported(headless_app):
    headless_app.configure('sensitivity = "high"\n')
    wait_until(lambda: headless_app.call("state")["sensitivity"] == "high")
    headless_app.configure('\nsensitivity = "low\n')
    [notice] = wait_until(lambda: headless_app.call("inbox")["items"])
    assert "line 2" in notice["text"]
    assert headless_app.call("state")["sensitivity"] == "high"


@pytest.mark.skipif(sys.platform == "win32", reason="a pipe has no place in a folder")
def test_an_empty_folder_in_the_sockets_place_does_not_keep_the_pet_from_starting(home):
    with App(home) as app:
        guest = app.socket.with_name("guest.sock")
        guest.mkdir(parents=True)
        app.start()
        assert guest.is_socket()
