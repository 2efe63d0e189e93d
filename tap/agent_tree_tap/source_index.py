"""The top-level statements of a project's modules, and the names that they bind. Nothing is imported."""

import ast
import contextlib
import functools
import importlib.util
import os
import re
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .project_paths import ProjectPaths
from .source_usage import (
    Reference,
    Scope,
    UsageScanner,
    get_first_line,
    list_imported_modules,
    list_imports,
    list_stored_names,
    walk_scope,
)

# A symbol name that refers to every name in its module.
WHOLE_MODULE = "*"
# Recursion limit, for import cycles that lengthen the reference at each step.
_MAX_DEPTH = 32
_IDENTIFIER = re.compile(r"\w+")


class UnverifiableSourceError(Exception):
    """The source on disk may not be the code that this process runs."""


ANALYSIS_ERRORS = (UnverifiableSourceError, SyntaxError, ValueError, RecursionError)


@dataclass(frozen=True, eq=False)
class Statement:
    module: "Module"
    node: ast.stmt
    # The tests of the `if` statements around it, and which branch of each `if` or `try` it is in.
    conditions: tuple[ast.expr, ...]
    branches: tuple[str, ...]

    @functools.cached_property
    def scope(self) -> Scope:
        """The variables of `for` and `with` are reused by unrelated statements, so they count as local."""
        items = getattr(self.node, "items", ())
        targets = (
            [self.node.target] if isinstance(self.node, ast.For) else [item.optional_vars for item in items]
        )
        return dict.fromkeys(list_stored_names(filter(None, targets)))

    @functools.cached_property
    def names(self) -> list[str]:
        return list_stored_names([self.node])

    @functools.cached_property
    def usage(self) -> UsageScanner:
        return UsageScanner(self.node, self.scope)


class Module:
    def __init__(self, file: str, source: bytes) -> None:
        self.file = file
        self._source = source
        self.statements: list[Statement] = []
        self.bindings: dict[str, list[Statement]] = defaultdict(list)
        self.imports: dict[str, list[Reference]] = defaultdict(list)
        with warnings.catch_warnings(action="ignore"):
            self._add_statements(ast.parse(source).body, (), ())

    def _add_statements(
        self, nodes: Iterable[ast.stmt], conditions: tuple[ast.expr, ...], branches: tuple[str, ...]
    ) -> None:
        for node in nodes:
            if isinstance(node, ast.If):
                self._add_statements(node.body, (*conditions, node.test), (*branches, "if"))
                self._add_statements(node.orelse, (*conditions, node.test), (*branches, "else"))
            elif isinstance(node, ast.Try):
                self._add_statements([*node.body, *node.orelse, *node.finalbody], conditions, branches)
                for handler in node.handlers:
                    handler_conditions = (*conditions, handler.type) if handler.type else conditions
                    self._add_statements(handler.body, handler_conditions, (*branches, "except"))
            else:
                self._add_statement(Statement(self, node, conditions, branches))

    def _add_statement(self, statement: Statement) -> None:
        self.statements.append(statement)
        for name in statement.names:
            self.bindings[name].append(statement)
        is_simple = isinstance(statement.node, ast.Assign | ast.AnnAssign | ast.Expr)
        for node in () if is_simple else walk_scope([statement.node]):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for name, target in list_imports(node):
                    self.imports[name].append(target)
                    if statement.conditions:
                        # Which import applies depends on the conditions.
                        placeholder = ast.copy_location(ast.Pass(), node)
                        conditions, branches = statement.conditions, (*statement.branches, *target)
                        self.bindings[name].append(Statement(self, placeholder, conditions, branches))

    @functools.cached_property
    def _statements_by_identifier(self) -> dict[str, list[Statement]]:
        """Searching the text is far cheaper than visiting every syntax tree."""
        lines = importlib.util.decode_source(self._source).split("\n")
        index: dict[str, list[Statement]] = defaultdict(list)
        for statement in self.statements:
            text = "\n".join(lines[get_first_line(statement.node) - 1 : statement.node.end_lineno])
            identifiers = set(_IDENTIFIER.findall(text))
            identifiers.update(
                [
                    target[-1]
                    for identifier in identifiers & self.imports.keys()
                    for target in self.imports[identifier]
                ]
            )
            for identifier in identifiers:
                index[identifier].append(statement)
        return index

    def find_mentions(self, name: str) -> list[Statement]:
        return self._statements_by_identifier.get(name, [])

    def find_statements_at(self, line: int) -> list[Statement]:
        return [
            statement
            for statement in self.statements
            if get_first_line(statement.node) <= line <= (statement.node.end_lineno or line)
        ]


class Symbol(NamedTuple):
    module: Module
    name: str


def _find_module_file(stem: str) -> str | None:
    """A namespace package has no `__init__.py`, which then stands for an empty one."""
    package_file = os.path.join(stem, "__init__.py")
    file = next(filter(os.path.isfile, (package_file, f"{stem}.py")), None)
    file = file or (package_file if os.path.isdir(stem) else None)
    # On a case-insensitive file system, the class `Settings` would be taken for the module `settings`.
    directory, name = os.path.split(stem)
    return file if file and {name, f"{name}.py"}.intersection(os.listdir(directory)) else None


