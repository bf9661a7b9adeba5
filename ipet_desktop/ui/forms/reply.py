"""Where the person types an answer or a message."""

from PySide6.QtCore import Signal
from PySide6.QtGui import (
    QGuiApplication,
    QInputMethodEvent,
)
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QWidget

from ipet_desktop.core.i18n import _
from ipet_desktop.core.limits import TEXT_CHARS
from ipet_desktop.ui.buttons import IconButton
from ipet_desktop.ui.theme import font


class ReplyField(QLineEdit):
    def __init__(self, name: str = "reply") -> None:
        super().__init__()
        self.setObjectName(name)
        self.setFont(font(14))
        self.setMaxLength(TEXT_CHARS)
        self.setFixedHeight(36)
        self.composing = False  # an input method is still building a word

    def retranslate(self, *, has_options: bool) -> None:
        self.setPlaceholderText(_("Or type an answer…") if has_options else _("Type an answer…"))
        self.setAccessibleName(_("Your answer"))

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self.composing = bool(event.preeditString())
        super().inputMethodEvent(event)


class ReplyRow(QHBoxLayout):
    """A text field, and the button that sends it."""

    sent = Signal(str)

    def __init__(self, draft: str) -> None:
        super().__init__()
        self.field, self.button = ReplyField(), IconButton("send", "send", size=34)
        self.button.clicked.connect(self._send_clicked)
        self.field.textChanged.connect(self._draft_changed)
        self.field.setText(draft)
        self.setSpacing(6)
        self.addWidget(self.field)
        self.addWidget(self.button)

    def retranslate(self, *, has_options: bool) -> None:
        self.field.retranslate(has_options=has_options)
        self.button.describe(_("Send"))

    def address(self, agent: str, *, copies: bool) -> None:
        words = _("Type a reply to copy…") if copies else _("Reply to {agent}…").format(agent=agent)
        self.field.setPlaceholderText(words)
        self.field.setAccessibleName(words)
        self.button.glyph = "copy" if copies else "send"
        self.button.describe(_("Copy and go to terminal") if copies else _("Send"))

    def send(self) -> None:
        if not self.field.composing and (answer := self.field.text().strip()):
            self.sent.emit(answer)

    def _send_clicked(self) -> None:
        QGuiApplication.inputMethod().commit()
        self.send()

    def _draft_changed(self, draft: str) -> None:
        self.button.filled = bool(draft.strip())
        self.button.update()


class MessageRow(QWidget):
    """For the person's next message to an agent."""

    sent = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._row = ReplyRow("")
        self._row.setContentsMargins(0, 0, 0, 0)
        self.setLayout(self._row)
        self.field = self._row.field
        self.field.returnPressed.connect(self._row.send)
        self._row.sent.connect(self.sent)

    def address(self, agent: str, *, copies: bool = False) -> None:
        self._row.address(agent, copies=copies)

    def prompt(self, words: str) -> None:
        self._row.retranslate(has_options=False)
        self.field.setPlaceholderText(words)
        self.field.setAccessibleName(words)
