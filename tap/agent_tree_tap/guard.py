"""The state and errors of the side-effect guard. src/run/side-effect-guard.ts is the other end."""

import contextlib
import inspect
import sys
import threading
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import NoReturn

from . import errors, process_tree
from .call_sites import CallSite, find_call_site, walk_stack
from .link import Link
from .write_policy import WritePolicy

# True inside a step whose intercept decision allows live execution.
side_effects_permitted: ContextVar[bool] = ContextVar("permitted", default=False)


class SideEffectError(PermissionError):
    """Raised for a blocked operation before the last agent has ended."""


class ProgramStopped(SystemExit):
    """Raised for a blocked operation after the last agent.

    `except Exception` does not catch it, and `finally` blocks run.
    """


@contextlib.contextmanager
def permit_side_effects() -> Iterator[None]:
    token = side_effects_permitted.set(True)
    try:
        yield
    finally:
        side_effects_permitted.reset(token)


def _is_in_sdk_coroutine() -> bool:
    return any(
        frame.f_code.co_flags & inspect.CO_COROUTINE
        and frame.f_globals.get("__name__", "").startswith("mistralai.vibe")
        for frame in walk_stack()
    )


class Guard:
    def __init__(self, link: Link) -> None:
        self._link = link
        # None until the first agent starts.
        self._policy: WritePolicy | None = None
        self._stop_sites: set[CallSite | None] = set()

    def activate(self) -> WritePolicy:
        if self._policy is None:
            with permit_side_effects():
                self._policy = WritePolicy(self._link.launch["root"])
        return self._policy

    def activate_if_in_sdk(self) -> None:
        """The SDK prepares an agent before it opens the agent's session."""
        if self._policy is None and not side_effects_permitted.get() and _is_in_sdk_coroutine():
            self.activate()

    def is_enforced_for_caller(self) -> bool:
        self.activate_if_in_sdk()
        if side_effects_permitted.get() or self._policy is None:
            return False
        if getattr(threading.current_thread(), "is_pydev_daemon_thread", False):
            return False
        return all(frame.f_globals is not vars(process_tree) for frame in walk_stack())

    def check_operation(self, operation: str) -> None:
        """`operation` completes the sentence "Refused to ..."."""
        if self.is_enforced_for_caller():
            self._reject_operation(operation)

    def check_write(self, verb: str, path: Path | None) -> None:
        if (
            path is not None
            and self.is_enforced_for_caller()
            and not (policy := self.activate()).is_writable(path)
        ):
            self._reject_operation(f"{verb} {policy.format_path(path)}")

    def _reject_operation(self, operation: str) -> NoReturn:
        call_site = find_call_site()
        # The program has returned, so only its threads, atexit handlers and finalizers are left.
        is_exiting = not threading.main_thread().is_alive()
        reply = self._link.request_blocking(
            "sideEffect",
            operation=operation,
            source=call_site and errors.create_source_line(*call_site),
            isExiting=is_exiting,
        )
        if not reply.get("stop"):
            raise SideEffectError(reply.get("message", f"Refused to {operation}."))
        # An exception cannot stop the program from another thread, nor from a loop that caught it before.
        is_main_thread = threading.current_thread() is threading.main_thread()
        if not is_exiting and (not is_main_thread or call_site in self._stop_sites):
            process_tree.end_process_tree()
        self._stop_sites.add(call_site)
        raise ProgramStopped


def silence_stop_tracebacks() -> None:
    """Python prints even a `SystemExit` subclass that ends a thread or an atexit handler."""
    thread_hook, unraisable_hook = threading.excepthook, sys.unraisablehook
    threading.excepthook = lambda info: None if info.exc_type is ProgramStopped else thread_hook(info)
    sys.unraisablehook = lambda info: None if info.exc_type is ProgramStopped else unraisable_hook(info)
