"""A program for the tap to trace. It uses only the runtime, so that it runs where there is no SDK."""

import asyncio
import os
import socket
import sys
from pathlib import Path

from mistralai.vibe.harness.app_server import session
from mistralai.vibe.harness.app_server.session import local, local_manager
from mistralai.vibe.harness.app_server.session.models import configuration
from mistralai.vibe.harness.runtime.capabilities import models, registrations

original_getaddrinfo = socket.getaddrinfo


def resolve_loopback_only(host, *args, **options):
    """Without the SDK above it, the runtime falls back on Mistral's own address."""
    assert os.fsdecode(host) == "127.0.0.1", host
    return original_getaddrinfo(host, *args, **options)


socket.getaddrinfo = resolve_loopback_only

Agent = getattr(configuration, "AgentHarnessState", None) or configuration.AgentConfig
Subagent = getattr(configuration, "SubagentHarnessState", None) or configuration.SubagentConfig


async def weigh_crate(crate):
    Path("weighed").touch()
    if crate < 0:
        raise ValueError("no such crate")
    return models.ProvidedToolInvocationSucceeded(structured_content={"kg": crate + 5})


async def run_audit_hook(_invocation):
    Path("audited").touch()
    return models.PreLlmCallHookContinue()


tool = configuration.ToolDefinition(name="weigh", input_schema={"type": "object"})
client_tool = configuration.ToolDefinition(name="pick", input_schema={"type": "object"})
hook = configuration.HookDefinition(type="pre_llm_call", name="tests:0:Audit:pre_llm_call")
registry = registrations.CapabilityRegistrationRegistry(
    [
        registrations.CallableRegistration(reference=tool.binding_reference, callable=weigh_crate),
        registrations.CallableRegistration(reference=hook.binding_reference, callable=run_audit_hook),
        registrations.CallbackRegistration(reference=client_tool.binding_reference),
    ]
)
# Port 9 on loopback, where nothing listens.
server = {
    "id": "docs",
    "name": "docs",
    "namespace": "docs",
    "transport": "http",
    "url": "http://127.0.0.1:9/mcp",
}
weigher = Subagent(description="Weighs.", instructions="Weigh.", tools=[tool, client_tool], hooks=[hook])
root = Agent(
    completion={"type": "mistral", "model": "large", "base_url": os.environ["MISTRAL_API_URL"]},
    instructions="Lead.",
    subagents={"weigher": weigher},
    **({"mcps": {"docs": server}} if "mcp" in sys.argv else {}),
    **({"connectors": {"selection": {"type": "all"}}} if "connectors" in sys.argv else {}),
    **({"permission_policy": {"default": "ask"}} if "ask" in sys.argv else {}),
)


class Connectors:
    async def list_connectors(self, _configuration, **_options):
        return [{"id": "github", "name": "GitHub", "status": "unauthenticated"}]

    async def apply_connected_connectors(self, ids):
        Path("signed-in").write_text(" ".join(ids))


async def bind_session(definition, _root):
    hosts = {"connector_host": Connectors()}
    return local_manager.LocalSessionBinding(definition=definition, registrations=registry, **hosts)


async def main():
    manager = local_manager.LocalSessionManager(binding_factory=bind_session)
    async with session.SessionClient(local.LocalSessionTransport.attach(manager)) as client:
        await client.start_session(session.SessionStartParams(agent_config=root))
        async for _event in client.run_turn([session.TextContentBlock(text="Weigh crate 7.")]):
            pass
    await manager.close()


asyncio.run(main())