class SourceIndex:
    """Reads the loaded modules at once, since they may be edited during the run, and parses on demand."""

    def __init__(self, paths: ProjectPaths) -> None:
        self.paths = paths
        self.modules: dict[str, Module] = {}
        self._sources: dict[str, bytes | None] = {}
        self._loaded_sources: dict[str, bytes] = {}
        self._package_stems: dict[str, list[str]] = {}
        for module in list(sys.modules.values()):
            # Not `getattr`, which would load a lazy module.
            with contextlib.suppress(AttributeError, KeyError):
                file = object.__getattribute__(module, "__dict__")["__file__"]
                if isinstance(file, str) and file.endswith(".py") and paths.is_project_file(file):
                    self._loaded_sources[os.path.abspath(file)] = self._read_source(file) or b""

    def _read_source(self, file: str) -> bytes | None:
        file = os.path.abspath(file)
        if file not in self._sources:
            self._sources[file] = None
            with contextlib.suppress(OSError):
                if not os.path.exists(file) and file.endswith("__init__.py"):
                    self._sources[file] = b""
                elif not self.paths.was_modified(file):
                    with open(file, "rb") as stream:
                        self._sources[file] = stream.read()
        return self._sources[file]

    def load_module(self, file: str) -> Module:
        file = os.path.abspath(file)
        if file not in self.modules:
            if (source := self._read_source(file)) is None:
                raise UnverifiableSourceError(file)
            self.modules[file] = Module(file, source)
        return self.modules[file]

    def find_mentions(self, symbol: Symbol, lazy_modules: Iterable[Module]) -> Iterator[Statement]:
        """Searches the module of `symbol`, the modules loaded at the start, and `lazy_modules`."""
        name = symbol.name.encode()
        files = {file for file, source in self._loaded_sources.items() if name in source}
        for file in sorted(files | {module.file for module in (symbol.module, *lazy_modules)}):
            yield from self.load_module(file).find_mentions(symbol.name)

    def find_lazy_modules(self, importer: Module, nodes: Iterable[ast.AST]) -> set[Module]:
        """The modules that the imports among `nodes` would load, beyond those loaded at the start."""
        modules: set[Module] = set()
        pending = [(importer, nodes)]
        for owner, owner_nodes in pending:
            for name in list_imported_modules(owner_nodes):
                module = self.find_imported_module(owner, name)
                if module and module.file not in self._loaded_sources and module not in modules:
                    modules.add(module)
                    pending.append((module, walk_scope(statement.node for statement in module.statements)))
        return modules

    def was_read(self, file: str) -> bool:
        return os.path.abspath(file) in self._sources

    def has_subclass_observer(self, module: Module) -> bool:
        sources = [self._sources[module.file] or b"", *self._loaded_sources.values()]
        return b"__init_subclass__" in sources[0] or any(b"__subclasses__" in source for source in sources)

    def _find_package_stems(self, name: str) -> list[str]:
        if name not in self._package_stems:
            stems = []
            with contextlib.suppress(ImportError, ValueError):
                if spec := importlib.util.find_spec(name):
                    stems = list(spec.submodule_search_locations or [os.path.splitext(spec.origin or "")[0]])
            self._package_stems[name] = [
                stem for stem in stems if os.path.isabs(stem) and self.paths.is_project_file(stem)
            ]
        return self._package_stems[name]

    def find_imported_module(self, importer: Module, name: str) -> Module | None:
        """None for a library's module. `name` may start with dots."""
        parts = [part for part in name.split(".") if part]
        if level := len(name) - len(name.lstrip(".")):
            stems = [os.path.normpath(os.path.join(importer.file, *[os.pardir] * level))]
        else:
            stems = self._find_package_stems(parts.pop(0))
        file = next(filter(None, (_find_module_file(os.path.join(stem, *parts)) for stem in stems)), None)
        return self.load_module(file) if file and self.paths.is_project_file(file) else None

    def _find_star_sources(self, importer: Module, name: str) -> Iterator[Module]:
        for source_name, _ in importer.imports.get("*", ()):
            source = self.find_imported_module(importer, source_name[1:])
            if source and (name in source.bindings or name in source.imports or "*" in source.imports):
                yield source

    def resolve(self, module: Module, reference: Reference) -> list[Symbol]:
        """Every project symbol that `reference` leads through."""
        symbols: list[Symbol] = []
        pending = [(module, reference)]
        for owner, (name, *attributes) in pending:
            targets: list[tuple[Module | None, Reference]] = []
            if name.startswith("@"):
                targets.append((self.find_imported_module(owner, name[1:]), tuple(attributes)))
            else:
                symbols.append(Symbol(owner, name))
                targets += [(owner, (*target, *attributes)) for target in owner.imports.get(name, ())]
                targets += [
                    (source_module, (name, *attributes))
                    for source_module in self._find_star_sources(owner, name)
                ]
                if "__getattr__" in owner.bindings:
                    symbols.append(Symbol(owner, "__getattr__"))
                if os.path.basename(owner.file) == "__init__.py":
                    targets.append((self.find_imported_module(owner, f".{name}"), tuple(attributes)))
            for target_module, target in targets:
                if target_module and not target:
                    symbols.append(Symbol(target_module, WHOLE_MODULE))
                elif target_module and (target_module, target) not in pending and len(target) < _MAX_DEPTH:
                    pending.append((target_module, target))
        return symbols
