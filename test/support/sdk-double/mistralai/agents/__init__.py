"""Test double of `mistralai.agents` 1.1. As in the release, the SDK loads at the first attribute access."""

import importlib


def __getattr__(name):
    if name.startswith("_"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    importlib.import_module("mistralai.vibe_agents.sdk.quiet").quiet_local_sdk_logs()
    public = importlib.import_module("mistralai.vibe_agents.sdk.agents")
    globals()[name] = public if name == "agents" else getattr(public, name)
    return globals()[name]
