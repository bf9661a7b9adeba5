"""Captured hook payloads, played to the real core."""

import asyncio
import json
from pathlib import Path
from typing import Any

from ipet_desktop.attention.items import Item
from ipet_desktop.hosts.host import Payload
from ipet_desktop.hosts.setup.plan import Machine
from rig.core import Core

PAYLOADS = Path(__file__).parents[1] / "hosts" / "payloads"


class Replay:
    def __init__(self, host: str) -> None:
        self.host, self.core = host, Core()
        self.hooks: list[asyncio.Task[Any]] = []

    def payload(self, name: str, **changes: object) -> Payload:
        """All belong to one session, wherever they were captured."""
        captured: Payload = json.loads((PAYLOADS / self.host / f"{name}.json").read_text("utf-8"))
        return captured | {"session_id": "one"} | changes

    async def play(self, name: str, **changes: object) -> "asyncio.Task[Any]":
        """What the hook prints. The task is done unless the hook is held."""
        hook = asyncio.create_task(self._hook(self.payload(name, **changes)))
        self.hooks.append(hook)
        await self.wait(0)
        return hook

    async def wait(self, secs: float) -> None:
        self.core.clock.advance(secs)
        for _ in range(5):
            await asyncio.sleep(0)

    def shown(self) -> list[tuple[str, str]]:
        return [(item.kind.value, item.text) for item in self.core.on_screen.values()]

    @property
    def card(self) -> Item:
        (item,) = self.core.on_screen.values()
        return item

    def answer(self, answer: str) -> None:
        assert self.core.inbox.answer(self.card.id, answer, "desktop")

    async def _hook(self, payload: Payload) -> Any:
        result = await self.core.call("hook", host=self.host, payload=json.dumps(payload))
        return json.loads(result["output"] or "null")


def machine(home: Path, **environ: str) -> Machine:
    return Machine(
        home=home,
        environ=environ,
        ipet=("/opt/python", "-m", "ipet_desktop"),
        hook="/opt/ipet-hook",
        ipet_environ={"IPET_HOME": "/data/ipet"},
        socket="/data/ipet/ipet.sock",
        harmless_tools=("ask", "memory.search"),
        skill="The skill.",
    )
