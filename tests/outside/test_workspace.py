"""Reading a checkout for a host, and for a post's commit."""

import pytest

from publish_lease.git.objects import BLOB, FILE, SUBMODULE, object_id
from publish_lease.model.status import Invalid
from publish_lease.outside.workspace import Workspace
from tests.rigs.sites import TinySite


@pytest.fixture
def site(tmp_path):
    return TinySite(tmp_path / "blog")


def test_a_host_gets_the_bytes_on_the_disk_and_a_submodules_files(site):
    site.write(".gitattributes", "*.txt text eol=crlf\n")
    site.write(".gitignore", "*.css\n")
    site.write("notes.txt", "one\r\n")
    theme = TinySite(site.root / "theme")
    theme.write("public/junk.html", "which the theme ignores")
    site.commit()
    workspace = Workspace(None, print, str(site.root))

    for_a_branch, for_a_host = (workspace.build(".", from_disk=x).files for x in (False, True))

    assert for_a_branch["notes.txt"] == (FILE, object_id(BLOB, b"one\n"))
    assert for_a_branch["theme"][0] == SUBMODULE
    assert for_a_host["notes.txt"] == (FILE, object_id(BLOB, b"one\r\n"))
    in_theme = {path.removeprefix("theme/") for path in for_a_host if path.startswith("theme")}
    assert in_theme == set(theme.git("ls-files").split())


def test_a_bundles_files_are_those_that_git_would_add(site):
    site.write(".gitignore", "*.tmp\ncache/\n")
    for name in ("index.md", "pictures/a.png", "a.tmp", "cache/b.png"):
        site.write(f"posts/bundle/{name}", name)
    (site.root / "posts/bundle/link").symlink_to("index.md")
    workspace = Workspace(None, print, str(site.root / "posts"))

    assert workspace.files_in("bundle") == ["bundle/index.md", "bundle/pictures/a.png"]
    assert workspace.files_in("nowhere") == []
    assert workspace.read_file("bundle/index.md") == b"index.md"
    assert workspace.path_in_checkout("bundle/index.md") == "posts/bundle/index.md"
    with pytest.raises(Invalid, match="not in a git checkout"):
        workspace.path_in_checkout("../../elsewhere.md")
    with pytest.raises(Invalid, match="cannot be used"):
        workspace.read_file("bundle/gone.md")
