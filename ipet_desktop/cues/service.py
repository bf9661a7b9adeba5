"""Cues as a part of the app. Nothing more of them is loaded until there is one."""

import contextlib
import sqlite3
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from ipet_desktop.attention.inbox import Inbox
from ipet_desktop.attention.stage import Stage
from ipet_desktop.attention.taste import Taste
from ipet_desktop.core.paths import Paths
from ipet_desktop.core.saves import is_cut_toml
from ipet_desktop.cues.proposal_store import ProposalStore
from ipet_desktop.hosts.agents import Agents
from ipet_desktop.system.file_watch import watching_saves
from ipet_desktop.tasks.sending import TaskSender

if TYPE_CHECKING:
    from ipet_desktop.cues.engine import Engine


class Cues:
    def __init__(
        self,
        paths: Paths,
        database: sqlite3.Connection,
        inbox: Inbox,
        agents: Agents,
        stage: Stage,
        tasks: TaskSender,
    ) -> None:
        self.proposals = ProposalStore(database, inbox.clock)
        self._paths, self._clock = paths, inbox.clock
        self._parts = inbox, agents, Taste(database, inbox.clock), stage, tasks
        self._engine: Engine | None = None

    @property
    def engine(self) -> "Engine":
        if self._engine is None:
            from ipet_desktop.cues.engine import Engine

            self._engine = Engine(self._paths, self.proposals, *self._parts)
            self._engine.reload()
        return self._engine

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """After the inbox has been restored, which would withdraw the cards."""
        try:
            with watching_saves(self._paths.cues, self.reload, self._clock, is_cut_toml):
                self.reload()
                yield
        finally:
            if self._engine:
                await self._engine.close()

    def reload(self) -> None:
        wanted = self._paths.cues.exists() or any(not p.is_over for p in self.proposals.all())
        if self._engine or wanted:
            self.engine.reload()
