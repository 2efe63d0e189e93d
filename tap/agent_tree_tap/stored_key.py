"""Prevents the API key from the editor's secret storage from being sent to an address set by user code."""

import os
import re
from urllib.parse import urlsplit

from .common import Fields
from .link import Link
from .process_tree import end_process_tree

_KEY_VARIABLE = "MISTRAL_API_KEY"
_initial_key = os.environ.get(_KEY_VARIABLE)


def _check_address(link: Link, setting_name: str, address: str) -> None:
    policy = link.launch.get("storedKey")
    if not (policy and address and os.environ.get(_KEY_VARIABLE) == _initial_key):
        return
    parts = urlsplit(address)
    if address not in policy["addresses"] and f"{parts.scheme}://{parts.netloc}" not in policy["addresses"]:
        link.send("redirected", by=setting_name)
        end_process_tree()


def check_completion(link: Link, completion: Fields) -> None:
    if completion.get("type") == "mistral" or completion.get("api_key_env_var") == _KEY_VARIABLE:
        _check_address(link, "a completion's base_url", completion.get("base_url") or "")


def watch_environment(link: Link) -> None:
    if not (policy := link.launch.get("storedKey")):
        return
    putenv = os.putenv

    def check_and_putenv(name: str | bytes, value: str | bytes, /) -> None:
        if re.search(policy["variables"], os.fsdecode(name), re.IGNORECASE):
            _check_address(link, os.fsdecode(name), os.fsdecode(value))
        putenv(name, value)

    # `os.environ` sets every variable through this.
    vars(os)["putenv"] = check_and_putenv
