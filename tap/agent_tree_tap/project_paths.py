"""Distinguishes project files from library files and files outside the project."""

import os
import time

from . import errors

_LIBRARY_DIRECTORIES = {"site-packages", "dist-packages", "node_modules", "__pycache__", ".git"}


class ProjectPaths:
    def __init__(self, root: str) -> None:
        self.root = os.path.abspath(root)
        roots = dict.fromkeys([self.root, os.path.realpath(root)])
        self._prefixes = tuple(os.path.normcase(os.path.join(path, "")) for path in roots)
        self.start_time_ns = time.time_ns()

    def get_relative_path(self, file: str) -> str | None:
        """Returns `file` relative to the root with forward slashes: `.` for the root, None outside it."""
        # The fast path for the thousands of library files that importing the SDK opens.
        if os.pardir not in file and not errors.is_user_file(file):
            return None
        path = os.path.join(os.path.abspath(file), "")
        normalized = os.path.normcase(path)
        if not normalized.startswith(self._prefixes) or file.startswith("<") or not errors.is_user_file(path):
            return None
        prefix = next(filter(normalized.startswith, self._prefixes))
        parts = path[len(prefix) : -1].split(os.sep)
        return ("/".join(parts) or ".") if _LIBRARY_DIRECTORIES.isdisjoint(parts) else None

    def is_project_file(self, file: str) -> bool:
        # The first test is the fast path for thousands of library modules.
        return errors.is_user_file(file) and self.get_relative_path(file) is not None

    def was_modified(self, file: str) -> bool:
        """Whether `file` changed since the run started. A future timestamp is clock skew, and is ignored."""
        return self.start_time_ns < os.stat(file).st_mtime_ns <= time.time_ns()
