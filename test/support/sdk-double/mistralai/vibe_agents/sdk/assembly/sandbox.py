"""Opens the runtime's sandbox resource. A `MistralSandbox` can be composed, but never created."""

from uuid import uuid4

from mistralai.vibe.harness.app_server.session.models import configuration
from mistralai.vibe.harness.runtime.sandbox import definitions
from mistralai.vibe.harness.runtime.sandbox.execution import IN_PROCESS_SANDBOX_EXECUTION
from mistralai.vibe.harness.runtime.sandbox.resource import SandboxProvisioningStep, SandboxResource
from mistralai.vibe.harness.runtime.session.configuration import BASH_MAX_TIMEOUT
from pydantic_core import to_jsonable_python

from ..authoring import contracts
from ..authoring.errors import UnsupportedAgentFeatureError

# Runtime 0.1.56 renamed the class.
SandboxConfig = getattr(configuration, "SandboxHarnessState", None) or configuration.SandboxConfig


class _SandboxHost:
    async def on_session_start(self): ...
    async def on_session_end(self): ...
    async def on_hooks_create(self, hooks, sandbox): ...
    async def on_hooks_destroy(self, hooks, sandbox): ...

    async def open(self, definition, restored_state):
        raise UnsupportedAgentFeatureError("The test double cannot create a MistralSandbox")


async def _run_provisioning_step(_port):
    """As in the release, a step needs the driver that `_SandboxHost.open` creates."""
    raise RuntimeError("The provisioning step has no cloud driver")


def _compile_definition(sandbox):
    match sandbox:
        case contracts.MistralSandbox():
            return definitions.CustomSandboxDefinition(state={}, executable=True)
        case contracts.LocalDockerSandbox(image=image, setup_script=script):
            return definitions.LocalDockerSandboxDefinition(image=image, setup_script=script)
        case contracts.DangerousLocalSandbox(workspace=workspace, delete_on_cleanup=delete):
            return definitions.LocalHostSandboxDefinition(workspace=workspace, delete_on_cleanup=delete)
        case contracts.BashkitSandbox():
            return definitions.BashkitSandboxDefinition(instance_id=uuid4().hex)
    return definitions.NoSandboxDefinition()


def _compile_config(sandbox):
    policy = {
        "network": sandbox.network or contracts.Network.none(),
        "header_bindings": sandbox.header_bindings,
    }
    state = {"type": type(sandbox).__name__, "state": {}, "sandbox_policy": to_jsonable_python(policy)}
    return SandboxConfig(type="managed", options={"agents_sdk_state": state})


async def open_sandbox_resource(sandbox):
    definition, stages = _compile_definition(sandbox), {}
    if isinstance(sandbox, contracts.MistralSandbox):
        stages = {"proxy": sandbox.header_bindings, "setup": sandbox.setup_script}
    return await SandboxResource.compose(
        definition,
        execution=IN_PROCESS_SANDBOX_EXECUTION,
        config=None if definition.type == "none" else _compile_config(sandbox),
        host=_SandboxHost(),
        bash_max_timeout=BASH_MAX_TIMEOUT,
        provisioning_steps=[
            SandboxProvisioningStep(stage=stage, run=_run_provisioning_step)
            for stage, setting in stages.items()
            if setting
        ],
    )
