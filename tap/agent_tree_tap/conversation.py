"""Runs a conversation with a root agent through either variant of the SDK's public API."""

import functools
import importlib
import inspect
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress

from .common import Fields, SdkObject, walk_subclasses
from .link import Link

type _TurnRunner = Callable[[str], Awaitable[object]]


async def _request_session_inputs(link: Link) -> Fields:
    base = importlib.import_module("mistralai.agents").agents.SessionInput
    classes = {
        input_class.input_id: input_class for input_class in walk_subclasses(base) if input_class.input_id
    }
    reply = await link.request(
        "sessionInputs",
        schemas={name: input_class.model_json_schema() for name, input_class in classes.items()},
    )
    inputs = {name: classes[name].model_validate(value) for name, value in reply["given"].items()}
    for name, value in reply["madeUp"].items():
        # User-defined validators may reject a placeholder value. The SDK then reports the missing input.
        with suppress(ValueError):
            inputs[name] = classes[name].model_validate(value)
    return inputs


async def _await_if_needed(value: SdkObject) -> SdkObject:
    return await value if inspect.isawaitable(value) else value


async def _run_turn(session: SdkObject, text: str) -> None:
    """`Busy` means that `text` was not sent: a child's message has started a turn of the root."""
    while type(result := await session.run(text)).__name__ == "Busy":
        if type(await result.turn.result()).__name__ == "Blocked":
            # A blocked turn never ends by waiting, so `text` is added to that turn.
            await session.send_message(text)
            return


async def _open_session(agent: SdkObject, options: Fields, stack: AsyncExitStack) -> _TurnRunner:
    if hasattr(agent, "start_session"):
        session = await agent.start_session(**options)
        # A session is not a context manager, and keeps its sandbox until it is cancelled.
        stack.push_async_callback(session.cancel)
        return functools.partial(_run_turn, session)

    client = await stack.enter_async_context(await agent.create_session(**options))
    text_block = importlib.import_module("mistralai.vibe.harness.app_server.session").TextContentBlock

    async def run_turn(text: str) -> None:
        async for _event in client.run_turn([text_block(text=text)]):
            pass

    return run_turn


async def run_conversation(link: Link, agent: SdkObject) -> None:
    """Runs turns until Agent Tree sends no more text. Each turn's result is reported through events."""
    async with AsyncExitStack() as stack:
        agent = await _await_if_needed(agent)
        inputs = await _request_session_inputs(link)
        run_turn = await _open_session(agent, {"session_inputs": inputs} if inputs else {}, stack)
        while (text := (await link.request("nextTurn")).get("text")) is not None:
            await run_turn(text)
