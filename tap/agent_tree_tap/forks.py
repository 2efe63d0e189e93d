"""Starts a child agent with the forked conversation from a recording."""

import json

from . import patch_targets
from .common import Fields, SdkObject
from .link import Link
from .results import build_runtime_part
from .step import current_step


def _build_seed_part(recorded_part: Fields) -> Fields:
    part = build_runtime_part(recorded_part)
    if (raw := part.pop("arguments_json", None)) is not None:
        part["arguments"] = {"type": "json", "raw": raw, "value": json.loads(raw)}
    return part


def _build_conversation_seed(messages: list[Fields]) -> Fields:
    tool_names = {
        part["id"]: part["name"] for entry in messages for part in entry["parts"] if part["type"] == "call"
    }
    seed, turn_count = [], 0
    for recorded_message in messages:
        message = {
            "role": recorded_message["role"],
            "content": [_build_seed_part(part) for part in recorded_message["parts"]],
        }
        if call_id := recorded_message.get("callId"):
            message |= {"tool_call_id": call_id, "name": tool_names[call_id], "outcome": "success"}
        turn_count += recorded_message["role"] == "user"
        seed.append({"message": message, "turn_index": max(turn_count - 1, 0), "source": "history"})
    return {"messages": seed}


def install(_link: Link) -> None:
    @patch_targets.wrap_function("export_conversation")
    def _export_conversation(original: SdkObject, *args: SdkObject, **options: SdkObject) -> SdkObject:
        exported, step = original(*args, **options), current_step.get()
        recorded = step and step.decision.get("conversation")
        return type(exported).model_validate(_build_conversation_seed(recorded)) if recorded else exported
