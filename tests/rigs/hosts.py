"""A site on each kind of host, behind one interface. The contract suite runs on all of them."""

import shutil
from dataclasses import replace

import pytest

from tests.rigs.folders import Folders
from tests.rigs.site_host import Branch, Folder, SiteHost
from tests.rigs.tools import require

HOSTED = "environment:production"


class OnBranch:
    """`site` serves what has been made public, and `options` say how it gets there."""

    target, can_roll_back = "gh-pages", True

    def __init__(self, request, folders: Folders) -> None:
        self.folders, self.options = folders, {}
        self.site = SiteHost(Branch(folders.repository.path))
        request.addfinalizer(self.site.close)

    def __call__(self, command, **options):
        return self.folders(command, target=self.target, **options)

    def build(self, *pages, files=None):
        return self.folders.build(*pages, files=files)

    def deploy_options(self, **options):
        own = {"site_dir": "public", "gate": "report", "site_url": self.site.url}
        return own | self.options | options

    def deploy(self, **options):
        return self("deploy", **self.deploy_options(**options))

    def publish(self, *pages, files=None, **options):
        self.build(*pages, files=files)
        return self.deploy(**options).expect("published")

    def roll_back(self, **options):
        """From an empty folder."""
        (empty := self.folders.cli.cwd.parent / "empty").mkdir(exist_ok=True)
        cli = self.folders.cli.inside(empty)
        return cli("rollback", target=self.target, **self.options | options)

    def served(self, path):
        data = self.site.source.read(path)
        return None if data is None else data.decode()


class ByCommand(OnBranch):
    """Real rsync. Each run of the command leaves a list of the files that it sent."""

    target = HOSTED

    def __init__(self, request, folders: Folders) -> None:
        require("rsync")
        home = folders.cli.cwd.parent
        self.folders, self.root, self._log = folders, home / "www", home / "rsync.log"
        self.command = (
            f"echo RUN >>{self._log}\n"
            f'rsync -a --delete --out-format=%n "$PUBLISH_LEASE_SITE_DIR/" {self.root}'
            f" >>{self._log}"
        )
        self.options = {"deploy_command": self.command}
        self.site = SiteHost(Folder(self.root))
        request.addfinalizer(self.site.close)

    @property
    def runs(self):
        runs = self._log.read_text().split("RUN\n")[1:] if self._log.exists() else []
        return [{line for line in run.splitlines() if not line.endswith("/")} for run in runs]

    @property
    def kept(self):
        refs = self.folders.repository.refs()
        return sorted(r.rpartition("/")[2] for r in refs if r.startswith("refs/publish-builds/"))


class ByJobStep(ByCommand):
    """`stage`, a copy by the job, and `verify`."""

    can_roll_back = False

    def deploy(self, verify_timeout=None, idempotency_key=None, **options):
        lease = self("acquire", idempotency_key=idempotency_key)
        if lease["result"] != "acquired":
            return lease
        step = replace(self.folders, cli=self.folders.cli.holding(lease)).cli
        answer = step("stage", **self.deploy_options(deploy_command=None, **options))
        if answer["result"] == "staged":
            shutil.rmtree(self.root, ignore_errors=True)
            shutil.copytree(self.folders.cli.cwd / "public", self.root)
            answer = step("verify", verify_timeout=verify_timeout)
        step("release", outcome="failure" if answer.status else "success").expect("released")
        return answer


@pytest.fixture
def rsync(request, folders):
    return ByCommand(request, folders)
