"""A pausable clock."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future

_RECHECK_SECONDS = 0.05


class Clock:
    """Paused while any `pause` call has no matching `resume` call. Thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._pause_count = 0
        self._paused_at = 0.0
        self._paused_seconds = 0.0
        self._waiters: list[Future[None]] = []

    def get_time(self) -> float:
        """Returns the Unix time in seconds, minus the total paused duration."""
        with self._lock:
            return (self._paused_at if self._pause_count else time.time()) - self._paused_seconds

    def pause(self) -> None:
        with self._lock:
            if not self._pause_count:
                self._paused_at = time.time()
            self._pause_count += 1

    def resume(self) -> None:
        with self._lock:
            self._pause_count -= 1
            if self._pause_count:
                return
            self._paused_seconds += time.time() - self._paused_at
            waiters, self._waiters = self._waiters, []
        for waiter in waiters:
            if waiter.set_running_or_notify_cancel():
                waiter.set_result(None)

    async def wait_until_running(self) -> None:
        """Returns once the clock is not paused. Waiters resume in FIFO order."""
        while self._pause_count:
            waiter: Future[None] = Future()
            with self._lock:
                if not self._pause_count:
                    return
                self._waiters.append(waiter)
            await asyncio.wrap_future(waiter)

    async def retry_with_timeout(self, seconds: float, attempt: Callable[[float], Awaitable[bool]]) -> bool:
        """Retries `attempt` until it returns True, or `seconds` elapse on this clock.

        `attempt` receives a timeout in wall-clock seconds.
        """
        deadline = self.get_time() + seconds
        while not await attempt(max(seconds, _RECHECK_SECONDS) if self._pause_count else seconds):
            seconds = deadline - self.get_time()
            if seconds <= 0:
                return False
        return True
