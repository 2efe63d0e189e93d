import os


def verify_tree_credentials(config):
    """Raises before the runtime starts if a variable of `auth_header_env_vars` is unset."""
    for source in (config.mcps or {}).values():
        for variable in source.auth_header_env_vars.values():
            if not os.environ.get(variable):
                raise RuntimeError(f"The MCP server at {source.url} needs the variable {variable}")
    for child in (config.subagents or {}).values():
        verify_tree_credentials(child)
