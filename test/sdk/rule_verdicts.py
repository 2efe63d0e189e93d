"""Prints the real SDK's result for each project: "rejects", "warns", "cannot-start" or "accepts"."""

import importlib
import json
import os
import sys
import warnings
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parents[1] / "fixtures" / "conformance"))
oracle = importlib.import_module("oracle")


def validate_project(directory):
    os.chdir(directory)
    module_globals = {"__name__": "__main__"}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            exec(compile(Path("main.py").read_text(), "main.py", "exec"), module_globals)
            root, _access = oracle.start(module_globals["agent"])
        except (oracle.rc11.SdkError, AttributeError, KeyError, NameError, TypeError, ValueError) as error:
            return f"rejects: {error}"
    for name in root.agent_config.subagents:
        try:
            child = oracle.resolver.resolve_child_definition(root, name)
            oracle.resolver.validate_subagent_catalog(child.agent_config)
        except ValueError as error:
            return f"cannot-start: {error}"
    return "warns" if any("agents.spawn" in str(warning.message) for warning in caught) else "accepts"


sys.addaudithook(oracle.refuse_network)
oracle.install_adapter()
print(json.dumps([validate_project(directory) for directory in sys.argv[1:]]))
