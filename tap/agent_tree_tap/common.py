"""Type aliases and helpers that the tap's modules share."""

from collections.abc import Iterator
from typing import Any

# An object of the SDK, whose classes are private and differ between releases.
type SdkObject = Any
# A JSON object, as it crosses the channel.
type Fields = dict[str, Any]


def omit_none(**fields: object) -> Fields:
    """Returns `fields` without None values, since the protocol omits optional fields."""
    return {name: value for name, value in fields.items() if value is not None}


def walk_subclasses(base: SdkObject) -> Iterator[SdkObject]:
    for child in base.__subclasses__():
        yield child
        yield from walk_subclasses(child)
