"""The callables that the runtime invokes for tools and hooks."""

import json
import logging

from mistralai.vibe.harness.core.protocol import ProtocolError, TextContentBlock
from mistralai.vibe.harness.runtime import capabilities
from mistralai.vibe.harness.runtime.capabilities import models
from pydantic_core import to_jsonable_python

from ..authoring import contracts, hooks
from ..authoring.session_input import find_input_parameters, rebuild_inputs
from ..authoring.tool_errors import ToolError, ToolFunctionError

logger = logging.getLogger(__name__)


def _build_error(code, message):
    return ProtocolError(code=code, message=message, retryable=False, details=None)


def _convert_exception(error, tool_name, tool_errors):
    message = str(error)
    if not isinstance(error, ToolError):
        logger.error("Tool %s raised %s", tool_name, type(error).__name__, exc_info=error)
        if tool_errors == "raise":
            failure = _build_error("tool_raised", f"Tool {tool_name!r} raised {type(error).__name__}")
            return models.CapabilityInvocationFailed(error=failure, fail_turn=True)
        error_text = f"{type(error).__name__}: {error}"
        message = error_text if tool_errors == "show" else "The tool failed with an unexpected error."
    return models.ProvidedToolInvocationFailed(
        error=_build_error("tool_returned_error", message), content=[TextContentBlock(text=message)]
    )


def register_tool(tool, reference, *, session_id, sandbox, tool_errors):
    if tool.handler is None:
        return capabilities.CallbackRegistration(reference=reference)

    async def invoke(**arguments):
        invocation = capabilities.current_provided_tool_invocation()
        session = contracts.CallbackSession(session_id, invocation.turn_id)
        context = contracts.ToolCallbackContext(session, sandbox, tool_call_id=invocation.call_id)
        try:
            value = to_jsonable_python(await tool._invoke_unconverted(context, arguments))
        except ToolFunctionError as raised:
            return _convert_exception(raised.error, tool.name, tool_errors)
        text = value if isinstance(value, str) else json.dumps(value)
        return models.ProvidedToolInvocationSucceeded(
            content=[TextContentBlock(text=text)], structured_content=value
        )

    return capabilities.CallableRegistration(reference=reference, callable=invoke)


def register_hook(method, point, reference, *, session_id, sandbox, **_tool_options):
    async def invoke(invocation):
        session = contracts.CallbackSession(session_id, invocation.turn_id)
        inputs = rebuild_inputs(find_input_parameters(method), invocation.injected_session_inputs)
        view = hooks.build_view(invocation)
        returned = await method(contracts.HookCallbackContext(session, sandbox), view, **inputs)
        return hooks.convert_result(point, view, returned)

    return capabilities.CallableRegistration(reference=reference, callable=invoke)
