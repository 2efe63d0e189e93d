"""Imports the user's file as a module of their project, and finds an agent in it."""

import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType

from .common import SdkObject


class NoAgentError(Exception):
    def __init__(self, choices: list[str]) -> None:
        super().__init__(choices)
        self.choices = choices


def extend_sys_path(root: Path, *priority_directories: Path) -> None:
    directories = dict.fromkeys([*priority_directories, root, root / "src"])
    sys.path[:0] = [str(directory) for directory in directories if directory.is_dir()]


def find_import_root(file: Path, root: Path) -> Path:
    """Returns the parent of the outermost package of `file`, or its directory if it is in no package."""
    return next(
        directory
        for directory in file.parents
        if directory == root or not (directory / "__init__.py").exists()
    )


def import_file(file: Path, root: Path) -> ModuleType:
    import_root = find_import_root(file, root)
    extend_sys_path(root, import_root)
    # A directory without `__init__.py` is a namespace package, and relative imports need its name.
    base = next(
        (directory for directory in (root / "src", root) if file.is_relative_to(directory)), import_root
    )
    *directories, stem = file.relative_to(base).with_suffix("").parts
    package = ".".join(directories) if all(directory.isidentifier() for directory in directories) else ""
    name = package if stem == "__init__" and package else f"{package}.{stem}".removeprefix(".")
    try:
        if package:
            importlib.import_module(package)
    except ModuleNotFoundError as error:
        if not package.startswith(error.name or "."):
            raise
    loaded_module = sys.modules.get(name)
    if loaded_module is not None and Path(getattr(loaded_module, "__file__", None) or "") == file:
        return loaded_module
    # The name may belong to another module, such as `__main__` or one of the standard library.
    spec = importlib.util.spec_from_file_location(f"{name}_" if loaded_module else name, file)
    if spec is None:
        raise ImportError(f"{file.name} is not a Python file.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # As with `python FILE`, nothing is cached for this file, so an edit can never be missed.
    exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    return module


def _is_agent(value: object) -> bool:
    return any(
        base_class.__name__ == "Agent" and base_class.__module__.startswith("mistralai")
        for base_class in type(value).__mro__
    )


def find_agent(module: ModuleType, variable: str | None) -> SdkObject:
    """Returns the agent, or an awaitable if `variable` names an asynchronous factory."""
    choices = [name for name, value in vars(module).items() if _is_agent(value)]
    name = variable or (choices[0] if len(choices) == 1 else "agent")
    value = getattr(module, name, None)
    if variable and callable(value) and not _is_agent(value):
        value = value()
    if not (_is_agent(value) or hasattr(value, "__await__")):
        raise NoAgentError(choices)
    return value
