"""`from mistralai import agents` loads nothing: the SDK loads at the first access to `agents.NAME`."""

import ast
from collections.abc import Iterable

SDK_PACKAGE = "mistralai.agents"
# Calling what these modules export changes nothing that the SDK's import reads.
_DECLARATIVE_MODULES = ("dataclasses", "enum", "pydantic", "typing")
_CONTAINERS = (
    *(ast.Expr, ast.keyword, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.Starred, ast.Subscript),
    *(ast.BinOp, ast.UnaryOp, ast.JoinedStr, ast.FormattedValue),
)
_LEAVES = (ast.Constant, ast.Name, ast.Pass, ast.expr_context, ast.operator, ast.unaryop)


class ImportOrderError(Exception):
    """Code runs before the SDK loads, and could change what the SDK reads as it loads."""


class LazyImport:
    """Follows the top-level statements of one file, in their order of evaluation."""

    def __init__(self) -> None:
        # The expressions that refer to the SDK's package: `agents`, or `mistralai.agents`.
        self.sdk_names: set[str] = set()
        self._declarative_names: set[str] = set()

    def record_bindings(self, statement: ast.Import | ast.ImportFrom) -> None:
        module = statement.module if isinstance(statement, ast.ImportFrom) else None
        for alias in statement.names:
            if (f"{module}.{alias.name}" if module else alias.name) == SDK_PACKAGE:
                self.sdk_names.add(alias.asname or alias.name)
            elif module in _DECLARATIVE_MODULES:
                self._declarative_names.add(alias.asname or alias.name)

    def is_sdk_loaded_by(self, node: ast.AST) -> bool:
        """Whether evaluating `node` loads the SDK. Raises `ImportOrderError` at a side effect."""
        match node:
            case ast.Attribute(value):
                return ast.unparse(value) in self.sdk_names or self.is_sdk_loaded_by(value)
            case ast.Call(function, args, keywords):
                return self._is_sdk_loaded_by_any([function, *args, *keywords]) or self._check_calls(
                    [function]
                )
            # Annotations are skipped: Python may evaluate them later, or never.
            case ast.FunctionDef(args=args) | ast.AsyncFunctionDef(args=args):
                operands = [*node.decorator_list, *args.defaults, *filter(None, args.kw_defaults)]
                return self._is_sdk_loaded_by_any(operands) or self._check_calls(node.decorator_list)
            case ast.ClassDef(decorator_list=decorators):
                parts = [*decorators, *node.bases, *node.keywords, *node.body]
                return self._is_sdk_loaded_by_any(parts) or self._check_calls(decorators)
            case ast.Assign([ast.Name()], value):
                return self.is_sdk_loaded_by(value)
            case ast.AnnAssign(target=ast.Name(), value=optional_value):
                return optional_value is not None and self.is_sdk_loaded_by(optional_value)
        if not isinstance(node, _CONTAINERS + _LEAVES):
            raise ImportOrderError
        return self._is_sdk_loaded_by_any(ast.iter_child_nodes(node))

    def _is_sdk_loaded_by_any(self, nodes: Iterable[ast.AST]) -> bool:
        return any(map(self.is_sdk_loaded_by, nodes))

    def _check_calls(self, callees: Iterable[ast.expr]) -> bool:
        """Returns False, or raises `ImportOrderError` if calling one of `callees` may have a side effect."""
        for callee in callees:
            function = callee.func if isinstance(callee, ast.Call) else callee
            if ast.unparse(function) not in self._declarative_names:
                raise ImportOrderError
        return False
