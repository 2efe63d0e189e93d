"""Installs the side-effect guard of a rehearsal or replay, which lasts from the first agent to exit."""

import sys
from collections.abc import Callable
from typing import Any

from . import call_sites, guard_files, guard_network, guard_stdlib, patch_targets, provider_keys
from .audit_hooks import add_audit_hook
from .guard import Guard, side_effects_permitted, silence_stop_tracebacks
from .link import Link

__all__ = ["install", "side_effects_permitted"]

_START_PROCESS = "start a process"
# By audit event, the operations that have no exemption.
_OPERATIONS = {
    **dict.fromkeys(
        ("subprocess.Popen", "_winapi.CreateProcess", "webbrowser.open", "os.startfile", "os.system"),
        _START_PROCESS,
    ),
    **dict.fromkeys(("os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn"), _START_PROCESS),
    **dict.fromkeys(
        ("winreg.CreateKey", "winreg.DeleteKey", "winreg.DeleteValue", "winreg.SetValue"),
        "write to the registry",
    ),
    "syslog.syslog": "write to the system log",
}


def _add_audit_hook(guard: Guard) -> None:
    checks: dict[str, Callable[[Guard, str, tuple[Any, ...]], None]] = {
        **dict.fromkeys(_OPERATIONS, lambda guard, event, _args: guard.check_operation(_OPERATIONS[event])),
        **dict.fromkeys(guard_files.AUDIT_EVENTS, guard_files.check_audit_event),
        **dict.fromkeys(guard_network.AUDIT_EVENTS, guard_network.check_audit_event),
    }

    def handle_audit_event(event: str, args: tuple[Any, ...]) -> None:
        if event in checks:
            checks[event](guard, event, args)

    add_audit_hook(handle_audit_event)


def install(link: Link) -> Callable[[], None]:
    """Call this before the user's code runs, and its result once the runtime is imported."""
    provider_keys.install(link)
    if link.launch.get("allowSideEffects"):
        return lambda: None
    guard = Guard(link)
    call_sites.install(side_effects_permitted, guard.activate_if_in_sdk)
    guard_files.install(guard)
    guard_network.install(guard)
    guard_stdlib.install(guard)
    silence_stop_tracebacks()

    def fork_exec(original: Any, /, *args: object) -> object:
        guard.check_operation(_START_PROCESS)
        return original(*args)

    # `multiprocessing` calls this directly, and it raises no audit event before Python 3.14.
    call_sites.wrap_attribute(sys.modules.get("_posixsubprocess"), "fork_exec", fork_exec)

    def watch_runtime() -> None:
        # Not earlier, because an audit hook would slow down the import of the SDK.
        _add_audit_hook(guard)

        @patch_targets.wrap_function("open_session")
        async def _open_session(original: Any, host: Any, **options: Any) -> Any:
            guard.activate()
            return await original(host, **options)

    return watch_runtime
