"""Reports which of the project's files the process reads and writes."""

import contextlib
import functools
import importlib
import itertools
import os
import pathlib
import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any, Literal, NamedTuple

from .audit_hooks import add_audit_hook
from .project_paths import ProjectPaths
from .source_index import SourceIndex
from .source_slice import Position

_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# Modules that read source files or package metadata, not a tool's data.
_SOURCE_READERS = (
    "importlib._bootstrap",
    "importlib.metadata",
    "zipimport",
    "linecache",
    "runpy",
    SourceIndex.__module__,
)
# Saved before `install` patches `os.path.isfile`.
_is_file = os.path.isfile
_DYNAMIC_IMPORTS = {"import_module", "__import__", "exec_module", "run_module", "run_path"}

type ReadKind = Literal["data", "database", "presence", "module", "dynamicModule"]


class FileRead(NamedTuple):
    # From the project's root. The path of a directory's listing ends with `/`.
    path: str
    kind: ReadKind
    # The frames of the project's own code, innermost first.
    stack: tuple[Position, ...]


def _get_position(frame: FrameType) -> Position:
    code = frame.f_code
    line, _, column, _ = next(itertools.islice(code.co_positions(), max(frame.f_lasti, 0) // 2, None))
    return Position(os.path.abspath(code.co_filename), line or 0, column or 0, code.co_name == "<module>")


def _walk_frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


class FileAccessMonitor:
    def __init__(
        self, paths: ProjectPaths, on_read: Callable[[FileRead], None], on_write: Callable[[str], None]
    ) -> None:
        self._paths = paths
        self._on_read = on_read
        self._on_write = on_write
        self._is_project_file = functools.cache(paths.is_project_file)

    def install(self) -> None:
        handlers: dict[str, Callable[..., None]] = {
            "open": self._record_open,
            "os.listdir": self._record_directory_read,
            "os.scandir": self._record_directory_read,
            "os.mkdir": self._record_directory_creation,
            "os.remove": self._record_entry_change,
            "os.rename": self._record_rename,
            "sqlite3.connect": lambda file: self._record_read(_strip_sqlite_uri(file), "database"),
            "subprocess.Popen": lambda _, arguments, cwd, _env: self._record_command(arguments, cwd),
            "os.system": self._record_command,
            "exec": self._record_exec,
        }

        def handle_audit_event(event: str, arguments: tuple[object, ...]) -> None:
            if event in handlers:
                # An exception here would fail the user's own operation.
                with contextlib.suppress(OSError, ValueError, TypeError):
                    handlers[event](*arguments)

        add_audit_hook(handle_audit_event)
        # These functions raise no audit event.
        self._observe_calls(importlib, "import_module", self._record_import)
        for owner, name in itertools.chain(
            itertools.product([os.path], ["exists", "isfile", "isdir"]),
            itertools.product([pathlib.Path], ["exists", "is_file", "is_dir"]),
        ):
            self._observe_calls(owner, name, self._record_existence_check)
        for owner, name in itertools.chain(
            itertools.product([os.path], ["getsize", "getmtime"]),
            itertools.product([os, pathlib.Path], ["stat"]),
        ):
            self._observe_calls(owner, name, self._record_metadata_read)

    @staticmethod
    def _observe_calls(owner: object, name: str, observer: Callable[[Any, Any], None]) -> None:
        original = getattr(owner, name)

        @functools.wraps(original)
        def call_and_observe(*arguments: object, **options: object) -> object:
            result = None
            try:
                result = original(*arguments, **options)
                return result
            finally:
                # With `dir_fd`, the path is not relative to the working directory.
                if options.get("dir_fd") is None:
                    with contextlib.suppress(OSError, ValueError, TypeError):
                        observer(arguments[0] if arguments else options.get("path"), result)

        setattr(owner, name, call_and_observe)
        # `shutil` looks up `os.stat` in these sets.
        for functions in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if original in functions:
                functions.add(call_and_observe)

    def _record_open(self, file: Any, _mode: object, flags: int) -> None:
        if flags & _WRITE_FLAGS:
            self._record_write(file)
        else:
            self._record_read(file, "data")

    def _record_entry_change(self, file: Any, directory_descriptor: int) -> None:
        # With a descriptor, as in `shutil.rmtree`, `file` is not relative to the working directory.
        if directory_descriptor < 0:
            self._record_write(file)

    def _record_directory_creation(self, directory: Any, _mode: int, directory_descriptor: int) -> None:
        if not os.path.lexists(directory):
            self._record_entry_change(directory, directory_descriptor)

    def _record_rename(self, source: Any, target: Any, *directory_descriptors: int) -> None:
        for file, descriptor in zip((source, target), directory_descriptors, strict=True):
            self._record_entry_change(file, descriptor)

    def _record_directory_read(self, directory: Any) -> None:
        self._record_read(directory or ".", "data", suffix="/")

    def _record_existence_check(self, file: Any, exists: bool) -> None:
        # Libraries probe for arbitrary text, so only the project's own tests count.
        if not self._is_project_file(sys._getframe(2).f_code.co_filename):
            return
        self._record_read(file, "presence" if exists or _is_file(file) else "data")

    def _record_metadata_read(self, file: Any, metadata: object) -> None:
        """A file's content stands for its metadata, because timestamps differ between checkouts."""
        if self._is_project_file(sys._getframe(2).f_code.co_filename):
            self._record_read(file, "data" if metadata is None or _is_file(file) else "presence")

    def _record_import(self, _name: object, module: object) -> None:
        self._record_read(getattr(module, "__file__", None), "module")

    def _record_exec(self, code: Any) -> None:
        if getattr(code, "co_name", None) == "<module>":
            self._record_read(code.co_filename, "module")

    def _record_command(self, command: Any, directory: Any = None) -> None:
        """What another process reads cannot be observed, but the files on its command line are known."""
        for argument in map(os.fsdecode, command if isinstance(command, list | tuple) else [command]):
            for token in {argument, *argument.split()}:
                if _is_file(file := os.path.join(directory or "", token.strip("'\""))):
                    self._record_read(file, "data")

    def _get_relative_path(self, file: Any) -> str | None:
        is_path = isinstance(file, str | bytes | os.PathLike)
        return self._paths.get_relative_path(os.fsdecode(file)) if is_path else None

    def _record_write(self, file: Any) -> None:
        if path := self._get_relative_path(file):
            self._on_write(path)

    def _record_read(self, file: Any, kind: ReadKind, suffix: str = "") -> None:
        # The root always exists, so only its listing is a dependency.
        if (path := self._get_relative_path(file)) is None or path + suffix == ".":
            return
        stack: list[Position] = []
        for frame in _walk_frames():
            module_name = str(frame.f_globals.get("__name__"))
            if self._is_project_file(frame.f_code.co_filename):
                if kind == "module" and not stack and _DYNAMIC_IMPORTS.intersection(frame.f_code.co_names):
                    kind = "dynamicModule"
                stack.append(_get_position(frame))
            elif not stack and kind == "data" and module_name.startswith(_SOURCE_READERS):
                return
            # Frames above the event loop or an import are unrelated to this read.
            if module_name == "asyncio.events" or (stack and stack[-1].is_top_level):
                break
        self._on_read(FileRead(path + suffix, kind, tuple(stack)))


def _strip_sqlite_uri(database: Any) -> str | None:
    name = os.fsdecode(database)
    path = name.removeprefix("file:").partition("?")[0] if name.startswith("file:") else name
    return None if path in ("", ":memory:") else path
