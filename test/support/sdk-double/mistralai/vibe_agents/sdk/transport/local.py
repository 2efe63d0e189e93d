"""One session manager per event loop. It closes when the loop shuts down."""

import asyncio
import warnings
from uuid import uuid4

from mistralai.vibe.harness.app_server import session as protocol
from mistralai.vibe.harness.app_server.session.local import LocalSessionTransport
from mistralai.vibe.harness.app_server.session.local_manager import LocalSessionBinding, LocalSessionManager
from mistralai.vibe.harness.runtime.capabilities import CapabilityRegistrationRegistry
from mistralai.vibe.harness.runtime.hosts.mcp_http import McpHttpCapabilityHost

from ..assembly import mcp
from ..assembly.assemble import AgentAssembly
from ..assembly.sandbox import open_sandbox_resource
from .connectors import AgentsSdkConnectorResource

_runtimes = {}


class _AgentsSdkLocalRuntime:
    def __init__(self):
        self.manager = LocalSessionManager(binding_factory=self._bind_session)
        self._assemblies = {}
        self._open_session_ids = set()
        self._closer = asyncio.create_task(self._close_at_loop_shutdown())

    async def start_session(self, agent, session_inputs):
        session_id, assembly = str(uuid4()), AgentAssembly(agent)
        mcp.verify_tree_credentials(assembly.config)
        self._assemblies[session_id] = assembly
        inputs = {name: value.model_dump(mode="json") for name, value in session_inputs.items()}
        params = protocol.SessionStartParams(agent_config=assembly.config, session_inputs=inputs)
        transport = LocalSessionTransport.attach(self.manager, session_id_factory=lambda: session_id)
        await transport.request("app_server/session/start", params, protocol.SessionStartResponse)
        self._open_session_ids.add(session_id)
        return session_id

    def release_session(self, session_id):
        self._open_session_ids.discard(session_id)

    async def _bind_session(self, definition, root):
        assembly = self._assemblies[(root.definition if root else definition).session_id]
        agent, resources = assembly.agent, ()
        if root is None:
            sandbox = await open_sandbox_resource(agent.environment)
            await sandbox.provision_at_open()
            assembly.hook_sandbox.bind(sandbox)
            config, workdir, resources = sandbox.config, sandbox.workspace, (sandbox,)
            handlers, environment = sandbox.handlers, sandbox.command_environment
        else:
            config, workdir = root.definition.agent_config.sandbox, root.definition.agent_config.workdir
            handlers, environment = root.runtime_builtin_tools, root.command_environment
        registrations = [
            register(
                session_id=definition.session_id, sandbox=assembly.hook_sandbox, tool_errors=agent.tool_errors
            )
            for register in assembly.factories.values()
        ]
        mcp_host = McpHttpCapabilityHost()
        connector_host = definition.agent_config.connectors and AgentsSdkConnectorResource(mcp_host)
        return LocalSessionBinding(
            definition=definition.with_runtime_sandbox(sandbox=config, workdir=workdir),
            registrations=CapabilityRegistrationRegistry(registrations),
            runtime_builtin_tools=handlers,
            command_environment=environment,
            mcp_host=connector_host or mcp_host,
            connector_host=connector_host,
            session_resources=resources,
        )

    async def _close_at_loop_shutdown(self):
        try:
            await asyncio.Event().wait()
        finally:
            del _runtimes[asyncio.get_running_loop()]
            if self._open_session_ids:
                message = f"Sessions {sorted(self._open_session_ids)} were never cancelled"
                warnings.warn(message, RuntimeWarning, stacklevel=1)
            await self.manager.close()


def get_runtime():
    loop = asyncio.get_running_loop()
    if loop not in _runtimes:
        _runtimes[loop] = _AgentsSdkLocalRuntime()
    return _runtimes[loop]
