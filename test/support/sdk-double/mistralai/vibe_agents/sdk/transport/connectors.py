"""A connector host that reads the loopback mock. The paths are the double's own, not Mistral's."""

import httpx
from mistralai.vibe.harness.runtime.capabilities import models

from ..assembly.completion import get_api_url


async def _fetch_json(path):
    async with httpx.AsyncClient(base_url=get_api_url(), trust_env=False) as client:
        return (await client.get(path)).raise_for_status().json()


class AgentsSdkConnectorResource:
    def __init__(self, http_mcp_host):
        self._http_mcp_host = http_mcp_host

    async def list_connectors(self, configuration, **_options):
        descriptors = [
            models.MistralConnectorDescriptor(
                id=name,
                name=name,
                status="authenticated",
                mcp_source=models.McpHostSourceConfiguration(
                    id=f"connector:{name}", name=name, namespace=f"connector_{name}", source_ref=name
                ),
            )
            for name in (await _fetch_json("/v1/connectors"))["names"]
        ]
        return models.MistralConnectorCatalog(connectors=descriptors)

    async def apply_connected_connectors(self, connector_ids): ...

    async def list_tools(self, source):
        if source.transport != "host":
            return await self._http_mcp_host.list_tools(source)
        return models.McpToolCatalog(**await _fetch_json(f"/v1/connectors/{source.source_ref}/tools"))

    async def call_tool(self, request):
        if request.source.transport != "host":
            return await self._http_mcp_host.call_tool(request)
        path = f"/v1/connectors/{request.source.source_ref}/tools/{request.remote_tool_name}"
        return models.McpToolCallSucceeded(structured_content=await _fetch_json(path))
