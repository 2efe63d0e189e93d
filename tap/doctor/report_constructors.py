"""Prints, as JSON, the installed versions and the parameters of the SDK classes named in `sys.argv`."""

import contextlib
import importlib
import importlib.metadata
import inspect
import json
import platform
import sys

_PACKAGES = {"sdk": "mistralai-agents", "runtime": "mistralai-vibe-harness"}


def _describe_constructor(constructor: type) -> dict[str, object]:
    parameters = inspect.signature(constructor).parameters.values()
    # A Pydantic model's signature has each field's alias, and users write the field's name.
    field_names = {field.alias: name for name, field in getattr(constructor, "model_fields", {}).items()}
    defaults = {
        field_names.get(parameter.name, parameter.name): parameter.default
        for parameter in parameters
        if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    }
    return {
        "keywords": [name for name in defaults if not name.startswith("experimental_")],
        "defaults": {name: value for name, value in defaults.items() if isinstance(value, str | int | float)},
    }


def create_report(class_names: list[str]) -> dict[str, object]:
    report: dict[str, object] = {"python": platform.python_version()}
    for key, package in _PACKAGES.items():
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            report[key] = importlib.metadata.version(package)
    try:
        sdk = importlib.import_module("mistralai.agents").agents
        report["constructors"] = {
            name: _describe_constructor(getattr(sdk, name)) for name in class_names if hasattr(sdk, name)
        }
    except Exception as error:
        report["importError"] = f"{type(error).__name__}: {error}"
    return report


if __name__ == "__main__":
    # The SDK may print while it is imported.
    with contextlib.redirect_stdout(sys.stderr):
        result = create_report(sys.argv[1:])
    print(json.dumps(result))
