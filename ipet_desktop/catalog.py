"""Every capability, and the parts behind those that need only the user's files."""

import sqlite3

from ipet_desktop.attention.store import InboxStore
from ipet_desktop.attention.taste import Taste
from ipet_desktop.away import tools as away_tools
from ipet_desktop.control import away, commands, history, judging, mute, status, trial, version
from ipet_desktop.core.clock import Clock
from ipet_desktop.core.config import Config
from ipet_desktop.core.database import LOCAL_USER
from ipet_desktop.cues import capabilities as cues
from ipet_desktop.hosts import capabilities as hosts
from ipet_desktop.memory import capabilities as memory
from ipet_desktop.memory.worker import MemoryWorker
from ipet_desktop.roles import capabilities as roles
from ipet_desktop.store import capabilities as store
from ipet_desktop.talk import messages, questions
from ipet_desktop.tasks import capabilities as tasks
from ipet_desktop.tasks import serving as workers
from ipet_desktop.tasks.dispatcher import Dispatcher
from ipet_desktop.tasks.store import TaskStore
from ipet_desktop.watches import capabilities as watches
from ipet_desktop.watches.runner import Runner
from ipet_desktop.watches.store import WatchStore

CAPABILITIES = (
    *messages.CAPABILITIES,
    *questions.CAPABILITIES,
    *away_tools.CAPABILITIES,
    *memory.CAPABILITIES,
    *watches.CAPABILITIES,
    *cues.CAPABILITIES,
    *tasks.CAPABILITIES,
    *status.CAPABILITIES,
    *version.CAPABILITIES,
    *store.CAPABILITIES,
    *judging.CAPABILITIES,
    *mute.CAPABILITIES,
    *history.CAPABILITIES,
    *hosts.CAPABILITIES,
    *roles.CAPABILITIES,
    *away.CAPABILITIES,
    *workers.CAPABILITIES,
    *trial.CAPABILITIES,
    *commands.CAPABILITIES,
)
TOOLS = tuple(found for found in CAPABILITIES if found.is_tool)


def home_parts(database: sqlite3.Connection, config: Config, clock: Clock) -> list[object]:
    return [
        config,
        MemoryWorker(database, LOCAL_USER, clock),
        InboxStore(database),
        Taste(database, clock),
        watches.Watches(Runner(WatchStore(database), config, clock), LOCAL_USER),
        tasks.Tasks(Dispatcher(TaskStore(database), config, clock), LOCAL_USER),
    ]
