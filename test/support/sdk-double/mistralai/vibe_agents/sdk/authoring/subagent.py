from dataclasses import dataclass

from .errors import SdkError
from .tool import authored_tool
from .types import Builtins, check_limits


@dataclass(kw_only=True, eq=False)
class Subagent:
    """A field left at `None` is inherited."""

    name: str
    description: str
    instructions: str
    model: str | None = None
    provider: str | None = None
    completion: object = None
    reasoning_effort: str | None = None
    temperature: float | None = None
    max_iterations: int | None = None
    first_output_timeout_seconds: float | None = None
    auto_compact_threshold: int | None = None
    tools: list | None = None
    hooks: list | None = None
    mcps: dict | None = None
    connectors: list | None = None
    skills: list | None = None
    subagents: list | None = None
    builtins: Builtins | None = None
    sandbox_access: str | None = None

    def __post_init__(self):
        for field in ("name", "description", "instructions"):
            if not getattr(self, field).strip():
                raise SdkError(f"Subagent {field} is blank")
        check_limits(self)
        self.tools = self.tools and tuple(map(authored_tool, self.tools))
        self.subagents = self.subagents and tuple(self.subagents)
