"""The job's settings for pip. Those that say how to reach an index are ours too."""

import os
import sys
from collections.abc import Mapping
from configparser import RawConfigParser

_ACCESS = (
    *("index-url", "extra-index-url", "no-index", "find-links", "config-file", "keyring-provider"),
    *("cert", "client-cert", "trusted-host", "proxy", "timeout", "default-timeout"),
    *("cache-dir", "no-cache-dir"),
)
# These outrank a configuration file, which may have been written for the job's own installs.
_OVERRIDES = {
    "PIP_USER": "0",
    "PIP_REQUIRE_VIRTUALENV": "0",
    "PIP_CONSTRAINT": os.devnull,
    "PIP_ROOT_USER_ACTION": "ignore",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
}


def read(variables: Mapping[str, str]) -> dict[str, str]:
    """What `pip install` would use: its files, and over them its variables."""
    files = RawConfigParser(strict=False)
    files.read(_files(variables), "utf-8")
    given = [pair for name in ("global", "install") if name in files for pair in files.items(name)]
    given += [(name, value) for name, value in variables.items() if name.startswith("PIP_")]
    return {_setting(name): value for name, value in given if value}


def for_our_install(variables: Mapping[str, str]) -> dict[str, str]:
    """The variables, less those that would change what is installed, or where."""
    return {
        name: value
        for name, value in variables.items()
        if not name.startswith("PIP_") or _setting(name) in _ACCESS
    } | _OVERRIDES


def _setting(name: str) -> str:
    return name.removeprefix("PIP_").lower().replace("_", "-")


def _files(variables: Mapping[str, str]) -> list[str]:
    """The places that pip's manual gives, with the one that wins last."""
    get, home, name = variables.get, os.path.expanduser("~"), "pip.conf"
    if (named := get("PIP_CONFIG_FILE", "")) == os.devnull:
        return []
    shared = [f"{folder}/pip" for folder in get("XDG_CONFIG_DIRS", "/etc/xdg").split(":")]
    shared += ["/etc", "/Library/Application Support/pip"]
    own = [f"{home}/.pip", f"{get('XDG_CONFIG_HOME') or f'{home}/.config'}/pip"]
    own.append(f"{home}/Library/Application Support/pip")
    if sys.platform == "win32":
        name, shared = "pip.ini", [f"{get('PROGRAMDATA')}/pip"]
        own = [f"{home}/pip", f"{get('APPDATA')}/pip"]
    folders = [*shared, *([] if os.path.exists(named) else own), sys.prefix]
    return [*(f"{folder}/{name}" for folder in folders), named]
