"""Finds the parts of source that only a model reads, on which no tool's result depends."""

import ast
import re
from collections import defaultdict
from collections.abc import Container, Iterator

from .source_usage import get_callee_name

# The results of `list_member_accesses`, grouped by name.
type Members = defaultdict[str, set[str | None]]

_PROMPT_NAME = re.compile(r"^[A-Z_\d]+$|(?i:prompt|instruction)")
_AGENT_CLASSES = ("Agent", "Subagent")
_PROMPT_KEYWORDS = ("instructions", "description")
_METADATA_KEYWORDS = {
    "tool": ("description", "annotations", "model_access"),
    "Field": ("description", "title", "examples"),
}


def is_agent_declaration(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and get_callee_name(node) in _AGENT_CLASSES


def _is_string(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def find_docstrings(root: ast.AST) -> Iterator[ast.AST]:
    return (node for node in ast.walk(root) if isinstance(node, ast.Expr) and _is_string(node.value))


def find_tool_metadata(root: ast.AST) -> Iterator[ast.AST]:
    for node in ast.walk(root):
        if isinstance(node, ast.Call) and (names := _METADATA_KEYWORDS.get(get_callee_name(node))):
            yield from (keyword for keyword in node.keywords if keyword.arg in names)


def find_agent_declarations(root: ast.AST) -> Iterator[ast.AST]:
    """Yields agent declarations, their prompts, and assignments to variables used only in those prompts."""
    nodes = list(ast.walk(root))
    yield from filter(is_agent_declaration, nodes)
    prompts = [node for node in nodes if isinstance(node, ast.keyword) and node.arg in _PROMPT_KEYWORDS]
    yield from prompts
    prompt_names = {node for prompt in prompts for node in ast.walk(prompt) if isinstance(node, ast.Name)}
    variables = {node.id for node in prompt_names} - {
        node.id
        for node in nodes
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node not in prompt_names
    }
    variables -= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    for node in nodes:
        if isinstance(node, ast.Assign) and all(
            getattr(name, "id", "") in variables for name in node.targets
        ):
            yield node


def list_member_accesses(root: ast.AST, omitted: Container[ast.AST]) -> Iterator[tuple[str, str | None]]:
    """Each name that is read, with the `.attribute` or `[key]` taken of it, or None if it is used as a whole.

    A constructor call that is assigned to a variable gives `=variable`.
    """
    pending: list[tuple[ast.AST, str | None]] = [(root, None)]
    for node, member in pending:
        match node:
            case _ if node in omitted:
                pass
            case ast.Name(id=name, ctx=ast.Load()):
                yield name, member
            case ast.Attribute(value=owner, attr=name):
                yield name, member
                pending.append((owner, f".{name}"))
            case ast.Subscript(value=owner, slice=ast.Constant(value=str(key))):
                pending.append((owner, f"[{key}]"))
            case ast.Call(
                func=ast.Attribute(value=owner, attr="get"), args=[ast.Constant(value=str(key)), *_]
            ):
                pending += [(owner, f"[{key}]"), *((argument, None) for argument in node.args)]
            case ast.Assign(targets=[ast.Name(id=variable)], value=ast.Call(func=ast.Name(id=name)) as call):
                yield name, f"={variable}"
                pending += [(argument, None) for argument in (*call.args, *call.keywords)]
            case _:
                pending += [(child, None) for child in ast.iter_child_nodes(node)]


def _get_assignment(node: ast.AST) -> tuple[str, ast.expr | None] | None:
    match node:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name, node.value
    return None


def _has_only_field_reads(definition: ast.ClassDef, members: Members) -> bool:
    """Whether a model class and its instances are used only to read its own fields by name."""
    fields = {f".{assignment[0]}" for assignment in map(_get_assignment, definition.body) if assignment}
    accesses: set[str | None] = set()
    for member in members[definition.name]:
        accesses |= members[member[1:]] if member and member.startswith("=") else {member}
    return bool(accesses) and accesses <= fields and not members["self"] - fields


def find_unused_strings(root: ast.AST, members: Members, identifiers: Container[str]) -> Iterator[ast.AST]:
    """The string attributes of a class, or string values of a dictionary, that nothing reads."""
    if isinstance(root, ast.ClassDef):
        # A base class, a decorator or a function that gets the class may read every field.
        is_simple_class = not (
            root.bases or root.decorator_list or root.keywords or None in members[root.name]
        )
        for node in root.body if is_simple_class or _has_only_field_reads(root, members) else ():
            assignment = _get_assignment(node)
            if assignment and _is_string(assignment[1]) and _is_unused(assignment[0], identifiers):
                yield node
    elif (assignment := _get_assignment(root)) and isinstance(dictionary := assignment[1], ast.Dict):
        accesses = members[assignment[0]]
        if accesses and all(member and member.startswith("[") for member in accesses):
            for key, value in zip(dictionary.keys, dictionary.values, strict=True):
                if isinstance(key, ast.Constant) and _is_string(value) and f"[{key.value!s}]" not in accesses:
                    yield value


def _is_unused(attribute: str, identifiers: Container[str]) -> bool:
    """A library may read any attribute, so only constants and names of prompts qualify."""
    return attribute not in identifiers and bool(_PROMPT_NAME.search(attribute))
