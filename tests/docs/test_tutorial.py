"""docs/tutorial.md, followed on a real Hugo site: its steps, its commands and what they print."""

import re
import shlex
import shutil

import yaml

from tests.action.conftest import blog, host, new_job  # noqa: F401
from tests.rigs.image import PROJECT

TUTORIAL = (PROJECT / "docs/tutorial.md").read_text()
SYRUP = "Give each colony {} litres of syrup.\n"
VARYING = (
    r"\b\d{6}(-[0-9a-f]{8})?\b|\b[0-9a-f]{7}\b|\d{4}-\d\d-\d\d \d\d:\d\d|just now|\d+ minutes? ago"
)


def assert_shows(printed, shown):
    """Ids and times may differ, and so may the width of columns. Three dots stand for any text."""
    printed, shown = (" ".join(re.sub(VARYING, "#", each).split()) for each in (printed, shown))
    assert re.search(".*".join(map(re.escape, shown.split("..."))), printed), printed


def test_a_newcomer_gets_to_a_deploy_a_diff_a_refusal_and_a_rollback(
    new_job,  # noqa: F811
    blog,  # noqa: F811
    host,  # noqa: F811
    cli,
    repository,
):
    text = TUTORIAL.replace("https://example.com/", host.url)
    _, *fences = re.findall(r"^```\w+\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    trial, tried, deploy, deployed, diff, refused, rollback, history, resume = fences

    def run(step, result, *flags):
        job = new_job()
        blog.build(*flags)
        shutil.copytree(blog.root, job.workspace, dirs_exist_ok=True)
        [inputs] = (each["with"] for each in yaml.load(step, yaml.BaseLoader))
        return job(**{name.replace("-", "_"): value for name, value in inputs.items()}).expect(
            result
        )

    def type_in(console):
        command, _, shown = console.partition("\n")
        answer = cli.with_env(COLUMNS=90)(*shlex.split(command)[2:], json=False)
        assert answer.status == 0, answer
        assert_shows(answer.stdout, shown)

    def write(litres):
        blog.add_post("first-frost", date="2022-03-02", body=SYRUP.format(litres))

    def served():
        return repository.read("gh-pages", "2022/03/02/first-frost.html").decode()

    write("five")
    built = {
        p.relative_to(blog.output).as_posix(): p for p in blog.build().rglob("*") if p.is_file()
    }
    by_hand = {"google1234.html": "", ".nojekyll": ""}
    repository.push("gh-pages", {name: file.read_bytes() for name, file in built.items()} | by_hand)

    assert_shows(run(trial, "staged")["message"], tried)
    assert_shows(run(deploy, "published")["message"], deployed)
    write("fifty")
    run(deploy, "published")
    type_in(diff)
    blog.add_post("not-yet", draft=True)
    assert_shows(run(deploy, "gate-failed", "--buildDrafts")["message"], refused)
    assert "fifty" in served()
    type_in(rollback)
    assert "five" in served()
    type_in(history)
    type_in(resume)
    write("four")
    run(deploy, "published")
    assert "four" in served()
    assert "google1234.html" in repository.paths("gh-pages")
