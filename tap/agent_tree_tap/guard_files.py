"""The file writes that the side-effect guard checks."""

import contextlib
import dbm
import os
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from .call_sites import wrap_attribute
from .guard import Guard, permit_side_effects
from .write_policy import PathArgument, resolve_path

_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND

# By audit event: the verb, and for each path that it changes the argument indexes of the path and its dir_fd.
_ENTRY_EVENTS: dict[str, tuple[str, list[tuple[int, int | None]]]] = {
    "os.mkdir": ("create", [(0, 2)]),
    "os.remove": ("delete", [(0, 1)]),
    "os.rmdir": ("delete", [(0, 1)]),
    "os.rename": ("rename", [(0, 2), (1, 3)]),
    "os.link": ("link", [(1, 3), (0, 2)]),
    "os.symlink": ("create", [(1, 2)]),
    "_winapi.CreateJunction": ("create", [(1, None)]),
}
# Operations that follow a symbolic link.
_CONTENT_EVENTS: dict[str, tuple[str, list[tuple[int, int | None]]]] = {
    "open": ("write", [(0, None)]),
    "os.truncate": ("truncate", [(0, None)]),
    "os.chmod": ("modify", [(0, 2)]),
    "os.chown": ("modify", [(0, 3)]),
    "os.utime": ("modify", [(0, 3)]),
    "os.chflags": ("modify", [(0, None)]),
    "os.setxattr": ("modify", [(0, None)]),
    "os.removexattr": ("modify", [(0, None)]),
    "_winapi.CopyFile2": ("write", [(1, None)]),
}
_PATH_EVENTS = _ENTRY_EVENTS | _CONTENT_EVENTS
AUDIT_EVENTS = {*_PATH_EVENTS, "sqlite3.connect"}


def _resolve_database(database: PathArgument) -> Path | None:
    """None for a database that is in memory or read-only."""
    name = "" if isinstance(database, int) else os.fsdecode(database)
    if name.startswith("file:"):
        uri = urlsplit(name)
        if parse_qs(uri.query).get("mode") in (["ro"], ["memory"]):
            return None
        name = unquote(uri.path)
    return None if name in ("", ":memory:") else resolve_path(name)


def check_audit_event(guard: Guard, event: str, args: tuple[Any, ...]) -> None:
    if (event == "open" and not args[2] & _WRITE_FLAGS) or not guard.is_enforced_for_caller():
        return
    if event == "sqlite3.connect":
        guard.check_write("write", _resolve_database(args[0]))
        return
    verb, indexes = _PATH_EVENTS[event]
    for path_index, dir_fd_index in indexes:
        dir_fd = None if dir_fd_index is None else args[dir_fd_index]
        path = resolve_path(args[path_index], dir_fd, follow=event in _CONTENT_EVENTS)
        # These operations fail with no effect, which `exist_ok=True` and `missing_ok=True` rely on.
        if path and verb in ("create", "delete") and os.path.lexists(path) == (verb == "create"):
            continue
        guard.check_write(verb, path)


def _guard_sqlite(guard: Guard) -> None:
    """SQLite writes in native code, so each statement is checked. Queries still work."""
    import sqlite3

    read_actions = {
        sqlite3.SQLITE_SELECT,
        sqlite3.SQLITE_READ,
        sqlite3.SQLITE_FUNCTION,
        sqlite3.SQLITE_RECURSIVE,
    }
    read_actions |= {sqlite3.SQLITE_TRANSACTION, sqlite3.SQLITE_SAVEPOINT, sqlite3.SQLITE_DETACH}

    def check_schema_write(connection: sqlite3.Connection, schema: str) -> None:
        for _, name, file in sqlite3.Cursor(connection).execute("pragma database_list").fetchall():
            if os.fsdecode(name) == schema:
                guard.check_write("write", _resolve_database(file))

    class GuardedConnection(sqlite3.Connection):
        """These methods write without a statement."""

        def backup(self, target: sqlite3.Connection, **options: Any) -> None:
            check_schema_write(target, "main")
            super().backup(target, **options)

        def blobopen(self, *args: Any, **options: Any) -> sqlite3.Blob:
            if not options.get("readonly"):
                check_schema_write(self, options.get("name", "main"))
            return super().blobopen(*args, **options)

    def connect_database(original: Any, database: PathArgument, *args: object, **options: object) -> object:
        paths = [_resolve_database(database)]

        def authorize_statement(
            action: int, name: str | None, value: str | None, schema: str | None, _: object
        ) -> int:
            if action == sqlite3.SQLITE_ATTACH:
                # `name` is None when the file is a bound parameter.
                paths.append(_resolve_database("?" if name is None else name))
                guard.check_write("attach", paths[-1])
            elif action == sqlite3.SQLITE_PRAGMA:
                if value is not None and name in ("user_version", "application_id"):
                    guard.check_write("write", paths[0])
            elif action not in read_actions and schema != "temp":
                for path in paths[:1] if schema == "main" else paths:
                    guard.check_write("write", path)
            return sqlite3.SQLITE_OK

        if paths[0] and not paths[0].exists():
            guard.check_write("create", paths[0])
        # `factory` is the fifth optional parameter.
        if not args[4:]:
            options.setdefault("factory", GuardedConnection)
        # A cached statement is not authorized again. `cached_statements` is the sixth optional parameter.
        with permit_side_effects():
            connection = original(database, *args, **options | ({} if args[5:] else {"cached_statements": 0}))
        connection.set_authorizer(authorize_statement)
        return connection

    for module in (sqlite3, sqlite3.dbapi2):
        wrap_attribute(module, "connect", connect_database)
        # A custom `factory` subclasses or calls this name, and so inherits the checks.
        vars(module)["Connection"] = GuardedConnection


def install(guard: Guard) -> None:
    """Covers the writes that raise no audit event."""

    def create_node(original: Any, path: PathArgument, *args: object, **options: Any) -> object:
        guard.check_write("create", resolve_path(path, options.get("dir_fd"), follow=False))
        return original(path, *args, **options)

    def open_dbm(original: Any, file: PathArgument, flag: str = "r", mode: int = 0o666) -> object:
        if not flag.startswith("r"):
            guard.check_write("write", resolve_path(file))
        return original(file, flag, mode)

    wrap_attribute(os, "mkfifo", create_node)
    wrap_attribute(os, "mknod", create_node)
    wrap_attribute(dbm, "open", open_dbm)
    # Python can be built without SQLite.
    with contextlib.suppress(ImportError):
        _guard_sqlite(guard)
