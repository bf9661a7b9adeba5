"""What passes between a gateway and a pet. docs/gateway-devices.md describes the exchange."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field, StringConstraints

from ipet_desktop.core.errors import IpetError
from ipet_desktop.core.registry import LABELS
from ipet_desktop.core.validation import Model, Name

Json = dict[str, Any]

CALL_PATH = "/v1/call"
STREAM_PATH = "/v1/device/stream"
REPORT_PATH = "/v1/device/report"

LABEL_HEADERS = {name: f"X-iPet-{name.title()}" for name in LABELS}
HEARTBEAT_SECS = 15.0
OUTCOMES_PER_REPORT = 50

# The names of server-sent events.
WELCOME, PING, EVENT = "welcome", "ping", "event"
# The kinds of Event that the channel itself uses.
CALL, CONFIRM, STOP, COLLECTED = "call", "confirm", "stop", "collected"
# The others would mean nothing later or, like a hook's payload, are not for a gateway's disk.
STORED_CALLS = (
    *("say", "danmaku", "shout_for_user", "report_milestone"),
    *("ask", "ask_wait", "ask_cancel"),
)


class Shape(Model):
    model_config = ConfigDict(extra="ignore")  # the other side may be newer


class Pulse(Shape):
    key: Annotated[str, StringConstraints(min_length=16, max_length=64)]  # the device's own secret
    idle_secs: float | None = Field(None, ge=0)  # None: nobody can see this pet


class Hello(Pulse):
    name: Name  # the agent_id that it would like
    platform: Name


class Welcome(Shape):
    agent_id: str
    awaited: list[str]  # a call under way that is not among these has lost its caller


class Event(Shape):
    id: Name
    kind: str
    payload: Json
    stored: bool  # otherwise it is worth nothing once its caller has gone


class Failure(Shape):
    code: Name
    message: str
    hint: Annotated[str, StringConstraints(min_length=1)]
    id: Name | None = None
    field: str | None = None
    may_be_shown: bool | None = None


class Outcome(Shape):
    """It acknowledges the event with that id."""

    id: Name
    result: Json = Field(default_factory=dict)
    error: Failure | None = None

    @classmethod
    def failed(cls, event_id: str, error: IpetError) -> "Outcome":
        return cls(id=event_id, error=Failure.model_validate(error.to_json()))

    def unwrap(self, **details: Any) -> Json:
        if self.error:
            raise IpetError(**self.error.model_dump(exclude_none=True) | details)
        return self.result


class Report(Pulse):
    outcomes: list[Outcome] = Field([], max_length=OUTCOMES_PER_REPORT)


class Labelled(Shape):
    agent: str
    project: str = ""
    session: str = ""
    machine: str = ""
    folder: str = ""


class Call(Labelled):
    name: str
    values: Json


class Confirm(Labelled):
    question: str
    yes: str
    no: str


class Stop(Shape):
    event: str
    withdraw: bool  # the caller cancelled, rather than just hanging up


class Collected(Shape):
    question: str
