"""Validates the commands that Agent Tree sends. `TapCommand` in src/run/protocol.ts defines them."""

import json

from .common import Fields

type FieldTypes = dict[str, tuple[type, ...]]

_NUMBER = (int, float)
# By command type, the fields that the tap reads without a default.
_COMMAND_FIELDS: dict[str, FieldTypes] = {
    "launch": {
        "root": (str,),
        "target": (dict,),
        "startedAt": _NUMBER,
        "dryRun": (bool,),
        "replaying": (bool,),
        "forking": (bool,),
    },
    "offer": {"file": (str,), "root": (str,)},
    "holds": {"before": (list,), "after": (list,)},
    "reply": {"id": (int,)},
    "nextCommit": {"instance": (str,), "clock": _NUMBER, "seed": _NUMBER},
    "pause": {},
    "resume": {},
    "stopTime": {},
    "startTime": {},
    "stop": {},
}
_TARGET_FIELDS: dict[str, FieldTypes] = {
    "agent": {"file": (str,)},
    "script": {"file": (str,), "args": (list,)},
    "module": {"module": (str,), "args": (list,)},
}


class InvalidCommandError(Exception):
    """The message names fields and types. It omits the payload, which may contain secrets."""


def _validate_variant(subject: str, value: Fields, tag: str, variants: dict[str, FieldTypes]) -> None:
    """Checks that `value[tag]` is a key of `variants`, and that `value` has the fields of that variant."""
    variant = value.get(tag)
    if not isinstance(variant, str):
        raise InvalidCommandError(f'The {subject} has no string field "{tag}".')
    if variant not in variants:
        raise InvalidCommandError(f'Unknown {subject} {tag} "{variant}".')
    for name, expected_types in variants[variant].items():
        if type(value.get(name)) not in expected_types:
            expected = " or ".join(expected_type.__name__ for expected_type in expected_types)
            actual = type(value[name]).__name__ if name in value else "no value"
            raise InvalidCommandError(
                f'Field "{name}" of the {subject} "{variant}": expected {expected}, got {actual}.'
            )


def parse_command(line: bytes) -> Fields:
    """Raises `InvalidCommandError` unless `line` is a known command with its required fields."""
    try:
        command = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InvalidCommandError(f"The command is not valid JSON: {error}.") from error
    if not isinstance(command, dict):
        raise InvalidCommandError(f"The command is not a JSON object: got {type(command).__name__}.")
    _validate_variant("command", command, "type", _COMMAND_FIELDS)
    if command["type"] == "launch":
        _validate_variant("launch target", command["target"], "kind", _TARGET_FIELDS)
    return command
