"""Keeps a remote agent's session on one pet: its hooks' events, and the calls that it makes."""

import asyncio
from collections import defaultdict
from dataclasses import replace

from ipet_desktop.core.registry import Caller, Capability
from ipet_desktop.gateway.accounts import Principal
from ipet_desktop.gateway.devices.hub import Hub
from ipet_desktop.gateway.devices.roster import Device
from ipet_desktop.hosts.session import remote_label
from ipet_desktop.uplink.wire import Json

_MOST_TIES = 500  # for each user; the one longest unused gives way
_ASKING_SECS = 0.3  # where the user is; the hook bears a second in all


class Ties:
    """In memory only, as sessions are. After a restart, `session_alive` finds them again."""

    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._devices: defaultdict[str, dict[str, Device]] = defaultdict(dict)  # by user, by label

    async def tie(self, principal: Principal, session: str) -> Device | None:
        """The session's pet while that is online, or else the one where the user is."""
        user_id, label = principal.user_id, _label(principal, session)
        device = self._devices[user_id].get(label) if session else None
        if not (device and await device.is_online()):
            device = await self._last_active(user_id)
        if device:
            self._keep(user_id, label, device)
        return device

    async def route(
        self, principal: Principal, found: Capability, values: Json, caller: Caller
    ) -> Json:
        label = _label(principal, caller.session)
        device = self._devices[principal.user_id].get(label) if caller.session else None
        if found.name == "session_alive":
            return await self._vouch(principal, found, values, replace(caller, session=label))
        if found.name == "hook":
            device = await self.tie(principal, caller.session)
            machine = values.get("machine") or principal.label or principal.user_name
            values = values | {"machine": machine, "origin": principal.origin, "environ": {}}
        if device:
            caller = replace(caller, session=label)
            # A question's id leads to the device that holds it.
            if device.line and not (values.get("agent_id") or "id" in values):
                values = values | {"agent_id": device.agent_id}
        return await self._hub.route(principal, found, values, caller)

    async def _vouch(
        self, principal: Principal, found: Capability, values: Json, caller: Caller
    ) -> Json:
        user_id = principal.user_id
        tied = self._devices[user_id].get(caller.session)
        for device in [tied] if tied and tied.line else self._hub.online(user_id):
            named = values | {"agent_id": device.agent_id}
            if (await self._hub.route(principal, found, named, caller))["known"]:
                self._keep(user_id, caller.session, device)
                return {"known": True}
        return {"known": False}

    async def _last_active(self, user_id: str) -> Device | None:
        if len(online := self._hub.online(user_id)) > 1:
            probes = [asyncio.create_task(each.line.probe()) for each in online if each.line]
            for late in (await asyncio.wait(probes, timeout=_ASKING_SECS))[1]:
                late.cancel()
            online = self._hub.online(user_id)
        return next(iter(online), None)

    def _keep(self, user_id: str, label: str, device: Device) -> None:
        ties = self._devices[user_id]
        ties.pop(label, None)
        ties[label] = device
        if len(ties) > _MOST_TIES:
            del ties[next(iter(ties))]


def _label(principal: Principal, session: str) -> str:
    return remote_label(session, principal.origin)
