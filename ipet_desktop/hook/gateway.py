"""A host's event, sent through the gateway to a pet on another machine."""

import json
import os
import sys
from collections.abc import Callable
from http.client import HTTPResponse

from ipet_desktop.hook import AGAIN, HEADLESS_SIGNS, SENT_AT, STOPPED, backlog
from ipet_desktop.hook.posting import login_in, post

_SILENCE_SECS = 0.8  # the gateway sends a heartbeat every 0.2 s, once a pet has the event
_LISTENING_SILENCE_SECS = 60  # and every 15 s to a plugin's wait for a reply, which holds no one up


class Relay:
    """A plugin passes `--receipt`, for an empty line once its next event may follow.

    It tells its own state to a pet that has missed some. A command hook's events are kept for that.
    """

    def __init__(
        self,
        folder: str,
        host: str,
        payload: str,
        at: float,
        flags: list[str],
        say: Callable[[str], None],
    ) -> None:
        event = json.loads(payload.removeprefix("\ufeff"))
        if event.get("hook_event_name") == STOPPED:
            event = event["event"]
        self._folder, self._login, self._say = folder, login_in(folder), say
        self._session = str(event.get("session_id") or event["session"])
        self._agent = os.getppid()  # the hook's command line has the shell make way
        self._is_for_plugin = "--receipt" in flags
        listening = "--listen" in flags
        self.silence_secs = _LISTENING_SILENCE_SECS if listening else _SILENCE_SECS
        self._path = "/v1/hook?patient=true" if listening else "/v1/hook"
        # The variables that name a terminal or role mean nothing over there.
        signs = (*HEADLESS_SIGNS, *((SENT_AT, AGAIN) if self._is_for_plugin else ()))
        environ = {name: os.environ[name][:400] for name in signs if name in os.environ}
        self._body: backlog.Body = {
            "host": host,
            "payload": payload,
            "machine": self._login.get("device_id", ""),
            "in_task": "IPET_TASK_DEPTH" in os.environ,
            "environ": {SENT_AT: str(at)} | environ,
        }
        self._reply: HTTPResponse | None = None
        self._is_taken = False  # by a pet

    def receive(self, size: int) -> bytes:
        """The lines that the app's socket would send."""
        if is_first := self._reply is None:
            secs = _LISTENING_SILENCE_SECS  # the hook's watching thread is what gives up
            if not backlog.deliver(self._folder, self._session, secs):
                return b""
            self._reply = post(self._login, self._path, self._body, self._session, secs)
        chunk = self._reply.read1(size) if self._reply and self._reply.status == 200 else b""
        self._is_taken |= bool(chunk)
        if is_first and self._is_for_plugin:
            self._say("\n")
        # Once the agent has died, nobody is left to wait for.
        return chunk if os.getppid() == self._agent else b""

    def print_answer(self, answer: str | None) -> None:
        """A plugin must tell a pet with nothing to say from one that was not reached."""
        if answer is not None:
            self._say(answer or ("null" if self._is_for_plugin else ""))

    def have_session_kept(self) -> None:
        is_refused = self._reply is not None and backlog.is_refusal(self._reply.status)
        is_missed = not (self._is_taken or is_refused or self._is_for_plugin)
        if is_missed:
            backlog.add(self._folder, self._session, self._body)
        if sys.platform != "win32" and (self._is_taken or is_missed):
            from ipet_desktop.hook.keeper import entrust

            entrust(self._folder, self._session, self._agent)
