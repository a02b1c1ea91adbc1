"""The fixture `pages`: GitHub Pages is switched on for acme/blog."""

import pytest

from tests.rigs.pages_api import PagesApi
from tests.rigs.site_host import Folder, SiteHost


@pytest.fixture
def pages(api, repository, tmp_path):
    (folder := tmp_path / "served-by-pages").mkdir()
    with SiteHost(Folder(folder)) as host:
        site = {"html_url": host.url, "build_type": "workflow", "public": True}
        api.pages = PagesApi(api.url, repository.path, folder, site)
        yield api.pages
