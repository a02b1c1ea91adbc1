"""Starts the Action's steps as GitHub's runner does, which act does not quite.

    lease = job(target="gh-pages").expect("acquired")
    job.post(lease).expect("released")

Inputs arrive as INPUT_NAME with their hyphens, and what a step saves comes back as STATE_NAME in
its own post step only. A step is a plain process, or a container if the job has an image.
"""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import unquote

import yaml
from markdown_it import MarkdownIt

from tests.rigs.cli import EXIT_STATUS, Running
from tests.rigs.image import PROJECT

METADATA = yaml.safe_load((PROJECT / "action.yml").read_text())
NATIVE = yaml.safe_load((PROJECT / "native/action.yml").read_text())
FILES = ("GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_STATE", "GITHUB_STEP_SUMMARY")
ENTRYPOINTS = {"main": "entrypoint", "post": "post-entrypoint"}


def read_variables(text: str) -> dict[str, str]:
    """Reads NAME=VALUE and NAME<<DELIMITER entries, and fails where the runner would."""
    variables, lines = {}, iter(text.split("\n"))
    for line in filter(None, lines):
        entry = re.fullmatch(r"(.+?)(=|<<)(.*)", line, re.DOTALL)
        assert entry, f"the runner would refuse the line {line!r}"
        name, kind, value = entry.groups()
        if kind == "<<":
            delimiter, body = value, []
            while (line := next(lines, None)) != delimiter:
                assert line is not None, f"{name} has no closing delimiter"
                body.append(line)
            value = "\n".join(body)
        variables[name] = value
    return variables


def commands_in(log: str) -> list[str]:
    """The names of the workflow commands that the runner would obey in a log."""
    lines = re.split(r"\r\n|\r|\n", log)
    found = (re.search(r"^\s*::([\w-]+)(?: .*?)?::|##\[([\w-]+)", line) for line in lines)
    return [match[1] or match[2] for match in found if match]


def annotation(step: "Step") -> str:
    [error] = re.findall(r"^::error.*?::(.*)$", step.log, re.MULTILINE)
    return unquote(error)


def rendered(summary: str) -> str:
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(summary)


@dataclass
class Step:
    """One stage of one `uses:`. Indexing reads its outputs."""

    inputs: dict[str, object]
    folder: Path
    running: Running

    def wait(self) -> Self:
        self.running.wait()
        return self

    def expect(self, result: str) -> Self:
        ended = self.status, self.outputs.get("result")
        assert ended == (EXIT_STATUS.get(result, 0), result), f"{ended}\n{self.log}"
        return self

    def __getitem__(self, name: str) -> str:
        return self.outputs[name]

    @property
    def status(self) -> int:
        return self.running.wait().status

    @property
    def log(self) -> str:
        return self.running.wait().text

    @property
    def outputs(self) -> dict[str, str]:
        return read_variables(self.file("GITHUB_OUTPUT"))

    @property
    def summary(self) -> str:
        return self.file("GITHUB_STEP_SUMMARY")

    @property
    def container(self) -> str:
        return self.folder.with_suffix(".container").read_text()

    def file(self, variable: str) -> str:
        return (self.folder / variable).read_bytes().decode()


@dataclass
class Job:
    """One job of a workflow run. Keywords are inputs, with `_` for `-`."""

    folder: Path
    variables: dict[str, str]
    context: dict[str, str]
    """The values of the expressions that action.yml's defaults use."""
    image: str | None = None
    native: Path | None = None
    """The folder of a copy of the action. With it, a step is one of the native action."""
    python_options: tuple[str, ...] = ()
    steps: list[Step] = field(default_factory=list)

    def __enter__(self) -> Self:
        for name in ("workspace", "home", "temp", "file_commands"):
            (self.folder / name).mkdir(parents=True)
        return self

    def __exit__(self, *_: object) -> None:
        for step in self.steps:
            step.running.close()
            with contextlib.suppress(FileNotFoundError):
                subprocess.run(["docker", "rm", "--force", step.container], capture_output=True)

    @property
    def workspace(self) -> Path:
        return self.folder / "workspace"

    def build(self, **titles: str) -> Path:
        """Writes a page with each title into `public`, and returns that folder."""
        (self.workspace / "public").mkdir(exist_ok=True)
        for name, title in titles.items():
            (self.workspace / f"public/{name}.html").write_text(f"<title>{title}</title>")
        return self.workspace / "public"

    @property
    def summary(self) -> str:
        """The steps' summaries, joined as the runner joins them."""
        return "\n".join(step.summary for step in self.steps)

    def on_pull_request(self, payload: dict[str, object]) -> None:
        (event := self.folder / "event.json").write_text(json.dumps(payload))
        self.variables |= {"GITHUB_EVENT_NAME": "pull_request", "GITHUB_EVENT_PATH": str(event)}

    def start(self, **inputs: object) -> Step:
        return self._start("main", inputs, {})

    def __call__(self, **inputs: object) -> Step:
        return self.start(**inputs).wait()

    def post(self, step: Step, status: str = "success", **changed: object) -> Step:
        """Runs a step's post step. The runner evaluates inputs again, so they may have changed."""
        self.context["job.status"] = status
        state = {f"STATE_{k}": v for k, v in read_variables(step.file("GITHUB_STATE")).items()}
        return self._start("post", step.inputs | changed, state).wait()

    def _start(self, stage: str, inputs: dict[str, object], state: dict[str, str]) -> Step:
        files = Path("file_commands", str(len(self.steps)))
        (self.folder / files).mkdir()
        for name in FILES:
            (self.folder / files / name).touch()

        root = Path("/github") if self.image else self.folder
        variables = {
            **self.variables,
            **{k: v for s in self.steps for k, v in read_variables(s.file("GITHUB_ENV")).items()},
            **self._input_variables(inputs),
            **state,
            **{name: str(root / files / name) for name in FILES},
            "GITHUB_WORKSPACE": str(root / "workspace"),
            "HOME": str(root / "home"),
        }
        if self.image:
            command = [
                *("docker", "run", "--network=host", "--workdir=/github/workspace"),
                f"--cidfile={self.folder / files}.container",
                f"--entrypoint={METADATA['runs'][ENTRYPOINTS[stage]]}",
                f"--volume={self.folder}:/github",
                *(f"--env={name}={value}" for name, value in variables.items()),
                self.image,
            ]
            running = Running(command, dict(os.environ), self.workspace)
        elif self.native:
            command = [shutil.which("node"), f"{self.native}/native/{NATIVE['runs'][stage]}"]
            variables["RUNNER_TEMP"] = str(self.folder / "temp")
            running = Running(command, {"PATH": os.environ["PATH"]} | variables, self.workspace)
        else:
            command = [
                sys.executable,
                "-I",
                *self.python_options,
                f"{PROJECT}/entrypoint.py",
                stage,
            ]
            # No PATH, because the image has no git for a step to lean on.
            running = Running(command, variables | {"PATH": ""}, self.workspace)
        self.steps.append(step := Step(inputs, self.folder / files, running))
        return step

    def _input_variables(self, inputs: dict[str, object]) -> dict[str, str]:
        """Every declared input is set, if only to nothing, and so is any that was made up."""
        values = {
            name: re.sub(r"\$\{\{ (.+?) }}", lambda m: self.context[m[1]], about.get("default", ""))
            for name, about in METADATA["inputs"].items()
        }
        values |= {name.replace("_", "-"): str(value) for name, value in inputs.items()}
        return {f"INPUT_{name.upper()}": value for name, value in values.items()}
