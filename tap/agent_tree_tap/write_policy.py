"""Decides which paths a rehearsal or replay may write: caches, and temporary files outside the project."""

import os
import re
import sys
import tempfile
from pathlib import Path

type PathArgument = str | bytes | os.PathLike[str] | os.PathLike[bytes] | int

_CACHE_DIRECTORY = re.compile(r"__pycache__|\.(\w+_)?cache|\.hypothesis|pytest-cache-files-\w+")
# Other names of the null device and of files that are already open.
_DEVICE = re.compile(r"/dev/(null|tty|stdout|stderr|fd/\d+)|(\\\\\.\\)?(nul|con|conout\$)", re.IGNORECASE)


def _get_directory_path(descriptor: int) -> str:
    if sys.platform == "darwin":
        import fcntl

        return os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    return os.path.realpath(f"/proc/self/fd/{descriptor}")


def resolve_path(path: PathArgument, dir_fd: int | None = None, *, follow: bool = True) -> Path | None:
    """None for an open file or a device. Without `follow`, a final symbolic link is the target itself."""
    if isinstance(path, int) or _DEVICE.fullmatch(name := os.fsdecode(path)):
        return None
    joined = Path(_get_directory_path(dir_fd) if dir_fd is not None and dir_fd >= 0 else "", name)
    if follow or joined.name in ("", ".."):
        return Path(os.path.realpath(joined))
    return Path(os.path.realpath(joined.parent), joined.name)


class WritePolicy:
    def __init__(self, project_root: str) -> None:
        self._project_root = Path(os.path.realpath(project_root))
        directories = [
            tempfile.gettempdir(),
            *(() if sys.platform == "win32" else ("/tmp", "/var/tmp")),
            os.environ.get("XDG_CACHE_HOME"),
            os.path.expanduser("~/Library/Caches"),
            sys.pycache_prefix,
        ]
        self._exempt_directories = [Path(os.path.realpath(path)) for path in directories if path]

    def is_writable(self, path: Path) -> bool:
        """`path` is a result of `resolve_path`."""
        if path.is_relative_to(self._project_root):
            return any(map(_CACHE_DIRECTORY.fullmatch, path.relative_to(self._project_root).parts))
        if self._project_root.is_relative_to(path) and path not in self._exempt_directories:
            return False
        return any(map(_CACHE_DIRECTORY.fullmatch, path.parts)) or any(
            map(path.is_relative_to, self._exempt_directories)
        )

    def format_path(self, path: Path) -> str:
        is_in_project = path.is_relative_to(self._project_root)
        return (path.relative_to(self._project_root) if is_in_project else path).as_posix()
