"""Tracks the UUIDs that this process generates, so that a replay does not report them as differences."""

import functools
import re
import uuid
from collections.abc import Callable
from typing import Any

_GENERATOR_NAMES = ("uuid1", "uuid4", "uuid6", "uuid7", "uuid8")
# About 60 MB. Further ids are not tracked, and count as differences.
_MAX_TRACKED_IDS = 500_000
_FIRST_GROUP_LENGTH = 8
# A UUID without its first group, since a pattern that starts with a literal is matched much faster.
_UUID_SUFFIX = re.compile(rb"-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{12}")
_unreported_ids: set[bytes] = set()


def _find_uuids(text: bytes) -> list[bytes]:
    return [
        text[match.start() - _FIRST_GROUP_LENGTH : match.end()].lower()
        for match in _UUID_SUFFIX.finditer(text)
    ]


def record_ids(value: object) -> None:
    _unreported_ids.update(_find_uuids(str(value).encode()))


def take_unreported_ids(line: bytes) -> list[str]:
    """Returns the generated ids in `line` that are not yet reported, and marks them as reported."""
    new_ids = _unreported_ids.intersection(_find_uuids(line))
    _unreported_ids.difference_update(new_ids)
    return [identifier.decode() for identifier in new_ids]


def _wrap_generator(generate: Callable[..., uuid.UUID]) -> Callable[..., uuid.UUID]:
    @functools.wraps(generate)
    def generate_and_record(*args: Any, **options: Any) -> uuid.UUID:
        value = generate(*args, **options)
        # With arguments, the UUID may be deterministic.
        if not args and not options and len(_unreported_ids) < _MAX_TRACKED_IDS:
            _unreported_ids.add(str(value).encode())
        return value

    return generate_and_record


def install() -> None:
    for name in _GENERATOR_NAMES:
        if hasattr(uuid, name):
            setattr(uuid, name, _wrap_generator(getattr(uuid, name)))
