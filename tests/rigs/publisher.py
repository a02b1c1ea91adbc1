"""The steps that a workflow takes to publish a checkout, each through the real command line."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Self

from tests.rigs.cli import Answer, Cli
from tests.rigs.sites import Site

MARKER = "publish-lease.json"


@dataclass(frozen=True)
class Publisher:
    cli: Cli
    site: Site
    target: str = "gh-pages"
    settings: dict[str, object] = field(default_factory=dict)

    @property
    def options(self) -> dict[str, object]:
        """The site options that `stage` and `publish` get."""
        return {"site_dir": self.site.site_dir, "posts": self.site.posts, **self.settings}

    def using(self, **settings: object) -> Self:
        return replace(self, settings=self.settings | settings)

    def to(self, target: str) -> Self:
        return replace(self, target=target)

    def of(self, site: Site) -> Self:
        return replace(self, site=site)

    def as_job(self, run_id: int, *, attempt: int = 1, job: str = "publish") -> Self:
        return replace(self, cli=self.cli.as_job(run_id, attempt=attempt, job=job))

    def __call__(self, command: str, **options: object) -> Answer:
        """Run one command on the target, from the checkout, with no lease."""
        return self.cli.inside(self.site.root)(command, target=self.target, **options)

    def acquire(self, **options: object) -> Cli:
        """Take the lease, and return the command line of the steps that follow."""
        lease = self("acquire", **options).expect("acquired")
        return self.cli.inside(self.site.root).holding(lease)

    @contextmanager
    def lease(self) -> Iterator[Cli]:
        step = self.acquire()
        yield step
        step("release").expect("released")

    def publish(self, *, build: bool = True, **options: object) -> Answer:
        """Acquire, build, publish and release. The answer is that of `publish`."""
        step = self.acquire()
        if build:
            self.site.build()
        answer = step("publish", **self.options | options)
        step("release", outcome="failure" if answer.status else "success").expect("released")
        return answer

    def dry_run(self, *, build: bool = True, **options: object) -> Answer:
        if build:
            self.site.build()
        return self("stage", dry_run=True, **self.options | options)
