"""What no setting lets through (rule 20)."""

from collections.abc import Collection, Iterable

from ..site.options import ALWAYS_DENIED, SiteOptions
from ..site.patterns import Globs, at_any_depth, with_contents
from ..status import GateFailed
from ..text import counted, indented, printable
from .finding import stopped

MOST_LISTED = 20


def refuse_forbidden(paths: Collection[str], options: SiteOptions) -> None:
    if not paths:
        raise GateFailed(
            f"{stopped('It is empty')}\n"
            f"site-dir {printable(options.site_dir or '')} has no files to publish."
            " Build the site first, or name the folder that the build writes to."
        )
    if denied := _denied(paths, (*ALWAYS_DENIED, *options.deny)):
        raise GateFailed(
            f"{stopped('It has a path that deny forbids')}\n"
            f"The build has {counted(len(denied), 'path')} that deny forbids (it always includes"
            f" .env*):{indented(denied, MOST_LISTED)}\nKeep them out of site-dir.",
            unexpected=denied,
        )
    refuse_marker_in_the_way(paths, options.marker_path)


def refuse_denied_revision(paths: Collection[str], options: SiteOptions) -> None:
    """Only the user's own patterns: a source may well track a .env.example."""
    if denied := _denied(paths, options.deny):
        raise GateFailed(
            f"{stopped('It has a path that deny forbids')}\n"
            f"The revision has {counted(len(denied), 'path')} that deny forbids:"
            f"{indented(denied, MOST_LISTED)}\nRemove them in a new commit, and publish that.",
            unexpected=denied,
        )


def refuse_marker_in_the_way(paths: Collection[str], marker: str) -> None:
    clashes = sorted(p for p in paths if p.startswith(f"{marker}/") or marker.startswith(f"{p}/"))
    if clashes:
        raise GateFailed(
            f"{stopped('A file is in the way of the marker')}\n"
            f"The marker at marker-path {printable(marker)} would replace part of the site:"
            f"{indented(clashes, MOST_LISTED)}\nSet marker-path to a name that is free.",
            unexpected=tuple(clashes),
        )


def _denied(paths: Collection[str], patterns: Iterable[str]) -> tuple[str, ...]:
    deny = Globs(with_contents(at_any_depth(patterns)), ignore_case=True)
    return tuple(sorted(path for path in paths if path in deny))
