"""Calls every tool of the project in the working directory, and prints its result and dependencies.

The analysis does not involve the SDK, so a stub of it keeps each run short.
"""

import importlib
import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace

from agent_tree_tap import fingerprints


def declare_tool(function=None, **_):
    return function or declare_tool


agents = SimpleNamespace(tool=declare_tool, Agent=dict, Hook=type("Hook", (), {}))
sys.modules["mistralai"] = SimpleNamespace(agents=agents)
sys.modules[fingerprints.patch_targets.HOOK_MODULE] = agents
written_paths = []
fingerprints.install(
    SimpleNamespace(launch={"root": os.getcwd()}, send=lambda _, path: written_paths.append(path))
)
sys.path.insert(0, os.getcwd())
importlib.import_module("main")
agent = sys.modules["main"].agent
tools = {getattr(tool, "__name__", "tool"): tool for tool in agent.get("tools", [])}
fingerprints.declare_tools({name: [tool] for name, tool in tools.items()})
steps = [({"kind": "tool", "name": name, "origin": "python"}, tool) for name, tool in tools.items()]
steps += [
    ({"kind": "hook", "name": f"{type(hook).__name__}.run"}, hook.run) for hook in agent.get("hooks", [])
]

report = {}
for fields, function in steps:
    call = fingerprints.start_step(fields)
    result = function()
    dependencies = call.end(was_executed=True)
    for path in [path for path, hash in dependencies["files"].items() if not hash] if dependencies else ():
        file = Path(path)
        content = sorted(os.listdir(file)) if file.is_dir() else os.access(file, os.F_OK) and file.read_text()
        dependencies["files"][path] = content
    report[fields["name"]] = {"result": result, "dependencies": dependencies}
print(json.dumps({"calls": report, "written": written_paths}))
