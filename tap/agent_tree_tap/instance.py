"""A running agent, and its position in the declared tree."""

from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from . import fingerprints, tool_registry
from .common import Fields, SdkObject
from .requests import RequestEncoder
from .step import Step


def _join_node_path(node: str | None, name: str) -> str | None:
    return node if node is None else f"{node}/{name}".removeprefix("/")


def _walk_configs(config: SdkObject, node: str) -> Iterator[tuple[str, SdkObject]]:
    yield node, config
    for name, child in (config.subagents or {}).items():
        yield from _walk_configs(child, _join_node_path(node, name) or name)


def describe_declarations(root: SdkObject) -> Fields:
    configs = dict(_walk_configs(root, ""))
    # Two agents may each have a tool of one name.
    functions: dict[str, dict[int, SdkObject]] = {}
    unresolved_names: set[str] = set()
    for definition in (tool for config in configs.values() for tool in config.tools or ()):
        name, matches = tool_registry.get_tool_name(definition), tool_registry.find_functions(definition)
        functions.setdefault(name, {}).update({id(function): function for function in matches})
        if not matches:
            unresolved_names.add(name)
    fingerprints.declare_tools(
        {
            name: [] if name in unresolved_names else list(matches.values())
            for name, matches in functions.items()
        }
    )
    namespaces = {
        namespace for config in configs.values() for namespace in tool_registry.list_server_namespaces(config)
    }
    return {
        "nodes": list(configs)[1:],
        "tools": sorted(functions),
        "importedTools": tool_registry.list_constructed_names(),
        "serverNamespaces": sorted(namespaces),
    }


@dataclass
class Instance:
    path: str
    config: SdkObject
    requests: RequestEncoder
    node: str | None
    # The node that declares the subagents this instance can start. An unset list is inherited.
    catalog_node: str | None
    # The path of its tree's root, which the runtime always calls `/root`.
    root: str
    # The offset of its programs' clock from the real clock, after a recorded commit.
    clock_offset_ms: int = 0
    # The id of the step for each action whose result has not been committed yet.
    actions: dict[str, str] = field(default_factory=dict)
    # The model's tool calls that have no step yet, and the steps of those that the runtime's core runs.
    calls: dict[str, SdkObject] = field(default_factory=dict)
    core_steps: dict[str, Step] = field(default_factory=dict)
    # Ids of the notifications that were reported on arrival, and that the next turn will commit.
    queued_notifications: set[str] = field(default_factory=set)
    # The message whose turn starts only when a `pre_agent_turn` hook's result is committed.
    pending_turn: Fields | None = None

    def resolve_child_nodes(self, config_name: str | None) -> tuple[str | None, str | None]:
        """Returns the `node` and `catalog_node` of a child that is spawned with `config_name`."""
        if config_name is None:
            return None, self.catalog_node
        node = _join_node_path(self.catalog_node, config_name)
        declares_subagents = "subagents" in self.config.subagents[config_name].model_fields_set
        return node, node if declares_subagents else self.catalog_node

    @property
    def parent_path(self) -> str:
        return self.path.rpartition("/")[0]

    def resolve_agent_path(self, runtime_path: str) -> str:
        """Converts the `runtime_path` of an agent in the same tree to its instance path."""
        return self.root + runtime_path.removeprefix("/root")

    def find_program_step(self, call_id: str | None) -> str | None:
        """Returns the step id of the program that made the call. `call_id` contains the program's call id."""
        programs = self.core_steps.items() if call_id else ()
        return next((step.id for key, step in programs if f":{key}:" in f":{call_id}:"), None)


opening_instance: ContextVar[Instance] = ContextVar("opening_instance")
# Keyed by the runtime's transaction, the only object that all of an instance's patches can access.
instances = WeakKeyDictionary[SdkObject, Instance]()
