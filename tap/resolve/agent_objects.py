"""Serializes SDK objects to JSON by their public attributes. report.ts defines the format."""

import base64
import enum
import functools
import inspect
import math
import re
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

type Json = bool | int | float | str | list[Json] | dict[str, Json] | None

MAX_SUBAGENTS = 100_000
SKILL_NAME = re.compile(r"""^name\s*:\s*["']?([\w-]+)""", re.MULTILINE)
MODEL_SETTINGS = ("type", "model", "temperature", "reasoning_effort")


class ObjectSerializer:
    """Create this before importing the user's file, so that it can record constructor keywords."""

    def __init__(self, sdk: Any) -> None:
        self._sdk = sdk
        # Keyed by `id`. The object is retained so that its id is not reused.
        self._recorded_keywords: dict[int, tuple[object, dict[str, Any]]] = {}
        self._node_count = 0
        for name in ("Agent", "Subagent", "Harness"):
            if hasattr(sdk, name):
                self._record_keywords(getattr(sdk, name))
        if hasattr(sdk.Agent, "model_copy"):
            self._record_copies(sdk.Agent)

    def _record_keywords(self, cls: Any) -> None:
        original = cls.__init__

        @functools.wraps(original)
        def init_and_record(instance: object, *arguments: Any, **keywords: Any) -> None:
            original(instance, *arguments, **keywords)
            copied = {
                key: list(value) if isinstance(value, list) else value for key, value in keywords.items()
            }
            self._recorded_keywords[id(instance)] = (instance, copied)

        cls.__init__ = init_and_record

    def _record_copies(self, cls: Any) -> None:
        original = cls.model_copy

        @functools.wraps(original)
        def model_copy(instance: object, **options: Any) -> object:
            copy: object = original(instance, **options)
            self._recorded_keywords[id(copy)] = (
                copy,
                {**self._get_recorded_keywords(instance), **(options.get("update") or {})},
            )
            return copy

        cls.model_copy = model_copy

    def _get_recorded_keywords(self, value: object) -> dict[str, Any]:
        if id(value) not in self._recorded_keywords:
            raise LookupError(
                f"a {type(value).__name__} was created without its constructor, so its arguments are unknown"
            )
        return self._recorded_keywords[id(value)][1]

    def serialize_value(self, value: Any) -> Json:
        if isinstance(value, enum.Enum):
            return self.serialize_value(value.value)
        if isinstance(value, float) and not math.isfinite(value):
            return str(value)
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, list | tuple | set | frozenset):
            return [self.serialize_value(item) for item in value]
        if isinstance(value, Mapping):
            return self._serialize_object("dict", value)
        if inspect.isclass(value):
            return self._serialize_object(value.__name__, {})
        return self._serialize_object(type(value).__name__, self._get_keywords(value), self._get_name(value))

    def _is_instance(self, value: object, class_name: str) -> bool:
        """False also when the installed release does not export `class_name`."""
        return isinstance(value, getattr(self._sdk, class_name, ()))

    def _serialize_object(self, type_name: str, keywords: Mapping[Any, Any], name: str | None = None) -> Json:
        serialized: Json = {str(key): self.serialize_value(value) for key, value in keywords.items()}
        return {"type": type_name, "name": name, "keywords": serialized}

    def _get_keywords(self, value: Any) -> dict[str, Any]:
        sdk = self._sdk
        if isinstance(value, sdk.Agent | sdk.Subagent) or id(value) in self._recorded_keywords:
            return self._get_declared_keywords(value)
        if isinstance(value, sdk.Hook):
            return {"tools": getattr(value, "tools", ())}
        if self._is_instance(value, "Sandbox"):
            return self._get_sandbox_keywords(value)
        if self._is_instance(value, "Network"):
            return {key: getattr(value, key) for key in ("mode", "hosts") if getattr(value, key, None)}
        if hasattr(value, "tool_definition"):
            hints = value.tool_definition.annotations
            return {"namespace": value.namespace, **hints.model_dump(exclude_unset=True)}
        if hasattr(value, "connector_name"):
            return {"run_as": value.run_as}
        if not isinstance(value, BaseModel) or self._is_instance(value, "LocalSkillBundle"):
            return {}
        names = (
            [*MODEL_SETTINGS, *sorted(value.model_fields_set)]
            if hasattr(value, "model")
            else value.model_fields_set
        )
        fields = {name: getattr(value, name) for name in names if hasattr(value, name)}
        # Headers and the like may hold keys, and no field needs them.
        return {name: field for name, field in fields.items() if not isinstance(field, Mapping)}

    def _get_sandbox_keywords(self, sandbox: Any) -> dict[str, Any]:
        keywords = {"access": sandbox.access}
        # The pre-release has no header_bindings, and its network can contain credentials.
        if hasattr(sandbox, "header_bindings") and not self._is_instance(sandbox, "NoSandbox"):
            keywords["network"] = sandbox.network
            keywords["header_bindings"] = [type(binding) for binding in sandbox.header_bindings]
        return {keyword: argument for keyword, argument in keywords.items() if argument}

    def _get_declared_keywords(self, value: Any) -> dict[str, Any]:
        self._node_count += 1
        if self._node_count > MAX_SUBAGENTS:
            raise OverflowError(f"the tree has more than {MAX_SUBAGENTS:,} nodes, which is the limit")
        recorded_keywords = self._get_recorded_keywords(value)
        keywords = {
            key: getattr(value, key, argument)
            for key, argument in recorded_keywords.items()
            if argument is not None
        }
        if isinstance(value, BaseModel):
            for key, field in type(value).model_fields.items():
                if getattr(value, key) != field.get_default(call_default_factory=True):
                    keywords[key] = getattr(value, key)
        # The SDK stores these entries separately from the list that they were passed in.
        if "connectors" in keywords and getattr(value, "connector_discovery", None):
            keywords["connectors"] = [*keywords["connectors"], value.connector_discovery]
        if "skills" in keywords:
            keywords["skills"] = [*keywords["skills"], *getattr(value, "workspace_skills", ())]
        if keywords.get("secrets"):
            keywords["secrets"] = "(hidden)"
        return keywords

    def _get_name(self, value: Any) -> str | None:
        sdk = self._sdk
        if self._is_instance(value, "AllConnectors"):
            return "*"
        if self._is_instance(value, "RegistrySkill"):
            return str(value.id)
        if self._is_instance(value, "LocalSkillBundle"):
            entries = [
                base64.b64decode(file.content_base64) for file in value.files if file.path == "SKILL.md"
            ]
            match = SKILL_NAME.search(b"".join(entries).decode("utf-8", "replace"))
            return match[1] if match else None
        if isinstance(value, sdk.Hook):
            return None
        names = (getattr(value, key, None) for key in ("connector_name", "name", "__name__"))
        return next((name for name in names if isinstance(name, str)), None)
