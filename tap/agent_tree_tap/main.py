"""Connects to Agent Tree, and runs the target of its `launch` command."""

import asyncio
import contextlib
import importlib.metadata
import platform
import runpy
import sys
from pathlib import Path

from . import (
    blocking_threads,
    errors,
    features,
    fingerprints,
    generated_ids,
    loading,
    patch_targets,
    python_debugger,
    secret_sources,
    stored_key,
    warm_process,
)
from .channel import Channel
from .common import Fields
from .conversation import run_conversation
from .link import Link
from .process_tree import adopt_descendants, end_process_tree

_PACKAGES = {"sdk": "mistralai-agents", "runtime": "mistralai-vibe-harness"}


def _get_versions() -> Fields:
    versions = {"python": platform.python_version()}
    for name, package in _PACKAGES.items():
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(package)
    return versions


def _run_target(link: Link) -> None:
    target, root = link.launch["target"], Path(link.launch["root"])
    sys.argv[:] = [target.get("file", "-m"), *target.get("args", [])]
    match target["kind"]:
        case "script":
            loading.extend_sys_path(root, Path(target["file"]).parent)
            runpy.run_path(target["file"], run_name="__main__")
        case "module":
            loading.extend_sys_path(root)
            runpy.run_module(target["module"], run_name="__main__", alter_sys=True)
        case _:
            agent = loading.find_agent(
                loading.import_file(Path(target["file"]), root), target.get("variable")
            )
            if not patch_targets.is_runtime_imported():
                link.abort_unsupported("tracing", [patch_targets.RUNTIME_PACKAGE])
            asyncio.run(run_conversation(link, agent))


def main(address: str, *, is_warm: bool) -> None:
    adopt_descendants()
    generated_ids.install()
    link = Link(Channel(address))
    versions = _get_versions()
    if is_warm:
        warm_process.wait_for_launch(link)
    secret_sources.install(
        lambda source, variables: link.request_blocking("variables", source=source, variables=variables)
    )
    link.send("hello", versions=versions)
    python_debugger.install(link)
    stored_key.watch_environment(link)
    features.install_on_import(link)
    fingerprints.install(link)
    try:
        _run_target(link)
    except loading.NoAgentError as error:
        link.send("noAgent", choices=error.choices)
        sys.exit(1)
    except Exception as error:
        link.send(
            "raised", error=errors.describe_error(error), importingSdk=errors.is_sdk_import_error(error)
        )
        sys.exit(1)
    finally:
        if link.is_stopping:
            end_process_tree()
        blocking_threads.schedule_report(link)
