"""JSON lines to and from Agent Tree, over a socket file or a named pipe."""

import contextlib
import io
import json
import os
import socket
import sys
import threading
from collections.abc import Iterator

from . import generated_ids
from .common import Fields

# Twice the size limit of one value in a run file, and well below JavaScript's maximum string length.
_MAX_MESSAGE_MEGABYTES = 128


def _open_connection(address: str) -> io.RawIOBase:
    if sys.platform == "win32":
        return open(address, "r+b", buffering=0)
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        # As a file, because the side-effect guard checks what is sent through a socket.
        return open(connection.detach(), "r+b", buffering=0)


def _encode_message(message: Fields) -> bytes:
    try:
        text = json.dumps(message, separators=(",", ":"), allow_nan=False, default=repr)
    except ValueError:
        text = json.dumps(json.loads(json.dumps(message, default=repr), parse_constant=str))
    if len(text) > _MAX_MESSAGE_MEGABYTES * 2**20:
        text = json.dumps({"type": "tooLarge", "megabytes": _MAX_MESSAGE_MEGABYTES})
    return text.encode() + b"\n"


class Channel:
    """One connection each way, because on Windows a blocked read also blocks writes to the same pipe."""

    def __init__(self, address: str) -> None:
        self._owner_pid = os.getpid()
        self._lock = threading.Lock()
        self._outgoing = io.BufferedWriter(_open_connection(address))
        self._incoming = io.BufferedReader(_open_connection(address))

    def send(self, message: Fields) -> None:
        if os.getpid() != self._owner_pid:
            return  # Writes from a forked child would interleave with the parent's.
        line = _encode_message(message)
        with self._lock, contextlib.suppress(OSError):
            if ids := generated_ids.take_unreported_ids(line):
                self._outgoing.write(_encode_message({"type": "freshIds", "ids": ids}))
            self._outgoing.write(line)
            self._outgoing.flush()

    def receive_lines(self) -> Iterator[bytes]:
        """Yields lines until the peer disconnects. A truncated last line is dropped."""
        with contextlib.suppress(OSError, ValueError):
            yield from (line for line in self._incoming if line.endswith(b"\n"))
