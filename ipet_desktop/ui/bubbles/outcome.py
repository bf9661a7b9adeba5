"""How an agent's turn ended, in a shape, a colour and a word."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ipet_desktop.attention.items import Kind
from ipet_desktop.ui.icons import Icon, draw_icon
from ipet_desktop.ui.panel import paper_of
from ipet_desktop.ui.text import draw_line, text_width
from ipet_desktop.ui.theme import colors, font

_ICONS: dict[Kind, Icon] = {Kind.FINISHED: "tick", Kind.FAILED: "alert"}


class Outcome(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("outcome")
        self._kind = Kind.FINISHED

    def set_kind(self, kind: Kind) -> None:
        self.setVisible(kind.ends_a_turn)
        if kind.ends_a_turn:
            self._kind = kind
            self.setAccessibleName(kind.label)
            self.setFixedSize(text_width(kind.label, 12, bold=True) + 32, 22)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        ink = colors().on_accent
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(paper_of(self._kind)[1]))
            painter.drawRoundedRect(self.rect(), 11, 11)
            draw_icon(painter, _ICONS[self._kind], QPointF(12, 11), ink)
            words = self.rect().adjusted(22, 0, 0, 0)
            draw_line(painter, words, self.accessibleName(), font(12, bold=True), ink)
