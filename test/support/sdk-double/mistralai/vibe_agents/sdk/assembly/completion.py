import os

from mistralai.vibe.harness.runtime.completion import serialize_completion_config, structured_output
from mistralai.vibe.harness.runtime.completion.profile import WireFormat, parse_reasoning


def get_api_url():
    """The double never addresses a real server: without MISTRAL_API_URL, it uses a closed loopback port."""
    return os.environ.get("MISTRAL_API_URL", "http://127.0.0.1:9")


def compile_completion(agent, inherited=None):
    """The completion settings of `agent`, or None if it keeps `inherited` unchanged."""
    overrides = {
        name: value
        for name in ("model", "temperature", "reasoning_effort")
        if (value := getattr(agent, name)) is not None
    }
    if effort := overrides.get("reasoning_effort"):
        overrides["reasoning_effort"] = parse_reasoning(effort, WireFormat.OPENAI_RESPONSES)
    if agent.completion is not None:
        base = serialize_completion_config(agent.completion)
        if "base_url" not in agent.completion.model_fields_set:
            base["base_url"] = get_api_url()
    elif agent.provider is not None or inherited is None:
        base = {"type": agent.provider or "mistral", "base_url": get_api_url()}
    elif overrides:
        base = {name: value for name, value in inherited.items() if name != "response_format"}
    else:
        return None
    if output_type := getattr(agent, "output_type", None):
        build_format = structured_output.build_structured_output_response_format
        overrides["response_format"] = build_format(output_type, provider=base["type"])
    return base | overrides
