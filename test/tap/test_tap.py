"""Tests the tap against the installed runtime."""

import json
import re
import threading
from collections import Counter

from agent_tree_tap import patch_targets

SPAWN_CODE = "await tools.agents.spawn({name: 'w', config_name: 'weigher', message: 'Crate 7.'})"


def build_call_result(name, **arguments):
    return {"answer": [{"type": "call", "id": name[:9], "name": name, "arguments": json.dumps(arguments)}]}


def build_program_result(body):
    return build_call_result("run_typescript", code=f"async function main() {{ {body} }}")


def create_responder(tap, child, respond_to_other=lambda step, message: {}, wait_ms=60_000):
    """Scripts a root that spawns a child and waits. The child runs `child`, then calls the mock chat API."""
    call_counts = Counter()

    def respond(step, message):
        if message["type"] != "before" or step["kind"] != "model":
            return respond_to_other(step, message)
        call_counts[step["instance"]] += 1
        is_first_call = call_counts[step["instance"]] == 1
        if step["instance"] != "/root":
            return (
                {"result": build_program_result(child) if isinstance(child, str) else child}
                if is_first_call
                else respond_to_other(step, message)
            )
        has_child_result = any(delivery["kind"] == "result" for delivery in tap.get_messages("delivery"))
        next_result = (
            {"output": "Done."} if has_child_result else build_call_result("wait", timeout_ms=wait_ms)
        )
        return {"result": build_program_result(SPAWN_CODE) if is_first_call else next_result}

    return respond


def find_listing(tap, source):
    return next(listing for listing in tap.get_messages("listing") if listing["source"] == source)


def test_every_patch_target_exists():
    assert [name for feature in patch_targets.FEATURES for name in patch_targets.list_missing(feature)] == []


def test_a_tree_is_traced_with_streams_usage_and_tracebacks(tap):
    child = (
        "try { await tools.client.weigh({crate: -1}) } catch {} return await tools.client.weigh({crate: 7})"
    )
    tap.run(create_responder(tap, child), "mcp")

    started = tap.get_messages("instanceStart")[1]
    assert (started["instance"], started["node"], started["task"]) == ("/root/w", "weigher", "Crate 7.")
    assert (started["settings"]["model"], started["settings"]["hooks"]) == ("large", ["Audit"])
    assert tap.steps[tap.steps[started["step"]]["parent"]]["kind"] == "program"
    failed, weighed = tap.get_step_ends("weigh")
    assert 'raise ValueError("no such crate")' in failed["error"]["traceback"]
    assert weighed["output"] == {"kg": 12}
    assert [delta["text"] for delta in tap.get_messages("delta")] == ["12", " kg"]
    assert {"input": 7, "output": 2, "cached": 0} in [end.get("usage") for end in tap.get_step_ends("large")]
    assert [(end["instance"], end["text"]) for end in tap.get_messages("instanceEnd")] == [
        ("/root/w", "12 kg"),
        ("/root", "Done."),
    ]
    assert tap.get_messages("delivery")[-1]["text"] == "12 kg"
    assert "error" in find_listing(tap, "mcp")
    assert len(tap.get_messages("stepEnd")) == len(tap.steps)


def test_decisions_change_steps_and_answer_input_requests(tap):
    def respond_to_other(step, message):
        match message["type"], step["name"], step["kind"]:
            case "before", _, "approval":
                return {"result": {"output": {"approved": True}}}
            case "before", "pick", "clientTool":
                return {"result": {"error": "No."} if step["input"] else {"output": "blue"}}
            case "before", "weigh", _:
                return {"input": {"crate": 1}}
            case "after", "weigh", _:
                return {"result": {"output": message["end"]["output"]["kg"] * 100}}
        return {}

    child = """try { await tools.client.pick({fail: true}) } catch {}
        return [await tools.client.weigh({crate: 7}), await tools.client.pick({})]"""
    tap.run(
        create_responder(tap, child, respond_to_other),
        "ask",
        before=("model", "tool", "approval", "clientTool"),
        after=("tool",),
    )

    picks = [end["status"] for end in tap.get_step_ends("pick") if tap.steps[end["step"]]["kind"] == "tool"]
    assert picks == ["error", "ok"]
    assert [600, "blue"] in [end.get("output") for end in tap.get_step_ends("run_typescript")]
    assert [change["original"] for change in tap.get_messages("change")] == [{"crate": 7}, {"kg": 6}]
    assert any(step["kind"] == "approval" and step["name"] == "weigh" for step in tap.steps.values())


