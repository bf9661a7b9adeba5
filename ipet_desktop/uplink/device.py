"""A pet on line to its gateway, for as long as one login lasts."""

import asyncio
import logging
import platform
import secrets
import sqlite3
from collections.abc import Callable
from itertools import islice

from httpx_sse import ServerSentEvent
from pydantic import ValidationError

from ipet_desktop.attention.inbox import Inbox
from ipet_desktop.attention.stage import Stage
from ipet_desktop.attention.surroundings import Surroundings
from ipet_desktop.attention.taste import Taste
from ipet_desktop.core.errors import IpetError
from ipet_desktop.core.notes import Note
from ipet_desktop.core.registry import Registry, device_id
from ipet_desktop.uplink import wire
from ipet_desktop.uplink.account import Account
from ipet_desktop.uplink.attendant import Attendant
from ipet_desktop.uplink.downlink import Downlink
from ipet_desktop.uplink.http import GatewayClient
from ipet_desktop.uplink.phone_copy import PhoneCopy
from ipet_desktop.uplink.remote_calls import RemoteCalls
from ipet_desktop.uplink.task_news import RemoteTasks
from ipet_desktop.uplink.watch_news import WatchNews

log = logging.getLogger(__name__)

ORPHAN_SECS = 5.0  # without a stream for this long, a hook or a confirmation has lost its caller
_REPORT_SECS = 5.0
_REPORT_RETRY_SECS = 0.5


class Device:
    def __init__(
        self,
        account: Account,
        registry: Registry,
        database: sqlite3.Connection,
        on_named: Callable[[str], object],
    ) -> None:
        self._client, self._on_named = GatewayClient(account), on_named
        self._inbox, self._surroundings = registry.part(Inbox), registry.part(Surroundings)
        self._key = device_key(database)
        self._news = WatchNews(
            self._inbox, registry.part(Taste), registry.part(Stage), database, self._client
        )
        config = self._surroundings.config
        self._phone = PhoneCopy(config, self._inbox.clock, self._client, self._key)
        self._tasks = RemoteTasks(self._inbox, registry.part(Stage))
        handlers = RemoteCalls(registry).handlers | self._news.handlers | self._tasks.handlers
        self._attendant = Attendant(database, self._inbox.clock, handlers)
        self._on_line = asyncio.Event()
        self._orphaning: asyncio.TimerHandle | None = None

    async def run(self) -> None:
        """Ends only by raising the gateway's refusal."""
        downlink = Downlink(self._client, wire.STREAM_PATH, self._hello)
        async with self._client:
            chores = [
                asyncio.create_task(self._keep_reporting()),
                asyncio.create_task(self._news.keep_reporting()),
                asyncio.create_task(self._phone.keep_in_step()),
            ]
            try:
                await downlink.follow(self._receive, self._broken)
            finally:
                self._news.announcer.show(())
                for chore in chores:
                    chore.cancel()
                await asyncio.gather(*chores, self._attendant.close(), return_exceptions=True)

    def _hello(self) -> wire.Json:
        name = self._client.account.device_id or device_id() or "pet"
        return self._pulse() | {"name": name, "platform": platform.system()}

    def _pulse(self) -> wire.Json:
        idle_secs = self._surroundings.now().idle_secs
        if idle_secs is None:  # it yields to a device that is known to be in use
            idle_secs = self._surroundings.config.settings.presence.gone_after_secs
        return {"key": self._key, "idle_secs": idle_secs if self._inbox.has_display else None}

    def _receive(self, sent: ServerSentEvent) -> None:
        try:
            if sent.event == wire.EVENT:
                self._attendant.take(wire.Event.model_validate_json(sent.data))
            elif sent.event == wire.PING:
                self._attendant.has_news.set()
            elif sent.event == wire.WELCOME:
                self._welcomed(wire.Welcome.model_validate_json(sent.data))
        except ValidationError:
            log.warning("Ignored an event of the gateway that this pet cannot read")

    def _welcomed(self, welcome: wire.Welcome) -> None:
        log.info("Connected to the gateway")
        if self._orphaning:
            self._orphaning.cancel()
        self._attendant.hang_up(set(welcome.awaited))
        self._on_line.set()
        self._on_named(welcome.agent_id)
        self._phone.check()
        self._tasks.redraw()  # for what it missed

    def _broken(self, error: IpetError) -> None:
        if self._on_line.is_set():
            log.info("Lost the gateway (%s)", error.code)
            self._on_line.clear()
            self._news.announcer.show(())  # the gateway announces them again
            loop = asyncio.get_running_loop()
            self._orphaning = loop.call_later(ORPHAN_SECS, self._attendant.hang_up)

    async def _keep_reporting(self) -> None:
        has_news, unreported = self._attendant.has_news, self._attendant.unreported
        while await has_news.wait() and await self._on_line.wait():
            has_news.clear()
            batch = list(islice(unreported.values(), wire.OUTCOMES_PER_REPORT))
            report = self._pulse() | {"outcomes": [outcome.model_dump() for outcome in batch]}
            try:
                await self._client.request("POST", wire.REPORT_PATH, report, secs=_REPORT_SECS)
            except IpetError:
                await asyncio.sleep(_REPORT_RETRY_SECS)
                has_news.set()
                continue
            for outcome in batch:
                del unreported[outcome.id]
            if unreported:
                has_news.set()


def device_key(database: sqlite3.Connection) -> str:
    """It tells this pet from any other, whatever their hostnames and tokens."""
    note = Note(database, "device_key")
    if not note.read():
        note.write([secrets.token_hex(16)])
    return str(note.read()[0])
