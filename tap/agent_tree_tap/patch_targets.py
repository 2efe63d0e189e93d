"""Every private name of the SDK that the tap replaces or calls, by the feature that needs it."""

import functools
import importlib
import sys
from collections.abc import Callable

from .common import SdkObject

_HARNESS = "mistralai.vibe.harness"
RUNTIME_PACKAGE = f"{_HARNESS}.runtime"

# Each target is `module:attribute` under the harness package, with one entry per release variant.
_TRACING = {
    "open_session": ["runtime.hosts.local.session:LocalSessionHost.open"],
    "init_runtime": ["runtime.session.runtime:SessionRuntime.__init__"],
    "commit": ["runtime.session.transaction:SessionTransaction.apply_many"],
    "start_child": ["app_server.session.local_manager:LocalSessionManager.start_session"],
    "event": ["core.protocol:Event"],
    "action_result": ["runtime.session.actions.models:ActionExecutionResult"],
}
_TRACEBACKS = {
    "init_error": ["core.protocol:ProtocolError.__init__"],
    "invoke_callable": ["runtime.capabilities.callables:CallableBoundCapabilityHandler.invoke"],
}
_PAUSING = {
    "now": ["runtime.hosts.local.determinism:LocalDeterminismSource.time_unix_ms"],
    "wait": ["runtime.hosts.local.conditions:AsyncioSessionConditionWaiter.wait_for_condition"],
    "callback_now": ["runtime.hosts.local.callbacks:_system_time_unix_ms"],
    "callback_wait": ["runtime.hosts.local.callbacks:InMemoryCapabilityCallbackPort.wait_for_result"],
}
_INPUT_REQUESTS = {
    "open_input_request": ["runtime.session.callbacks:SessionEventCapabilityCallbackPort.open"],
    "await_answer": ["runtime.session.callbacks:SessionEventCapabilityCallbackPort.wait_for_result"],
    "parse_answer": ["runtime.session.callbacks:build_capability_callback_result"],
    "answer": ["app_server.session.models.callbacks:CallbackResult"],
    "provide_callbacks": ["app_server.session.client:SessionClient.provide_callbacks"],
    "input_request": ["runtime.capabilities.callbacks:CapabilityCallbackRequest"],
}


def _list_sandbox_targets(attribute: str) -> list[str]:
    return [
        f"runtime.sandbox.resource:SandboxResource.{attribute}",
        f"runtime.hosts.workflows.sandbox_resources:WorkflowSandboxResource.{attribute}",
    ]


_DISCOVERY = {
    "init_capabilities": ["runtime.capabilities.manager:CapabilityManager.__init__"],
    "write_files": _list_sandbox_targets("write_files"),
}
_DRY_RUN = {
    **_DISCOVERY,
    "init_sandbox": _list_sandbox_targets("__init__"),
    "build_driver": _list_sandbox_targets("_build_driver"),
    "resolve_files": [
        "runtime.sandbox.files:resolve_file_source",
        "runtime.hosts.workflows.sandbox_files:resolve_file_source",
    ],
    "dispose_processes": ["runtime.session.processes:BackgroundProcessSupervisor.dispose"],
    "process_update": ["runtime.processes:ProcessStateUpdate"],
    "parse_completion": ["runtime.completion.config:parse_completion_config"],
}
_REPLAYING = {
    "receive": ["runtime.session.runtime:SessionRuntime.receive_command"],
    "submit": ["runtime.session.runtime:SessionRuntime._submit"],
    "count_children": ["app_server.session.local_manager:LocalSessionManager.count_active"],
}
_FORKING = {"export_conversation": ["runtime.session.transaction:SessionTransaction.export_conversation"]}
# The keys are feature codes that src/run/failures.ts formats.
FEATURES = {
    "tracing": _TRACING,
    "tracebacks": _TRACEBACKS,
    "pausing": _PAUSING,
    "questions": _INPUT_REQUESTS,
    "listings": _DISCOVERY,
    "inert": _DRY_RUN,
    "replaying": _REPLAYING,
    "forking": _FORKING,
}
# Only the newer runtime has these.
_NEWER_RUNTIME = {
    "queue_inputs": ["runtime.session.transaction:SessionTransaction.hold_pending_inputs"],
    "lookup_model": ["runtime.hosts.local.session:lookup_completion_catalogue"],
    "model_lookup_result": ["runtime.completion.route_catalogue:CompletionCatalogueResult"],
    "model_snapshot": ["runtime.completion.route_catalogue:CompletionCatalogueSnapshot"],
    "connector_catalog": ["runtime.capabilities.models:MistralConnectorCatalog"],
    "tool_catalog": ["runtime.capabilities.plugins.mcp:McpToolCatalog"],
    "model_catalog": ["runtime.completion.route_catalogue:default_catalogue_fetcher_factory"],
    "no_model_catalog": ["runtime.completion.route_catalogue:no_completion_catalogue"],
}
PATCH_TARGETS = {
    name: targets for group in (*FEATURES.values(), _NEWER_RUNTIME) for name, targets in group.items()
}

# SDK modules above the runtime. They are optional: without them, a trace has less detail.
AGENT_MODULE = "mistralai.vibe_agents.sdk.authoring.agent"
TOOL_MODULE = "mistralai.vibe_agents.sdk.authoring.tool"
HOOK_MODULE = "mistralai.vibe_agents.sdk.authoring.contracts"
MCP_CHECK_MODULE = "mistralai.vibe_agents.sdk.assembly.mcp"


@functools.cache
def _resolve_target(name: str) -> tuple[SdkObject, str] | None:
    for target in PATCH_TARGETS[name]:
        module, _, path = target.partition(":")
        *owners, attribute = path.split(".")
        try:
            owner = functools.reduce(getattr, owners, importlib.import_module(f"{_HARNESS}.{module}"))
        except (ImportError, AttributeError):
            continue
        if hasattr(owner, attribute):
            return owner, attribute
    return None


def list_missing(feature: str) -> list[str]:
    return [
        f"{_HARNESS}.{PATCH_TARGETS[name][0]}" for name in FEATURES[feature] if _resolve_target(name) is None
    ]


def get_value(name: str) -> SdkObject:
    """Returns the current value of the patch target `name`, or None if this runtime lacks it."""
    target = _resolve_target(name)
    return getattr(*target) if target else None


def set_value(name: str, value: object) -> None:
    if target := _resolve_target(name):
        setattr(*target, value)


def wrap_function(name: str) -> Callable[[Callable[..., object]], None]:
    """Replaces the patch target `name` with the decorated function, whose first argument is the original."""

    def decorate(wrapper: Callable[..., object]) -> None:
        original = get_value(name)
        set_value(
            name, functools.wraps(original)(lambda *args, **options: wrapper(original, *args, **options))
        )

    return decorate


def is_runtime_imported() -> bool:
    return RUNTIME_PACKAGE in sys.modules


# Private attributes of live objects, which can only be checked by using them.


def get_topology_binding(host: SdkObject) -> SdkObject:
    return host._agents


def get_transaction(runtime: SdkObject) -> SdkObject:
    return runtime._transaction


def wrap_executor(runtime: SdkObject, wrapper: Callable[[SdkObject], object]) -> None:
    runtime._scheduler._executor = wrapper(runtime._scheduler._executor)


def get_sandbox_definition(sandbox: SdkObject) -> SdkObject:
    return sandbox._definition


def get_null_driver(sandbox: SdkObject) -> SdkObject:
    """Returns the null driver that `sandbox` has until it builds a real one."""
    return sandbox._driver
