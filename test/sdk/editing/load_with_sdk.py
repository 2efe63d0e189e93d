"""For each project directory on stdin, prints one JSON line: the resolved agents, or the error."""

import importlib
import json
import os
import sys
import traceback
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parents[2] / "fixtures" / "conformance"))

import oracle


def walk_declarations(node):
    yield node
    for child in node.subagents or ():
        yield from walk_declarations(child)


def load_project(directory):
    os.chdir(directory)
    sys.path[:0] = [directory, f"{directory}/src"]
    agent = importlib.import_module("main").agent
    resolved = oracle.walk(agent, *oracle.start(agent))
    return [
        {**row, "description": node.description, "instructions": node.instructions}
        for node, row in zip(walk_declarations(agent), resolved, strict=True)
    ]


sys.addaudithook(oracle.refuse_network)
oracle.install_adapter()
for line in sys.stdin:
    if pid := os.fork():
        os.waitpid(pid, 0)
        continue
    try:
        response = {"agents": load_project(line.rstrip("\n"))}
    except BaseException:
        response = {"error": traceback.format_exc()}
    print(json.dumps(response), flush=True)
    os._exit(0)
