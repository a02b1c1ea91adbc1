"""From findings to a verdict, in words that fit one screen (rule 20)."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence

from ..document import Record
from ..receipts import Check
from ..status import GateFailed
from ..text import counted, indented, printable
from .facts import Facts
from .finding import Finding, Kind, Topic, stopped
from .policy import Purpose, refuses
from .remarks import unmatched_patterns

LINES_FOR_PATHS = 12  # shared between the kinds

# The files that the build deletes, and that this site did not publish. Only a refusal asks.
NotOurs = Callable[[], Collection[str]]


class Verdict(Record):
    """On a build that may go out."""

    approved: tuple[Finding, ...]
    reported: tuple[Finding, ...]
    check: Check


def decide(
    facts: Facts, purpose: Purpose, findings: Sequence[Finding], not_ours: NotOurs
) -> Verdict:
    stopping = tuple(finding for finding in findings if refuses(facts, purpose, finding))
    reported = tuple(finding for finding in findings if not refuses(facts, purpose, finding))
    waived = [finding for finding in reported if not finding.only_warns]
    result = f"reported: {_count(waived)}" if waived else "passed"
    if stopping:
        code = (
            None
            if any(finding.always_refuses for finding in stopping)
            else approval_code(facts, stopping)
        )
        if code not in [given.lower() for given in facts.options.approve]:
            raise _refusal(facts, stopping, code, not_ours)
        result = f"approved {code}: {_count(stopping)}"
    return Verdict(approved=stopping, reported=reported, check=Check(name="gate", result=result))


def approval_code(facts: Facts, findings: Collection[Finding]) -> str:
    """A hash of the findings and the contents behind them: for a loss, the old contents."""

    def contents(finding: Finding) -> str:
        if finding.kind.topic is Topic.POST:
            return facts.tree.blob(finding.path)
        built, old = facts.change.files.get(finding.path), facts.change.old.get(finding.path)
        return built or old or facts.previous.publication_id

    lines = sorted({repr((f.kind.name, f.path, f.source, contents(f))) for f in findings})
    digest = hashlib.sha256("\n".join(lines).encode()).digest()
    return "abcd"[digest[0] % 4] + digest[1:].hex()[:15]  # a letter, lest YAML read it as a number


def paragraphs(findings: Collection[Finding]) -> Iterator[str]:
    """One for each kind. A file is listed once, under the first kind that has it."""
    groups: dict[Kind, list[str]] = defaultdict(list)
    for finding in _distinct(findings):
        groups[finding.kind].append(finding.line)
    for kind, lines in groups.items():
        most = max(2, LINES_FOR_PATHS // len(groups))
        yield f"{kind.heading}:{indented(lines, most)}\n{kind.advice}"


def paths_of(
    facts: Facts, findings: Collection[Finding]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What a result calls `unexpected`, and `missing`."""
    posts = {finding.path for finding in findings if finding.kind.topic is Topic.POST}
    paths = {finding.path for finding in findings if finding.kind.topic is not Topic.POST}
    paths.update(page for post in posts for page in facts.pages.routes.get(post, ()))
    return tuple(sorted(paths & facts.change.files.keys())), tuple(
        sorted(paths - facts.change.files.keys())
    )


def _refusal(
    facts: Facts, findings: Sequence[Finding], code: str | None, not_ours: NotOurs
) -> GateFailed:
    first, *others = dict.fromkeys(finding.kind for finding in _distinct(findings))
    more = f", and {counted(len(others), 'other problem')}" if others else ""
    lines = [
        stopped(first.heading + more),
        f"Nothing was published, because of {_count(findings)}.",
    ]
    lines += [*unmatched_patterns(facts), *paragraphs(findings)]
    if code and facts.options.approve:
        given = printable(", ".join(facts.options.approve))
        lines.append(f"The code that was given ({given}) is for other findings or other contents.")
    if code:
        lines[1] += _removals(facts, not_ours())
        lines.append(f"If all of it is meant, let exactly this through with:\n  approve: {code}")
    unexpected, missing = paths_of(facts, findings)
    return GateFailed("\n".join(lines), unexpected=unexpected, missing=missing)


def _removals(facts: Facts, not_ours: Collection[str]) -> str:
    """A code lets the whole build out, so count all that would go, and not only the findings."""
    removed = {*facts.change.removed, *not_ours}
    whose = f", {len(not_ours):,} of which this site did not publish" if not_ours else ""
    return f" Approving it removes {counted(len(removed), 'file')}{whose}." if removed else ""


def _count(findings: Collection[Finding]) -> str:
    return counted(len(_distinct(findings)), "finding")


def _distinct(findings: Collection[Finding]) -> list[Finding]:
    order = {kind: number for number, kind in enumerate(Kind)}
    first: dict[tuple[str, str], Finding] = {}
    for f in sorted(findings, key=lambda f: (order[f.kind], f.path.count("/"), f.path)):
        first.setdefault((f.path, f.source if f.kind.topic is Topic.DRAFT else ""), f)
    return list(first.values())
