from typing import ClassVar, get_args, get_type_hints

from pydantic import BaseModel


class SessionInput(BaseModel):
    input_id: ClassVar[str] = ""


class Depends:
    """Marks a parameter that receives a session input: `Annotated[T, Depends()]`."""


def find_input_parameters(function):
    """The `SessionInput` class of each `Depends()` parameter, by parameter name."""
    arguments = {name: get_args(hint) for name, hint in get_type_hints(function, include_extras=True).items()}
    return {
        name: type_arguments[0]
        for name, type_arguments in arguments.items()
        if any(isinstance(mark, Depends) for mark in type_arguments)
    }


def rebuild_inputs(parameters, values):
    return {name: model.model_validate(values[model.input_id]) for name, model in parameters.items()}
