"""Handles of sessions and turns. A `Session` is no context manager: only `cancel` ends it."""

import asyncio
import contextlib
import inspect

from mistralai.vibe.harness.app_server import session as protocol
from mistralai.vibe.harness.app_server.session.local import LocalSessionTransport
from pydantic_core import to_jsonable_python

from ..authoring.errors import SdkError
from ..transport import local
from .records import Blocked, Busy, Completed, Failed, Interrupted, Running


async def _request(method, params, response_type):
    transport = LocalSessionTransport.attach(local.get_runtime().manager)
    return await transport.request(f"app_server/session/{method}", params, response_type)


def _build_message(content):
    if not content:
        raise SdkError("The message is empty")
    return [protocol.TextContentBlock(text=content)] if isinstance(content, str) else content


class Session:
    __slots__ = ("_handlers", "_output_type", "id")

    def __init__(self, session_id, handlers, output_type):
        self.id = session_id
        self._handlers = handlers
        self._output_type = output_type

    def turn(self, turn_id):
        return Turn(self, turn_id)

    async def start_turn(self, content):
        params = protocol.TurnStartParams(session_id=self.id, message=_build_message(content))
        try:
            return self.turn((await _request("turn/start", params, protocol.TurnStartResponse)).turn.id)
        except protocol.SessionTurnActiveError as error:
            turn = self.turn(error.active_turn_id)
            return Busy(session_id=self.id, active_turn_id=turn.id, turn=turn)

    async def send_message(self, content):
        params = protocol.MessageSendParams(session_id=self.id, message=_build_message(content))
        return self.turn((await _request("message/send", params, protocol.MessageSendResponse)).turn_id)

    async def run(self, content):
        turn = await self.start_turn(content)
        return turn if isinstance(turn, Busy) else await turn.result()

    async def cancel(self):
        local.get_runtime().release_session(self.id)
        with contextlib.suppress(protocol.SessionTerminatedError):
            params = protocol.SessionCancelParams(session_id=self.id)
            await _request("cancel", params, protocol.SessionCancelResponse)


class Turn:
    __slots__ = ("_session", "id")

    def __init__(self, session, turn_id):
        self._session = session
        self.id = turn_id

    def _list_callbacks(self):
        params = protocol.CallbacksTreeParams(session_id=self._session.id)
        return tuple(local.get_runtime().manager.read_callbacks_tree(params).callbacks)

    async def _read_snapshot(self):
        page = protocol.PageRequest(limit=100)
        params = protocol.SessionReadParams(session_id=self._session.id, history=page, turns=page)
        return await _request("read", params, protocol.SessionReadResponse)

    def _build_record(self, state):
        turn = next(turn for turn in state.turns.items if turn.id == self.id)
        texts = [
            "".join(block.text for block in entry.content if block.type == "text")
            for entry in state.history.items
            if entry.id in turn.history_entry_ids and getattr(entry, "role", None) == "assistant"
        ]
        text = texts[-1] if texts else None
        fields = {"session_id": self._session.id, "turn_id": self.id, "text": text}
        if turn.termination is None:
            callbacks = tuple(item.callback for item in self._list_callbacks())
            return Blocked(**fields, callbacks=callbacks) if callbacks else Running(**fields)
        if turn.termination.outcome == "failed":
            return Failed(**fields, error=turn.termination.error)
        if turn.termination.outcome != "completed":
            return Interrupted(**fields)
        stop_reason, output_type = turn.termination.stop_reason, self._session._output_type
        output = output_type.model_validate_json(text) if output_type and not stop_reason else text or ""
        return Completed(**fields, output=output, stop_reason=stop_reason)

    async def get(self):
        return self._build_record((await self._read_snapshot()).state)

    async def answer(self, callback_id, value):
        owner = next(item.session_id for item in self._list_callbacks() if item.callback.id == callback_id)
        result = protocol.CallbackResult(callback_id=callback_id, output=to_jsonable_python(value))
        params = protocol.CallbackResultParams(session_id=owner, result=result)
        await _request("callback/result", params, protocol.CallbackResultResponse)

    async def _wait_for_change(self, after_event_id):
        """Returns when a turn of the session ends, or a callback of its tree is open."""
        manager, session_id = local.get_runtime().manager, self._session.id

        async def wait_for_turn_end():
            params = protocol.EventsReadParams(session_id=session_id, after_event_id=after_event_id)
            async for item in LocalSessionTransport.attach(manager).read_events(params):
                events = getattr(item, "events", [item] if hasattr(item, "payload") else [])
                if any(event.payload.type.endswith("_terminated") for event in events):
                    return

        async def wait_for_callback():
            async for tree in manager.watch_callbacks_tree(
                protocol.CallbacksTreeParams(session_id=session_id)
            ):
                if tree.callbacks:
                    return

        tasks = [asyncio.create_task(wait()) for wait in (wait_for_turn_end, wait_for_callback)]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for task in tasks:
                task.cancel()

    async def result(self):
        """Waits until the turn ends, or is blocked on a callback that has no handler."""
        while True:
            snapshot = await self._read_snapshot()
            record = self._build_record(snapshot.state)
            if isinstance(record, Running):
                await self._wait_for_change(snapshot.last_event_id)
            elif isinstance(record, Blocked) and (handler := self._find_handler(record.callbacks[0])):
                value = handler(record.callbacks[0])
                await self.answer(
                    record.callbacks[0].id, await value if inspect.isawaitable(value) else value
                )
            else:
                return record

    def _find_handler(self, callback):
        return self._session._handlers.get(callback.kind)
