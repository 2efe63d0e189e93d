"""What a hook method receives, and how its return value becomes a result of the runtime."""

from dataclasses import dataclass
from types import SimpleNamespace

from mistralai.vibe.harness.core.protocol import TextContentBlock
from mistralai.vibe.harness.runtime import capabilities

from .errors import SdkError

_DECISIONS = {
    ("pre_agent_turn", "skip"): (capabilities.PreAgentTurnHookSkip, "reason"),
    ("pre_llm_call", "skip"): (capabilities.PreLlmCallHookSkip, "reason"),
    ("pre_tool_call", "skip"): (capabilities.PreToolCallHookSkip, "reason"),
    ("post_llm_call", "retry"): (capabilities.PostLlmCallHookRetry, "feedback"),
    ("post_llm_call", "reject"): (capabilities.PostLlmCallHookReject, "reason"),
}
DEFAULT_RESULTS = {
    "pre_agent_turn": lambda view: capabilities.PreAgentTurnHookContinue(user_content=view.user_content),
    "pre_llm_call": lambda _: capabilities.PreLlmCallHookContinue(),
    "post_llm_call": lambda _: capabilities.PostLlmCallHookAccept(),
    "post_agent_turn": lambda _: capabilities.PostAgentTurnHookAccept(),
    "pre_tool_call": lambda view: capabilities.PreToolCallHookContinue(effective_arguments=view.arguments),
    "post_tool_call": lambda view: capabilities.PostToolCallHookContinue(tool_result=view.tool_result),
}


@dataclass(frozen=True)
class HookDecision:
    kind: str
    message: str


def skip(reason):
    return HookDecision("skip", reason)


def retry(feedback):
    return HookDecision("retry", feedback)


def reject(reason):
    return HookDecision("reject", reason)


def build_view(invocation):
    view = SimpleNamespace(**dict(invocation))
    if candidate := getattr(invocation, "candidate", None):
        view.text = "".join(part.text for part in candidate.message.content if part.type == "text")
        view.finish_reason, view.usage = candidate.finish_reason, candidate.usage
    if tool_call := getattr(invocation, "tool_call", None):
        call = tool_call.call
        is_provided = call.type == "provided"
        view.tool_name = call.tool_name if is_provided else call.name
        view.tool_id = f"{call.group_name}.{call.tool_name}" if is_provided else call.name
        view.tool_call_id, view.arguments = tool_call.call_id, call.arguments
    return view


def convert_result(point, view, returned):
    if returned is None:
        return DEFAULT_RESULTS[point](view)
    if not isinstance(returned, HookDecision):
        return returned
    if (point, returned.kind) not in _DECISIONS:
        raise SdkError(f"{point} cannot return agents.{returned.kind}(...)")
    result_type, field = _DECISIONS[point, returned.kind]
    return result_type(**{field: [TextContentBlock(text=returned.message)]})
