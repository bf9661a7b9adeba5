"""The gateway's watches, put together, and the routes that devices use for them."""

import sqlite3

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from ipet_desktop.core.away_settings import PhoneSettings
from ipet_desktop.core.clock import Clock
from ipet_desktop.core.config import Config
from ipet_desktop.core.limits import NAME_CHARS
from ipet_desktop.core.validation import validate
from ipet_desktop.gateway.credits import Ledger
from ipet_desktop.gateway.devices.hub import Hub
from ipet_desktop.gateway.watches.book import WatchBook
from ipet_desktop.gateway.watches.delivery import WatchDelivery
from ipet_desktop.gateway.watches.phone import WatchPhone
from ipet_desktop.gateway.watches.terms import GatewayTerms
from ipet_desktop.gateway.web import device_of, json_body
from ipet_desktop.uplink import watch_wire as wire
from ipet_desktop.watches.runner import Runner
from ipet_desktop.watches.store import WatchStore


class WatchService:
    def __init__(
        self, database: sqlite3.Connection, config: Config, clock: Clock, ledger: Ledger, hub: Hub
    ) -> None:
        self._book = WatchBook(database)
        self._phone = WatchPhone(self._book, config, clock)
        self._audience = WatchDelivery(self._book, hub, self._phone, clock)
        terms = GatewayTerms(config, ledger, self._book)
        self.runner = Runner(WatchStore(database), config, clock, terms)
        self._hub = hub
        self._announcing: set[str] = set()  # users whose pets may be showing such a card
        self.runner.on_made = self._announce
        hub.on_online(self._announce)
        self.routes = [
            Route(wire.DECISION_PATH, self._take_decision, methods=["POST"]),
            Route(wire.OUTCOMES_PATH, self._take_outcomes, methods=["POST"]),
            Route(wire.PHONE_PATH, self._manage_phone, methods=["GET", "PUT", "POST", "DELETE"]),
            Route(wire.PHONE_PATH, self._follow_phone, methods=["PATCH"]),
        ]

    def start(self) -> None:
        self._audience.start()
        self.runner.start(self._audience)

    async def close(self) -> None:
        await self.runner.close()
        self._audience.close()
        self._phone.close()

    def _announce(self, user_id: str) -> None:
        """To every pet. The first answer takes the card off the others."""
        made = self.runner.store.made(user_id)
        if made or user_id in self._announcing:
            (self._announcing.add if made else self._announcing.discard)(user_id)
            payload = wire.Undecided(made=made).model_dump(mode="json")
            for device in self._hub.online(user_id):
                self._hub.send(user_id, wire.MADE, payload, device=device, life_secs=None)

    async def _take_decision(self, request: Request) -> JSONResponse:
        user_id = device_of(request).user_id
        decision = validate(wire.Decision, await json_body(request))
        await self.runner.decide(user_id, decision.ids, decision.keep)
        return JSONResponse({})

    async def _take_outcomes(self, request: Request) -> JSONResponse:
        user_id = device_of(request).user_id
        outcomes = validate(wire.Outcomes, await json_body(request))
        self._audience.take_outcomes(user_id, outcomes.items)
        return JSONResponse({})

    async def _follow_phone(self, request: Request) -> JSONResponse:
        user_id = device_of(request).user_id
        update = validate(wire.PhoneUpdate, await json_body(request))
        return JSONResponse({"source": self._phone.follow(user_id, update)})

    async def _manage_phone(self, request: Request) -> JSONResponse:
        """PUT turns it on, POST tests it and DELETE turns it off. No reply holds a setting."""
        user_id = device_of(request).user_id
        if request.method == "PUT":
            self.runner.terms.require_service()
            given = validate(PhoneSettings, await json_body(request))
            source = request.headers.get(wire.SOURCE_HEADER, "")[:NAME_CHARS]
            await self._phone.turn_on(user_id, given, source)
        elif request.method == "POST":
            self.runner.terms.require_service()
            await self._phone.test(user_id)
        elif request.method == "DELETE":
            self._book.set_phone(user_id, None)
        settings, _pushed, problem, _source = self._book.phone(user_id)
        provider = settings.provider if settings else ""
        return JSONResponse({"on": bool(provider), "provider": provider, "problem": problem})
