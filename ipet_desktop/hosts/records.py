"""Reading the files in which hosts record their own state. They are hints, and may be anything."""

from pathlib import Path

_TAIL_BYTES = 256 * 1024


def tail(file: Path) -> bytes:
    """The end of a file; nothing if it cannot be read."""
    try:
        if not file.is_file():  # opening a pipe would wait
            return b""
        with file.open("rb") as stream:
            stream.seek(max(0, file.stat().st_size - _TAIL_BYTES))
            return stream.read(_TAIL_BYTES)
    except (OSError, ValueError):
        return b""
