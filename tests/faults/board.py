"""The folder that a fault run shares with its containers.

Whatever is not the traffic under test goes through files, so that cutting a container off
silences only the publisher, and nothing outside the private network needs an address on it.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BRANCH = "main"
REPOSITORY = "acme/blog"
#: A run's id is its publisher's number times this, plus a count.
RUNS_EACH = 1_000_000
ACKNOWLEDGED = ("published", "already-published")


@dataclass(frozen=True)
class Board:
    root: Path

    @property
    def repository(self) -> Path:
        return self.root / f"{REPOSITORY}.git"

    def announce(self, urls: dict[str, str]) -> None:
        (self.root / "urls.new").write_text(json.dumps(urls))
        (self.root / "urls.new").rename(self.root / "urls.json")

    def urls(self) -> dict[str, str]:
        file = self.root / "urls.json"
        return json.loads(file.read_text()) if file.exists() else {}

    def note(self, publisher: int, **entry: object) -> None:
        with (self.root / f"journal-{publisher}.jsonl").open("a") as journal:
            journal.write(json.dumps(entry) + "\n")

    def journal(self, publisher: int | str = "*") -> list[dict[str, Any]]:
        """Each step that ended, as `run`, `post`, `step`, `result` and `message`."""
        files = self.root.glob(f"journal-{publisher}.jsonl")
        return [json.loads(line) for file in files for line in file.read_text().split("\n")[:-1]]

    def acknowledged(self, publisher: int | str = "*") -> set[str]:
        """The posts whose publisher was told that they are public."""
        return {each["post"] for each in self.journal(publisher) if each["result"] in ACKNOWLEDGED}

    def latest_run(self, publisher: int) -> int:
        return max((each["run"] for each in self.journal(publisher)), default=publisher * RUNS_EACH)

    def complete(self, run: int) -> None:
        """From now on GitHub's API says that the run is over."""
        (self.root / f"completed-{run}").touch()

    def is_completed(self, run: int) -> bool:
        return (self.root / f"completed-{run}").exists()

    def call_time(self) -> None:
        """Each publisher finishes the post that it has begun, and leaves."""
        (self.root / "time-is-up").touch()

    @property
    def time_is_up(self) -> bool:
        return (self.root / "time-is-up").exists()
