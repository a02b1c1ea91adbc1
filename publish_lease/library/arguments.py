"""The keyword arguments of each call. They are the inputs of docs/reference.md, with underscores.

A test holds these types to the table of options. `None` is the same as leaving an argument out.
"""

from collections.abc import Sequence
from datetime import timedelta
from os import PathLike
from typing import Literal, TypedDict

Path = str | PathLike[str]
Duration = str | int | timedelta  # such as "15m". A number is seconds
Lines = str | Sequence[str]


class _Terms(TypedDict, total=False):
    ttl: Duration | None
    wait: Duration | None
    reason: str | None
    idempotency_key: str | None


class _Source(TypedDict, total=False):
    source_post: Path | None
    new_post: bool | None
    source_revision: str | None
    allow_older: bool | None


class _Site(TypedDict, total=False):
    destination_dir: str | None


class LeaseArguments(_Terms, _Source, _Site, total=False):
    lease_id: str | None


class PublishArguments(_Source, _Site, total=False):
    config: Path | None
    site_dir: Path | None
    site_url: str | None
    posts: Lines | None
    routes: Lines | None
    derived: Lines | None
    allow_removed: Lines | None
    allow_duplicate: Lines | None
    max_new_posts: int | None
    gate: Literal["auto", "enforce", "report"] | None
    approve: Lines | None
    future_posts: Literal["warn", "refuse"] | None
    near_copies: Literal["warn", "refuse"] | None
    deny: Lines | None
    keep: Lines | None
    volatile: Lines | None
    marker_path: str | None
    readback: Literal["pages", "marker"] | None
    keep_builds: int | None
    checks: Lines | None
    redeploy: bool | None
    dry_run: bool | None
    revision: str | None
    exclude: Lines | None
    nojekyll: bool | None
    commit_message: str | None
    author: str | None
    deploy_command: str | None
    commit_post: bool | None
    follow_on: Lines | None
    expect_text: Lines | None
    verify_timeout: Duration | None
    on_failure: Literal["keep", "rollback"] | None
    tolerate: Lines | None


class DeployArguments(PublishArguments, _Terms, total=False):
    lease_id: str | None
    hand_over: bool | None


class RollbackArguments(_Site, total=False):
    lease_id: str | None
    config: Path | None
    to: str | None
    reason: str | None
    wait: Duration | None
    verify_timeout: Duration | None
    deploy_command: str | None
    dry_run: bool | None


class CheckArguments(_Site, total=False):
    sample: int | Literal["all"] | None


class DiffArguments(_Site, total=False):
    from_: str | None
    to: str | None


class StatusArguments(TypedDict, total=False):
    pass


class HistoryArguments(TypedDict, total=False):
    limit: int | None
    url: str | None


class LookupArguments(TypedDict, total=False):
    url: str | None
    source_post: Path | None
    idempotency_key: str | None
