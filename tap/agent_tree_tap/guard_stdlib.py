"""Keeps logging and platform queries, which libraries use anywhere, from failing under the guard."""

import logging.handlers
import os
import platform
from typing import Any

from .call_sites import wrap_attribute
from .guard import Guard, SideEffectError, permit_side_effects


def install(guard: Guard) -> None:
    def open_log(original: Any, handler: logging.FileHandler) -> object:
        """With `delay=True` this runs inside a logging call, whose caller expects no exception."""
        try:
            return original(handler)
        except SideEffectError:
            return open(os.devnull, "w", encoding="utf-8")

    def rotate_log(original: Any, handler: logging.FileHandler) -> None:
        """A rollover closes the file before it renames it, so blocking it would break later records."""
        if not guard.is_enforced_for_caller():
            original(handler)

    def query_platform(original: Any, *args: object, **options: object) -> object:
        """These run `uname -p` or `ver`."""
        with permit_side_effects():
            return original(*args, **options)

    wrap_attribute(logging.FileHandler, "_open", open_log)
    wrap_attribute(logging.handlers.RotatingFileHandler, "doRollover", rotate_log)
    wrap_attribute(logging.handlers.TimedRotatingFileHandler, "doRollover", rotate_log)
    for name in ("platform", "processor", "architecture"):
        wrap_attribute(platform, name, query_platform)
