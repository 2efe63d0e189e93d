"""Converts the result in an intercept decision to the event that the runtime expects."""

import functools
import json

from . import patch_targets, serialization
from .common import Fields, SdkObject

_FAILURE_EVENT_TYPES = {
    "llm_call": "completion_failed",
    "hook_call": "hook_failed",
    "filesystem": "filesystem_failed",
}
_ID_FIELDS = ("action_id", "call_id")
_FATAL_EXCEPTIONS = {"SystemExit": SystemExit, "KeyboardInterrupt": KeyboardInterrupt}


@functools.cache
def _get_event_adapter() -> SdkObject:
    from pydantic import TypeAdapter

    return TypeAdapter(patch_targets.get_value("event"))


def build_runtime_part(part: Fields) -> Fields:
    match part["type"]:
        case "call":
            return {
                "type": "tool_call",
                "id": part["id"],
                "name": part["name"],
                "arguments_json": part["arguments"],
            }
        case "reasoning":
            return {"type": "reasoning", "content": [{"type": "text", "text": part["text"]}]}
        case "other":
            return dict(part["value"])
    return part


def _build_default_hook_output(hook: SdkObject) -> Fields:
    """Returns the output with which `hook` continues without changing anything."""
    match hook.hook:
        case "pre_agent_turn":
            return {"type": "continue", "user_content": serialization.dump_json(hook.input.user_content)}
        case "pre_tool_call":
            return {"type": "continue", "effective_arguments": hook.input.tool_call.call.arguments}
        case "post_tool_call":
            return {"tool_result": serialization.dump_json(hook.input.tool_result)}
        case "post_llm_call" | "post_agent_turn":
            return {"type": "accept", "acceptance": {"type": "candidate"}}
        case "post_compaction":
            return {"type": "continue", "additions": [None] * len(hook.hook_binding_ids)}
    return {"type": "continue"}


def _build_failure(action: SdkObject, message: str) -> Fields:
    error = {"code": "agent_tree", "message": message, "retryable": False}
    if action.type in _FAILURE_EVENT_TYPES:
        return {"type": _FAILURE_EVENT_TYPES[action.type], "error": error}
    if action.type == "approval":
        return {"type": "approval_completed", "outcome": "reject"}
    return {"type": "tool_failed", "result": {"type": "failure", "error": error}}


def _build_usage(usage: Fields) -> Fields:
    input_tokens, output_tokens = usage.get("input", 0), usage.get("output", 0)
    cached_tokens = usage.get("cached", 0)
    return {
        "input_tokens": input_tokens,
        "output_tokens": output_tokens,
        "total_tokens": input_tokens + output_tokens,
        "cached_input_tokens": cached_tokens,
    }


def _build_success(action: SdkObject, result: Fields) -> Fields:
    output = result.get("output")
    text = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False, sort_keys=True)
    match action.type:
        case "llm_call":
            parts = [
                build_runtime_part(part) for part in result.get("answer") or [{"type": "text", "text": text}]
            ]
            reason = "tool_call" if any(part["type"] == "tool_call" for part in parts) else "stop"
            answer = {"parts": parts, "finish_reason": reason, "usage": _build_usage(result.get("usage", {}))}
            return {"type": "completion_succeeded", "result": answer}
        case "approval":
            approved = isinstance(output, dict) and output.get("approved") is True
            return {"type": "approval_completed", "outcome": "approve" if approved else "reject"}
        case "hook_call":
            return {
                "type": "hook_completed",
                "result": {"hook": action.hook, "output": output or _build_default_hook_output(action)},
            }
    content = [{"type": "text", "text": text}]
    return {
        "type": "tool_succeeded",
        "result": {"type": "success", "content": content, "structured_content": output},
    }


def _build_exception(error: Fields) -> BaseException:
    """An exception with the recorded class name and message. Only the fatal classes keep their type."""
    name = error.get("code", "Exception")
    exception_class: type[BaseException] = _FATAL_EXCEPTIONS.get(name) or type(name, (Exception,), {})
    # A SystemExit with text would print it, and exit with 1.
    is_exit_code = exception_class is SystemExit and error["message"].isdecimal()
    return exception_class(int(error["message"]) if is_exit_code else error["message"])


def build_command(action: SdkObject, result: Fields) -> SdkObject:
    """Raises if `result` is a recorded exception."""
    if "exception" in result:
        raise _build_exception(result["exception"])
    if "raw" in result:
        fields = dict(result["raw"])
        if "expected_turn_id" in fields:
            fields["expected_turn_id"] = action.turn_id
    elif "error" in result:
        fields = _build_failure(action, result["error"])
    else:
        fields = _build_success(action, result)
    id_fields = _ID_FIELDS if fields.get("type", "").startswith("tool_") else _ID_FIELDS[:1]
    try:
        return _get_event_adapter().validate_python(
            fields | {name: getattr(action, name) for name in id_fields}
        )
    except ValueError as error:
        return build_command(action, {"error": f"The runtime does not accept this result: {error}"})


def serialize_raw_result(action: SdkObject, event: SdkObject, outcome: Fields) -> Fields | None:
    """Returns `event` as JSON without its action ids, or None if it can be rebuilt from `outcome`."""
    # Only text survives a round trip through JavaScript unchanged: 1.0 would return as 1.
    is_text_only = "answer" in outcome or isinstance(outcome.get("output"), str)
    if is_text_only and build_command(action, outcome) == event:
        return None
    return {name: value for name, value in serialization.dump_json(event).items() if name not in _ID_FIELDS}
