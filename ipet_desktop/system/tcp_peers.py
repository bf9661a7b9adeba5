"""Whose program is at the other end of a TCP connection within this machine."""

import contextlib
import ipaddress
import os
import struct
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import psutil

Address = tuple[str, int]
_LOOKS = 3  # Linux's table is no snapshot: it can skip a row while others come and go


def is_own(client: Address, server: Address) -> bool:
    """Whether a process of this user holds the client's end. False if that cannot be told."""
    ends = _plain(client), _plain(server)
    try:
        if sys.platform == "linux":
            owners = (uid for _look in range(_LOOKS) for uid in _owners_in_proc(ends))
            return next(owners, None) == os.geteuid()
        if sys.platform == "win32":
            return _by_connection_table(ends)
        return _by_own_processes(ends)
    except (OSError, psutil.Error):
        return False


def _owners_in_proc(ends: tuple[Address, Address]) -> Iterator[int]:
    port = f":{ends[0][1]:04X} "
    for table in ("tcp", "tcp6"):
        with contextlib.suppress(FileNotFoundError), Path("/proc/net", table).open() as rows:
            for fields in (row.split() for row in rows if port in row):
                is_held = fields[9] != "0"  # a socket that was closed has no inode, and says root
                if is_held and (_from_hex(fields[1]), _from_hex(fields[2])) == ends:
                    yield int(fields[7])


def _from_hex(text: str) -> Address:
    host, port = text.split(":")
    words = struct.iter_unpack(">I", bytes.fromhex(host))
    packed = b"".join(struct.pack("=I", word) for (word,) in words)
    return _plain((str(ipaddress.ip_address(packed)), int(port, 16)))


def _by_connection_table(ends: tuple[Address, Address]) -> bool:
    """Windows names each connection's process. One that has closed has none."""
    pids = [each.pid for each in _between(ends, psutil.net_connections("tcp")) if each.pid]
    return any(psutil.Process(pid).username() == psutil.Process().username() for pid in pids)


def _by_own_processes(ends: tuple[Address, Address]) -> bool:
    """macOS shows the whole table only to root. The newest process is the likeliest."""
    user = psutil.Process().username()
    for pid in reversed(psutil.pids()):
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(pid)
            if process.username() == user and _between(ends, process.net_connections("tcp")):
                return True
    return False


def _between(ends: tuple[Address, Address], connections: Iterable[Any]) -> list[Any]:
    return [c for c in connections if c.raddr and (_plain(c.laddr), _plain(c.raddr)) == ends]


def _plain(address: Address) -> Address:
    """An IPv6 socket, such as Java's, writes an IPv4 address in its own way."""
    host = ipaddress.ip_address(address[0])
    return str(getattr(host, "ipv4_mapped", None) or host), address[1]
