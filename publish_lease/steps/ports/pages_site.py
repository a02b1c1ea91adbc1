"""What a command may ask of GitHub Pages. A failure is a refusal with the cause and the fix."""

from collections.abc import Callable, Iterable
from typing import Protocol


class PagesSite(Protocol):
    def check(self) -> None:
        """Refuse if this step cannot deploy, as far as that can be known without trying."""

    def address(self) -> str | None:
        """Where visitors see the site. It is None if they must sign in."""

    def upload(
        self, files: Iterable[tuple[str, Iterable[bytes]]], meanwhile: Callable[[], None]
    ) -> int:
        """Make an artifact, and return its id. `meanwhile` is called often, and may raise."""

    def create(self, artifact: int, version: str) -> str | None:
        """Start a deployment, and return its id. It is None while another is in progress.

        After an `unreachable`, it may have started all the same.
        """

    def status(self, deployment: str) -> str:
        """In Pages' own words, such as `succeed`."""

    def cancel(self, deployment: str) -> bool:
        """Ask once, briefly. Return whether Pages agreed."""
