"""Converts an action of the runtime to the fields of a `stepStart` event."""

from . import serialization, tool_registry
from .common import Fields, SdkObject, omit_none
from .instance import Instance

_STEP_KINDS_BY_TOOL = {"agents.spawn": "spawn", "agents.send_message": "message", "self.wait": "wait"}
_SANDBOX_TOOL_PREFIXES = ("file_system.", "process.")


def _describe_provided_tool(call: SdkObject, instance: Instance) -> Fields:
    name = tool_registry.format_tool_name(call.group_name, call.tool_name)
    if definition := tool_registry.find_definition(instance.config, name):
        return omit_none(
            kind="tool",
            name=name,
            origin="python",
            source=tool_registry.find_source_line(definition),
            readOnly=tool_registry.is_read_only(definition) or None,
        )
    is_mcp = call.group_name in tool_registry.list_server_namespaces(instance.config)
    origin = "mcp" if is_mcp or not instance.config.connectors else "connector"
    return {"kind": "tool", "name": name, "origin": origin}


def _describe_builtin_tool(call: SdkObject) -> Fields:
    if call.name.startswith(_SANDBOX_TOOL_PREFIXES):
        return {"kind": "tool", "name": call.name, "origin": "sandbox"}
    kind = _STEP_KINDS_BY_TOOL.get(call.name, "builtin")
    target = (
        call.arguments.get("name" if kind == "spawn" else "agent_path")
        if call.name in _STEP_KINDS_BY_TOOL
        else None
    )
    name = target if isinstance(target, str) else call.name.removeprefix("self.")
    return omit_none(kind=kind, name=name, origin="skill" if call.name == "skill.read" else None)


def _describe_approval(action: SdkObject, instance: Instance) -> Fields:
    # The `display_name` of a direct tool has no namespace, so it can stand for two tools of one tree.
    tool_name = getattr(action, "tool_id", "").removeprefix("client.")
    definition = tool_registry.find_definition(instance.config, tool_name)
    return omit_none(
        kind="approval",
        name=tool_name if definition else action.display_name.removeprefix("tools.").removeprefix("client."),
        input=action.input,
        readOnly=tool_registry.is_read_only(definition) or None,
    )


def describe_action(action: SdkObject, instance: Instance) -> Fields:
    """Returns the `stepStart` fields for any `action` except a model call."""
    call_id = getattr(action, "call_id", None)
    match action.type:
        case "provided_tool_call":
            fields = _describe_provided_tool(action.call, instance) | {"input": action.call.arguments}
        case "runtime_builtin_tool_call":
            fields = _describe_builtin_tool(action.call) | {"input": action.call.arguments}
        case "approval":
            fields = _describe_approval(action, instance)
        case "hook_call":
            hook_input = getattr(action, "input", None)
            call_id = getattr(getattr(hook_input, "tool_call", None), "call_id", None)
            name = f"{', '.join(serialization.get_hook_names(action.hook_binding_ids))}.{action.hook}"
            fields = omit_none(kind="hook", name=name, input=serialization.dump_json(hook_input))
        case _:
            fields = {"kind": "builtin", "name": action.type}
    return fields | omit_none(callId=call_id, parent=instance.find_program_step(call_id))


def is_runtime_internal(action: SdkObject) -> bool:
    """Whether executing `action` affects only the runtime and its stub sandbox."""
    if action.type == "runtime_builtin_tool_call":
        return bool(action.call.name.startswith(("agents.", "self.")))
    return bool(action.type == "filesystem")
