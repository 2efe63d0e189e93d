"""Detects whether the user's program answers approvals itself. If not, `--approve` may answer them."""

import contextlib
import functools
import inspect
import re
import sys
from collections import Counter
from collections.abc import AsyncIterator
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType
from typing import Any

from . import errors, patch_targets
from .call_sites import wrap_attribute

# Code that answers an approval by id registers no handler, so it is detected in the source text.
_MANUAL_ANSWER = re.compile(rb"\.answer_callback\(|\A(?=.*\b(Allow|Deny)Approval\b).*\.answer\(", re.DOTALL)

# True while a method of `Agent` that was given `on_approval` opens its session.
_is_opening_with_handler: ContextVar[bool] = ContextVar("is_opening_with_handler", default=False)
# By session id.
_root_paths: dict[str, str] = {}
_handler_counts = Counter[str]()


def _get_root_path(instance: str) -> str:
    return instance.split("/")[1]


def record_session(session_id: str, instance: str) -> None:
    _root_paths[session_id] = _get_root_path(instance)
    if _is_opening_with_handler.get() and instance.count("/") == 1 and not instance.startswith("/nested"):
        _handler_counts[session_id] += 1


@functools.cache
def _has_manual_answer(file: str) -> bool:
    with contextlib.suppress(OSError):
        return errors.is_user_file(file) and _MANUAL_ANSWER.search(Path(file).read_bytes()) is not None
    return False


def has_handler(instance: str) -> bool:
    root = _get_root_path(instance)
    if patch_targets.list_missing("questions"):
        return True  # Handlers cannot be detected, so assume that one exists.
    if any(count and _root_paths.get(session) == root for session, count in list(_handler_counts.items())):
        return True
    files = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    return any(_has_manual_answer(file) for file in files if isinstance(file, str))


def watch_agent_class(module: ModuleType) -> None:
    """From SDK 1.1, a handler is the `on_approval` argument of these methods."""

    async def open_with_handler(pending: Any) -> object:
        token = _is_opening_with_handler.set(True)
        try:
            return await pending
        finally:
            _is_opening_with_handler.reset(token)

    def call_with_handler(original: Any, /, *args: object, **options: object) -> object:
        result = original(*args, **options)
        if options.get("on_approval") is None:
            return result
        if inspect.iscoroutine(result):
            return open_with_handler(result)
        _handler_counts[str(result.id)] += 1
        return result

    for name in ("run", "start_session", "session"):
        wrap_attribute(getattr(module, "Agent", None), name, call_with_handler)


def watch_callback_providers() -> None:
    """On every runtime, a handler can be registered on the session's client."""

    @patch_targets.wrap_function("provide_callbacks")
    @contextlib.asynccontextmanager
    async def _provide_callbacks(original: Any, client: Any, **options: Any) -> AsyncIterator[None]:
        session_ids = [str(client.session_id)] if "approval" in options["kinds"] else []
        _handler_counts.update(session_ids)
        try:
            async with original(client, **options):
                yield
        finally:
            _handler_counts.subtract(session_ids)
