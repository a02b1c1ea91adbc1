"""Whether a site that the records call public is really served (rule 17)."""

from collections.abc import Iterable

from msgspec.structs import replace

from ...model.receipts import Check
from ...model.site.manifest import Claim, Manifest
from ..context import Context
from .expected import Expected
from .readback import Readback

TIMEOUT = 5


def not_served(
    context: Context,
    manifest: Manifest,
    site_url: str,
    routes: Iterable[str] = (),
    pending: Claim | None = None,
) -> tuple[Check, ...]:
    """What the host lacks of the site and of these pages. A host that is down proves nothing."""
    if manifest.paths is None and manifest.build_hash is None:  # a script left no marker
        return ()
    expected = Expected.of_public(manifest, site_url, routes)
    if pending:  # either build may be there, so the home page may be either's
        both = (manifest.publication_id, pending.publication_id)
        expected = replace(expected, publication_ids=both, build=None)
    readback = Readback(context, expected, TIMEOUT)
    return () if readback.look() or not readback.has_answered else readback.failures
