"""Lets debugpy stop in the user's tools, and excludes the stopped time from the run's clocks."""

import asyncio
import importlib
import os
import sys
import threading
import time

from .link import Link


def install(link: Link) -> None:
    options = link.launch.get("pythonDebugger")
    if options is None:
        return
    if "path" in options:
        sys.path.append(options["path"])
    os.environ.setdefault("PYDEVD_DISABLE_FILE_VALIDATION", "1")
    try:
        debugpy = importlib.import_module("debugpy")
    except ImportError:
        link.emit_notice(
            "info", "Breakpoints inside tools will not stop, because debugpy could not be imported."
        )
        return

    # A breakpoint suspends all traced threads, but the link's thread must still read `pause` and `stop`.
    for thread in threading.enumerate():
        if thread is not threading.main_thread():
            vars(thread).update(pydev_do_not_trace=True, is_pydev_daemon_thread=True)

    # It also suspends the event loop, so the timeouts of pending calls would all fire on resume.
    offset = time.time() - time.monotonic()
    setattr(asyncio.BaseEventLoop, "time", lambda _loop: link.trace_clock.get_time() - offset)  # noqa: B010

    debugpy.configure(subProcess=False)
    _, port = debugpy.listen(("127.0.0.1", 0))
    link.send("pythonDebugger", port=port)
    debugpy.wait_for_client()
