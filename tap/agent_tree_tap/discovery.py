"""Records the discovery of MCP tools, connectors and skills in a live run, and replays it in a dry run."""

import json
from collections.abc import Awaitable, Callable
from types import SimpleNamespace

from . import errors, patch_targets, serialization
from .common import Fields, SdkObject, omit_none
from .instance import opening_instance
from .link import Link

type _Fetch = Callable[[], Awaitable[SdkObject]]


async def _run_discovery(
    link: Link, source: str, key: str, fetch_live: _Fetch, fetch_stub: _Fetch
) -> SdkObject:
    instance = opening_instance.get(None)
    fields = omit_none(instance=instance and instance.path, source=source, key=key)
    try:
        if not link.is_dry_run:
            value = await fetch_live()
        elif "error" in (recorded := await link.request("recall", **fields)):
            raise ConnectionError(recorded["error"]["message"])
        else:
            value = recorded["raw"] if "raw" in recorded else await fetch_stub()
    except Exception as error:
        link.emit("listing", fields | {"error": errors.describe_error(error)})
        raise
    link.emit("listing", fields | {"raw": serialization.dump_json(value)})
    return value


class _DiscoveryHost:
    """Wraps the discovery methods of an MCP host or a connector host."""

    def __init__(self, inner: SdkObject, link: Link) -> None:
        self._inner = inner
        self._link = link

    async def list_tools(self, source: SdkObject) -> SdkObject:
        async def create_empty_result() -> SdkObject:
            return {"tools": []} if patch_targets.get_value("tool_catalog") else []

        original = type(self._inner).list_tools
        return await _run_discovery(
            self._link, "mcp", source.id, lambda: original(self._inner, source), create_empty_result
        )

    async def list_connectors(self, configuration: SdkObject, **options: SdkObject) -> SdkObject:
        async def create_empty_result() -> SdkObject:
            return []

        original, key = type(self._inner).list_connectors, configuration.selection.model_dump_json()
        result = await _run_discovery(
            self._link,
            "connectors",
            key,
            lambda: original(self._inner, configuration, **options),
            create_empty_result,
        )
        # The runtime takes a list as JSON, but a `MistralConnectorCatalog` only as an instance.
        is_recorded_catalog = isinstance(result, dict)
        return (
            patch_targets.get_value("connector_catalog").model_validate(result)
            if is_recorded_catalog
            else result
        )


async def _simulate_write_files(link: Link, request: SdkObject) -> Fields:
    """Returns the result of `write_files` without writing.

    Registry skills need the network and are skipped.
    """
    refs = request.source.refs
    if isinstance(refs, list):
        registry_refs = [ref for ref in refs if isinstance(ref, dict) and ref.get("kind") == "registry"]
        for ref in registry_refs:
            link.emit_notice("leftOut", f"The registry skill {ref.get('id')} was not fetched.")
        refs = [ref for ref in refs if ref not in registry_refs]
    files = await patch_targets.get_value("resolve_files")(request.source.model_copy(update={"refs": refs}))
    return {"root": request.root, "source_result": files.result}


def install(link: Link) -> None:
    @patch_targets.wrap_function("init_capabilities")
    def _init_capabilities(original: SdkObject, manager: SdkObject, **options: SdkObject) -> None:
        for name, method in (("mcp_host", "list_tools"), ("connector_host", "list_connectors")):
            # Patch the host's method and keep the host, since the runtime checks which protocols it
            # implements.
            if (host := options.get(name)) is not None:
                setattr(host, method, getattr(_DiscoveryHost(host, link), method))
        original(manager, **options)

    @patch_targets.wrap_function("write_files")
    async def _write_files(original: SdkObject, sandbox: SdkObject, request: SdkObject) -> SdkObject:
        if request.source.resolver == "inline":
            return await original(sandbox, request)
        # A child's directory ends with its session id, which differs between runs.
        key = json.dumps([request.root.split("/")[1], request.source.refs])
        write_result = await _run_discovery(
            link,
            "files",
            key,
            lambda: original(sandbox, request),
            lambda: _simulate_write_files(link, request),
        )
        return SimpleNamespace(**write_result) if isinstance(write_result, dict) else write_result
