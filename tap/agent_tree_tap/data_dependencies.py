"""Attributes the files that the process reads to the tool and hook calls that depend on them."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field

from .file_access import FileAccessMonitor, FileRead
from .project_paths import ProjectPaths
from .source_slice import SourceSlice

# File times come from a clock that lags by up to one tick.
_FILE_CLOCK_TICK_NS = 10_000_000
# src/run/dependencies/file-hasher.ts computes every other hash.
_UNKNOWN_HASH = "unknown"
_PRESENT_HASH = "present"


@dataclass(eq=False)
class TrackedCall:
    start_time_ns: int = field(default_factory=time.time_ns)
    thread: int = field(default_factory=threading.get_ident)
    reads: set[FileRead] = field(default_factory=set)


# A tool may run an agent, whose calls are then inside it.
_enclosing_calls: ContextVar[tuple[TrackedCall, ...]] = ContextVar("enclosing_calls", default=())


class DataDependencies:
    def __init__(self, paths: ProjectPaths, report_write: Callable[[str], None]) -> None:
        self._paths = paths
        self._report_write = report_write
        self._written_paths: set[str] = set()
        self._open_calls: set[TrackedCall] = set()
        self._call_intervals: list[tuple[int, int]] = []
        self._reads: list[FileRead] = []
        self._modification_times: dict[FileRead, int] = {}
        # For each slice, how many of `_reads` were examined, and those among them that it retains.
        self._retained_reads: dict[SourceSlice, tuple[int, list[FileRead]]] = {}
        FileAccessMonitor(paths, self._record_read, self._record_write).install()

    def _get_modification_time(self, path: str) -> int:
        with contextlib.suppress(OSError):
            return os.stat(os.path.join(self._paths.root, path)).st_mtime_ns
        return 0

    def _record_write(self, path: str) -> None:
        if path not in self._written_paths:
            self._written_paths.add(path)
            self._report_write(path)

    def _record_read(self, read: FileRead) -> None:
        calls = self._open_calls.intersection(_enclosing_calls.get())
        # A thread that a tool starts does not inherit its context.
        for call in calls or [
            open_call for open_call in self._open_calls.copy() if open_call.thread != threading.get_ident()
        ]:
            call.reads.add(read)
        is_new = read not in self._modification_times
        self._modification_times[read] = self._get_modification_time(read.path)
        if is_new and read.stack and read.kind != "module":
            self._reads.append(read)

    def start_call(self) -> TrackedCall:
        call = TrackedCall()
        _enclosing_calls.set((*self._open_calls.intersection(_enclosing_calls.get()), call))
        self._open_calls.add(call)
        return call

    def close_call(self, call: TrackedCall) -> None:
        self._open_calls.discard(call)

    def list_files(self, call: TrackedCall, source: SourceSlice) -> dict[str, str]:
        """The files that `call` depends on, each with an empty hash if its content is to be hashed."""
        self._call_intervals.append((call.start_time_ns - _FILE_CLOCK_TICK_NS, time.time_ns()))
        files: dict[str, str] = {}
        present_files: dict[str, str] = {}
        for read in (*self._find_retained_reads(source), *call.reads):
            modification_time = self._get_modification_time(read.path)
            if self._was_written_natively(read, modification_time):
                self._record_write(read.path)
            if read.kind == "presence":
                present_files[read.path] = _PRESENT_HASH
                continue
            is_modified = modification_time != self._modification_times.get(read, modification_time)
            for path in self._list_paths(read, source):
                files[path] = files.get(path) or (_UNKNOWN_HASH if is_modified else "")
        files = present_files | files
        return {path: files[path] for path in sorted(files) if path not in self._written_paths}

    def _list_paths(self, read: FileRead, source: SourceSlice) -> Iterator[str]:
        """A module that the source does not name counts as data, with the modules that it imports."""
        if read.kind in ("data", "database"):
            yield read.path
        else:
            yield from source.list_unnamed_modules(read.path, is_dynamic=read.kind == "dynamicModule")

    def _find_retained_reads(self, source: SourceSlice) -> list[FileRead]:
        examined_count, retained = self._retained_reads.get(source, (0, []))
        reads = self._reads[examined_count:]
        retained += [read for read in reads if source.retains_read(read.stack)]
        self._retained_reads[source] = (examined_count + len(reads), retained)
        return retained

    def _was_written_natively(self, read: FileRead, modification_time: int) -> bool:
        """SQLite and subprocesses write without an audit event."""
        if read.path.endswith("/"):
            return False
        if read.kind == "database":
            with contextlib.suppress(OSError):
                log = os.stat(os.path.join(self._paths.root, f"{read.path}-wal"))
                modification_time = max(modification_time, log.st_mtime_ns if log.st_size else 0)
        if not self._paths.start_time_ns < modification_time <= time.time_ns():
            return False
        intervals = self._call_intervals
        return read.kind == "database" or any(start <= modification_time <= end for start, end in intervals)
