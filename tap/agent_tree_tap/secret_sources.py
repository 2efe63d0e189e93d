"""Reports the values that the program loads, before it can print or send them.

Agent Tree decides which of them are secrets, in src/trace/masking/secrets.ts.
"""

import contextlib
import functools
import importlib.util
import linecache
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any

# Takes the source, as in `SECRET_SOURCES` of secret-store.ts, and the values by name.
type Report = Callable[[str, dict[str, str]], object]

_MAX_DEPTH = 6
_MAX_VALUE_LENGTH = 2**20
_ASSIGNMENT = re.compile(r"""(\w+)["']?\s*(?::\s*[\w.]+\s*)?[=:]\s*(?:\w+\.)?Secret""")


def _list_strings(name: str, value: object, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Each string in nested mappings, lists and Pydantic models, with its dotted path."""
    if isinstance(value, str | bytes):
        yield name, os.fsdecode(value)
    elif depth < _MAX_DEPTH:
        items: Any = ()
        if isinstance(value, Mapping):
            items = value.items()
        elif isinstance(value, list | tuple):
            items = enumerate(value, 1)
        elif hasattr(type(value), "model_fields"):
            items = vars(value).items()
        for key, item in items:
            yield from _list_strings(f"{name}.{key}", item, depth + 1)


def _find_secret_name(value: str, frame: FrameType | None) -> str:
    """The field that Pydantic is validating, or else the variable that the calling line assigns."""
    while frame is not None and frame.f_globals.get("__name__", "").partition(".")[0] == "pydantic":
        variables = frame.f_locals
        model = variables.get("cls") or type(variables.get("self"))
        for name, text in _list_strings(model.__name__, variables.get("data", variables.get("obj"))):
            if text == value:
                return name
        frame = frame.f_back
    line = linecache.getline(frame.f_code.co_filename, frame.f_lineno) if frame else ""
    assignment = _ASSIGNMENT.search(line)
    return f"SecretStr.{assignment[1]}" if assignment else "SecretStr"


def _observe_calls(owner: Any, name: str, observe: Callable[..., object]) -> None:
    """Calls `observe` with the result and the positional arguments of each call that returns."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def call_and_observe(*arguments: object, **keywords: object) -> object:
        result = original(*arguments, **keywords)
        # An object that cannot be inspected must not fail the user's call.
        with contextlib.suppress(Exception):
            observe(result, *arguments)
        return result

    setattr(owner, name, call_and_observe)


class _SecretObserver:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._reported: dict[tuple[str, str], str] = {}
        self._secret_values: set[str] = set()

    def report_changes(self, source: str, values: Mapping[str, str | None]) -> None:
        changed = {
            name: value
            for name, value in values.items()
            if value and len(value) <= _MAX_VALUE_LENGTH and self._reported.get((source, name)) != value
        }
        if changed:
            self._report(source, changed)
            self._reported.update({(source, name): value for name, value in changed.items()})

    def observe_variable(self, _result: None, name: str | bytes, value: str | bytes) -> None:
        self.report_changes("environment", {os.fsdecode(name): os.fsdecode(value)})

    def observe_dotenv(self, values: Mapping[str, str | None], _file: object) -> None:
        self.report_changes("dotenv", values)

    def observe_settings(self, _result: None, settings: object, *_arguments: object) -> None:
        self.report_changes("settings", dict(_list_strings(type(settings).__name__, settings)))

    def observe_secret(self, _result: None, secret: Any, *_arguments: object) -> None:
        raw_value = secret.get_secret_value()
        value = os.fsdecode(raw_value) if isinstance(raw_value, bytes) else str(raw_value)
        if value not in self._secret_values:
            # Frame 1 is the wrapper of `__init__`.
            self.report_changes("secretType", {_find_secret_name(value, sys._getframe(2)): value})
            self._secret_values.add(value)


class _ImportHook:
    """A finder that runs an action after its module is executed, or at once if that is imported already."""

    def __init__(self, actions: dict[str, Callable[[Any], None]]) -> None:
        self._actions = actions
        self._finding: set[str] = set()
        for name in [name for name in actions if name in sys.modules]:
            self._run_action(sys.modules[name])

    def find_spec(
        self, name: str, _path: Sequence[str] | None, _target: ModuleType | None = None, /
    ) -> ModuleSpec | None:
        if name not in self._actions or name in self._finding:
            return None
        self._finding.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._finding.discard(name)
        if spec is not None and spec.loader is not None:
            _observe_calls(spec.loader, "exec_module", lambda _, module: self._run_action(module))
        return spec

    def _run_action(self, module: ModuleType) -> None:
        # A module of the project may have the library's name.
        with contextlib.suppress(AttributeError, KeyError):
            self._actions.pop(module.__name__)(module)


def install(report: Report) -> None:
    """`report` must return only when its values will be masked, since stdout takes another route."""
    observer = _SecretObserver(report)
    observer.report_changes("environment", os.environ)
    # `os.environ` sets every variable through this.
    _observe_calls(os, "putenv", observer.observe_variable)
    actions: dict[str, Callable[[Any], None]] = {
        "dotenv.main": lambda module: _observe_calls(module.DotEnv, "dict", observer.observe_dotenv),
        "pydantic.types": lambda module: _observe_calls(
            module._SecretBase, "__init__", observer.observe_secret
        ),
        "pydantic_settings.main": lambda module: _observe_calls(
            module.BaseSettings, "__init__", observer.observe_settings
        ),
    }
    sys.meta_path.insert(0, _ImportHook(actions))
