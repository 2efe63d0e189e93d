"""Reports the inputs that an instance's runtime core commits: turns, deliveries and programs."""

import json
from collections.abc import Iterable, Sequence

from . import serialization
from .common import Fields, SdkObject, omit_none
from .instance import Instance
from .link import Link
from .step import Step

_PROGRAM_TOOL_NAME = "run_typescript"


class CommitReporter:
    def __init__(self, link: Link, instance: Instance) -> None:
        self._link = link
        self._instance = instance
        # The status of the model API's response, when this commit is a failed model call.
        self._http_status: int | None = None

    def report_queued(self, inputs: Iterable[SdkObject], time_ms: int) -> None:
        """Reports deliveries to an idle instance, which the runtime commits only with its next turn."""
        for notification in (item.notification for item in inputs if hasattr(item, "notification")):
            if delivery := self._parse_delivery(notification.source, notification.content):
                self._instance.queued_notifications.add(notification.id)
                self._link.next_commits.pop(self._instance.path, None)
                self._emit_event("delivery", delivery | {"idle": True})
                commit = {"from": delivery["from"], "kind": delivery["kind"]}
                self._emit_event("commit", commit | {"clock": time_ms, "seed": 0})

    def report_commit(
        self,
        inputs: Sequence[tuple[SdkObject, SdkObject]],
        transitions: Iterable[SdkObject],
        *,
        has_result: bool,
    ) -> None:
        """`has_result` is false when the runtime names an action only to fail its turn."""
        # Without `from`, a turn counts as a user message, which a replay would send again.
        turn: Fields = {"text": "", "from": self._instance.path}
        starts_turn = any(command.type == "context_input" for command, _ in inputs)
        for command, determinism in inputs:
            step = self._instance.actions.pop(getattr(command, "action_id", ""), None)
            commit = omit_none(step=step if has_result or command.type != "fail_turn" else None)
            delivery = None
            if command.type == "agent_message":
                delivery = self._parse_delivery(command.message, getattr(command.message, "content", ()))
            elif command.type == "notification":
                notification = command.notification
                if notification.id in self._instance.queued_notifications:
                    self._instance.queued_notifications.remove(notification.id)
                    continue
                delivery = self._parse_delivery(notification.source, notification.content)
            if delivery:
                commit = {"from": delivery["from"], "kind": delivery["kind"]}
                turn = {"text": delivery["text"], "from": delivery["from"]}
                is_idle = command.type == "notification" and not starts_turn
                self._emit_event("delivery", delivery | omit_none(idle=is_idle or None))
                if not is_idle:
                    self._instance.pending_turn = self._instance.pending_turn or turn
            elif command.type == "user_message":
                turn = self._instance.pending_turn = {"text": serialization.extract_text(command.content)}
                commit = {"kind": "user"}
            elif command.type in ("hook_completed", "hook_failed"):
                turn = self._instance.pending_turn or turn
            elif command.type == "interrupt" and self._instance.parent_path:
                commit = {"from": self._instance.parent_path, "kind": "interrupt"}
            elif command.type == "completion_failed":
                self._http_status = serialization.get_http_status(command.error)
            elif command.type == "completion_succeeded":
                self._instance.calls = {
                    part.id: part for part in command.result.parts if part.type == "tool_call"
                }
            self._emit_event(
                "commit", commit | {"clock": determinism.time_unix_ms, "seed": determinism.random_seed}
            )
        for transition in transitions:
            for observation in transition.observations:
                self._report_observation(observation, turn)

    def _parse_delivery(self, source: SdkObject, content: Iterable[SdkObject]) -> Fields | None:
        if not hasattr(source, "sender_agent_path"):
            return None
        if hasattr(source, "termination"):
            kind, text = "result", serialization.get_termination_text(source.termination)
        else:
            # After runtime 0.1.10 a notification has no `kind`, since a task always starts a turn.
            kind, text = getattr(source, "kind", "message"), serialization.extract_text(content)
        return {
            "from": self._instance.resolve_agent_path(source.sender_agent_path),
            "kind": kind,
            "text": text,
        }

    def _report_observation(self, observation: SdkObject, turn: Fields) -> None:
        instance = self._instance
        match observation.type:
            case "turn_started":
                instance.pending_turn = None
                self._emit_event("turn", turn)
            case "tool_execution_started" if (
                getattr(instance.calls.get(observation.call_id), "name", "") == _PROGRAM_TOOL_NAME
            ):
                self._start_core_step(observation.call_id)
            case "tool_execution_finished":
                # The core answered a call that never reached the executor: a search or a rejection.
                if observation.call_id in instance.calls:
                    self._start_core_step(observation.call_id)
                if step := instance.core_steps.pop(observation.call_id, None):
                    step.end(serialization.serialize_tool_result(observation.result))
            case "turn_completed":
                # The runtime wraps an unrecognized stop reason in an object with `text`.
                reason = getattr(observation.stop_reason, "text", observation.stop_reason)
                self._end_turn(
                    omit_none(
                        status="completed",
                        text=serialization.extract_text(observation.output),
                        stopReason=reason,
                    )
                )
            case "turn_failed":
                error = serialization.serialize_error(observation.error) | omit_none(
                    httpStatus=self._http_status
                )
                self._end_turn({"status": "failed", "error": error})
            case "warning":
                notice = {
                    "kind": "info",
                    "text": f"Runtime warning {observation.code}: {observation.message}",
                }
                self._emit_event("notice", notice)
            case "turn_interrupted":
                self._end_turn({"status": "cancelled"})

    def _start_core_step(self, call_id: str) -> None:
        call = self._instance.calls.pop(call_id)
        step = self._instance.core_steps[call_id] = Step(self._link, self._instance.path)
        kind = "program" if call.name == _PROGRAM_TOOL_NAME else "builtin"
        try:
            arguments = json.loads(call.arguments_json)
        except ValueError:
            arguments = call.arguments_json
        step.start({"kind": kind, "name": call.name, "input": arguments, "callId": call_id})

    def _end_turn(self, fields: Fields) -> None:
        self._instance.pending_turn = None
        while self._instance.core_steps:
            self._instance.core_steps.popitem()[1].end({"status": "cancelled"})
        self._emit_event("instanceEnd", fields)

    def _emit_event(self, kind: str, fields: Fields) -> None:
        self._link.emit(kind, {"instance": self._instance.path, **fields})
