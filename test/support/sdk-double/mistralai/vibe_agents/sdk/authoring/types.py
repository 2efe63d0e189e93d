from pydantic import BaseModel

from .errors import SdkError


class Builtins(BaseModel, frozen=True, extra="forbid"):
    skills: bool = True
    subagents: bool = True
    programmatic_tool_calling: bool = True
    background_processes: bool | None = None

    @classmethod
    def none(cls):
        return cls(**dict.fromkeys(cls.model_fields, False))


def check_limits(agent):
    for field in ("max_iterations", "first_output_timeout_seconds", "auto_compact_threshold"):
        if (value := getattr(agent, field)) is not None and value <= 0:
            raise SdkError(f"{field} must be positive, not {value}")
    if not 0 <= (agent.temperature or 0) <= 2:
        raise SdkError(f"temperature must be from 0 to 2, not {agent.temperature}")
    if agent.provider is not None and agent.completion is not None:
        raise SdkError("provider and completion exclude each other")
