"""Finds the user's line that caused a call, also across the tasks and threads that a library starts."""

import asyncio
import contextlib
import functools
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from types import FrameType
from typing import Any
from weakref import WeakKeyDictionary

from . import errors

type CallSite = tuple[str, int]

# Frames above this one belong to the event loop, and not to the task that it runs.
_EVENT_LOOP_CALLBACK = asyncio.Handle._run.__code__
_task_sites = WeakKeyDictionary[object, CallSite | None]()
_thread_state = threading.local()


def wrap_attribute(owner: object, name: str, wrapper: Callable[..., object]) -> None:
    """Replaces `owner.name`, if this platform has it. `wrapper` gets the original as its first argument."""
    if (original := getattr(owner, name, None)) is not None:
        replacement = functools.wraps(original)(lambda *args, **options: wrapper(original, *args, **options))
        setattr(owner, name, replacement)


def walk_stack() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and frame.f_code is not _EVENT_LOOP_CALLBACK:
        yield frame
        frame = frame.f_back


def find_call_site() -> CallSite | None:
    for frame in walk_stack():
        if errors.is_user_file(frame.f_code.co_filename):
            return frame.f_code.co_filename, frame.f_lineno
    with contextlib.suppress(RuntimeError):
        if (task := asyncio.current_task()) is not None:
            return _task_sites.get(task)
    return getattr(_thread_state, "call_site", None)


def install(inherited: ContextVar[bool], before_dispatch: Callable[[], None]) -> None:
    """Propagates the call site, and the value of `inherited`, to work that runs on another thread.

    `before_dispatch` is called on the caller's stack whenever work is passed to a thread or a task.
    """

    def bind_caller(function: Callable[..., object]) -> Callable[..., object]:
        before_dispatch()
        call_site, value = find_call_site(), inherited.get()

        def call_in_context(*args: object, **options: object) -> object:
            _thread_state.call_site = call_site
            inherited.set(value)
            return function(*args, **options)

        return call_in_context

    def start_thread(original: Any, thread: threading.Thread) -> None:
        vars(thread)["run"] = bind_caller(thread.run)
        original(thread)

    def submit_work(
        original: Any, pool: object, function: Any, /, *args: object, **options: object
    ) -> object:
        return original(pool, bind_caller(function), *args, **options)

    def create_task(original: Any, /, *args: object, **options: object) -> object:
        before_dispatch()
        task = original(*args, **options)
        _task_sites[task] = find_call_site()
        return task

    wrap_attribute(threading.Thread, "start", start_thread)
    wrap_attribute(ThreadPoolExecutor, "submit", submit_work)
    wrap_attribute(asyncio.BaseEventLoop, "create_task", create_task)
