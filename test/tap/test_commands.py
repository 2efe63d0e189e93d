"""An invalid command is reported before the tap stops. These tests do not import the SDK."""

import json
import threading

import pytest
from agent_tree_tap import link

LAUNCH = {
    "type": "launch",
    "root": "/project",
    "target": {"kind": "script", "file": "main.py", "args": []},
    "startedAt": 0,
    "dryRun": True,
    "replaying": False,
    "forking": False,
}


class FakeChannel:
    def __init__(self, commands):
        self.lines = [item if isinstance(item, bytes) else json.dumps(item).encode() for item in commands]
        self.reports = []

    def send(self, message):
        self.reports.append(message)

    def receive_lines(self):
        yield from self.lines


@pytest.fixture
def send_commands(monkeypatch):
    """Returns a function that gives the link and its reports, once the link has ended the process."""
    stopped = threading.Event()
    monkeypatch.setattr(link, "end_process_tree", stopped.set)

    def send(*commands):
        channel = FakeChannel(commands)
        tap_link = link.Link(channel)
        assert stopped.wait(10)
        return tap_link, channel.reports

    return send


@pytest.mark.parametrize(
    ("command", "expected_reason"),
    [
        ({"type": "puase"}, 'Unknown command type "puase".'),
        ({"type": ["pause"]}, 'The command has no string field "type".'),
        ({}, 'The command has no string field "type".'),
        (["pause"], "The command is not a JSON object: got list."),
        (b'{"type": "secret', "The command is not valid JSON: Unterminated string"),
        (b'"\xff"', "The command is not valid JSON"),
        (
            {"type": "holds", "before": []},
            'Field "after" of the command "holds": expected list, got no value.',
        ),
        ({"type": "reply", "id": True}, 'Field "id" of the command "reply": expected int, got bool.'),
        ({"type": "reply", "id": 7}, "The reply with id 7 matches no open request."),
        (LAUNCH | {"dryRun": "secret"}, 'Field "dryRun" of the command "launch": expected bool, got str.'),
        (LAUNCH | {"target": {"kind": "shell"}}, 'Unknown launch target kind "shell".'),
        (LAUNCH | {"target": {"kind": "agent"}}, 'Field "file" of the launch target "agent"'),
        (LAUNCH, 'The command "launch" was sent twice.'),
    ],
)
def test_invalid_command_is_reported_and_ends_the_process(send_commands, command, expected_reason):
    tap_link, [report] = send_commands(LAUNCH, command, {"type": "holds", "before": ["tool"], "after": []})
    assert report["type"] == "invalidCommand"
    assert report["reason"].startswith(expected_reason)
    assert "secret" not in report["reason"]
    assert not tap_link.is_intercepted("before", "tool")


def test_valid_commands_are_executed_until_stop(send_commands):
    next_commit = {"type": "nextCommit", "instance": "/root", "clock": 1.5, "seed": 2}
    tap_link, reports = send_commands(
        {"type": "holds", "before": ["tool"], "after": []},
        LAUNCH,
        next_commit,
        *({"type": name} for name in ("pause", "resume", "stopTime", "startTime", "stop", "unread")),
    )
    assert reports == []
    assert tap_link.launch == LAUNCH
    assert tap_link.is_intercepted("before", "tool")
    assert tap_link.next_commits == {"/root": next_commit}
