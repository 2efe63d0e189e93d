"""Traces input requests from a tool or hook to the calling app: client tools, sign-ins and approvals."""

from dataclasses import dataclass

from . import approval_handlers, patch_targets, serialization, tool_registry
from .common import Fields, SdkObject
from .link import Link
from .step import Step, current_step


@dataclass
class _PendingRequest:
    step: Step
    # Set when Agent Tree answered, in which case the app is never asked.
    answer: SdkObject = None


def _describe_request(invocation: SdkObject) -> Fields | None:
    # The newer runtime has a dedicated sign-in request. The older one uses a tool call.
    if sources := getattr(invocation, "sources", None):
        name = ", ".join(source.name for source in sources)
        return {"kind": "signIn", "name": name, "input": {"connectorIds": [source.id for source in sources]}}
    if hasattr(invocation, "tool"):
        kind = "clientTool"
        name = tool_registry.format_tool_name(invocation.tool.namespace, invocation.tool.name)
        if invocation.tool.name == "ask_enable_connector":
            kind, name = "signIn", ", ".join(invocation.arguments["connectorIds"])
        return {"kind": kind, "name": name, "input": invocation.arguments}
    if hasattr(invocation, "tool_call") and not hasattr(invocation, "tool_result"):
        call = invocation.tool_call.call
        is_provided = call.type == "provided"
        name = tool_registry.format_tool_name(call.group_name, call.tool_name) if is_provided else call.name
        return {"kind": "approval", "name": name, "input": call.arguments}
    # A permission approval is a runtime action, so it already has a step.
    return None


def _build_answer(request: SdkObject, kind: str, result: Fields) -> SdkObject:
    output = result.get("output")
    fields: Fields = {"output": output}
    if kind == "approval":
        fields = {"output": isinstance(output, dict) and output.get("approved") is True}
    elif "error" in result:
        fields = {"error": {"message": result["error"]}}
    return patch_targets.get_value("parse_answer")(
        request, patch_targets.get_value("answer")(callback_id=request.callback_id, **fields)
    )


def _serialize_answer(kind: str, result: SdkObject) -> Fields:
    if hasattr(result, "error"):
        return {"status": "error", "error": serialization.serialize_error(result.error)}
    if kind == "approval":
        return {"status": "ok", "output": {"approved": hasattr(result, "effective_arguments")}}
    return {"status": "ok", "output": getattr(result, "structured_content", serialization.dump_json(result))}


def install(link: Link) -> None:
    pending_requests: dict[tuple[int, str], _PendingRequest] = {}
    if link.launch.get("answersApprovals"):
        approval_handlers.watch_callback_providers()

    @patch_targets.wrap_function("open_input_request")
    async def _open_request(
        original: SdkObject, port: SdkObject, request: SdkObject, **options: SdkObject
    ) -> SdkObject:
        parent_step, fields = current_step.get(), _describe_request(request.invocation)
        if parent_step is None or fields is None:
            return await original(port, request, **options)
        pending = _PendingRequest(Step(link, parent_step.instance))
        pending.step.start(fields | {"parent": parent_step.id})
        try:
            decision = await pending.step.intercept_before()
            if "result" in decision:
                opened_request = patch_targets.get_value("input_request")(**dict(request), deadline_unix_ms=0)
                pending.answer = _build_answer(opened_request, pending.step.kind, decision["result"])
            else:
                opened_request = await original(port, request, **options)
        except BaseException as error:
            pending.step.abort(error)
            raise
        pending_requests[id(port), request.callback_id] = pending
        return opened_request

    @patch_targets.wrap_function("await_answer")
    async def _wait_for_answer(
        original: SdkObject, port: SdkObject, callback_id: str, **options: SdkObject
    ) -> SdkObject:
        pending = pending_requests.pop((id(port), callback_id), None)
        if pending is None:
            return await original(port, callback_id, **options)
        try:
            answer = pending.answer or await original(port, callback_id, **options)
        except BaseException as error:
            pending.step.abort(error)
            raise
        pending.step.end(_serialize_answer(pending.step.kind, answer.result))
        return answer
