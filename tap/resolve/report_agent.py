"""Imports a file and reports the agent that it creates, without letting any agent start.

Usage: python report_agent.py FILE VARIABLE REPORT, from the project's root.
"""

import asyncio
import contextlib
import importlib
import importlib.metadata
import inspect
import json
import os
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

TAP_DIRECTORY = Path(__file__).parents[1]
# The file must be imported exactly as a run imports it.
sys.path.append(str(TAP_DIRECTORY))

from agent_objects import Json, ObjectSerializer  # noqa: E402
from agent_tree_tap import secret_sources  # noqa: E402
from agent_tree_tap.loading import NoAgentError, find_agent, import_file  # noqa: E402


class AgentStarted(BaseException):
    """Ends the import. Not an Exception, so that the user's retry loop does not catch it."""


def raise_agent_started(*_arguments: object, **_keywords: object) -> NoReturn:
    raise AgentStarted


def block_agent_start(agent_class: type) -> None:
    for name, member in inspect.getmembers_static(agent_class):
        if inspect.iscoroutinefunction(member) or name in ("run", "start_session", "local_runtime"):
            setattr(agent_class, name, raise_agent_started)
    # Every local session is built here, whichever method a release starts it with.
    runtime = importlib.import_module("mistralai.vibe.harness.runtime.session.runtime")
    runtime.SessionRuntime.__init__ = raise_agent_started


def import_until_agent_start(file: Path) -> ModuleType:
    sys.argv = [str(file)]
    try:
        import_file(file, Path.cwd())
    except* AgentStarted:
        pass
    for module in reversed(sys.modules.values()):
        if inspect.getattr_static(module, "__file__", None) == str(file):
            return module
    raise RuntimeError(f"an agent is started before {file.name} is imported")


def resolve_agent(module: ModuleType, variable: str) -> Any:
    try:
        agent = find_agent(module, variable)
        return asyncio.run(agent) if inspect.iscoroutine(agent) else agent
    except NoAgentError:
        raise LookupError(f"{variable} was not an agent when the import ended or started one") from None
    except AgentStarted:
        raise RuntimeError(f"{variable}() starts an agent before it returns one") from None


def watch_inputs() -> set[str]:
    """Returns a set that collects the files read and the directories listed after this call."""
    inputs: set[str] = set()

    def record_input(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            is_input = not arguments[2] & (os.O_WRONLY | os.O_RDWR)
        elif event in ("os.listdir", "os.scandir"):
            # Every import lists the directories that it searches.
            is_input = not sys._getframe(1).f_code.co_filename.startswith("<frozen importlib")
        else:
            return
        if is_input and not isinstance(arguments[0], int):
            inputs.add(os.path.abspath(os.fsdecode(arguments[0] or ".")))

    sys.addaudithook(record_input)
    return inputs


def create_report(file: Path, variable: str) -> Json:
    sdk = importlib.import_module("mistralai.agents").agents
    serializer = ObjectSerializer(sdk)
    block_agent_start(sdk.Agent)
    inputs = watch_inputs()
    agent = serializer.serialize_value(resolve_agent(import_until_agent_start(file), variable))
    project_inputs = [
        Path(path).relative_to(Path.cwd()).as_posix() for path in sorted(inputs) if is_project_file(path)
    ]
    return {"agent": agent, "inputs": [*project_inputs]}


def describe_failure(error: BaseException) -> Json:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_project_file(frame.filename)]
    source: Json = {"file": frames[-1].filename, "line": frames[-1].lineno} if frames else None
    sdk: Json = None
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        sdk = importlib.metadata.version("mistralai-agents")
    return {"code": type(error).__name__, "message": str(error), "source": source, "sdk": sdk}


def is_project_file(filename: str) -> bool:
    path = Path(filename)
    return (
        path.is_relative_to(Path.cwd())
        and "site-packages" not in path.parts
        and TAP_DIRECTORY not in path.parents
    )


def main() -> NoReturn:
    file, variable, report_path = sys.argv[1:]
    loaded_variables: list[Json] = []
    secret_sources.install(
        lambda source, values: loaded_variables.append({"source": source, "variables": {**values}})
    )
    try:
        result = create_report(Path(file).parent.resolve() / Path(file).name, variable)
    except BaseException as error:
        result = {"failure": describe_failure(error)}
    Path(report_path).write_text(json.dumps({"loaded": loaded_variables, "result": result}), encoding="utf-8")
    # A thread that the import started must not keep the process alive.
    os._exit(0)


if __name__ == "__main__":
    main()
