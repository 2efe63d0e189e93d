"""Traces every agent that the runtime starts, in any thread or event loop."""

import asyncio
import itertools
import sys

from . import (
    approval_handlers,
    dry_run,
    errors,
    generated_ids,
    model_catalog,
    patch_targets,
    replaying,
    serialization,
    stored_key,
)
from .commits import CommitReporter
from .common import Fields, SdkObject, omit_none
from .executor import Executor
from .instance import Instance, describe_declarations, instances, opening_instance
from .link import Link
from .requests import ContentRegistry, RequestEncoder
from .step import current_step


class _SessionRegistry:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._contents = ContentRegistry(link)
        self._root_counters = {"root": itertools.count(1), "nested": itertools.count(1)}
        # Both by session id. The runtime unloads an idle session, and opens it again when it is needed.
        self._instances: dict[str, Instance] = {}
        self.spawn_requests: dict[str, SdkObject] = {}

    def open_instance(self, session_id: str, config: SdkObject, binding: SdkObject) -> Instance:
        if session_id not in self._instances:
            generated_ids.record_ids(session_id)
            spawn = self.spawn_requests.get(session_id)
            instance, fields = self._create_child(spawn, config) if spawn else self._create_root(config)
            self._instances[session_id] = instance
            approval_handlers.record_session(session_id, instance.path)
            settings = serialization.serialize_settings(config, binding)
            self._link.emit(
                "instanceStart",
                {"instance": instance.path, "node": instance.node, "settings": settings, **fields},
            )
        return self._instances[session_id]

    def _create_root(self, config: SdkObject) -> tuple[Instance, Fields]:
        # A tool may run its own agent, which has no node in the enclosing tree. Nested roots are numbered
        # separately, so that the other roots keep their paths in a replay, which executes no tools.
        step = current_step.get()
        name = "nested" if step else "root"
        number = next(self._root_counters[name])
        path = f"/{name}" if number == 1 else f"/{name}#{number}"
        node = None if step else ""
        fields = omit_none(
            config=config.name,
            parent=step and step.instance,
            step=step and step.id,
            declares=None if step else describe_declarations(config),
            sandbox=omit_none(folder=config.workdir) if config.sandbox else None,
        )
        return Instance(path, config, RequestEncoder(self._contents), node, node, path), fields

    def _create_child(self, spawn: SdkObject, config: SdkObject) -> tuple[Instance, Fields]:
        parent, step = self._instances[str(spawn.parent_session_id)], current_step.get()
        node, catalog_node = parent.resolve_child_nodes(spawn.config_name)
        fields = omit_none(
            parent=parent.path,
            step=step and step.id,
            config=spawn.config_name,
            task=spawn.message,
            context="forked" if spawn.conversation.messages else "fresh",
        )
        path = f"{parent.path}/{spawn.name}"
        return Instance(path, config, RequestEncoder(self._contents), node, catalog_node, parent.root), fields


def install(link: Link) -> None:
    sessions = _SessionRegistry(link)

    @patch_targets.wrap_function("start_child")
    async def _start_child(original: SdkObject, manager: SdkObject, request: SdkObject) -> SdkObject:
        if (step := current_step.get()) and (model := step.decision.get("model")):
            request = request.model_copy(deep=True)
            request.definition.agent_config.completion["model"] = model
        # The child's skills are written to a directory with this id before its session opens.
        generated_ids.record_ids(request.session_id)
        sessions.spawn_requests[str(request.session_id)] = request
        try:
            return await original(manager, request)
        finally:
            sessions.spawn_requests.pop(str(request.session_id), None)

    @patch_targets.wrap_function("open_session")
    async def _open_session(original: SdkObject, host: SdkObject, **options: SdkObject) -> SdkObject:
        with link.check_runtime_access():
            config = options["agent_config"]
            instance = sessions.open_instance(
                options["session_id"], config, patch_targets.get_topology_binding(host)
            )
        stored_key.check_completion(link, config.completion)
        if link.is_dry_run:
            dry_run.stub_provider_key(config)
        elif config.sandbox:
            link.sandbox_loop = asyncio.get_running_loop()
        token = opening_instance.set(instance)
        try:
            return await original(host, **options)
        except Exception as error:
            link.emit(
                "instanceEnd",
                {"instance": instance.path, "status": "failed", "error": errors.describe_error(error)},
            )
            raise
        finally:
            opening_instance.reset(token)

    @patch_targets.wrap_function("init_runtime")
    def _init_runtime(original: SdkObject, runtime: SdkObject, **options: SdkObject) -> None:
        original(runtime, **options)
        with link.check_runtime_access():
            instance, transaction = opening_instance.get(), patch_targets.get_transaction(runtime)
            instances[transaction] = instance
            patch_targets.wrap_executor(runtime, lambda inner: Executor(inner, link, instance, transaction))

    @patch_targets.wrap_function("commit")
    async def _commit_inputs(
        original: SdkObject, transaction: SdkObject, inputs: SdkObject, **options: SdkObject
    ) -> SdkObject:
        instance = instances.get(transaction)
        if instance is None:
            return await original(transaction, inputs, **options)
        inputs = replaying.apply_recorded_time(link, instance, inputs)
        transitions = await original(transaction, inputs, **options)
        with link.check_runtime_access():
            has_result = options.get("consumed_action_id") is not None
            CommitReporter(link, instance).report_commit(inputs, transitions, has_result=has_result)
        return transitions

    @patch_targets.wrap_function("queue_inputs")
    async def _queue_inputs(
        original: SdkObject, transaction: SdkObject, inputs: SdkObject, **options: SdkObject
    ) -> None:
        await original(transaction, inputs, **options)
        if instance := instances.get(transaction):
            with link.check_runtime_access():
                CommitReporter(link, instance).report_queued(inputs, options["emitted_at"])

    model_catalog.install(link)


def install_tracebacks(_link: Link) -> None:
    """Captures exceptions hidden from the model: their handler always constructs a `ProtocolError`."""

    @patch_targets.wrap_function("init_error")
    def _init_error(original: SdkObject, error: SdkObject, /, **fields: object) -> None:
        original(error, **fields)
        if step := current_step.get():
            step.exception = sys.exception() or step.exception

    @patch_targets.wrap_function("invoke_callable")
    async def _invoke_callable(original: SdkObject, handler: SdkObject, invocation: SdkObject) -> SdkObject:
        """In a task of its own, these exceptions stop the event loop without passing the executor."""
        try:
            return await original(handler, invocation)
        except (SystemExit, KeyboardInterrupt) as error:
            if step := current_step.get():
                step.abort(error)
            raise
