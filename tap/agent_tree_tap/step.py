"""One step of an instance. It is reported, and waits for a decision if its kind is intercepted."""

import asyncio
import itertools
from contextvars import ContextVar

from . import approval_handlers, errors, fingerprints
from .common import Fields, omit_none
from .link import Link

_step_numbers = itertools.count(1)


def _is_cancellation(error: BaseException) -> bool:
    """False for a CancelledError that the user's code raised while nothing was cancelling its task."""
    if not isinstance(error, asyncio.CancelledError):
        return isinstance(error, GeneratorExit)
    task = asyncio.current_task()
    return task is None or task.cancelling() > 0 or "source" not in errors.describe_error(error)


class Step:
    def __init__(self, link: Link, instance: str) -> None:
        self.id = f"s{next(_step_numbers)}"
        self.instance = instance
        self.kind = ""
        self.decision: Fields = {}
        # The last exception that the runtime turned into an error during this step.
        self.exception: BaseException | None = None
        self._link = link
        self._has_ended = False
        self._dependencies = fingerprints.CallDependencies(None, None)

    def start(self, fields: Fields) -> None:
        self.kind = fields["kind"]
        if self.kind == "approval" and self._link.launch.get("answersApprovals"):
            fields = fields | {"hasHandler": approval_handlers.has_handler(self.instance)}
        self._dependencies = fingerprints.start_step(fields)
        fields = fields | omit_none(code=self._dependencies.code)
        self._link.emit("stepStart", {"step": self.id, "instance": self.instance, **fields})

    async def intercept_before(self) -> Fields:
        """Returns the intercept decision for this step, which is empty if the step should run unchanged."""
        if self._link.is_intercepted("before", self.kind):
            self.decision = await self._link.request("before", step=self.id)
            await self._link.trace_clock.wait_until_running()
        return self.decision

    async def intercept_after(self, outcome: Fields) -> Fields | None:
        """Returns the result that replaces `outcome`, or None to keep it."""
        if not self._link.is_intercepted("after", self.kind):
            return None
        end = self._link.create_event("stepEnd", self._build_end_fields(outcome))
        return (await self._link.request("after", step=self.id, end=end)).get("result")

    def emit_change(self, changed_field: str, original: object, value: object) -> None:
        self._link.emit(
            "change", {"step": self.id, "what": changed_field, "original": original, "value": value}
        )

    def emit_delta(self, channel: str, text: str) -> None:
        if text:
            self._link.emit("delta", {"step": self.id, "channel": channel, "text": text})

    def end(self, outcome: Fields) -> None:
        if not self._has_ended:
            self._has_ended = True
            dependencies = self._dependencies.end(was_executed="result" not in self.decision)
            outcome = outcome | omit_none(dependencies=dependencies)
            self._link.emit("stepEnd", self._build_end_fields(outcome))
        self.exception = None

    def abort(self, error: BaseException) -> None:
        if _is_cancellation(error):
            self.end({"status": "cancelled"})
        else:
            self.end({"status": "error", "error": errors.describe_error(error), "raised": True})

    def _build_end_fields(self, outcome: Fields) -> Fields:
        if "error" in outcome and self.exception is not None:
            exception_fields = errors.describe_error(self.exception)
            # An exception from user code has more detail than the runtime's error for it.
            error = exception_fields if "source" in exception_fields else exception_fields | outcome["error"]
            outcome = {**outcome, "error": error}
        return {"step": self.id, **outcome}


current_step: ContextVar[Step | None] = ContextVar("current_step", default=None)
