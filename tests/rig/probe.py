"""Starts the app with a read-only probe: `python probe.py SOCKET [ipet arguments]`.

A client sends one word, `widgets` or `paints`, and reads JSON. The probe tells tests where to click
and what is shown; input always comes from outside, through the X server.
"""

import json
import queue
import socket
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

from PySide6.QtCore import QEvent, QObject, QRect, QTimer, Signal, Slot
from PySide6.QtGui import Qt, QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QLabel, QMenu, QWidget


def shown_text(widget: QWidget) -> str:
    """The text as a person reads it: markup that a label interprets is gone."""
    if isinstance(widget, QLabel):
        guessed = widget.textFormat() == Qt.TextFormat.AutoText
        if widget.textFormat() == Qt.TextFormat.RichText or (
            guessed and Qt.mightBeRichText(widget.text())
        ):
            return QTextDocumentFragment.fromHtml(widget.text()).toPlainText()
    text = widget.property("plainText") or widget.property("text")
    return str(text or f"{widget.accessibleName()}\n{widget.accessibleDescription()}".strip())


def on_screen(widget: QWidget, area: QRect) -> list[int]:
    corner = widget.mapToGlobal(area.topLeft())
    values = (corner.x(), corner.y(), area.width(), area.height())
    return [round(value * widget.devicePixelRatioF()) for value in values]


def describe(widget: QWidget) -> Iterator[dict[str, Any]]:
    description = {
        "name": widget.objectName(),
        "kind": type(widget).__name__,
        "window": widget.window().windowTitle(),
        "is_window": widget.isWindow(),
        "rect": on_screen(widget, widget.rect()),
        "text": shown_text(widget),
        "enabled": widget.isEnabled(),
        "exposed": bool((handle := widget.window().windowHandle()) and handle.isExposed()),
        "focused": widget.hasFocus(),
    }
    yield description
    if isinstance(widget, QMenu):
        for action in widget.actions():
            if action.isVisible() and not action.isSeparator():
                yield description | {
                    "name": action.objectName(),
                    "kind": "QAction",
                    "is_window": False,
                    "rect": on_screen(widget, widget.actionGeometry(action)),
                    "text": action.text(),
                    "enabled": action.isEnabled(),
                }


class Probe(QObject):
    asked = Signal(str)

    def __init__(self, app: QApplication) -> None:
        super().__init__()
        self.answers: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._app = app
        self._paints: list[tuple[str, float]] = []
        self.moveToThread(app.thread())
        self.asked.connect(self._answer, Qt.ConnectionType.QueuedConnection)

    @Slot(str)
    def _answer(self, question: str) -> None:
        if question == "paints":
            # Filtering every event has a cost, so it starts with the first such question.
            self._app.installEventFilter(self)
            self.answers.put(list(self._paints))
        else:
            visible = [widget for widget in self._app.allWidgets() if widget.isVisible()]
            self.answers.put([entry for widget in visible for entry in describe(widget)])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and isinstance(watched, QWidget):
            title = watched.window().windowTitle()
            # The timer fires once the painting is done and has been sent to the display.
            QTimer.singleShot(0, lambda: self._paints.append((title, time.monotonic())))
        return False


def serve(listener: socket.socket) -> None:
    probe = None
    while True:
        connection, _ = listener.accept()
        question = connection.recv(64).decode()
        if probe is None and isinstance(app := QApplication.instance(), QApplication):
            probe = Probe(app)
        answer: object = []
        if probe is not None:
            probe.asked.emit(question)
            answer = probe.answers.get()
        with connection:
            connection.sendall(json.dumps(answer).encode())


def launch() -> None:
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(sys.argv.pop(1))
    listener.listen()
    threading.Thread(target=serve, args=[listener], daemon=True, name="probe").start()

    from ipet_desktop.__main__ import main

    sys.argv[0] = "ipet"
    main()


if __name__ == "__main__":
    launch()
