"""Determines what the result of each tool and hook call depends on, so that a re-run can detect changes."""

import contextlib
import functools
import inspect
import sys
from collections.abc import Iterable, Iterator
from types import FunctionType, MethodType
from typing import Any

from . import patch_targets
from .common import Fields, walk_subclasses
from .data_dependencies import DataDependencies
from .imports import disable_garbage_collection
from .link import Link
from .project_paths import ProjectPaths
from .source_index import SourceIndex
from .source_slice import SourceSlice


def _list_wrapped_objects(value: Any) -> Iterator[object]:
    """Yields the objects that `value` may wrap."""
    if isinstance(value, MethodType):
        yield from (value.__func__, type(value.__self__))
    elif isinstance(value, functools.partial):
        yield value.func
    elif isinstance(value, FunctionType):
        for cell in value.__closure__ or ():
            # A cell may be empty.
            with contextlib.suppress(ValueError):
                yield cell.cell_contents
    elif not isinstance(value, type):
        yield type(value)
    yield getattr(value, "__wrapped__", None)


def _add_class(source: SourceSlice, paths: ProjectPaths, class_object: type) -> None:
    for owner in class_object.__mro__:
        file = getattr(sys.modules.get(owner.__module__), "__file__", None)
        if file and paths.is_project_file(file):
            source.add_class(file, owner.__name__)
            return


def _add_callable(source: SourceSlice, paths: ProjectPaths, handler: Any) -> None:
    function = inspect.unwrap(handler)
    # The statement of a top-level function includes its decorators. Other callables are unwrapped.
    is_top_level = (
        isinstance(function, FunctionType)
        and function.__code__.co_qualname.isidentifier()
        and paths.is_project_file(function.__code__.co_filename)
    )
    pending = [function if is_top_level else handler]
    for value in pending:
        if isinstance(value, type):
            _add_class(source, paths, value)
        elif isinstance(value, FunctionType) and paths.is_project_file(value.__code__.co_filename):
            code = value.__code__
            source.add_function(code.co_filename, code.co_firstlineno, is_wrapped=value is not handler)
        pending += [
            inner
            for inner in _list_wrapped_objects(value)
            if callable(inner) and all(inner is not queued for queued in pending)
        ]


def create_slice(index: SourceIndex, callables: Iterable[Any]) -> SourceSlice | None:
    """Returns the slice for `callables` (functions or classes), or None if one cannot be analysed."""
    source = SourceSlice(index)
    try:
        with disable_garbage_collection():
            for handler in callables:
                _add_callable(source, index.paths, handler)
            _ = source.file_hashes
    except Exception:
        # The user's objects can raise anything when inspected, and that must not fail their run.
        return None
    return source


def _find_hook_classes(name: str) -> list[Any]:
    base = getattr(sys.modules.get(patch_targets.HOOK_MODULE), "Hook", None)
    return (
        [hook_class for hook_class in (base, *walk_subclasses(base)) if hook_class.__name__ == name]
        if base
        else []
    )


class CallDependencies:
    """The dependencies of one step. `code` is None when the source cannot be verified."""

    def __init__(self, source: SourceSlice | None, data: DataDependencies | None) -> None:
        self.code = source and source.file_hashes
        self._tracked = (source, data, data.start_call()) if source and data else None

    def end(self, *, was_executed: bool) -> Fields | None:
        if not self._tracked:
            return None
        source, data, call = self._tracked
        data.close_call(call)
        return {"code": self.code, "files": data.list_files(call, source)} if was_executed else None


class _DependencyTracker:
    def __init__(self, link: Link) -> None:
        self._paths = ProjectPaths(link.launch["root"])
        self._data = DataDependencies(self._paths, lambda path: link.send("fileWritten", path=path))
        self._index: SourceIndex | None = None
        self._functions: dict[str, list[Any]] = {}
        self._slices: dict[tuple[str, ...], SourceSlice | None] = {}

    def declare_tools(self, functions: dict[str, list[Any]]) -> None:
        self._index = self._index or SourceIndex(self._paths)
        for name, candidates in functions.items():
            if self._functions.get(name) != candidates:
                self._functions[name] = candidates
                self._slices.pop(("tool", name), None)

    def _get_slice(self, kind: str, names: list[str]) -> SourceSlice | None:
        if (key := (kind, *names)) not in self._slices:
            groups = [
                _find_hook_classes(name) if kind == "hook" else self._functions.get(name) for name in names
            ]
            callables = [handler for group in groups for handler in group or ()]
            self._slices[key] = create_slice(self._index, callables) if self._index and all(groups) else None
        return self._slices[key]

    def start_step(self, fields: Fields) -> CallDependencies:
        kind, name = fields["kind"], fields["name"]
        if kind == "hook":
            return CallDependencies(self._get_slice(kind, name.rpartition(".")[0].split(", ")), self._data)
        if kind == "approval" or fields.get("origin") == "python":
            return CallDependencies(self._get_slice("tool", [name]), self._data if kind == "tool" else None)
        return CallDependencies(None, None)


_tracker: _DependencyTracker | None = None


def install(link: Link) -> None:
    """Must precede the user's code, whose top level may read files."""
    global _tracker
    _tracker = _DependencyTracker(link)


def declare_tools(functions: dict[str, list[Any]]) -> None:
    """Registers the `functions` of a tree's tools, by tool name, when its root starts."""
    if _tracker:
        _tracker.declare_tools(functions)


def start_step(fields: Fields) -> CallDependencies:
    return _tracker.start_step(fields) if _tracker else CallDependencies(None, None)
