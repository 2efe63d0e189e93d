"""The values that a wait or a refused start returns."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class _TurnRecord:
    session_id: str
    turn_id: str
    text: str | None


@dataclass(frozen=True, kw_only=True)
class Running(_TurnRecord):
    pass


@dataclass(frozen=True, kw_only=True)
class Blocked(_TurnRecord):
    callbacks: tuple


@dataclass(frozen=True, kw_only=True)
class Completed(_TurnRecord):
    output: object
    stop_reason: str | None


@dataclass(frozen=True, kw_only=True)
class Interrupted(_TurnRecord):
    pass


@dataclass(frozen=True, kw_only=True)
class Failed(_TurnRecord):
    error: object


@dataclass(frozen=True, kw_only=True)
class Busy:
    session_id: str
    active_turn_id: str
    turn: object
