"""Compiles an `Agent` into the runtime's configuration, and a registration factory per binding id."""

import functools

from mistralai.vibe.harness.app_server.session.models import configuration
from mistralai.vibe.harness.runtime.capabilities import CapabilityBindingReference

from ..authoring import contracts
from ..authoring.errors import SdkError, UnsupportedAgentFeatureError
from ..authoring.hooks import DEFAULT_RESULTS
from ..authoring.session_input import find_input_parameters
from ..authoring.tool import DEFAULT_TOOL_NAMESPACE, authored_tool
from .capabilities import register_hook, register_tool
from .completion import compile_completion

# Runtime 0.1.56 renamed the class.
AgentConfig = getattr(configuration, "AgentHarnessState", None) or configuration.AgentConfig
_LIMITS = ("max_iterations", "first_output_timeout_seconds", "auto_compact_threshold")


def _compile_connectors(entries):
    if not entries:
        return None
    if any(isinstance(entry, contracts.AllConnectors) for entry in entries):
        return {"selection": {"type": "all"}}
    return {"selection": {"type": "allowlist", "connector_ids": [entry.connector_name for entry in entries]}}


class AgentAssembly:
    def __init__(self, agent):
        self.agent = agent
        self.hook_sandbox = contracts.HookSandbox()
        self.factories = {}
        self._functions = {}
        has_policy = agent.permission_mode == "auto"
        self.config = AgentConfig(
            **self._compile_layer(agent, (), None, programmatic=True),
            name=agent.name,
            guardrails=self._compile_hooks(agent.guardrails or (), "agents-sdk:guardrail"),
            permission_policy=agent.permission_policy if has_policy else {"default": agent.permission_mode},
            subagent_policy=agent.subagent_policy,
            sandbox_access=agent.environment and agent.environment.access,
        )

    def _compile_tool(self, tool, programmatic):
        is_direct = tool.model_access_is_default and not programmatic
        definition = configuration.ToolDefinition(
            namespace=None if tool.namespace == DEFAULT_TOOL_NAMESPACE else tool.namespace,
            name=tool.name,
            description=tool.description,
            input_schema=tool.input_schema,
            output_schema=tool.output_schema or {},
            model_access="direct" if is_direct else tool.model_access,
            required_session_input_ids=[model.input_id for model in tool.session_inputs.values()],
            annotations=tool.annotations.model_dump(exclude_unset=True) or None,
        )
        reference = CapabilityBindingReference(id=definition.binding_reference.id)
        function = getattr(tool, "__wrapped__", None)
        if self._functions.setdefault(reference.id, function) is not function:
            raise SdkError(f"Tool id {tool.namespace}.{tool.name} has two different functions")
        self.factories[reference.id] = functools.partial(register_tool, tool, reference)
        return definition

    def _compile_hooks(self, hooks, prefix):
        definitions = []
        for index, hook in enumerate(hooks):
            for point in DEFAULT_RESULTS:
                if getattr(type(hook), point) is getattr(contracts.Hook, point):
                    continue
                method = getattr(hook, point)
                definition = configuration.HookDefinition(
                    type=point,
                    name=f"{prefix}:{index}:{type(hook).__name__}:{point}",
                    required_session_input_ids=[
                        model.input_id for model in find_input_parameters(method).values()
                    ],
                )
                reference = CapabilityBindingReference(id=definition.binding_reference.id)
                self.factories[reference.id] = functools.partial(register_hook, method, point, reference)
                definitions.append(definition)
        return definitions

    def _compile_layer(self, agent, path, inherited_completion, *, programmatic):
        """Only the fields that `agent` sets: the runtime resolves inheritance."""
        if agent.skills:
            raise UnsupportedAgentFeatureError("The test double has no skills")
        builtins = agent.builtins and agent.builtins.model_dump(exclude_unset=True)
        programmatic = (builtins or {}).get("programmatic_tool_calling", programmatic)
        completion = compile_completion(agent, inherited_completion)
        layer = {
            "instructions": agent.instructions or "",
            "completion": completion,
            "builtins": builtins,
            "mcps": agent.mcps,
            **{name: getattr(agent, name) for name in _LIMITS},
        }
        if path:
            layer |= {"description": agent.description, "sandbox_access": agent.sandbox_access}
        if agent.tools is not None:
            tools = [
                *agent.tools,
                *(authored_tool(entry) for hook in agent.hooks or () for entry in hook.tools),
            ]
            layer["tools"] = [self._compile_tool(tool, programmatic) for tool in tools]
        if agent.hooks is not None:
            prefix = f"agents-sdk:subagent:{'/'.join(path)}" if path else "agents-sdk"
            layer["hooks"] = self._compile_hooks(agent.hooks, prefix)
        if agent.subagents is not None:
            layer["subagents"] = {
                child.name: self._compile_layer(
                    child, (*path, child.name), completion or inherited_completion, programmatic=programmatic
                )
                for child in agent.subagents
            }
        layer = {name: value for name, value in layer.items() if value is not None}
        if agent.connectors is not None:
            layer["connectors"] = _compile_connectors(agent.connectors)
        return layer
