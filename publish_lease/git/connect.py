"""Choosing the channel and the credential for a remote (rule 31)."""

from collections.abc import Mapping
from functools import partial

from ..model.location import Location, same_origin
from ..network import Connections
from .http import Credential, HttpChannel
from .smart import SmartRemote


def connect(
    location: Location, environ: Mapping[str, str], github_server: str, token: str | None
) -> SmartRemote:
    if location.kind != "http":
        from .pipe import PipeChannel

        return SmartRemote(PipeChannel(location, environ), is_local=location.kind == "path")
    credential = None
    if location.password:
        credential = (location.user or "", location.password)
    elif token and same_origin(location.url, github_server):
        credential = ("x-access-token", token)
    ask_helper = partial(_ask_helper, location, environ)
    connections = Connections(environ, environ.get("GIT_SSL_CAINFO"))
    return SmartRemote(HttpChannel(location.url, credential, ask_helper, connections))


def _ask_helper(location: Location, environ: Mapping[str, str]) -> Credential | None:
    """What git's credential helper has. Failing that, a URL's lone user name may be a token."""
    import subprocess

    question = f"url={location.url}\n" + (f"username={location.user}\n" if location.user else "")
    try:
        answer = subprocess.run(
            ["git", "credential", "fill"],
            input=question + "\n",
            capture_output=True,
            text=True,
            errors="replace",
            timeout=30,
            env={**environ, "GIT_TERMINAL_PROMPT": "0"},
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        answer = ""
    fields = dict(line.split("=", 1) for line in answer.splitlines() if "=" in line)
    if "password" in fields:
        return fields.get("username", ""), fields["password"]
    return (location.user, "") if location.user else None
