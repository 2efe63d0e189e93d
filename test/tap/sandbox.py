"""Opens a Docker sandbox with a hook, as the SDK would, on either runtime."""

import asyncio
import importlib.util
import json
from pathlib import Path

IS_NEWER_RUNTIME = importlib.util.find_spec("mistralai.vibe.harness.runtime.sandbox") is not None
if IS_NEWER_RUNTIME:
    from mistralai.vibe.harness.runtime.sandbox import resource

    Sandbox, options = resource.SandboxResource, {"execution": None, "bash_max_timeout": None}
else:
    from mistralai.vibe.harness.runtime.hosts.workflows import sandbox_resources as resource

    Sandbox, options = resource.WorkflowSandboxResource, {}


class FailingHost:
    def __getattr__(self, name):
        raise AssertionError(f"The host was asked for {name}.")


async def main():
    hooks = (resource.SandboxHookDefinition(state={}),)
    sandbox = await Sandbox.open(
        resource.LocalDockerSandboxDefinition(image="none", hooks=hooks), host=FailingHost(), **options
    )
    sandbox_state = {"workspace": sandbox.workspace, "bash": "file_system.bash" in sandbox.handlers}
    await sandbox.close()
    return sandbox_state


# Opened first, because the side-effect guard starts with the sandbox.
with Path("sandbox.json").open("w") as report:
    json.dump(asyncio.run(main()), report)
