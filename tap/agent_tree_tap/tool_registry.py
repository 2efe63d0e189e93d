"""Finds the user's function and the annotations of a tool, on every release of the SDK.

A `definition` is an entry of the runtime's `config.tools`.
"""

import functools
import inspect
import re
from collections import defaultdict
from types import ModuleType

from . import errors
from .common import Fields, SdkObject

DEFAULT_NAMESPACE = "client"
# By tool name: the description and function of every tool object that was constructed.
_constructed_tools: defaultdict[str, list[tuple[object, SdkObject]]] = defaultdict(list)


def format_tool_name(namespace: str | None, name: str) -> str:
    """The name of a step: the tool's id, `NAMESPACE.NAME`, without the default namespace."""
    return name if namespace in (None, DEFAULT_NAMESPACE) else f"{namespace}.{name}"


def get_tool_name(definition: SdkObject) -> str:
    return format_tool_name(getattr(definition, "namespace", None), definition.name)


def _record_instances(tool_class: SdkObject) -> None:
    original = tool_class.__init__

    @functools.wraps(original)
    def init_and_record(tool: SdkObject, *args: object, **options: object) -> None:
        original(tool, *args, **options)
        # `tool.handler`, and before SDK 1.1 also `tool.__wrapped__`, may be an adapter of the SDK.
        if function := options.get("handler") or getattr(tool, "__wrapped__", None):
            description = getattr(getattr(tool, "tool_definition", tool), "description", None)
            _constructed_tools[get_tool_name(tool)].append((description, function))

    tool_class.__init__ = init_and_record


def record_tools(module: ModuleType) -> None:
    """Since SDK 1.1, `PythonTool` holds the function and `ToolDefinition` is data only."""
    python_tool = getattr(module, "PythonTool", None) or getattr(module, "ToolDefinition", None)
    for tool_class in filter(None, (python_tool, getattr(module, "ClientToolDefinition", None))):
        _record_instances(tool_class)


def list_constructed_names() -> list[str]:
    return sorted(_constructed_tools)


def list_server_namespaces(config: SdkObject) -> list[str]:
    """The runtime makes each namespace an identifier. `connector_` is the prefix of every connector's."""
    names = [source.namespace or key for key, source in (config.mcps or {}).items()]
    identifiers = [re.sub(r"[^A-Za-z0-9_$]|^(?=\d)", "_", name) for name in names]
    return [*identifiers, "connector_"] if config.connectors else identifiers


def find_definition(config: SdkObject, tool_name: str) -> SdkObject:
    """None unless `tool_name` is a Python tool or a client tool of the agent with this `config`."""
    return next((tool for tool in config.tools or () if get_tool_name(tool) == tool_name), None)


def find_functions(definition: SdkObject) -> list[SdkObject]:
    """Empty if unknown. Several if different functions were declared with one id and one description."""
    candidates = _constructed_tools.get(get_tool_name(definition), [])
    matches = [candidate for candidate in candidates if candidate[0] == definition.description] or candidates
    return list({id(function): function for _, function in matches}.values())


def find_source_line(definition: SdkObject) -> Fields | None:
    codes = [getattr(inspect.unwrap(function), "__code__", None) for function in find_functions(definition)]
    locations = {code and (code.co_filename, code.co_firstlineno) for code in codes}
    location = locations.pop() if len(locations) == 1 else None
    return errors.create_source_line(*location) if location else None


def is_read_only(definition: SdkObject) -> bool:
    """Whether the tool declares `ToolAnnotations(read_only_hint=True)`."""
    return getattr(getattr(definition, "annotations", None), "read_only_hint", None) is True
