"""Makes the runtime's deadlines use a pausable clock."""

import asyncio
from collections.abc import Callable

from . import patch_targets
from .common import SdkObject
from .link import Link

_ONE_YEAR_MS = 365 * 24 * 3600 * 1000


def install(link: Link) -> None:
    clock = link.runtime_clock

    def get_time_ms(_source: object = None) -> int:
        return int(clock.get_time() * 1000)

    patch_targets.set_value("now", get_time_ms)
    patch_targets.set_value("callback_now", get_time_ms)

    @patch_targets.wrap_function("wait")
    async def _wait_for_condition(
        original: SdkObject,
        waiter: SdkObject,
        condition: Callable[[], bool],
        *,
        timeout_seconds: float | None = None,
    ) -> SdkObject:
        if timeout_seconds is None:
            return await original(waiter, condition)
        return await clock.retry_with_timeout(
            timeout_seconds,
            lambda remaining_seconds: original(waiter, condition, timeout_seconds=remaining_seconds),
        )

    @patch_targets.wrap_function("callback_wait")
    async def _wait_for_callback(
        original: SdkObject, port: SdkObject, callback_id: str, *, deadline_unix_ms: int
    ) -> SdkObject:
        async def wait_for_answer(remaining_seconds: float) -> bool:
            try:
                await asyncio.wait_for(
                    original(port, callback_id, deadline_unix_ms=get_time_ms() + _ONE_YEAR_MS),
                    remaining_seconds,
                )
            except TimeoutError:
                return False
            return True

        await clock.retry_with_timeout((deadline_unix_ms - get_time_ms()) / 1000, wait_for_answer)
        # With a past deadline, this returns the answer or expires the request immediately.
        return await original(port, callback_id, deadline_unix_ms=0)
