from pydantic import BaseModel


class ToolAnnotations(BaseModel, frozen=True, extra="forbid"):
    read_only_hint: bool = False
    destructive_hint: bool = True
    idempotent_hint: bool = False
    open_world_hint: bool = True


class ToolDefinition(BaseModel, frozen=True):
    """Data only: the function is on the `PythonTool`."""

    name: str
    description: str
    input_schema: dict
    output_schema: dict | None = None
    annotations: ToolAnnotations = ToolAnnotations()
