"""Ends this process together with everything that it started."""

import atexit
import contextlib
import os
import signal
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import NoReturn

# Set by supervisor.py: its process id, "-" and a timestamp.
SUPERVISOR_VARIABLE = "AGENT_TREE_SUPERVISOR"

if sys.platform == "win32":
    import ctypes

    _EXTENDED_LIMITS = 9
    _KILL_ON_JOB_CLOSE = 0x2000
    # Without this, starting a process that asks to leave the job would fail.
    _BREAKAWAY_OK = 0x800
    # JOBOBJECT_EXTENDED_LIMIT_INFORMATION in 32-bit words, of which the fifth holds the flags.
    _LIMIT_WORDS = 36 if sys.maxsize > 2**32 else 28

    def adopt_descendants() -> None:
        """Joins a job object that is killed with this process, since Windows terminates without a signal."""
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))

        def set_flags(flags: int) -> None:
            limits = (ctypes.c_uint32 * _LIMIT_WORDS)(0, 0, 0, 0, flags | _BREAKAWAY_OK)
            kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))

        set_flags(_KILL_ON_JOB_CLOSE)
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))
        # A program that ends by itself may leave others running on purpose.
        atexit.register(set_flags, 0)

    def request_grace_period() -> None:
        """Nothing to do: there is no supervisor."""

    def end_process_tree() -> NoReturn:
        os._exit(1)

else:
    _SUPERVISOR_PID = os.environ.get(SUPERVISOR_VARIABLE, "").partition("-")[0]

    def _signal_supervisor(signal_number: int) -> None:
        """Does nothing in a forked child, or without a supervisor."""
        if str(os.getppid()) == _SUPERVISOR_PID:
            os.kill(os.getppid(), signal_number)

    def adopt_descendants() -> None:
        """supervisor.py kills the descendants, unless SIGUSR1 reports a clean interpreter shutdown."""
        atexit.register(_signal_supervisor, signal.SIGUSR1)

    def request_grace_period() -> None:
        """Asks for time to clean up after Agent Tree is gone."""
        _signal_supervisor(signal.SIGUSR2)

    def _list_processes() -> Iterator[tuple[int, int]]:
        """The id and the parent's id of each process that is not a zombie."""
        if sys.platform == "linux":
            # Many containers have no `ps`.
            for pid in filter(str.isdigit, os.listdir("/proc")):
                with contextlib.suppress(OSError, ValueError), open(f"/proc/{pid}/stat", "rb") as stat:
                    state, parent_pid, *_ = stat.read().rpartition(b")")[2].split()
                    if state != b"Z":
                        yield int(pid), int(parent_pid)
        else:
            import subprocess

            # There is no subreaper, so an orphan is recognized by the variable that it inherited.
            marker = f"{SUPERVISOR_VARIABLE}={os.environ.get(SUPERVISOR_VARIABLE)}".encode()
            command = ["/bin/ps", "-A", "-E", "-ww", "-o", "pid=,ppid=,state=,command="]
            with subprocess.Popen(command, stdout=subprocess.PIPE, env={}) as ps:
                rows = [row.split() for row in ps.communicate()[0].splitlines()]
            for pid, parent_pid, state, *command_tokens in rows:
                if int(pid) not in (ps.pid, os.getpid()) and not state.startswith(b"Z"):
                    yield int(pid), os.getpid() if marker in command_tokens else int(parent_pid)

    def list_descendants() -> list[int]:
        children = defaultdict[int, list[int]](list)
        with contextlib.suppress(OSError, ValueError):
            for pid, parent_pid in _list_processes():
                children[parent_pid].append(pid)
        pids = [os.getpid()]
        for pid in pids:
            pids.extend(children.pop(pid, []))
        return pids[1:]

    def kill_processes(pids: list[int]) -> bool:
        """Kills each of `pids` and its process group. Returns False if none could be killed."""
        killed_any = False
        for pid in pids:
            for kill in (os.killpg, os.kill):
                with contextlib.suppress(OSError):
                    kill(pid, signal.SIGKILL)
                    killed_any = True
        return killed_any

    def end_process_tree() -> NoReturn:
        """Descendants may have left the group, and orphans have left the tree, so both are ended."""
        kill_processes(list_descendants())
        with contextlib.suppress(OSError):
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(1)
