"""Tool objects. A `PythonTool` is immutable and callable, and keeps its function in `__wrapped__`."""

import asyncio
import functools
import inspect
import re
from typing import get_type_hints

from pydantic import TypeAdapter, create_model

from .contracts import ToolCallbackContext
from .errors import SdkError
from .session_input import find_input_parameters, rebuild_inputs
from .tool_definition import ToolAnnotations, ToolDefinition
from .tool_errors import ToolFunctionError

DEFAULT_TOOL_NAMESPACE = "client"
_NAMESPACE = re.compile(r"(?!connector_)[A-Za-z_$][\w$]*", re.ASCII)
_RESERVED = {"self", "file_system", "skill", "process", "agents", "subagent", "connectors", "guardrail"}


def _find_context_parameter(function):
    hints = get_type_hints(function)
    for index, parameter in enumerate(inspect.signature(function).parameters.values()):
        if hints.get(parameter.name) is ToolCallbackContext:
            if index or parameter.kind is not parameter.POSITIONAL_ONLY:
                raise SdkError(f"Context parameter {parameter.name!r} must be first and positional-only")
            return parameter.name
    return None


def _build_input_model(function, excluded_names):
    hints, fields = get_type_hints(function, include_extras=True), {}
    for name, parameter in inspect.signature(function).parameters.items():
        if name in excluded_names:
            continue
        is_named = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        if not is_named or name not in hints or name.startswith("_"):
            raise SdkError(f"Parameter {name!r} of {function.__name__} cannot be a tool argument")
        fields[name] = (hints[name], ... if parameter.default is parameter.empty else parameter.default)
    return create_model(f"{function.__name__.title().replace('_', '')}Args", **fields)


def _describe_tool(function, *, name, namespace, description, input_schema, output_schema, annotations):
    """The attributes that Python tools and client tools have in common."""
    if not _NAMESPACE.fullmatch(namespace) or namespace in _RESERVED:
        raise SdkError(f"namespace={namespace!r} is reserved or is not an identifier")
    description = inspect.getdoc(function) if description is None else description
    if description is None:
        raise SdkError(f"Tool {function.__name__} has neither a docstring nor description=")
    context, inputs = _find_context_parameter(function), find_input_parameters(function)
    input_model = input_schema or _build_input_model(function, {context, *inputs})
    output_type = output_schema or get_type_hints(function).get("return")
    definition = ToolDefinition(
        name=name or function.__name__,
        description=description,
        input_schema=input_model.model_json_schema(),
        output_schema=output_type and TypeAdapter(output_type).json_schema(mode="serialization"),
        annotations=annotations or ToolAnnotations(),
    )
    return {
        "tool_definition": definition,
        "namespace": namespace,
        "input_model": input_model,
        "session_inputs": inputs,
        "_context_parameter": context,
    }


class _Tool:
    def __setattr__(self, name, value):
        raise AttributeError(f"Cannot set {name!r}: a tool is immutable")

    name = property(lambda self: self.tool_definition.name)
    description = property(lambda self: self.tool_definition.description)
    input_schema = property(lambda self: self.tool_definition.input_schema)
    output_schema = property(lambda self: self.tool_definition.output_schema)
    annotations = property(lambda self: self.tool_definition.annotations)


class PythonTool(_Tool):
    def __init__(
        self,
        *,
        handler,
        name=None,
        namespace=DEFAULT_TOOL_NAMESPACE,
        description=None,
        input_schema=None,
        output_schema=None,
        model_access=None,
        annotations=None,
    ):
        if "." in handler.__qualname__:
            raise ValueError(f"Tool {handler.__qualname__} is not defined at module scope")

        # `handler` is an adapter of the SDK unless `input_schema` is given.
        def adapt_arguments(*context, args, **inputs):
            return handler(*context, **dict(args), **inputs)

        vars(self).update(
            _describe_tool(
                handler,
                name=name,
                namespace=namespace,
                description=description,
                input_schema=input_schema,
                output_schema=output_schema,
                annotations=annotations,
            ),
            handler=handler if input_schema else adapt_arguments,
            model_access=model_access or "programmatic",
            model_access_is_default=model_access is None,
            __wrapped__=handler,
            **{key: getattr(handler, key) for key in ("__doc__", "__module__", "__name__", "__qualname__")},
        )

    def __call__(self, *args, **kwargs):
        if self._context_parameter and not (args and isinstance(args[0], ToolCallbackContext)):
            args = (ToolCallbackContext.local(), *args)
        return self.__wrapped__(*args, **kwargs)

    async def _invoke_unconverted(self, context, arguments):
        """Invalid `arguments` raise a `ValidationError`. Only the function's own errors are wrapped."""
        inputs = rebuild_inputs(self.session_inputs, arguments.pop("injected_session_inputs", {}))
        positional = [context] if self._context_parameter else []
        args = self.input_model.model_validate(arguments)
        call = functools.partial(self.handler, *positional, args=args, **inputs)
        try:
            is_async = inspect.iscoroutinefunction(self.__wrapped__)
            result = call() if is_async else await asyncio.to_thread(call)
            return await result if inspect.isawaitable(result) else result
        except Exception as error:
            raise ToolFunctionError(error) from error


class ClientTool(_Tool):
    """A tool that the calling application answers. Its function is a signature and never runs."""

    def __init__(self, function, *, namespace=DEFAULT_TOOL_NAMESPACE, model_access=None, **options):
        defaults = dict.fromkeys(("name", "description", "input_schema", "output_schema", "annotations"))
        vars(self).update(
            _describe_tool(function, namespace=namespace, **defaults | options),
            handler=None,
            model_access=model_access or "programmatic",
            model_access_is_default=model_access is None,
        )


def tool(function=None, /, **options):
    return PythonTool(handler=function, **options) if function else functools.partial(tool, **options)


def client_tool(function=None, /, **options):
    return ClientTool(function, **options) if function else functools.partial(client_tool, **options)


_wrap_function_once = functools.cache(tool)


def authored_tool(entry):
    """A plain function in `tools=` becomes the same tool wherever it is listed."""
    return entry if isinstance(entry, _Tool) else _wrap_function_once(entry)
