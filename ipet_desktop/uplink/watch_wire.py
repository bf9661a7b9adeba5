"""What a gateway and a pet tell each other about watches."""

import hashlib

from pydantic import Field

from ipet_desktop.core.away_settings import PhoneSettings
from ipet_desktop.core.validation import Model, Name
from ipet_desktop.watches.records import Delivery, Event, Made, News

NEWS, DIGEST, WITHDRAWAL, CHANGE = "watch_news", "watch_digest", "watch_withdrawal", "watch_change"
OUTCOMES_PATH, PHONE_PATH = "/v1/watches/outcomes", "/v1/watches/phone"
MADE, DECISION_PATH = "watch_made", "/v1/watches/decision"
# A route of its own, so that a gateway which cannot tell guests apart refuses them.
GUEST_PATH = "/v1/watches/guest"
SOURCE_HEADER = "iPet-Device-Key"  # of the device that turns the phone on
MOST_OUTCOMES = 500


class Batch(Model):
    news: list[News]


class Digest(Model):
    item_id: str
    count: int
    newest: list[News]  # as many as one event has room for


class Withdrawal(Model):
    item_ids: list[str]


class Undecided(Model):
    made: list[Made]


class Decision(Model):
    ids: list[Name] = Field(max_length=MOST_OUTCOMES)
    keep: bool


class ItemOutcome(Model):
    item_id: Name
    delivery: Delivery
    reason: str = Field(max_length=500)


class Outcomes(Model):
    items: list[ItemOutcome] = Field(max_length=MOST_OUTCOMES)


class PhoneUpdate(Model):
    """With only its key, a pet asks whether the gateway's copy is its own."""

    key: Name
    digest: str = Field("", max_length=64)  # claims a copy of unknown source that has the same
    settings: PhoneSettings | None = None


def phone_json(settings: PhoneSettings) -> dict[str, object]:
    return settings.model_dump(exclude={"approvals"})


def phone_digest(key: str, settings: PhoneSettings) -> str:
    return hashlib.sha256(repr((key, phone_json(settings))).encode()).hexdigest()


def item_id_of(event: Event, *more: object) -> str:
    """The same however often it is sent, so that an inbox takes it only once."""
    return hashlib.sha256(repr((event.watch_id, event.id, *more)).encode()).hexdigest()[:10]
