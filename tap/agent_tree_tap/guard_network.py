"""The network traffic that the side-effect guard checks."""

import asyncio
import contextlib
import socket
import ssl
from asyncio.proactor_events import _ProactorBaseWritePipeTransport
from typing import Any
from weakref import WeakSet

from .call_sites import wrap_attribute
from .guard import Guard, permit_side_effects
from .write_policy import resolve_path

_DNS_LOOKUP_EVENTS = (
    "socket.getaddrinfo",
    "socket.gethostbyname",
    "socket.gethostbyaddr",
    "socket.getnameinfo",
)
AUDIT_EVENTS = {*_DNS_LOOKUP_EVENTS, "socket.connect", "socket.sendto", "socket.sendmsg", "socket.bind"}

_paired_sockets = WeakSet[socket.socket]()


def _format_address(address: object) -> str:
    parts = address[:2] if isinstance(address, tuple) else (address,)
    return ":".join(
        part.decode(errors="replace") if isinstance(part, bytes) else str(part) for part in parts if part
    )


def _check_send(guard: Guard, connection: socket.socket) -> None:
    """A connection may be older than the guard, as in a pool that keeps it alive."""
    # Without a peer, the call fails by itself.
    peer = None
    with contextlib.suppress(OSError):
        peer = connection.getpeername()
    # The ends of a Unix socket pair have no names.
    if connection not in _paired_sockets and peer is not None and (peer or connection.getsockname()):
        guard.check_operation(f"send data to {_format_address(peer) or 'a client'}")


def check_audit_event(guard: Guard, event: str, args: tuple[Any, ...]) -> None:
    if event in _DNS_LOOKUP_EVENTS:
        # This lookup sends nothing, and debugpy makes it at a `breakpoint()`.
        if args[0] and args[0] != "localhost":
            address = args[:2] if event == "socket.getaddrinfo" else args[0]
            guard.check_operation(f"connect to {_format_address(address)}")
    elif event == "socket.bind":
        if isinstance(args[1], str):
            guard.check_write("create", resolve_path(args[1].lstrip("\0"), follow=False))
    elif args[1] is not None:
        verb = "connect" if event == "socket.connect" else "send data"
        guard.check_operation(f"{verb} to {_format_address(args[1])}")


def install(guard: Guard) -> None:
    """Covers the traffic that raises no audit event."""

    def create_pair(original: Any, /, *args: object, **options: object) -> object:
        # Every event loop needs a pair, which on Windows is a TCP connection to the process itself.
        with permit_side_effects():
            pair = original(*args, **options)
        _paired_sockets.update(pair)
        return pair

    def send_data(original: Any, connection: socket.socket, /, *args: object, **options: object) -> object:
        _check_send(guard, connection)
        return original(connection, *args, **options)

    def connect_socket(original: Any, loop: object, connection: object, address: object) -> object:
        guard.check_operation(f"connect to {_format_address(address)}")
        return original(loop, connection, address)

    def write_transport(original: Any, transport: asyncio.WriteTransport, data: object) -> object:
        if connection := transport.get_extra_info("socket"):
            _check_send(guard, connection._sock)
        return original(transport, data)

    wrap_attribute(socket, "socketpair", create_pair)
    for name in ("send", "sendall", "sendmsg", "sendfile"):
        wrap_attribute(socket.socket, name, send_data)
    for name in ("send", "write"):
        wrap_attribute(ssl.SSLSocket, name, send_data)
    # The event loop of Windows calls none of the socket's methods.
    wrap_attribute(asyncio.proactor_events.BaseProactorEventLoop, "sock_connect", connect_socket)
    wrap_attribute(_ProactorBaseWritePipeTransport, "write", write_transport)
