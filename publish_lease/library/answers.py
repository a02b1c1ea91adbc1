"""What a call answers. Each attribute is the key of `--json` with the same name.

A key that an answer lacks is `None`, or empty if it is a list. A record inside an answer, such as
a holder or a receipt, is the JSON object that docs/reference.md and schemas/ describe.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from ..model.status import Status

Document = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Answer:
    """The keys that any command may give, also when it refuses."""

    result: str
    message: str
    warnings: list[str] = field(default_factory=list)
    target: str | None = None
    lease_id: str | None = None
    fence: int | None = None
    paused: bool | None = None
    holder: Document | None = None
    queue: list[Document] = field(default_factory=list)
    unexpected: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    json: Document = field(default_factory=dict, repr=False)  # all that `--json` would print

    @classmethod
    def _of(cls, document: Document, **more: Any) -> Self:
        values = {each.name: document[each.name] for each in fields(cls) if each.name in document}
        return cls(**values, **more, json=document)


@dataclass(frozen=True, kw_only=True)
class _Differences(Answer):
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    pages: list[Document] = field(default_factory=list)
    markup_only: int | None = None
    unread: int | None = None


@dataclass(frozen=True, kw_only=True)
class _Build(Answer):
    deploy: bool | None = None
    publication_id: str | None = None
    production_sha: str | None = None
    url: str | None = None
    post_urls: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class PublishAnswer(_Build, _Differences):
    """What became of a build, in `deploy`, `publish` and `rollback`.

    Only a dry run has the keys of `diff`, which then compare the public site with the build.
    """


@dataclass(frozen=True, kw_only=True)
class LeaseAnswer(_Build):
    """The lease that was taken, or the publication that made it needless."""

    base_revision: str | None = None
    expires_at: str | None = None


@dataclass(frozen=True, kw_only=True)
class StatusAnswer(Answer):
    """What is live, held, paused and pending."""

    targets: list[Document] = field(default_factory=list)
    damaged: list[str] = field(default_factory=list)
    pending: list[Document] = field(default_factory=list)
    publication_id: str | None = None


@dataclass(frozen=True, kw_only=True)
class HistoryAnswer(Answer):
    """The latest receipts."""

    runs: list[Document] = field(default_factory=list)
    publications: list[Document] = field(default_factory=list)
    moved: list[str] = field(default_factory=list)
    kept_builds: list[str] = field(default_factory=list)
    page: list[Document] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class LookupAnswer(Answer):
    """Who published a page, a post or a key."""

    found: bool = False
    state: str | None = None
    publication_id: str | None = None
    published_at: str | None = None
    actor: str | None = None
    source_revision: str | None = None
    production_sha: str | None = None
    owner_run_id: str | None = None
    run_url: str | None = None
    withdrawn_at: str | None = None
    outside_pushes: list[Document] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class CheckAnswer(Answer):
    """Whether the live sites are what the receipts say."""

    sites: list[Document] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class DiffAnswer(_Differences):
    """How two publications differ."""

    destination_dir: str | None = None
    from_id: str | None = None
    to_id: str | None = None


class PublishError(Exception):
    """A call ended as a command with a non-zero exit status would."""

    def __init__(self, answer: Answer) -> None:
        super().__init__(answer)
        self.answer = answer  # of the type that the call returns

    @property
    def result(self) -> str:
        """The result's name, such as `busy`, `gate-failed` or `invalid`."""
        return self.answer.result

    @property
    def message(self) -> str:
        """The cause, and the fix."""
        return self.answer.message

    @property
    def exit_code(self) -> int:
        """The status with which the CLI would exit."""
        return Status(self.result).exit_code

    def __str__(self) -> str:
        return f"{self.result}: {self.message}"


def refusal(status: Status, message: str) -> PublishError:
    """An error of this front's own, which no command has seen."""
    return PublishError(Answer._of({"result": status.value, "message": message, "warnings": []}))
