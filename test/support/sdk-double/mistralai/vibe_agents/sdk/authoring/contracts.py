"""Callback contexts, hooks, connectors and sandboxes."""

from dataclasses import dataclass
from typing import ClassVar

from mistralai.vibe.harness.runtime.sandbox.port import SandboxExecuteRequest
from pydantic import BaseModel, ConfigDict


@dataclass(frozen=True)
class CallbackSession:
    id: str
    turn_id: str


class HookSandbox:
    def __init__(self):
        self._port = None

    def bind(self, port):
        self._port = port

    @property
    def workspace(self):
        return self._port and self._port.workspace

    async def execute(self, command):
        if not self.workspace:
            raise RuntimeError("The session has no executable sandbox")
        request = SandboxExecuteRequest(
            command=command,
            operation_name="hook.execute",
            arguments={},
            cwd=self.workspace,
            retry_mode="at_most_once",
        )
        return await self._port.execute(request)


class CallbackContext:
    def __init__(self, session, sandbox=None):
        self.session = session
        self.sandbox = sandbox or HookSandbox()


class HookCallbackContext(CallbackContext):
    pass


class ToolCallbackContext(CallbackContext):
    def __init__(self, session, sandbox=None, *, tool_call_id):
        super().__init__(session, sandbox)
        self.tool_call_id = tool_call_id

    @classmethod
    def local(cls):
        return cls(CallbackSession("local", "local"), tool_call_id="local")


class Hook(BaseModel):
    """A subclass overrides the points that it handles. Its settings are Pydantic fields."""

    model_config = ConfigDict(arbitrary_types_allowed=True)
    tools: ClassVar[tuple] = ()

    async def pre_agent_turn(self, ctx, request): ...
    async def pre_llm_call(self, ctx, request): ...
    async def post_llm_call(self, ctx, request): ...
    async def post_agent_turn(self, ctx, request): ...
    async def pre_tool_call(self, ctx, request): ...
    async def post_tool_call(self, ctx, request): ...


@dataclass(frozen=True)
class Connector:
    connector_name: str
    auto_auth: bool = True
    credentials_name: str | None = None
    run_as: str = "auto"


@dataclass(frozen=True, kw_only=True)
class AllConnectors:
    exclude: tuple = ()
    auto_auth: bool = True


@dataclass(frozen=True)
class Network:
    mode: str
    hosts: tuple = ()

    @classmethod
    def none(cls):
        return cls("none")

    @classmethod
    def all(cls):
        return cls("all")

    @classmethod
    def allow(cls, *, hosts):
        return cls("allow", tuple(hosts))


class HeaderBinding(BaseModel):
    kind: str = "header_binding"
    host: str
    header: str
    secret_name: str
    prefix: str = ""


class GitHubBinding(BaseModel):
    kind: str = "github"
    repos: tuple[str, ...] | str


class WorkspaceHeaderBindings(BaseModel):
    kind: str = "workspace_header_bindings"


@dataclass(kw_only=True)
class Sandbox:
    access: str | None = None
    network: Network | None = None
    header_bindings: tuple = ()


class NoSandbox(Sandbox):
    pass


@dataclass(kw_only=True)
class MistralSandbox(Sandbox):
    setup_script: str | None = None


@dataclass(kw_only=True)
class LocalDockerSandbox(Sandbox):
    image: str | None = None
    setup_script: str | None = None


@dataclass(kw_only=True)
class DangerousLocalSandbox(Sandbox):
    workspace: str | None = None
    delete_on_cleanup: bool = True


class BashkitSandbox(Sandbox):
    pass
