"""Statically checks whether importing the SDK before a file runs could change the file's behaviour."""

import ast
import pkgutil
import sys
from collections.abc import Iterator
from pathlib import Path

from . import loading
from .lazy_import import SDK_PACKAGE, ImportOrderError, LazyImport


def _is_side_effect_free(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant()):
            return True
        case ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), ast.Name(), value) if value:
            try:
                ast.literal_eval(value)
            except ValueError:
                return False
            return True
    return False


def _list_imported_modules(
    statement: ast.stmt, file: Path, directories: list[Path]
) -> Iterator[tuple[str, list[Path]]]:
    """Yields each module that `statement` may import, with its search path."""
    match statement:
        case ast.Import(names):
            yield from ((alias.name, directories) for alias in names)
        case ast.ImportFrom(module, names, level):
            search_path = [file.parents[level - 1]] if level else directories
            yield from ((f"{module or ''}.{alias.name}".lstrip("."), search_path) for alias in names)
        case _ if not _is_side_effect_free(statement):
            raise ImportOrderError


def _find_module_files(name: str, directories: list[Path]) -> list[Path]:
    """The project's files that run when a dotted name is imported, outermost first."""
    files = []
    for part in name.split("."):
        candidates = (
            path
            for directory in directories
            for path in (directory / part / "__init__.py", directory / f"{part}.py")
        )
        if module_file := next((path for path in candidates if path.is_file()), None):
            files.append(module_file)
        directories = [directory / part for directory in directories]
    return files


def _is_sdk_loaded_by(file: Path, directories: list[Path], visited_files: set[Path]) -> bool:
    """Whether running `file` loads the SDK. Raises `ImportOrderError` if a side effect may come first."""
    if file in visited_files:
        return False
    visited_files.add(file)
    lazy_import = LazyImport()
    for statement in ast.parse(file.read_bytes()).body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            lazy_import.record_bindings(statement)
        elif lazy_import.sdk_names:
            if lazy_import.is_sdk_loaded_by(statement):
                return True
            continue
        for name, search_path in _list_imported_modules(statement, file, directories):
            if name == SDK_PACKAGE:
                continue
            if name.startswith(f"{SDK_PACKAGE}."):
                return True
            project_files = _find_module_files(name, search_path)
            top_level_name = name.partition(".")[0]
            if not (
                project_files
                or search_path is not directories
                or top_level_name in sys.stdlib_module_names
                or top_level_name in sys.modules
            ):
                raise ImportOrderError
            if any(_is_sdk_loaded_by(path, directories, visited_files) for path in project_files):
                return True
    return False


def can_start_warm(file: Path, root: Path, requested_modules: set[str]) -> bool:
    import_root = loading.find_import_root(file, root)
    directories = [import_root, root, root / "src"]
    # A project module would have shadowed one that the SDK tried to import.
    if any(module.name in requested_modules for module in pkgutil.iter_modules(map(str, directories))):
        return False
    packages = [
        directory / "__init__.py" for directory in reversed(file.parents) if directory.is_relative_to(root)
    ]
    visited_files: set[Path] = set()
    try:
        return any(
            _is_sdk_loaded_by(path, directories, visited_files)
            for path in (*packages, file)
            if path.is_file()
        )
    except (ImportOrderError, OSError, SyntaxError, ValueError, TypeError, IndexError, RecursionError):
        return False
