"""An inbox row, as the core lists it."""

import time
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from ipet_desktop.attention.forms import form_from_json
from ipet_desktop.attention.items import Item, Kind, State
from ipet_desktop.core.clock import duration_words
from ipet_desktop.ui.kit.feed import Json
from ipet_desktop.ui.times import local_time


@dataclass(frozen=True, slots=True)
class Row:
    item: Item
    state: State
    waiting: bool  # for the person's answer
    answer: str
    created: datetime
    via: str = ""
    gist: str = ""
    unread: bool = False

    @classmethod
    def parse(cls, row: Json) -> Self:
        state = State(row["state"])
        item = Item(
            Kind(row["kind"]),
            row["text"],
            row["sender"],
            row["project"] or "",
            row["session"] or "",
            tuple(row["options"] or ()),
            title=row["title"],
            in_session=row["in_session"],
            form=form_from_json(row["form"]),
            answerable=row["answerable"],
            urgent=row["urgent"],
            category=row["category"],
            can_reply=row["can_reply"],
            folder=row["folder"],
            place=row["place"],
            **{name: row[name] for name in ("ending", "summary", "request", "footnote")},
            id=row["id"],
        )
        waiting = row["needs_answer"] and state is State.OPEN
        created = local_time(row["created_at"])
        answer, via = row["answer"] or "", row["via"] or ""
        return cls(item, state, waiting, answer, created, via, row["gist"], row["unread"])

    @property
    def settled_at_desk(self) -> bool:
        return self.state is State.DISMISSED or (
            self.state is State.ANSWERED and self.via != "phone"
        )

    @property
    def waited(self) -> str:
        return duration_words(time.time() - self.created.timestamp())
