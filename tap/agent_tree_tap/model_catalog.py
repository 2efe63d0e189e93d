"""Records the model catalog lookup, whose context size decides when an agent compacts, and replays it."""

from . import patch_targets, serialization
from .common import SdkObject, omit_none
from .instance import opening_instance
from .link import Link


def install(link: Link) -> None:
    @patch_targets.wrap_function("lookup_model")
    async def _lookup_model(original: SdkObject, config: SdkObject, **options: SdkObject) -> SdkObject:
        instance = opening_instance.get(None)
        key = f"{config.type}/{config.model}"
        fields = omit_none(instance=instance and instance.path, source="models", key=key)
        if link.is_dry_run:
            recorded = (await link.request("recall", **fields)).get("raw")
            snapshot = recorded and patch_targets.get_value("model_snapshot").model_validate(recorded)
            result = patch_targets.get_value("model_lookup_result")(snapshot)
        else:
            result = await original(config, **options)
        if result.snapshot:
            link.emit("listing", fields | {"raw": serialization.dump_json(result.snapshot)})
        return result
