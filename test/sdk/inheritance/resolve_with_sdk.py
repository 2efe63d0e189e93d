"""Writes `sdk.json` in each project directory: the resolved agents, for declared and sibling spawns."""

import json
import os
import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parents[2] / "fixtures" / "conformance"))

import oracle


def list_spawn_routes(node, definition, access, path=""):
    for child in node.subagents or ():
        child_path = f"{path}/{child.name}" if path else child.name
        spawner = oracle.resolver.resolve_child_definition(definition, child.name)
        for name in spawner.agent_config.subagents if child.subagents is None else ():
            try:
                values = oracle.values_of(oracle.resolver.resolve_child_definition(spawner, name), access)
            except ValueError:
                continue
            yield {"starter": child_path, "name": name, "values": values}
        yield from list_spawn_routes(child, spawner, access, child_path)


def resolve_project():
    try:
        agent = __import__("main").agent
        root, access = oracle.start(agent)
        return {"agents": list(oracle.walk(agent, root, access)), "routes": list(list_spawn_routes(agent, root, access))}
    except (oracle.rc11.SdkError, ValueError) as error:
        return {"rejected": str(error)}


oracle.install_adapter()
libraries = set(sys.modules)
for directory in sys.argv[1:]:
    os.chdir(directory)
    roots = [directory, str(Path(directory, "src"))]
    sys.path[:0] = roots
    Path("sdk.json").write_text(json.dumps(resolve_project()), encoding="utf-8")
    del sys.path[: len(roots)]
    for name in {path.stem for path in Path().rglob("*")}:
        for module_name in [key for key in sys.modules if key.split(".")[0] == name and key not in libraries]:
            del sys.modules[module_name]
