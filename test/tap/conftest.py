"""Implements Agent Tree's end of the channel, with the real tap in a subprocess."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

TAP_DIRECTORY = Path(__file__).parents[2] / "tap"
TREE_SCRIPT = Path(__file__).with_name("tree.py")
TIMEOUT_SECONDS = 120


class MockChatApi(BaseHTTPRequestHandler):
    """Streams one short answer to any chat request."""

    def do_GET(self):
        self.server.paths.append(self.path)
        self.send_error(404)

    def do_POST(self):
        self.server.paths.append(self.path)
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        usage = {"prompt_tokens": 7, "completion_tokens": 2, "total_tokens": 9}
        for text, reason in (("12", None), (" kg", "stop")):
            choice = {"index": 0, "delta": {"role": "assistant", "content": text}, "finish_reason": reason}
            chunk = {"id": "x", "model": "m", "choices": [choice], "usage": usage if reason else None}
            self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
        self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_):
        pass


class TapDriver:
    def __init__(self, directory, api):
        self.directory, self.api = directory, api
        self.messages, self.steps = [], {}

    def send(self, kind, **fields):
        self.commands.sendall(json.dumps({"type": kind, **fields}).encode() + b"\n")

    def get_messages(self, kind):
        return [message for message in self.messages if message["type"] == kind]

    def get_step_ends(self, name):
        return [end for end in self.get_messages("stepEnd") if self.steps[end["step"]]["name"] == name]

    def run(
        self, decide, *args, before=("model",), after=(), dry_run=False, replaying=False, script=TREE_SCRIPT
    ):
        """`decide(step, message)` gives the fields of each reply, or None to reply later."""
        env = {name: value for name, value in os.environ.items() if "PROXY" not in name.upper()} | {
            "MISTRAL_API_URL": f"http://127.0.0.1:{self.api.server_port}",
            "MISTRAL_API_KEY": "unused",
            "AGENTS_SDK_TELEMETRY_ENABLED": "false",
        }
        with tempfile.TemporaryDirectory() as socket_directory, socket.socket(socket.AF_UNIX) as server:
            server.bind(address := os.path.join(socket_directory, "tap"))
            server.listen()
            server.settimeout(TIMEOUT_SECONDS)
            command = [sys.executable, str(TAP_DIRECTORY), address]
            process = subprocess.Popen(command, cwd=self.directory, env=env, start_new_session=True)
            with server.accept()[0] as reports, server.accept()[0] as self.commands:
                reports.settimeout(TIMEOUT_SECONDS)
                self.send("holds", before=before, after=after)
                target = {"kind": "script", "file": str(script), "args": args}
                modes = {"dryRun": dry_run, "replaying": replaying, "forking": replaying}
                self.send(
                    "launch", root=str(self.directory), target=target, startedAt=time.time() * 1000, **modes
                )
                for line in reports.makefile():
                    self.handle_message(json.loads(line), decide)
                process.wait(TIMEOUT_SECONDS)
        assert self.get_messages("raised") + self.get_messages("refused") + self.get_messages("lacking") == []

    def handle_message(self, message, decide):
        self.messages.append(message)
        if message["type"] == "stepStart":
            self.steps[message["step"]] = message
        if message["type"] == "variables":
            self.send("reply", id=message["id"])
        elif "id" in message and "at" not in message:
            reply = decide(self.steps.get(message.get("step")), message)
            if reply is not None:
                self.send("reply", id=message["id"], **reply)


@pytest.fixture
def tap(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), MockChatApi) as api:
        api.paths = []
        threading.Thread(target=api.serve_forever, daemon=True).start()
        yield TapDriver(tmp_path, api)
        api.shutdown()
