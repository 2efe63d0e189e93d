"""Runs callbacks when the SDK is imported, which preserves the user's import order."""

import atexit
import contextlib
import gc
import importlib.util
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


@contextlib.contextmanager
def suppress_deprecation_warnings() -> Iterator[None]:
    """Hides the deprecation warnings of the SDK's dependencies, which would start every run's output."""
    show_warning = warnings.showwarning

    def show_other_warnings(message: Any, category: type[Warning], *location: Any) -> None:
        if not issubclass(category, DeprecationWarning):
            show_warning(message, category, *location)

    # Not `catch_warnings`, which would also undo the filters that the SDK sets.
    vars(warnings)["showwarning"] = show_other_warnings
    try:
        yield
    finally:
        if vars(warnings)["showwarning"] is show_other_warnings:
            warnings.showwarning = show_warning


@contextlib.contextmanager
def disable_garbage_collection() -> Iterator[None]:
    """Importing the SDK creates little garbage, but collection takes a sixth of the import time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            # No collection scans the SDK's objects until exit, when finalizers must run as usual.
            gc.freeze()
            atexit.register(gc.unfreeze)
            gc.enable()


class ImportWatcher:
    """A finder that runs each action once its module is loaded and no `mistralai` import is in progress."""

    def __init__(self, actions: dict[str, Callable[[ModuleType], None]]) -> None:
        self._actions = actions
        self._is_finding = False
        self._import_depth = 0

    def install(self) -> None:
        sys.meta_path.insert(0, self)
        self._run_ready_actions()

    def find_spec(
        self, name: str, _path: Sequence[str] | None, _target: ModuleType | None = None, /
    ) -> ModuleSpec | None:
        # Nested imports finish before the outermost one, so only that one is wrapped.
        if self._is_finding or self._import_depth or not self._actions or not name.startswith("mistralai."):
            return None
        self._is_finding = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._is_finding = False
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module
            vars(spec.loader)["exec_module"] = lambda module: self._execute_module(execute, module)
        return spec

    def _execute_module(self, execute: Callable[[ModuleType], None], module: ModuleType) -> None:
        self._import_depth += 1
        try:
            with suppress_deprecation_warnings(), disable_garbage_collection():
                execute(module)
                self._run_ready_actions()
        finally:
            self._import_depth -= 1

    def _run_ready_actions(self) -> None:
        for name in [name for name in self._actions if name in sys.modules]:
            self._actions.pop(name)(sys.modules[name])
