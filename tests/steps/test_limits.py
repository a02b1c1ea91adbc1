"""The limits of rule 33 that are too large to reach through the command line in a quick test."""

import pytest

from publish_lease.model.document import encode
from publish_lease.model.site.manifest import Manifest
from publish_lease.model.status import Invalid
from publish_lease.outside import build, listing


def test_a_site_with_too_many_files_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "MOST_FILES", 2)
    for name in "ab":
        (tmp_path / name).touch()
    assert len(build.Build(str(tmp_path), None, False, print).files) == 2

    (tmp_path / "c").touch()
    with pytest.raises(Invalid, match=f"{tmp_path.name} has more than 2 files"):
        _ = build.Build(str(tmp_path), None, False, print).files


def test_a_manifest_that_could_not_be_read_back_is_not_written():
    def manifest(paths):
        return Manifest(
            publication_id="000001-00000000",
            target="gh-pages",
            destination_dir="",
            serial=1,
            paths=("x" * 1000,) * paths,
        )

    assert len(encode(manifest(49_000))) > 49_000_000
    with pytest.raises(Invalid, match=r"manifest .* the limit is 50 MB"):
        encode(manifest(50_000))
