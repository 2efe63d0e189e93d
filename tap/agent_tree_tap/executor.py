"""Wraps the runtime's executor, which executes every action of every agent."""

from . import actions, isolation, patch_targets, replaying, results, serialization
from .common import Fields, SdkObject, omit_none
from .instance import Instance
from .link import Link
from .step import Step, current_step


class _StreamReporter:
    """Reports each chunk of a streamed model response, and forwards it to the runtime."""

    def __init__(self, output: SdkObject, step: Step) -> None:
        self._output = output
        self._step = step

    def __getattr__(self, name: str) -> SdkObject:
        return getattr(self._output, name)

    async def publish(self, action_id: str, purpose: str, delta: SdkObject) -> None:
        match delta.type:
            case "assistant_content":
                self._step.emit_delta("text", serialization.extract_text(delta.content))
            case "reasoning_text":
                self._step.emit_delta("reasoning", delta.text)
            case "reasoning_summary":
                self._step.emit_delta("reasoning", delta.summary)
        await self._output.publish(action_id, purpose, delta)


def _replace_arguments(pending: SdkObject, arguments: Fields) -> SdkObject:
    """Returns a copy of `pending`, because the scheduler restarts an action that was mutated."""
    call = pending.action.call.model_copy(update={"arguments": arguments})
    return pending.model_copy(update={"action": pending.action.model_copy(update={"call": call})})


def _get_display_value(outcome: Fields) -> object:
    return outcome.get("answer", outcome.get("error", outcome.get("output")))


class Executor:
    def __init__(self, inner: SdkObject, link: Link, instance: Instance, transaction: SdkObject) -> None:
        self._inner = inner
        self._link = link
        self._instance = instance
        self._transaction = transaction

    def __getattr__(self, name: str) -> SdkObject:
        return getattr(self._inner, name)

    async def execute(self, pending: SdkObject, output: SdkObject) -> SdkObject:
        await self._link.trace_clock.wait_until_running()
        step = Step(self._link, self._instance.path)
        with self._link.check_runtime_access():
            step.start(self._describe_step(pending, step))
        self._instance.actions[pending.action.action_id] = step.id
        current_step.set(step)
        try:
            result = await self._resolve_result(pending, output, step)
        except BaseException as error:
            step.abort(error)
            raise
        await self._link.trace_clock.wait_until_running()
        return result

    def _describe_step(self, pending: SdkObject, step: Step) -> Fields:
        instance = self._instance
        if pending.action.type != "llm_call":
            if hasattr(pending.action, "call"):
                instance.calls.pop(pending.action.call_id, None)
            return actions.describe_action(pending.action, instance)
        groups = self._transaction.committed_state.config.capabilities.tool_groups
        model = instance.config.completion.get("model", "")
        request = instance.requests.encode_request(step.id, pending.completion_request, groups)
        return {"kind": "model", "name": model, "request": request | {"model": model}}

    async def _resolve_result(self, pending: SdkObject, output: SdkObject, step: Step) -> SdkObject:
        action = pending.action
        decision = await step.intercept_before()
        if "input" in decision and hasattr(action, "call"):
            step.emit_change("input", action.call.arguments, decision["input"])
            pending = _replace_arguments(pending, decision["input"])
        if self._link.is_dry_run and not (decision.get("live") or actions.is_runtime_internal(action)):
            message = "Cannot execute this step in a dry run: it has no stub or recorded result."
            decision.setdefault("result", {"error": message})
        if "result" in decision:
            result = self._supply_result(pending, output, step)
        else:
            await replaying.reexecute_calls(self._link, step)
            result = await self._execute_action(pending, output, step)

        with self._link.check_runtime_access():
            outcome = serialization.serialize_outcome(result.command) | omit_none(
                served=decision.get("served")
            )
        if (replacement := await step.intercept_after(outcome)) is not None:
            # A model call is billed even if its response is replaced, so `usage` is retained.
            retained_fields = omit_none(usage=outcome.get("usage"), served=outcome.get("served"))
            result = result.model_copy(
                update={"command": results.build_command(action, retained_fields | replacement)}
            )
            original, outcome = outcome, serialization.serialize_outcome(result.command) | retained_fields
            step.exception = None
            step.emit_change("result", _get_display_value(original), _get_display_value(outcome))
        step.end(outcome | omit_none(raw=results.serialize_raw_result(action, result.command, outcome)))
        return result

    def _supply_result(self, pending: SdkObject, output: SdkObject, step: Step) -> SdkObject:
        action = pending.action
        if step.kind in ("tool", "hook") and self._link.is_replaying:
            fields = actions.describe_action(action, self._instance)
            replaying.replayed_calls[step.id] = (fields, lambda: self._inner.execute(pending, output))
        return patch_targets.get_value("action_result")(
            action_id=action.action_id,
            command=results.build_command(action, step.decision["result"]),
            completion_events=output.completion_event_state(action.action_id),
        )

    async def _execute_action(self, pending: SdkObject, output: SdkObject, step: Step) -> SdkObject:
        if step.kind == "wait" and self._link.is_replaying:
            # The deadline may have been computed from a recorded clock, so it is recomputed.
            arguments = pending.action.call.arguments
            deadline = int(self._link.runtime_clock.get_time() * 1000) + arguments["timeout_ms"]
            pending = _replace_arguments(pending, arguments | {"deadline_unix_ms": deadline})
        isolation.side_effects_permitted.set(not actions.is_runtime_internal(pending.action))
        return await self._inner.execute(
            pending, _StreamReporter(output, step) if step.kind == "model" else output
        )
