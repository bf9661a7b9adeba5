"""Sending a live session a message: the person's reply, or a cue's."""

import asyncio
from typing import Literal

from ipet_desktop.attention.inbox import Inbox
from ipet_desktop.core.errors import Code, IpetError
from ipet_desktop.core.i18n import _
from ipet_desktop.hosts.advance import Replied
from ipet_desktop.hosts.host import Recipient
from ipet_desktop.hosts.session import Session
from ipet_desktop.hosts.sessions import Sessions
from ipet_desktop.hosts.waking import marked

MOST_WAITING = 20


class Messages:
    def __init__(self, sessions: Sessions, inbox: Inbox) -> None:
        self._sessions, self._inbox = sessions, inbox
        self._listeners: dict[str, asyncio.Future[str]] = {}
        self._waiting: dict[str, list[str]] = {}  # cues' messages, until it next listens
        sessions.end_listeners.append(self._ended)

    async def listen(self, key: str) -> str | None:
        """A plugin's wait for a message. None once the session has ended, or listens anew."""
        if earlier := self._listeners.pop(key, None):
            earlier.cancel()
        if waiting := self._waiting.pop(key, None):
            return "\n\n".join(waiting)
        listener = self._listeners[key] = asyncio.get_running_loop().create_future()
        self._sessions.describe(key, is_listening=True)
        try:
            await asyncio.wait([listener])
            return None if listener.cancelled() else listener.result()
        finally:
            if self._listeners.get(key) is listener:
                del self._listeners[key]
            self._sessions.describe(key, is_listening=key in self._listeners)

    async def reply(self, key: str, text: str) -> None:
        session = self._sessions.get(key)
        if not (session and session.can_reply):
            message = _("That agent can no longer take a reply, so this was not sent: {text}")
            raise IpetError(Code.AGENT_OFFLINE, message.format(text=text), _("Use its terminal."))
        self._sessions.signal(key, Replied(text))  # first, for the host may report it at once
        await self._send(session, text)

    async def wake(self, session: Session, cue: str, text: str) -> Literal["sent", "queued"]:
        """For a session that takes messages. A plugin listens only between turns, so some queue."""
        message = marked(cue, text)
        if await self._send(session, message):
            return "sent"
        waiting = self._waiting.setdefault(session.key, [])
        if message not in waiting:
            if len(waiting) >= MOST_WAITING:
                full = _("{limit} messages wait for that session already, which is the limit.")
                raise IpetError(Code.AGENT_BUSY, full.format(limit=MOST_WAITING))
            waiting.append(message)
        return "queued"

    async def _send(self, session: Session, text: str) -> bool:
        if (listener := self._listeners.pop(session.key, None)) and not listener.done():
            listener.set_result(text)
        elif session.host.send and session.process:
            await session.host.send(Recipient(session.id, session.cwd, session.process.pid), text)
        else:
            return False
        return True

    def _ended(self, session: Session) -> None:
        if listener := self._listeners.pop(session.key, None):
            listener.cancel()
        if waiting := self._waiting.pop(session.key, None):
            lost = _("{agent} ended before it could take a cue's message.")
            message = lost.format(agent=session.host.title)
            self._inbox.report(IpetError(Code.AGENT_OFFLINE, message, waiting[-1]))
