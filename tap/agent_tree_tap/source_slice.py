"""The parts of a project's source on which one tool or hook depends."""

import ast
import builtins
import contextlib
import functools
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from . import source_prompts
from .source_hash import hash_node, hash_texts
from .source_index import (
    ANALYSIS_ERRORS,
    WHOLE_MODULE,
    Module,
    SourceIndex,
    Statement,
    Symbol,
    UnverifiableSourceError,
)
from .source_usage import (
    DEFINITIONS,
    FUNCTIONS,
    Reference,
    Scope,
    Usage,
    UsageScanner,
    get_callee_name,
    get_first_line,
    resolve_expression,
)

# With these, code can reach a global, an attribute or a docstring without naming it.
_GLOBALS_REFLECTION = {"globals", "eval", "exec"}
_REFLECTION = {*_GLOBALS_REFLECTION, "getattr", "vars", "dir", "__dict__", "getmembers", "attrgetter"}
_DOCSTRING_REFLECTION = {"__doc__", "getdoc"}
# Methods that return an entry of their receiver, not a new value.
_LOOKUP_METHODS = {"get", "setdefault"}


class Position(NamedTuple):
    """Where one frame of a stack is executing."""

    file: str
    line: int
    column: int
    is_top_level: bool


def _contains_position(node: ast.AST, position: Position) -> bool:
    fields = vars(node)
    start, end = (fields["lineno"], fields["col_offset"]), (fields["end_lineno"], fields["end_col_offset"])
    return start <= (position.line, position.column) < end


@dataclass(frozen=True, eq=False)
class _Fragment:
    """A statement or a part of one. Setup code only prepares state for a tool, so its agents are omitted."""

    node: ast.AST
    is_setup: bool
    omitted: frozenset[ast.AST]
    usage: UsageScanner

    @property
    def usages(self) -> tuple[Usage, Usage]:
        return self.usage.immediate, self.usage.deferred

    @functools.cached_property
    def member_accesses(self) -> set[tuple[str, str | None]]:
        return set(source_prompts.list_member_accesses(self.node, self.omitted))

    @functools.cached_property
    def retains_data(self) -> bool:
        """Whether a file that one of its functions reads can affect later calls, as through a cache."""
        deferred = self.usage.deferred
        is_cached = any("cache" in name.lower() for usage in self.usages for name in usage.identifiers)
        is_builder = any(map(source_prompts.is_agent_declaration, self.omitted))
        return is_builder or is_cached or deferred.stores_attribute or bool(deferred.mutations)


class _Use(NamedTuple):
    symbol: Symbol
    is_setup: bool
    # Code that only adds to a registry does not depend on the other functions in it.
    is_receiver: bool


# Tools share most of their helpers.
_fragments: dict[tuple[ast.AST, bool], _Fragment] = {}


def _get_fragment(node: ast.AST, scope: Scope, is_setup: bool) -> _Fragment:
    if (node, is_setup) not in _fragments:
        agent_declarations = source_prompts.find_agent_declarations(node) if is_setup else ()
        omitted = frozenset([*source_prompts.find_tool_metadata(node), *agent_declarations])
        _fragments[node, is_setup] = _Fragment(node, is_setup, omitted, UsageScanner(node, scope, omitted))
    return _fragments[node, is_setup]


@functools.cache
def _hash_fragment(fragment: _Fragment, unused: frozenset[ast.AST], keeps_docstrings: bool) -> str:
    docstrings = () if keeps_docstrings else source_prompts.find_docstrings(fragment.node)
    return hash_node(fragment.node, {*fragment.omitted, *unused, *docstrings})


@functools.cache
def _has_agent_declaration(statement: Statement) -> bool:
    return any(map(source_prompts.is_agent_declaration, ast.walk(statement.node)))


def _has_cache_decorator(node: ast.AST) -> bool:
    return any(
        "cache" in ast.unparse(decorator).partition("(")[0]
        for decorator in getattr(node, "decorator_list", ())
    )


