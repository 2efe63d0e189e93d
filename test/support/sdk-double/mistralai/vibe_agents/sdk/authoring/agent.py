from dataclasses import dataclass, field

from ..client.handles import Session
from ..transport import local
from .errors import SdkError
from .tool import authored_tool
from .types import Builtins, check_limits


@dataclass(kw_only=True, eq=False)
class Agent:
    model: str
    instructions: str | None = None
    provider: str | None = None
    completion: object = None
    name: str = "default_agent"
    max_iterations: int | None = None
    first_output_timeout_seconds: float | None = None
    builtins: Builtins | None = field(default_factory=Builtins)
    permission_mode: str = "auto"
    permission_policy: object = None
    auto_compact_threshold: int | None = None
    description: str | None = None
    reasoning_effort: str | None = None
    temperature: float | None = None
    output_type: type | None = None
    subagents: tuple = ()
    subagent_policy: object = None
    tool_errors: str = "hide"
    tools: list | None = None
    environment: object = None
    connectors: list | None = None
    mcps: dict | None = None
    skills: list | None = None
    hooks: list | None = None
    guardrails: list | None = None
    secrets: dict | None = None
    redaction: object = None

    def __post_init__(self):
        check_limits(self)
        if self.tool_errors not in ("hide", "show", "raise"):
            raise SdkError(f"tool_errors={self.tool_errors!r} is not hide, show or raise")
        self.tools = tuple(map(authored_tool, self.tools or ()))
        self.subagents = tuple(self.subagents)

    async def start_session(self, *, session_inputs=None, on_approval=None, on_client_tool=None):
        session_id = await local.get_runtime().start_session(self, session_inputs or {})
        return self.session(session_id, on_approval=on_approval, on_client_tool=on_client_tool)

    def session(self, session_id, *, on_approval=None, on_client_tool=None):
        return Session(session_id, {"approval": on_approval, "client_tool": on_client_tool}, self.output_type)

    async def run(self, content, *, on_approval=None, on_client_tool=None):
        session = await self.start_session(on_approval=on_approval, on_client_tool=on_client_tool)
        try:
            return await session.run(content)
        finally:
            local.get_runtime().release_session(session.id)
