"""Converts Python exceptions to the error objects of a trace."""

import os
import site
import sys
import sysconfig
import traceback
from pathlib import Path

from .common import Fields, omit_none

_TAP_DIRECTORY = str(Path(__file__).parent.parent)
_LIBRARY_PREFIXES = tuple(
    os.path.normcase(directory + os.sep)
    for directory in (
        _TAP_DIRECTORY,
        sysconfig.get_path("stdlib"),
        *site.getsitepackages(),
        site.getusersitepackages(),
    )
    # On Windows `getsitepackages` also lists `sys.prefix`, which may contain the project.
    if directory != sys.prefix
)


def create_source_line(file: str, line: int) -> Fields:
    """Returns a normalized absolute path and a zero-based line, as in `sourceLineSchema`."""
    drive, rest = os.path.splitdrive(os.path.abspath(file))
    return {"file": (drive.lower() + rest).replace(os.sep, "/"), "line": max(line - 1, 0)}


def is_user_file(file: str) -> bool:
    return not os.path.normcase(file).startswith(("<", *_LIBRARY_PREFIXES))


def _unwrap_error(error: BaseException) -> BaseException:
    if isinstance(error, BaseExceptionGroup) and len(error.exceptions) == 1:
        return _unwrap_error(error.exceptions[0])
    # Since SDK 1.1, what a tool raises reaches the runtime in the `error` of a `ToolFunctionError`.
    inner = getattr(error, "error", None) if type(error).__name__ == "ToolFunctionError" else None
    return _unwrap_error(inner) if isinstance(inner, BaseException) else error


def describe_error(error: BaseException) -> Fields:
    error = _unwrap_error(error)
    report = traceback.TracebackException.from_exception(error)
    locations = [(frame.filename, frame.lineno or 1) for frame in report.stack]
    if isinstance(error, SyntaxError) and error.filename:
        locations.append((error.filename, error.lineno or 1))
    user_locations = [location for location in locations if is_user_file(location[0])]
    # Frames above the first user frame belong to the SDK or the tap.
    first_user_index = locations.index(user_locations[0]) if user_locations else 0
    report.stack[:] = [
        frame
        for frame in report.stack[first_user_index:]
        if not frame.filename.startswith((_TAP_DIRECTORY, "<frozen"))
    ]
    return omit_none(
        message=str(error),
        code=type(error).__name__,
        traceback="".join(report.format()),
        source=create_source_line(*user_locations[-1]) if user_locations else None,
    )


def is_sdk_import_error(error: BaseException) -> bool:
    return any(
        frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__", "").startswith("mistralai")
        for frame, _ in traceback.walk_tb(error.__traceback__)
    )