def test_a_sign_in_is_requested_and_connector_discovery_is_recorded(tap):
    def respond_to_other(step, message):
        signed_in = {"result": {"output": {"connectedConnectorIds": ["github"]}}}
        return signed_in if step["kind"] == "signIn" else {}

    child = "return await tools.connectors.ask_enable_connector({connectorIds: ['github']})"
    if patch_targets.get_value("tool_catalog"):
        child = build_call_result("request_sign_in", sources=[{"type": "connector", "id": "github"}])
    tap.run(create_responder(tap, child, respond_to_other), "connectors", before=("model", "signIn"))

    (sign_in_step,) = [step for step in tap.steps.values() if step["kind"] == "signIn"]
    assert (sign_in_step["instance"], sign_in_step["input"]["connectorIds"]) == ("/root/w", ["github"])
    assert tap.directory.joinpath("signed-in").read_text() == "github"
    assert find_listing(tap, "connectors")["raw"][0]["id"] == "github"


def test_a_wait_does_not_time_out_while_the_clock_is_paused(tap):
    def respond_to_other(step, message):
        if step["kind"] != "tool":
            return {}
        threading.Timer(1, tap.send, ["reply"], {"id": message["id"]}).start()
        return None

    base_responder = create_responder(
        tap, "await tools.client.weigh({crate: 7})", respond_to_other, wait_ms=100
    )

    def respond(step, message):
        if not tap.get_messages("stepEnd"):
            tap.send("stopTime")
        return base_responder(step, message)

    tap.run(respond, before=("model", "tool"))
    assert [end["output"] for end in tap.get_step_ends("wait")] == [{"reason": "input_available"}]


def test_a_dry_run_has_no_side_effects_even_if_a_step_has_no_stub(tap):
    def respond_to_other(step, message):
        return {"result": {"output": None}} if step and step["kind"] == "hook" else {}

    tap.run(
        create_responder(tap, "await tools.client.weigh({crate: 7})", respond_to_other),
        "mcp",
        before=("model", "hook"),
        dry_run=True,
    )

    assert "dry run" in tap.get_step_ends("weigh")[0]["error"]["message"]
    assert [end["status"] for end in tap.get_messages("instanceEnd")] == ["failed", "completed"]
    assert "error" not in find_listing(tap, "mcp")
    assert (tap.api.paths, list(tap.directory.iterdir()), tap.get_messages("notice")) == ([], [], [])


def test_a_recording_determines_message_order_time_and_randomness(tap):
    base_responder = create_responder(tap, "return [Date.now(), Math.random()]")

    def respond(step, message):
        if step and step["instance"] == "/root/w":
            tap.send("nextCommit", instance="/root/w", clock=1_000_000, seed=42)
        return base_responder(step, message)

    tap.run(respond, replaying=True)
    arrivals = [(arrival["instance"], arrival["kind"]) for arrival in tap.get_messages("arrival")]
    assert arrivals == [("/root", "user"), ("/root/w", "task"), ("/root", "result")]
    assert 1_000_000 in [
        end["output"][0] for end in tap.get_step_ends("run_typescript") if isinstance(end["output"], list)
    ]
    assert any(commit["seed"] == 42 for commit in tap.get_messages("commit"))


def test_a_child_gets_a_recorded_conversation_and_generated_ids_are_reported(tap):
    conversation = [
        {"role": "user", "parts": [{"type": "text", "text": "Earlier."}]},
        {
            "role": "assistant",
            "parts": [{"type": "reasoning", "text": "Hm."}, *build_program_result("")["answer"]],
        },
        {"role": "tool", "parts": [{"type": "text", "text": "Still running."}], "callId": "run_types"},
    ]

    def respond_to_spawn(step, _message):
        return {"conversation": conversation} if step and step["kind"] == "spawn" else {}

    respond = create_responder(tap, "await tools.client.weigh({crate: 7})", respond_to_spawn)
    tap.run(respond, before=("model", "spawn"), replaying=True)
    contents = {content["id"]: content.get("message") for content in tap.get_messages("content")}
    first_request = next(
        step for step in tap.steps.values() if step["instance"] == "/root/w" and "request" in step
    )
    _system, *inherited, task = [contents[name] for name in first_request["request"]["messages"]]
    assert inherited == conversation
    assert "inherited conversation" in json.dumps(task)

    serialized_inputs = json.dumps(
        [tap.get_messages("content"), [step.get("input") for step in tap.steps.values()]]
    )
    generated = {identifier for report in tap.get_messages("freshIds") for identifier in report["ids"]}
    assert set(re.findall(r"\w{8}(?:-\w{4}){3}-\w{12}", serialized_inputs)) <= generated


def test_a_dry_run_does_not_build_a_sandbox(tap):
    tap.run(lambda step, message: {}, dry_run=True, script=__file__.replace("test_tap", "sandbox"))
    assert json.loads(tap.directory.joinpath("sandbox.json").read_text()) == {
        "workspace": "/workspace",
        "bash": True,
    }
    assert tap.get_messages("notice") + tap.get_messages("sideEffect") == []
