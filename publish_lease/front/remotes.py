"""Opening the lease's repository and the source's, each with a token that is good for it."""

from ..clock import Clock
from ..git.connect import connect
from ..git.repository import Repository
from ..model.location import Location
from ..model.status import Refusal, Status
from .environment import Environment


def open_remote(environment: Environment, location: Location, token: str | None) -> Repository:
    remote = connect(location, environment.variables, environment.github.server, token)
    return Repository(remote, Clock())


def open_source(environment: Environment, source: Location) -> Repository:
    """A workflow may give its own token no rights at all, so `token` is tried as well."""
    github = environment.github
    if github.source_token in (None, github.token):
        return open_remote(environment, source, github.token)
    for token in (github.source_token, github.token):
        repository = open_remote(environment, source, token)
        try:
            repository.list_refs(to_write=False, only=("HEAD",))
        except Refusal as refusal:
            if refusal.status is not Status.DENIED:
                raise
        else:
            return repository
    raise Refusal(
        Status.DENIED,
        f"Neither source-token nor token can read {source.url}, whose history shows whether"
        " this commit is an old one. Give the workflow `contents: read`, or set source-token.",
    )
