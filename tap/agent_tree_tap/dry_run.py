"""Lets agents start in a dry run without an API key, a sandbox or an MCP server."""

import json
from types import ModuleType, SimpleNamespace

from . import patch_targets, provider_keys
from .common import Fields, SdkObject
from .link import Link

_NO_WORKSPACE_SKILLS = json.dumps({"skills": [], "skipped": [], "truncated": False})


class _StubHost:
    """A no-op stub of the host that runs sandbox hooks and opens custom sandboxes."""

    def __getattr__(self, _name: str) -> SdkObject:
        async def do_nothing(*_args: object, **_options: object) -> None:
            return None

        return do_nothing


class _StubDriver:
    workspace = "/workspace"

    @property
    def state(self) -> Fields:
        return {}

    def resolve_files_root(self, namespace: str) -> str:
        return namespace

    async def create(self, *_identity: object) -> None:
        return None

    async def delete(self) -> None:
        return None

    async def execute(self, request: SdkObject) -> SimpleNamespace:
        stdout = _NO_WORKSPACE_SKILLS if request.operation_name == "find_workspace_skills" else ""
        return SimpleNamespace(
            exit_code=0, stdout=stdout, stderr="", stdout_truncated=False, stderr_truncated=False
        )

    async def read_file(self, request: SdkObject) -> None:
        raise FileNotFoundError(request.path)

    async def write_files(self, request: SdkObject) -> SimpleNamespace:
        return SimpleNamespace(root=request.root, source_result=None)


def stub_provider_key(config: SdkObject) -> None:
    """Sets a dummy key, because a provider requires one even if it is never called."""
    completion = patch_targets.get_value("parse_completion")(config.completion)
    # On the released runtimes, `api_key_env_var` is None unless the user sets it.
    default_variable = getattr(completion, "resolved_api_key_env_var", None)
    variable = getattr(completion, "api_key_env_var", None) or default_variable
    if variable:
        provider_keys.replace_key(variable)


def relax_mcp_credential_check(link: Link, module: ModuleType) -> None:
    """Turns a failure of the SDK's MCP credential check into a notice, since only a live run needs them."""
    verify = getattr(module, "verify_tree_credentials", None)

    def verify_or_notify(*args: object, **options: object) -> None:
        try:
            if verify is not None:
                verify(*args, **options)
        except RuntimeError as error:
            link.emit_notice("cannotStart", f"A live run could not start. {error}")

    vars(module)["verify_tree_credentials"] = verify_or_notify


def install(_link: Link) -> None:
    patch_targets.set_value("model_catalog", patch_targets.get_value("no_model_catalog"))

    @patch_targets.wrap_function("init_sandbox")
    def _init_sandbox(original: SdkObject, sandbox: SdkObject, *args: object, **options: object) -> None:
        # A provisioning step, such as a setup script, needs the real driver.
        no_steps = {"provisioning_steps": ()} if "provisioning_steps" in options else {}
        original(sandbox, *args, **options | no_steps | {"host": _StubHost()})

    @patch_targets.wrap_function("build_driver")
    async def _build_driver(_original: SdkObject, sandbox: SdkObject, *_state: object) -> SdkObject:
        definition = patch_targets.get_sandbox_definition(sandbox)
        has_no_sandbox = type(definition).__name__ == "NoSandboxDefinition" or not getattr(
            definition, "executable", True
        )
        return patch_targets.get_null_driver(sandbox) if has_no_sandbox else _StubDriver()

    @patch_targets.wrap_function("dispose_processes")
    async def _dispose_processes(_original: SdkObject, *_args: object, **_options: object) -> SdkObject:
        return patch_targets.get_value("process_update")()
