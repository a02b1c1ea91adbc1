"""The fixture `pages`: GitHub Pages is switched on for acme/blog."""

from dataclasses import replace

import pytest

from tests.rigs.hosts import OnBranch
from tests.rigs.pages_api import PagesApi
from tests.rigs.site_host import Folder, SiteHost


@pytest.fixture
def pages(api, repository, tmp_path):
    (folder := tmp_path / "served-by-pages").mkdir()
    with SiteHost(Folder(folder)) as host:
        site = {"html_url": host.url, "build_type": "workflow", "public": True}
        api.pages = PagesApi(api.url, repository.path, folder, site, host)
        yield api.pages


class OnPages(OnBranch):
    """For the contract suite. The commands get what the runner gives an action."""

    target = "environment:github-pages"

    def __init__(self, request, folders) -> None:
        self.pages = request.getfixturevalue("pages")
        self.site, self.options = self.pages.host, {}
        job = folders.cli.as_job(1).with_env(**self.pages.variables)
        self.folders = replace(folders, cli=job)
