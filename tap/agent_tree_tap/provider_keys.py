"""Keeps dummy values in the API key variables of model providers, even if user code assigns them."""

import os
import re
from typing import Any

from .call_sites import wrap_attribute
from .link import Link

_DUMMY_KEY = "unused"
# The variables that a completion names in `api_key_env_var`.
_declared_variables: set[str] = set()


def replace_key(variable: str) -> None:
    _declared_variables.add(variable)
    os.environ[variable] = _DUMMY_KEY


def install(link: Link) -> None:
    """The process starts with dummies. This covers `load_dotenv(override=True)` and other assignments."""
    pattern = link.launch.get("providerKeyPattern")

    def set_variable(original: Any, environment: object, name: Any, value: object) -> None:
        variable = os.fsdecode(name)
        is_key = variable in _declared_variables or (pattern and re.search(pattern, variable, re.IGNORECASE))
        if value and is_key:
            value = _DUMMY_KEY.encode() if isinstance(value, bytes) else _DUMMY_KEY
        original(environment, name, value)

    wrap_attribute(type(os.environ), "__setitem__", set_variable)
