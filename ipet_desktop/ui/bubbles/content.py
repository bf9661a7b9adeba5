"""What a bubble shows of an item, and where each part of it goes."""

from PySide6.QtCore import (
    QRect,
    QSize,
)
from PySide6.QtWidgets import QWidget

from ipet_desktop.attention.items import Item, Kind
from ipet_desktop.attention.unmarked import on_screen
from ipet_desktop.core.i18n import _, ngettext
from ipet_desktop.ui.bubbles.digest import DigestRows
from ipet_desktop.ui.bubbles.link import LinkFoot, without_links
from ipet_desktop.ui.bubbles.outcome import Outcome
from ipet_desktop.ui.bubbles.reply import ReplyFoot
from ipet_desktop.ui.buttons import CopyButton, IconButton
from ipet_desktop.ui.placement import GAP, Placement, place, touches
from ipet_desktop.ui.sender import SenderChip, SessionLink
from ipet_desktop.ui.text import PlainLabel, lines_of, one_line
from ipet_desktop.ui.theme import font

_SHOWN_CHARS = 600
_SHOWN_LINES = 6
_FEWEST_LINES = 3
_TEXT_WIDTH = 300
_PADDING = 14
_HEADER = 24
_COUNT_WIDTH = 28


class Content:
    def __init__(self, bubble: QWidget) -> None:
        self._body = QSize()  # with all `_lines` of `_start` shown
        self._start = ""
        self._lines = 0
        self._is_digest = False
        self._sender = SenderChip(bubble)
        self._outcome = Outcome(bubble)
        self.session = SessionLink(bubble)
        self.reply = ReplyFoot(bubble)
        self.link = LinkFoot(bubble)
        self._text = PlainLabel(bubble)
        self._text.setObjectName("text")
        self._rows = DigestRows(bubble)
        self._count = PlainLabel(bubble, pixels=12, muted=True)
        self._count.setObjectName("waiting")
        self._copy = CopyButton(bubble)
        self.close = IconButton("close", "close", bubble)

    def fill(self, item: Item) -> None:
        self._sender.set_item(item)
        self._outcome.set_kind(item.kind)
        self.session.set_item(item)
        self.link.set_link(item.link)
        self._copy.payload = item.text
        self._copy.retranslate()
        self.close.describe(_("Close"))
        self._start = _start_of(item)
        self._text.set_text(self._start, _TEXT_WIDTH, _SHOWN_LINES)
        self._lines = self._text.height() // self._text.line_height
        self._is_digest = item.kind is Kind.DIGEST
        self._rows.set_item(item)
        self._text.setHidden(bool(item.rows))
        self._lay_out(item)

    def fit(self, anchor: QRect, area: QRect, avoid: QRect) -> Placement:
        """Squeezed by the cards, a bubble gives up some lines sooner than leave the pet's side.

        Not a digest, whose rows are all that is shown of the messages behind it.
        """
        line = self._text.line_height
        can_spare = 0 if self._is_digest else max(0, self._lines - _FEWEST_LINES)
        for spared in (*range(can_spare + 1), 0):
            placement = place(self._body - QSize(0, spared * line), anchor, area, avoid)
            if touches(placement, anchor):
                break
        if self._text.height() != (self._lines - spared) * line:
            self._text.set_text(self._start, self._text.width(), self._lines - spared)
        self.reply.move(self._text.x(), self._text.geometry().bottom() + 9)
        self.link.move(self._text.x(), self._text.geometry().bottom() + 6)
        return placement

    def show_count(self, count: int) -> None:
        self._count.set_text(f"+{count}" if count else "", _COUNT_WIDTH)
        label = ngettext("{count} more message", "{count} more messages", count).format(count=count)
        self._count.setAccessibleName(label)
        self._count.setToolTip(label)

    def _lay_out(self, item: Item) -> None:
        controls = _COUNT_WIDTH + 2 * _HEADER - 6
        header_width = self._sender.sizeHint().width() + controls
        session = self.session.sizeHint().width() if item.in_session else 0
        outcome = self._outcome.width() if item.kind.ends_a_turn else 0
        link = 0 if self.link.isHidden() else self.link.sizeHint().width()
        needs = max(self._text.text_width(), header_width, session, outcome, link)
        width = _TEXT_WIDTH if item.can_reply else min(needs, _TEXT_WIDTH)
        width = self._rows.width() if item.rows else width
        left, top = GAP + _PADDING, GAP + 9
        self._sender.setGeometry(left, top, width - controls, _HEADER)
        self._count.move(left + width - controls + 3, top + 4)
        self._copy.move(left + width - controls + _COUNT_WIDTH, top)
        self.close.move(self._copy.x() + _HEADER, top)
        self._text.setFixedWidth(width)
        top += _HEADER + 3
        if session:
            self.session.setGeometry(left, top - 4, min(session, width), 20)
            top += 23
        if outcome:
            self._outcome.move(left, top)
            top += self._outcome.height() + 6
        self._text.move(left, top)
        self.reply.setFixedWidth(width)
        foot = self.reply.height() + 7 if item.can_reply else 0
        if link:
            self.link.resize(min(link, width), 20)
            foot = self.link.height() + 3
        self._rows.move(left, top)
        bottom = (self._rows if item.rows else self._text).geometry().bottom()
        self._body = QSize(width + 2 * _PADDING, bottom + foot + 13 - GAP)


def _start_of(item: Item) -> str:
    text = (without_links(item.text) if item.kind is Kind.HIT else on_screen(item)).strip()
    if item.kind is Kind.DIGEST:
        # A little short of the width, so that rounding never wraps a row.
        return "\n".join(one_line(row, font(), _TEXT_WIDTH - 2) for row in lines_of(text))
    return text if len(text) <= _SHOWN_CHARS else text[:_SHOWN_CHARS] + "…"
