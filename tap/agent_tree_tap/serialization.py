"""Serializes the runtime's objects to the event JSON of src/trace/events.ts."""

import json
import re
from collections.abc import Iterable

from . import tool_registry
from .common import Fields, SdkObject, omit_none

_BUILTINS = ("skills", "subagents", "programmatic_tool_calling")
_MODEL_OPTIONS = ("max_tokens", "top_p", "reasoning_summary")
_LIMITS = ("max_iterations", "first_output_timeout_seconds", "auto_compact_threshold")
_HTTP_STATUS = re.compile(r"The model provider request .*?failed with HTTP status (\d+)")


def dump_json(value: SdkObject) -> SdkObject:
    if isinstance(value, list | tuple):
        return [dump_json(item) for item in value]
    return value.model_dump(mode="json", by_alias=True) if hasattr(value, "model_dump") else value


def extract_text(blocks: Iterable[SdkObject]) -> str:
    return "".join(block.text for block in blocks if block.type == "text")


def get_termination_text(termination: SdkObject) -> str:
    """Returns the text of a child agent's result."""
    if termination.outcome == "failed":
        return str(termination.error.message)
    output = termination.output
    if isinstance(output, list) and all(isinstance(block, dict) for block in output):
        return "".join(block.get("text", "") for block in output)
    if output is None:
        return getattr(termination, "reason", None) or ""
    return output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)


def serialize_part(value: SdkObject) -> Fields:
    match value.type:
        case "text":
            return {"type": "text", "text": value.text}
        case "reasoning":
            return {"type": "reasoning", "text": "".join(getattr(item, "text", "") for item in value.content)}
        case "tool_call" if hasattr(value, "function"):
            call = value.function
            return {"type": "call", "id": value.id, "name": call.name, "arguments": call.arguments}
        case "tool_call":
            return {"type": "call", "id": value.id, "name": value.name, "arguments": value.arguments_json}
    return {"type": "other", "value": dump_json(value)}


def serialize_message(value: SdkObject) -> Fields:
    content = value.content
    parts = (
        [{"type": "text", "text": content}]
        if isinstance(content, str)
        else [serialize_part(item) for item in content]
    )
    return omit_none(role=value.role, parts=parts, callId=getattr(value, "tool_call_id", None))


def serialize_tools(direct_tools: Iterable[SdkObject], groups: Iterable[SdkObject]) -> list[Fields]:
    output_schemas = {
        getattr(tool, "direct_name", None) or tool.name: tool.output_schema
        for group in groups
        for tool in group.tools
        if tool.exposure != "programmatic"
    }
    functions = [tool.function for tool in direct_tools]
    return [
        *(
            omit_none(
                name=function.name,
                description=function.description,
                input=function.parameters,
                output=output_schemas.get(function.name) or None,
            )
            for function in functions
        ),
        *(
            omit_none(
                name=tool.name,
                description=tool.description,
                input=tool.input_schema,
                output=tool.output_schema or None,
                group=group.name,
            )
            for group in groups
            for tool in group.tools
            if tool.exposure != "direct"
        ),
    ]


def serialize_error(value: SdkObject) -> Fields:
    return {"message": value.message, "code": value.code}


def get_http_status(model_error: SdkObject) -> int | None:
    """The status of a failed model call. Runtime 0.1.10 has it only in the message, before the API's text."""
    if isinstance(model_error.details, dict) and isinstance(model_error.details.get("status_code"), int):
        return int(model_error.details["status_code"])
    match = _HTTP_STATUS.match(model_error.message)
    return int(match[1]) if match else None


def serialize_tool_result(result: SdkObject) -> Fields:
    if result.type == "failure":
        return {"status": "error", "error": serialize_error(result.error)}
    if result.structured_content is not None:
        return {"status": "ok", "output": result.structured_content}
    is_text_only = all(block.type == "text" for block in result.content)
    return {
        "status": "ok",
        "output": extract_text(result.content) if is_text_only else dump_json(result.content),
    }


def serialize_outcome(command: SdkObject) -> Fields:
    """Returns the `stepEnd` fields for the runtime's result event `command`."""
    match command.type:
        case "completion_succeeded":
            result, usage = command.result, command.result.usage
            return omit_none(
                status="ok",
                answer=[serialize_part(item) for item in result.parts],
                finishReason=result.finish_reason,
                usage=usage
                and {
                    "input": usage.input_tokens,
                    "output": usage.output_tokens,
                    "cached": usage.cached_input_tokens,
                },
            )
        case "tool_succeeded" | "tool_failed":
            return serialize_tool_result(command.result)
        case "approval_completed":
            return {"status": "ok", "output": {"approved": command.outcome == "approve"}}
        case "approval_failed":
            return {
                "status": "error",
                "error": {"message": "Nobody answered in time.", "code": command.reason},
            }
        case "hook_completed":
            return {"status": "ok", "output": dump_json(command.result.output)}
    if hasattr(command, "error"):
        return {"status": "error", "error": serialize_error(command.error)}
    return {"status": "ok", "output": dump_json(getattr(command, "result", None))}


def get_hook_names(binding_ids: Iterable[str]) -> list[str]:
    """A hook has a binding for each of its methods, named `scope:index:class:method`."""
    return [hook.rpartition(":")[2] for hook in dict.fromkeys(name.rsplit(":", 1)[0] for name in binding_ids)]


def _describe_sandbox_policy(config: SdkObject) -> Fields:
    """The SDK passes a sandbox's `network=` and `header_bindings=` in its serialized state."""
    state = config.sandbox.options.get("agents_sdk_state", {}) if config.sandbox else {}
    if not (policy := state.get("sandbox_policy")):
        return {}
    network, bindings = policy.get("network", {}), policy.get("header_bindings", [])
    return {
        "environment.network": network.get("hosts") or [network.get("mode", "none")],
        "environment.header_bindings": [binding.get("host") or binding.get("kind") for binding in bindings],
    }


def serialize_settings(config: SdkObject, binding: SdkObject) -> Fields:
    completion = config.completion
    selection = config.connectors and config.connectors.selection
    policy = binding and binding.policy
    return {
        "instructions": config.instructions,
        "model": completion.get("model"),
        "provider": completion.get("type"),
        "reasoning_effort": completion.get("reasoning_effort", completion.get("thinking")),
        "temperature": completion.get("temperature"),
        "model_options": {
            name: completion[name] for name in _MODEL_OPTIONS if completion.get(name) is not None
        },
        **{name: getattr(config, name, None) for name in _LIMITS},
        "tools": [tool_registry.get_tool_name(tool) for tool in config.tools],
        "hooks": get_hook_names(hook.name for hook in config.hooks),
        "guardrails": get_hook_names(hook.name for hook in config.guardrails),
        "mcps": list(config.mcps),
        "connectors": list(getattr(selection, "connector_ids", ["*"])) if selection else [],
        "skills": [skill.name for skill in config.skills],
        "subagents": list(config.subagents),
        **{f"builtins.{name}": getattr(config.builtins, name) is not False for name in _BUILTINS},
        **_describe_sandbox_policy(config),
        **omit_none(sandbox_access=config.sandbox_access, response_format=completion.get("response_format")),
        **{
            f"subagent_policy.{name}": getattr(policy, name)
            for name in (("max_depth", "concurrent_child_turn_limit") if policy else ())
        },
    }
