"""`ipet-hook HOST`: forwards a host's event to the app, and prints the app's answer if it has one.

It runs on every event of every agent, so it imports only modules that are built into Python. It
must never harm the agent: whatever goes wrong, it prints nothing and exits 0, within a second.
With no pet here but a login, `gateway.py` takes the event.
"""

import _thread
import os
import sys
import time
from _json import encode_basestring_ascii as quoted
from _json import scanstring

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Receive = Callable[[int], bytes | None]

KEEP = "--keep"  # in the place of HOST: be the process of `keeper.py`
_SILENCE_SECS = 0.7  # the app sends a heartbeat every 0.2 s
_LONGEST_LINE = 8 * 1024 * 1024 - 8192
_LONGEST_INPUT = 64 * 1024 * 1024
# More than an approval card shows, so that the app never lets a cut request be allowed.
_CUT_STRING_CHARS = 250_000
_LONGEST_SOCKET_PATH = 100
# Only what names the terminal, role and task: the rest of the environment holds secrets.
FORWARDED = (
    *("TMUX", "TMUX_PANE", "WINDOWID", "TERM_PROGRAM", "ITERM_SESSION_ID"),
    *("KITTY_WINDOW_ID", "WEZTERM_PANE", "__CFBundleIdentifier", "IPET_ROLE", "IPET_ROLE_LAUNCH"),
    *("IPET_TASK_DEPTH", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ATTENDED"),
)
SENT_AT = "IPET_SENT_AT"  # among those, where an older app lets it pass
_HEARTBEAT = '{"jsonrpc": "2.0", "method": "alive"}'
_OUTPUT = '{"jsonrpc": "2.0", "id": 1, "result": {"output": "'

_STARTED = time.time()
_heard_at = time.monotonic()


def main() -> None:
    try:
        if sys.argv[1] == KEEP:
            from ipet_desktop.hook.keeper import keep

            keep(_data_folder())
        else:
            _thread.start_new_thread(_give_up_on_silence, ())
            _forward(sys.argv[1])
    finally:
        os._exit(0)


def _bear_silence(secs: float) -> None:
    """From now on."""
    global _SILENCE_SECS, _heard_at
    _heard_at, _SILENCE_SECS = time.monotonic(), max(secs, _SILENCE_SECS)


def _give_up_on_silence() -> None:
    """A thread covers every wait alike: standard input, a full socket, a Windows pipe."""
    while (left := _heard_at + _SILENCE_SECS - time.monotonic()) > 0:
        time.sleep(left)
    os._exit(0)


def _forward(host: str) -> None:
    payload = _payload()
    found = (name for name in FORWARDED if name in os.environ)
    pairs = [f'"{name}": {quoted(os.environ[name][:400])}' for name in found]
    environ = ", ".join([f'"{SENT_AT}": "{_STARTED}"', *pairs])
    try:
        send, receive = _connect(address())
    except OSError:
        return _forward_to_gateway(host, payload)
    send(
        '{"jsonrpc": "2.0", "method": "heartbeat"}\n'
        '{"jsonrpc": "2.0", "id": 1, "method": "hook", "params": '
        f'{{"host": {quoted(host)}, "payload": {payload}, "environ": {{{environ}}}}}}}\n'.encode()
    )
    return _print(_answer(receive))


def _forward_to_gateway(host: str, payload: str) -> None:
    folder = _data_folder()
    if os.environ.get("IPET_SOCKET") or not os.path.exists(f"{folder}/login.json"):  # noqa: PTH110
        return
    from ipet_desktop.hook.gateway import Relay

    relay = Relay(folder, host, scanstring(payload, 1)[0], sys.argv[2:], _print)
    _bear_silence(relay.silence_secs)
    _print(_answer(relay.receive))
    relay.have_session_kept()


def _print(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def _payload() -> str:
    """Standard input as a JSON string that fits in a request."""
    given = sys.stdin.buffer.read(_LONGEST_INPUT)
    while sys.stdin.buffer.read(65536):  # or the host would be writing to a closed pipe
        pass
    for as_text in (_whole, _with_strings_cut):
        text = as_text(given)
        if 0 < len(text) <= _LONGEST_LINE and len(payload := quoted(text)) <= _LONGEST_LINE:
            return payload
    raise ValueError("nothing to forward")


def _whole(given: bytes) -> str:
    return given.decode(errors="replace") if len(given) <= _LONGEST_LINE else ""


def _with_strings_cut(given: bytes) -> str:
    """Not by `json.loads`, during which the watching thread could not run."""
    text, pieces, start = given.decode(), [], 0
    while (quote := text.find('"', start)) >= 0:
        string, end = scanstring(text, quote + 1)
        pieces += [text[start:quote], quoted(string[:_CUT_STRING_CHARS])]
        start = end
    return "".join([*pieces, text[start:]])


def _answer(receive: "Receive") -> str:
    """Only a heartbeat buys more time, so that noise cannot hold the agent."""
    global _heard_at
    unread = b""
    while len(unread) <= _LONGEST_LINE and (chunk := receive(65536)):
        *lines, unread = (unread + chunk).split(b"\n")
        for line in map(bytes.decode, lines):
            if line == _HEARTBEAT:
                _heard_at = time.monotonic()
            elif line.startswith(_OUTPUT):
                return scanstring(line, len(_OUTPUT))[0]
            elif '"id"' in line:  # a refusal
                return ""
    return ""


def address() -> str:
    """The same as `client.address()`, whose imports would double this program's time."""
    if named := os.environ.get("IPET_SOCKET"):
        return named
    folder = _data_folder()
    if sys.platform != "win32" and len(os.fsencode(f"{folder}/ipet.sock")) <= _LONGEST_SOCKET_PATH:
        return f"{folder}/ipet.sock"
    from binascii import crc32

    folder_id = f"{crc32(os.fsencode(folder)):08x}"
    if sys.platform == "win32":
        return rf"\\.\pipe\ipet-{folder_id}"
    return f"/tmp/ipet-{os.getuid()}-{folder_id}/ipet.sock"


def _data_folder() -> str:
    if home := os.environ.get("IPET_HOME", "").strip():
        folder = os.path.expanduser(home)  # noqa: PTH111
    elif sys.platform == "win32":
        folder = os.environ["LOCALAPPDATA"] + "/ipet"
    else:
        usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/share"
        data = os.environ.get("XDG_DATA_HOME", "")
        folder = os.path.expanduser(f"{data if data[:1] == '/' else usual}/ipet")  # noqa: PTH111
    return os.path.abspath(folder)  # noqa: PTH100


def _connect(to: str) -> "tuple[Callable[[bytes], object], Receive]":
    if sys.platform == "win32":
        import _winapi

        while True:  # until another client no longer takes the free instance first
            _winapi.WaitNamedPipe(to, 500)
            try:
                pipe = open(to, "r+b", buffering=0)  # noqa: PTH123, SIM115
            except OSError:
                continue
            return pipe.write, pipe.read
    import _socket

    connection = _socket.socket(_socket.AF_UNIX)
    connection.connect(to)
    return connection.sendall, connection.recv
