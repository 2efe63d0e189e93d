"""Runs another Python process, and ends all of its descendants when it fails or Agent Tree is gone.

A process cannot do this for itself: it may crash, or never release the GIL. POSIX only, since on
Windows a job object does the same. src/run/supervised-process.ts is the other end.
"""

import _thread
import contextlib
import os
import signal
import stat
import sys
import time
from typing import NoReturn

from .process_tree import SUPERVISOR_VARIABLE, kill_processes, list_descendants

assert sys.platform != "win32"

# Carries no data, and closes when Agent Tree ends.
_CONTROL_DESCRIPTOR = 3
# Time allowed for the child to exit after a disconnect, and the extension after `request_grace_period`.
_GRACE_SECONDS = 1
_EXTRA_GRACE_SECONDS = 5
_PR_SET_CHILD_SUBREAPER = 36
_STOP_SIGNALS = {signal.SIGTERM, signal.SIGINT, signal.SIGHUP}
# A descendant may fork while the others are being killed.
_MAX_KILL_ROUNDS = 20


def _become_subreaper() -> None:
    """On Linux, orphans then become children of this process, so that no descendant can leave its tree."""
    if sys.platform == "linux":
        with contextlib.suppress(ImportError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def _has_control_socket() -> bool:
    """False behind a wrapper of the interpreter that closes inherited descriptors."""
    try:
        return stat.S_ISSOCK(os.fstat(_CONTROL_DESCRIPTOR).st_mode)
    except OSError:
        return False


def _stop_after_disconnect() -> None:
    with contextlib.suppress(OSError):
        os.read(_CONTROL_DESCRIPTOR, 1)
    time.sleep(_GRACE_SECONDS)
    if signal.SIGUSR2 in signal.sigpending():
        time.sleep(_EXTRA_GRACE_SECONDS)
    os.kill(os.getpid(), signal.SIGTERM)


def _wait_for_exit(child_pid: int) -> int:
    """Returns the exit code, or the negated signal. Reaps adopted orphans meanwhile."""
    while True:
        if signal.sigwait({signal.SIGCHLD, *_STOP_SIGNALS}) != signal.SIGCHLD:
            kill_processes([child_pid, *list_descendants()])
        while (exited := os.waitpid(-1, os.WNOHANG))[0]:
            if exited[0] == child_pid:
                return os.waitstatus_to_exitcode(exited[1])


def _kill_descendants(child_pid: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(child_pid, signal.SIGKILL)
    for _ in range(_MAX_KILL_ROUNDS):
        if not kill_processes(list_descendants()):
            break
        time.sleep(0.005)
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _exit_like_child(exit_code: int) -> NoReturn:
    if exit_code < 0:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(OSError):  # SIGKILL has no handler to reset.
            signal.signal(-exit_code, signal.SIG_DFL)
        # A pending SIGUSR1 stays blocked, or it would end this process first.
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [-exit_code])
        signal.raise_signal(-exit_code)
    os._exit(exit_code)


def supervise(command: list[str]) -> NoReturn:
    _become_subreaper()
    os.environ[SUPERVISOR_VARIABLE] = f"{os.getpid()}-{time.time_ns()}"
    if has_control_socket := _has_control_socket():
        os.set_inheritable(_CONTROL_DESCRIPTOR, False)
    # macOS discards a blocked signal that is ignored by default.
    signal.signal(signal.SIGCHLD, lambda *_: None)
    blocked_signals = {signal.SIGCHLD, signal.SIGUSR1, signal.SIGUSR2, *_STOP_SIGNALS}
    original_mask = signal.pthread_sigmask(signal.SIG_BLOCK, blocked_signals)
    child_pid = os.fork()
    if child_pid == 0:
        os.setsid()
        signal.pthread_sigmask(signal.SIG_SETMASK, original_mask)
        os.execv(command[0], command)
    if has_control_socket:
        _thread.start_new_thread(_stop_after_disconnect, ())
    exit_code = _wait_for_exit(child_pid)
    # A program that succeeds may leave others running on purpose. After `os._exit` there is no SIGUSR1.
    if exit_code != 0 or signal.SIGUSR1 not in signal.sigpending():
        _kill_descendants(child_pid)
    _exit_like_child(exit_code)
