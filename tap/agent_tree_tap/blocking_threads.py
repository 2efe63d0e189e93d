"""Reports the non-daemon threads that keep Python alive after the program's main code has returned."""

import threading

from .link import Link

# Idle thread pool workers end within this time.
_DELAY_SECONDS = 1


def schedule_report(link: Link) -> None:
    def report_threads() -> None:
        main_thread = threading.main_thread()
        threads = [
            thread for thread in threading.enumerate() if not thread.daemon and thread is not main_thread
        ]
        link.send("blockingThreads", names=[thread.name for thread in threads])

    timer = threading.Timer(_DELAY_SECONDS, report_threads)
    timer.daemon = True
    timer.start()
