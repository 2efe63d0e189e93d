"""Installs each feature whose patch targets exist, once the user's code has imported the runtime."""

from collections.abc import Callable
from types import ModuleType

from . import (
    approval_handlers,
    discovery,
    dry_run,
    forks,
    input_requests,
    isolation,
    patch_targets,
    replaying,
    timers,
    tool_registry,
    tracing,
)
from .imports import ImportWatcher
from .link import Link

_INSTALLERS: dict[str, Callable[[Link], None]] = {
    "tracing": tracing.install,
    "tracebacks": tracing.install_tracebacks,
    "pausing": timers.install,
    "questions": input_requests.install,
    "listings": discovery.install,
    "inert": dry_run.install,
    "replaying": replaying.install,
    "forking": forks.install,
}


def _install_features(link: Link) -> None:
    # Whether this run needs each essential feature. The run aborts if a needed one is unavailable.
    essential_features = {
        "tracing": True,
        "inert": link.is_dry_run,
        "replaying": link.is_replaying,
        "forking": link.is_forking,
    }
    for feature, install_feature in _INSTALLERS.items():
        if not essential_features.get(feature, True):
            continue
        if not (missing_names := patch_targets.list_missing(feature)):
            install_feature(link)
        elif feature in essential_features:
            link.abort_unsupported(feature, missing_names)
        else:
            link.send("lacking", feature=feature, names=missing_names)


def _create_guarded_installer(link: Link) -> Callable[[ModuleType], None]:
    watch_runtime = isolation.install(link)

    def install_with_guard(_runtime: ModuleType) -> None:
        _install_features(link)
        watch_runtime()

    return install_with_guard


def install_on_import(link: Link) -> None:
    on_import: dict[str, Callable[[ModuleType], None]] = {
        patch_targets.RUNTIME_PACKAGE: lambda _: _install_features(link),
        patch_targets.TOOL_MODULE: tool_registry.record_tools,
    }
    if link.launch.get("answersApprovals"):
        on_import[patch_targets.AGENT_MODULE] = approval_handlers.watch_agent_class
    if link.is_dry_run:
        on_import[patch_targets.RUNTIME_PACKAGE] = _create_guarded_installer(link)
        on_import[patch_targets.MCP_CHECK_MODULE] = lambda module: dry_run.relax_mcp_credential_check(
            link, module
        )
    ImportWatcher(on_import).install()
