"""Applies the recorded order, clock and random seed to each instance's commits."""

import asyncio
from collections.abc import Awaitable, Callable
from weakref import WeakSet

from . import patch_targets, serialization
from .common import Fields, SdkObject
from .instance import Instance, instances
from .link import Link
from .step import Step, current_step

type _Inputs = list[tuple[SdkObject, SdkObject]]

# As in src/run/replay/deadlock-detector.ts.
_HEARTBEAT_SECONDS = 0.25
_DELIVERY_KINDS = ("task", "message", "result")

# By step id, each replayed tool or hook call: its `stepStart` fields, and a function that executes it.
replayed_calls: dict[str, tuple[Fields, Callable[[], Awaitable[SdkObject]]]] = {}


def apply_recorded_time(link: Link, instance: Instance, inputs: _Inputs) -> _Inputs:
    if recorded := link.next_commits.pop(instance.path, None):
        instance.clock_offset_ms = recorded["clock"] - inputs[-1][1].time_unix_ms
        recorded_values = {"time_unix_ms": recorded["clock"], "random_seed": recorded["seed"]}
        return [(command, determinism.model_copy(update=recorded_values)) for command, determinism in inputs]
    # A program that started on the recorded clock keeps that offset, so that its time does not jump.
    if not instance.core_steps:
        instance.clock_offset_ms = 0
    if not (offset_ms := instance.clock_offset_ms):
        return inputs
    return [
        (command, determinism.model_copy(update={"time_unix_ms": determinism.time_unix_ms + offset_ms}))
        for command, determinism in inputs
    ]


async def reexecute_calls(link: Link, step: Step) -> None:
    """Re-executes replayed calls for their side effects, each as a child step of `step`."""
    for step_id in step.decision.get("redo", ()):
        fields, execute = replayed_calls.pop(step_id)
        child_step = Step(link, step.instance)
        child_step.start(fields | {"parent": step.id})
        token = current_step.set(child_step)
        try:
            child_step.end(serialization.serialize_outcome((await execute()).command))
        except BaseException as error:
            child_step.abort(error)
            raise
        finally:
            current_step.reset(token)


def _describe_incoming_message(instance: Instance, command: SdkObject) -> Fields | None:
    """Returns the `arrival` fields of `command`, or None if a recording does not order it."""
    if source := getattr(getattr(command, "message", None), "source", None):
        kind = command.message.kind
        return (
            {"from": instance.resolve_agent_path(source.agent_path), "kind": kind}
            if kind in _DELIVERY_KINDS
            else None
        )
    if getattr(command, "parent_session_id", None):
        # An `idle:` turn id only keeps a child of a stopped agent from starting another turn.
        is_interrupt = not command.turn_id.startswith("idle:")
        return {"from": instance.parent_path, "kind": "interrupt"} if is_interrupt else None
    is_user_message = hasattr(command, "content") and not getattr(command, "context_only", False)
    return {"kind": "user"} if is_user_message else None


def install(link: Link) -> None:
    monitored_loops = WeakSet[asyncio.AbstractEventLoop]()

    def send_heartbeat() -> None:
        link.send("heartbeat")
        asyncio.get_running_loop().call_later(_HEARTBEAT_SECONDS, send_heartbeat)

    async def wait_for_recorded_order(runtime: SdkObject, command: SdkObject) -> None:
        if (loop := asyncio.get_running_loop()) not in monitored_loops:
            monitored_loops.add(loop)
            send_heartbeat()
        instance = instances[patch_targets.get_transaction(runtime)]
        if fields := _describe_incoming_message(instance, command):
            await link.request("arrival", instance=instance.path, **fields)

    @patch_targets.wrap_function("receive")
    async def _receive_command(
        original: SdkObject, runtime: SdkObject, command_id: str, command: SdkObject
    ) -> SdkObject:
        await wait_for_recorded_order(runtime, command)
        return await original(runtime, command_id, command)

    @patch_targets.wrap_function("submit")
    async def _submit_command(
        original: SdkObject, runtime: SdkObject, command: SdkObject, **options: SdkObject
    ) -> SdkObject:
        await wait_for_recorded_order(runtime, command)
        return await original(runtime, command, **options)

    @patch_targets.wrap_function("count_children")
    async def _count_children(original: SdkObject, manager: SdkObject, request: SdkObject) -> SdkObject:
        response = await original(manager, request)
        step = current_step.get()
        return (
            response.model_copy(update={"count": 0}) if step and step.decision.get("unlimited") else response
        )
