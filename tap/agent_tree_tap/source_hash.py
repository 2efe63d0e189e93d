"""Hashes syntax trees, independently of layout, comments and the Python version."""

import ast
import hashlib
import itertools
from collections.abc import Container, Iterable, Iterator

_HASH_LENGTH = 12
_IGNORED_FIELDS = ("ctx", "type_comment")


def hash_texts(texts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:_HASH_LENGTH]


def hash_node(node: ast.AST, omitted: Container[ast.AST]) -> str:
    return hash_texts(_serialize(node, omitted))


def _serialize_fstring(node: ast.JoinedStr, omitted: Container[ast.AST]) -> Iterator[str]:
    """Python versions split the literal parts of an f-string differently."""
    for is_literal, parts in itertools.groupby(node.values, lambda part: isinstance(part, ast.Constant)):
        if not is_literal:
            yield from _serialize(list(parts), omitted)
        elif text := "".join(str(part.value) for part in parts if isinstance(part, ast.Constant)):
            yield ascii(text)


def _serialize(value: object, omitted: Container[ast.AST]) -> Iterator[str]:
    if isinstance(value, ast.AST) and value in omitted:
        return
    if isinstance(value, ast.Constant):
        yield hex(value.value) if type(value.value) is int else ascii(value.value)
    elif isinstance(value, ast.JoinedStr):
        yield from _serialize_fstring(value, omitted)
    elif isinstance(value, list):
        for item in value:
            yield from _serialize(item, omitted)
    elif not isinstance(value, ast.AST):
        yield ascii(value)
    else:
        yield f"({type(value).__name__}"
        for name in sorted(value._fields):
            # A field that a later Python version adds is empty in code that also runs on earlier ones.
            field = None if name in _IGNORED_FIELDS else getattr(value, name, None)
            if field and (parts := list(_serialize(field, omitted))):
                yield f"{name}="
                yield from parts
        yield ")"
