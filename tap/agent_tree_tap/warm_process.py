"""Imports the SDK before a run, and reports whether a file can run in this warm process."""

import contextlib
import gc
import importlib
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from . import errors, patch_targets
from .import_order import can_start_warm
from .imports import disable_garbage_collection, suppress_deprecation_warnings
from .link import Link

# Modules that the SDK would import at its first model call.
_PROVIDER_MODULE = "mistralai.client.chat"


class _MissingModuleRecorder:
    """The last finder in `sys.meta_path`. It records the modules that no other finder could find."""

    def __init__(self) -> None:
        self.names: set[str] = set()

    def find_spec(self, name: str, _path: object, _target: object = None, /) -> None:
        self.names.add(name)


def _import_sdk() -> set[str]:
    """Returns the name of every module that was imported, or requested and not found."""
    recorder = _MissingModuleRecorder()
    sys.meta_path.append(recorder)
    with suppress_deprecation_warnings(), disable_garbage_collection():
        _ = importlib.import_module("mistralai.agents").agents.Agent
        for feature in patch_targets.FEATURES:
            patch_targets.list_missing(feature)
        with contextlib.suppress(ImportError):
            importlib.import_module(_PROVIDER_MODULE)
    sys.meta_path.remove(recorder)
    return recorder.names | set(sys.modules)


def _list_editable_files() -> Iterator[str]:
    """Yields the files of loaded modules that may be edited: the SDK's, and those outside site-packages."""
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and (name.startswith("mistralai.vibe") or errors.is_user_file(file)):
            yield file


def _get_modification_time(path: str) -> int | None:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return None


def _is_working_directory(root: Path) -> bool:
    """False if `root` was deleted and recreated after this process started."""
    try:
        return root.samefile(".")
    except OSError:
        return False


def wait_for_launch(link: Link) -> None:
    """Returns when a run is about to be launched in this process."""
    # A `sys.path` directory changes when a package is added or removed. pyenv reads `.python-version`.
    modification_times = {
        path: _get_modification_time(path) for path in (*sys.path, ".env", ".python-version")
    }
    start_time_ns = time.time_ns()
    requested_modules = _import_sdk()
    # Collect while idle, so that the start of the run is not delayed.
    gc.collect()
    # A file that was saved during the import may have been read before the save, so it counts as stale.
    modification_times |= {
        file: min(_get_modification_time(file) or 0, start_time_ns)
        for file in _list_editable_files()
        if os.path.isfile(file)
    }
    while True:
        offer = link.offers.get()
        root = Path(offer["root"])
        is_stale = not _is_working_directory(root) or any(
            _get_modification_time(path) != recorded_time
            for path, recorded_time in modification_times.items()
        )
        is_compatible = not is_stale and can_start_warm(Path(offer["file"]), root, requested_modules)
        link.send("fit", fits=is_compatible, stale=is_stale)
        if is_compatible:
            return
