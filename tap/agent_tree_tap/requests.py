"""Reports each message and tool list once, and each model request as references to them."""

import hashlib
import json
import threading

from . import serialization
from .common import Fields, SdkObject, omit_none
from .link import Link


class ContentRegistry:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._lock = threading.Lock()
        self._ids: dict[bytes, str] = {}

    def register_content(self, content: Fields) -> str:
        digest = hashlib.sha256(json.dumps(content, default=repr).encode()).digest()
        with self._lock:
            if digest not in self._ids:
                self._ids[digest] = f"c{len(self._ids) + 1}"
                self._link.emit("content", {"id": self._ids[digest], **content})
            return self._ids[digest]


class RequestEncoder:
    """Encodes the model requests of one instance. Only messages added since the previous one are sent."""

    def __init__(self, contents: ContentRegistry) -> None:
        self._contents = contents
        self._previous_step_id = ""
        self._messages: list[SdkObject] = []
        self._tools: tuple[SdkObject, SdkObject] | None = None
        self._tools_id = ""

    def encode_request(self, step: str, request: SdkObject, tool_groups: SdkObject) -> Fields:
        pairs = zip(self._messages, request.messages, strict=False)
        min_length = min(len(self._messages), len(request.messages))
        prefix_length = next((index for index, (old, new) in enumerate(pairs) if old != new), min_length)
        if self._tools != (request.tools, tool_groups):
            self._tools = (request.tools, tool_groups)
            self._tools_id = self._contents.register_content(
                {"tools": serialization.serialize_tools(*self._tools)}
            )
        fields = omit_none(
            prefix={"step": self._previous_step_id, "count": prefix_length} if prefix_length else None,
            messages=[
                self._contents.register_content({"message": serialization.serialize_message(message)})
                for message in request.messages[prefix_length:]
            ],
            tools=self._tools_id,
            purpose=request.purpose,
        )
        self._previous_step_id, self._messages = step, request.messages
        return fields
