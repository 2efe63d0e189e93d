"""The public names."""

# ruff: noqa: F401
from types import SimpleNamespace

from mistralai.vibe.harness.app_server.session import McpHttpSourceConfiguration as RemoteMCP
from mistralai.vibe.harness.app_server.session import (
    PermissionPolicy,
    PermissionRule,
    SubagentPolicy,
    TextContentBlock,
)
from mistralai.vibe.harness.app_server.session.models import AllowApproval, DenyApproval
from mistralai.vibe.harness.runtime import capabilities as hook

from .authoring.agent import Agent
from .authoring.contracts import (
    AllConnectors,
    BashkitSandbox,
    CallbackContext,
    Connector,
    DangerousLocalSandbox,
    GitHubBinding,
    HeaderBinding,
    Hook,
    HookCallbackContext,
    LocalDockerSandbox,
    MistralSandbox,
    Network,
    NoSandbox,
    Sandbox,
    ToolCallbackContext,
    WorkspaceHeaderBindings,
)
from .authoring.errors import AgentsError, SdkError, UnsupportedAgentFeatureError
from .authoring.hooks import HookDecision, reject, retry, skip
from .authoring.session_input import Depends, SessionInput
from .authoring.subagent import Subagent
from .authoring.tool import ClientTool, PythonTool, client_tool, tool
from .authoring.tool_definition import ToolAnnotations, ToolDefinition
from .authoring.tool_errors import ToolError
from .authoring.types import Builtins
from .client.handles import Session, Turn
from .client.records import Blocked, Busy, Completed, Failed, Interrupted, Running

connector = Connector
all_connectors = AllConnectors
pattern = SimpleNamespace(connector=SimpleNamespace(WebSearch=lambda: Connector("web_search")))
