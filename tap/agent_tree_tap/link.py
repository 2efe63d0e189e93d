"""The tap's end of the protocol with Agent Tree. src/run/protocol.ts defines the other end."""

import _thread
import asyncio
import contextlib
import itertools
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from queue import SimpleQueue
from typing import NoReturn

from .channel import Channel
from .clock import Clock
from .commands import InvalidCommandError, parse_command
from .common import Fields, omit_none
from .process_tree import end_process_tree, request_grace_period

_SANDBOX_CLEANUP_SECONDS = 4


class Link:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._launch: Future[Fields] = Future()
        self._pending_requests: dict[int, Future[Fields]] = {}
        self._request_ids = itertools.count(1)
        self._intercepted_kinds: Fields = {"before": [], "after": []}
        self.is_stopping = False
        # The `offer` commands that a warm process has received.
        self.offers = SimpleQueue[Fields]()
        # The clock for event timestamps. While it is paused, no step starts or returns a result.
        self.trace_clock = Clock()
        # The runtime's clock also pauses while a step is intercepted, so that no timeout expires.
        self.runtime_clock = Clock()
        # By instance, the recorded clock and seed for its next commit.
        self.next_commits: dict[str, Fields] = {}
        # The loop on which a sandbox is open, if one is.
        self.sandbox_loop: asyncio.AbstractEventLoop | None = None
        self._reader = threading.Thread(target=self._read_commands, name="agent-tree", daemon=True)
        self._reader.start()

    @property
    def launch(self) -> Fields:
        """The `launch` command. Blocks until it is received."""
        return self._launch.result()

    @property
    def is_dry_run(self) -> bool:
        return bool(self.launch["dryRun"])

    @property
    def is_replaying(self) -> bool:
        return bool(self.launch["replaying"])

    @property
    def is_forking(self) -> bool:
        return bool(self.launch["forking"])

    def is_intercepted(self, phase: str, kind: str) -> bool:
        return kind in self._intercepted_kinds[phase]

    def send(self, kind: str, /, **fields: object) -> None:
        self._channel.send({"type": kind, **omit_none(**fields)})

    def create_event(self, kind: str, fields: Fields) -> Fields:
        elapsed_ms = round(self.trace_clock.get_time() * 1000 - self.launch["startedAt"], 1)
        return {"type": kind, "at": elapsed_ms, **fields}

    def emit(self, kind: str, fields: Fields) -> None:
        self._channel.send(self.create_event(kind, fields))

    def emit_notice(self, kind: str, text: str) -> None:
        self.emit("notice", {"kind": kind, "text": text})

    async def request(self, kind: str, /, **fields: object) -> Fields:
        return await asyncio.wrap_future(self._send_request(kind, fields))

    def request_blocking(self, kind: str, /, **fields: object) -> Fields:
        """The reply is empty when the reader thread cannot deliver one, as in a forked child."""
        reply = self._send_request(kind, fields)
        can_wait = self._reader.is_alive() and self._reader is not threading.current_thread()
        return reply.result() if can_wait and not sys.is_finalizing() else {}

    def _send_request(self, kind: str, fields: Fields) -> Future[Fields]:
        request_id = next(self._request_ids)
        reply = self._pending_requests[request_id] = Future()
        self.send(kind, id=request_id, **fields)
        return reply

    def abort_unsupported(self, feature: str, names: list[str]) -> NoReturn:
        """Ends the run, because the runtime lacks `names`, which the essential `feature` needs."""
        self.send("refused", feature=feature, names=names)
        end_process_tree()

    @contextlib.contextmanager
    def check_runtime_access(self) -> Iterator[None]:
        """Aborts the run if the block accesses an attribute or key that this runtime version lacks."""
        try:
            yield
        except (AttributeError, LookupError) as error:
            name = (
                f"{type(error.obj).__name__}.{error.name}"
                if isinstance(error, AttributeError)
                else str(error)
            )
            self.abort_unsupported("tracing", [name])

    def _read_commands(self) -> None:
        try:
            for line in self._channel.receive_lines():
                command = parse_command(line)
                if command["type"] == "stop":
                    break
                self._execute_command(command)
        except InvalidCommandError as error:
            self.send("invalidCommand", reason=str(error))
        self._stop_process()

    def _execute_command(self, command: Fields) -> None:
        match command["type"]:
            case "launch":
                if self._launch.done():
                    raise InvalidCommandError('The command "launch" was sent twice.')
                self._launch.set_result(command)
            case "offer":
                self.offers.put(command)
            case "holds":
                self._intercepted_kinds = command
            case "reply":
                reply = self._pending_requests.pop(command["id"], None)
                if reply is None:
                    raise InvalidCommandError(f"The reply with id {command['id']} matches no open request.")
                if reply.set_running_or_notify_cancel():
                    reply.set_result(command)
            case "pause":
                self.trace_clock.pause()
                self.runtime_clock.pause()
            case "resume":
                self.runtime_clock.resume()
                self.trace_clock.resume()
            case "stopTime":
                self.runtime_clock.pause()
            case "startTime":
                self.runtime_clock.resume()
            case "nextCommit":
                self.next_commits[command["instance"]] = command

    def _stop_process(self) -> None:
        self.is_stopping = True
        self.trace_clock.pause()
        # A container or cloud sandbox outlives a killed process, so give the SDK time to delete it.
        if self.sandbox_loop is not None:
            request_grace_period()
            with contextlib.suppress(RuntimeError):
                self.sandbox_loop.call_soon_threadsafe(_thread.interrupt_main)
                time.sleep(_SANDBOX_CLEANUP_SECONDS)
        end_process_tree()