class SourceSlice:
    def __init__(self, index: SourceIndex) -> None:
        self._index = index
        self._fragments: dict[Statement, set[_Fragment]] = defaultdict(set)
        self._uses: set[_Use] = set()
        self._pending: list[_Use] = []
        self._searched_callers: set[tuple[Symbol, bool]] = set()
        self._searched_aliases: set[tuple[Symbol, bool]] = set()
        self._searched_call_sites: set[Symbol] = set()
        self._lazy_modules: set[Module] = set()

    def add_function(self, file: str, first_line: int, *, is_wrapped: bool) -> None:
        self._add_definitions(
            self._index.load_module(file).find_statements_at(first_line),
            lambda node: isinstance(node, FUNCTIONS) and get_first_line(node) == first_line,
            is_wrapped,
        )

    def add_class(self, file: str, name: str) -> None:
        self._add_definitions(
            self._index.load_module(file).find_mentions(name),
            lambda node: isinstance(node, ast.ClassDef) and node.name == name,
            is_wrapped=False,
        )

    def _add_definitions(
        self, candidates: list[Statement], matches: Callable[[ast.AST], bool], is_wrapped: bool
    ) -> None:
        definitions = [
            (candidate, node) for candidate in candidates for node in candidate.usage.scopes if matches(node)
        ]
        if not definitions:
            raise UnverifiableSourceError("The definition is not in its source file.")
        for statement, node in definitions:
            self._add_fragment(statement, node, statement.usage.scopes[node], is_setup=False)
            self._add_setup(statement)
            # The arguments of a factory, a constructor or `partial` are part of the tool.
            is_wrapped_by_call = is_wrapped and not getattr(node, "decorator_list", None)
            if is_wrapped_by_call or node is not statement.node or isinstance(node, ast.ClassDef):
                self._add_call_sites(statement)
        self._expand_pending()

    def _expand_pending(self) -> None:
        while self._pending:
            self._expand_symbol(self._pending.pop())
            if not self._pending and (modules := self._find_lazy_modules() - self._lazy_modules):
                # Their top-level code may modify any symbol that was found so far.
                self._lazy_modules |= modules
                self._searched_callers.clear()
                self._searched_aliases.clear()
                self._pending += self._uses

    def _find_lazy_modules(self) -> set[Module]:
        return {
            module
            for statement, fragments in self._fragments.items()
            for fragment in fragments
            for module in self._index.find_lazy_modules(statement.module, fragment.usage.imports)
        }

    def _add_symbol(self, symbol: Symbol, is_setup: bool, is_receiver: bool = False) -> None:
        if (use := _Use(symbol, is_setup, is_receiver)) not in self._uses:
            self._uses.add(use)
            self._pending.append(use)

    def _add_fragment(self, statement: Statement, node: ast.AST, scope: Scope, is_setup: bool) -> _Fragment:
        fragment = _get_fragment(node, scope, is_setup)
        if fragment not in self._fragments[statement]:
            self._fragments[statement].add(fragment)
            for usage in fragment.usages:
                for symbol in self._resolve_all(statement, usage.reads):
                    self._add_symbol(symbol, is_setup)
                for symbol in self._resolve_all(statement, usage.receivers):
                    self._add_symbol(symbol, is_setup, is_receiver=True)
                if usage.identifiers & _GLOBALS_REFLECTION:
                    self._add_symbol(Symbol(statement.module, WHOLE_MODULE), is_setup=True)
        return fragment

    def _add_statement(self, statement: Statement, is_setup: bool) -> None:
        for node in (statement.node, *statement.conditions):
            self._add_fragment(statement, node, statement.scope, is_setup)

    def _add_setup(self, statement: Statement) -> None:
        self._add_statement(statement, is_setup=_has_agent_declaration(statement))
        self._add_bound_names(statement)

    def _add_bound_names(self, statement: Statement, is_receiver: bool = False) -> None:
        """An object that a statement creates may be configured further through its name."""
        if not _has_agent_declaration(statement):
            for name in statement.names:
                self._add_symbol(Symbol(statement.module, name), is_setup=True, is_receiver=is_receiver)

    def _resolve_all(self, statement: Statement, references: Iterable[Reference]) -> Iterator[Symbol]:
        for reference in references:
            yield from self._index.resolve(statement.module, reference)

    def _expand_symbol(self, use: _Use) -> None:
        symbol, is_setup, is_receiver = use
        module, name = symbol
        if name == WHOLE_MODULE:
            for member in (*module.bindings, *module.imports):
                for resolved in self._index.resolve(module, (member,)):
                    self._add_symbol(resolved, is_setup=True)
            return
        bindings = module.bindings.get(name, ())
        for statement in bindings:
            self._add_statement(statement, is_setup or isinstance(statement.node, ast.With | ast.For))
        is_imported = name in module.imports and all(
            isinstance(binding.node, ast.Pass) for binding in bindings
        )
        if is_imported or (not bindings and name in vars(builtins)):
            return
        is_variable = not all(isinstance(statement.node, DEFINITIONS) for statement in bindings)
        is_cached = any(_has_cache_decorator(statement.node) for statement in bindings)
        for statement in self._index.find_mentions(symbol, self._lazy_modules):
            self._add_alias_modifiers(statement, symbol, is_receiver, is_cached=is_cached)
            for usage in (statement.usage.immediate, statement.usage.deferred):
                modified = usage.mutations | usage.arguments if is_variable else usage.mutations
                if symbol in self._resolve_all(statement, modified):
                    self._add_modifier(statement, usage, is_receiver)
            if self._is_subclass_registration(statement, symbol):
                self._add_modifier(statement, statement.usage.immediate, is_receiver)

    def _add_alias_modifiers(
        self, assignment: Statement, symbol: Symbol, is_receiver: bool, *, is_cached: bool = False
    ) -> None:
        """After `limits = CONFIG["limits"]`, a statement that modifies `limits` modifies `CONFIG`."""
        node = assignment.node
        if not isinstance(node, ast.Assign | ast.AnnAssign) or (value := node.value) is None:
            return
        if isinstance(value, ast.Call) and not (is_cached or get_callee_name(value) in _LOOKUP_METHODS):
            return
        if symbol not in self._resolve_all(assignment, filter(None, [resolve_expression(value, {})])):
            return
        for alias in {Symbol(assignment.module, name) for name in assignment.names}:
            if (alias, is_receiver) in self._searched_aliases:
                continue
            self._searched_aliases.add((alias, is_receiver))
            for statement in self._index.find_mentions(alias, self._lazy_modules):
                self._add_alias_modifiers(statement, alias, is_receiver)
                # `prompt += "..."` rebinds the alias.
                if alias.name in statement.names:
                    continue
                for usage in (statement.usage.immediate, statement.usage.deferred):
                    if alias in self._resolve_all(statement, usage.mutations):
                        self._add_modifier(statement, usage, is_receiver)

    def _is_subclass_registration(self, statement: Statement, base: Symbol) -> bool:
        if not isinstance(statement.node, ast.ClassDef):
            return False
        bases = filter(None, (resolve_expression(node, {}) for node in statement.node.bases))
        return base in self._resolve_all(statement, bases) and self._index.has_subclass_observer(base.module)

    def _add_modifier(self, statement: Statement, usage: Usage, is_receiver: bool) -> None:
        """Adds a function only if setup code calls it. Replay handles mutations by tools separately."""
        is_immediate = usage is statement.usage.immediate
        if is_receiver and is_immediate and isinstance(statement.node, DEFINITIONS):
            return
        if is_immediate or usage.assigned_globals or _has_agent_declaration(statement):
            self._add_statement(statement, is_setup=True)
        if is_immediate:
            self._add_bound_names(statement, is_receiver)
            return
        for symbol in {Symbol(statement.module, name) for name in statement.names}:
            if (symbol, is_receiver) in self._searched_callers:
                continue
            self._searched_callers.add((symbol, is_receiver))
            for caller in self._index.find_mentions(symbol, self._lazy_modules):
                for caller_usage in (caller.usage.immediate, caller.usage.deferred):
                    if symbol in self._resolve_all(caller, caller_usage.calls):
                        self._add_modifier(caller, caller_usage, is_receiver)
                if self._is_subclass_registration(caller, symbol):
                    self._add_modifier(caller, caller.usage.immediate, is_receiver)

    def _add_call_sites(self, definition: Statement) -> None:
        symbols = {Symbol(definition.module, name) for name in definition.names}
        for symbol in symbols - self._searched_call_sites if isinstance(definition.node, DEFINITIONS) else ():
            self._searched_call_sites.add(symbol)
            for statement in self._index.find_mentions(symbol, self._lazy_modules):
                for reference, sites in statement.usage.call_sites.items():
                    for site in sites if symbol in self._resolve_all(statement, [reference]) else ():
                        fragment = self._add_fragment(statement, site.node, site.scope, is_setup=True)
                        if isinstance(statement.node, ast.Assign | ast.AnnAssign):
                            self._add_instance_variable(statement, site.node)
                        if fragment.usage.immediate.reads_local:
                            self._add_statement(statement, is_setup=True)
                            self._add_call_sites(statement)

    def _add_instance_variable(self, statement: Statement, call: ast.Call) -> None:
        if getattr(statement.node, "value", None) is call:
            self._add_bound_names(statement)

    def _find_unused_strings(self, identifiers: set[str]) -> dict[Statement, frozenset[ast.AST]]:
        """A prompt may share a class or a dictionary with the values that a tool reads."""
        fragments = [fragment for group in self._fragments.values() for fragment in group]
        members: source_prompts.Members = defaultdict(set)
        for fragment in fragments:
            for name, member in fragment.member_accesses:
                members[name].add(member)
        for module, name in {use.symbol for use in self._uses}:
            # Under an alias, or through its module, a value may be used as a whole.
            for target in module.imports.get(name, ()):
                if target[-1] != name:
                    members[target[-1]].add(None)
            if name == WHOLE_MODULE:
                for member in module.bindings:
                    members[member].add(None)
        return {
            statement: frozenset(source_prompts.find_unused_strings(statement.node, members, identifiers))
            for statement in self._fragments
        }

    @functools.cached_property
    def file_hashes(self) -> dict[str, str]:
        """By path from the project's root. Moving a definition within its file changes nothing."""
        fragments = [fragment for group in self._fragments.values() for fragment in group]
        identifiers = {
            name for fragment in fragments for usage in fragment.usages for name in usage.identifiers
        }
        keeps_docstrings = bool(identifiers & _DOCSTRING_REFLECTION)

        unused = {} if identifiers & _REFLECTION else self._find_unused_strings(identifiers)

        definitions: dict[Module, set[str]] = defaultdict(set)
        sequences: dict[Module, list[str]] = defaultdict(list)
        for module, name in {use.symbol for use in self._uses}:
            definitions[module].update(ascii((name, target)) for target in module.imports.get(name, ()))
        for statement in sorted(
            self._fragments, key=lambda entry: (entry.node.lineno, entry.node.col_offset)
        ):
            module = statement.module
            omitted = unused.get(statement, frozenset())
            hashes = {
                _hash_fragment(fragment, omitted, keeps_docstrings) for fragment in self._fragments[statement]
            }
            text = ascii([*statement.branches, *sorted(hashes)])
            is_only_binding = statement.names and all(
                len(module.bindings[name]) == 1 for name in statement.names
            )
            if is_only_binding and isinstance(statement.node, DEFINITIONS):
                definitions[module].add(text)
            else:
                sequences[module].append(text)
        return {
            self._index.paths.get_relative_path(module.file) or "": hash_texts(texts)
            for module in sorted({*definitions, *sequences}, key=lambda module: module.file)
            if (texts := [*sorted(definitions[module]), *sequences[module]])
        }

    def list_unnamed_modules(self, path: str, *, is_dynamic: bool) -> list[str]:
        """The module at `path` and those that it imports, unless an import statement led to it."""
        paths = self._index.paths
        file = os.path.join(paths.root, path)
        if not is_dynamic and (path in self.file_hashes or self._index.was_read(file)):
            return []
        source = SourceSlice(self._index)
        with contextlib.suppress(*ANALYSIS_ERRORS):
            source._add_symbol(Symbol(self._index.load_module(file), WHOLE_MODULE), is_setup=True)
            source._expand_pending()
        return [path, *source.file_hashes]

    def retains_read(self, stack: Iterable[Position]) -> bool:
        """Whether data that was read with this `stack` is kept in a variable or cache of the slice."""
        is_retained = False
        for position in stack:
            for statement, fragments in self._fragments.items():
                if statement.module.file != position.file:
                    continue
                enclosing = [
                    fragment for fragment in fragments if _contains_position(fragment.node, position)
                ]
                included = [
                    fragment
                    for fragment in enclosing
                    if not any(_contains_position(node, position) for node in fragment.omitted)
                ]
                if enclosing and not included:
                    return False
                is_retained |= any(position.is_top_level or fragment.retains_data for fragment in included)
        return is_retained
