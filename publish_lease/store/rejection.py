"""The one reading of a push that failed: a lost race, an outage or a refusal (rule 6)."""

import re
from enum import Enum, auto
from typing import NamedTuple

from ..git.remote import NoAnswer
from ..model.status import Refusal, Status, TooLarge
from ..model.text import indented


class Reading(Enum):
    RACE = auto()  # another's push came first, so the writer decides again
    OUTAGE = auto()  # the server is in trouble, so the writer goes on trying
    REFUSAL = auto()  # the same push would only get the same answer
    UNEXPLAINED = auto()  # it counts as a refusal if it keeps coming


class _Cause(NamedTuple):
    words: str  # a pattern
    what: str
    fix: str


_SIZE = _Cause(
    r"\bGH001\b|size limit|too (large|big)|larger than|maximum (allowed |file )?size|file size",
    "something in it is too large",
    "Make that file smaller, or leave it out of the build and serve it from elsewhere.",
)
# GitHub gives the code of a ruleset, GH013, to secrets and sizes too, so those come first.
_CAUSES = (
    _Cause(
        r"push protection|contains? secrets|secrets? (was |were )?(detected|found)|leaks? found",
        "it found a secret",
        "Take the secret out of the build, and replace it if it is real. If it is meant to be"
        " public, allow it on the server.",
    ),
    _SIZE,
    _Cause(
        r"without .workflows?. (permission|scope)",
        "it changes a workflow file",
        "Leave .github/workflows out of the build, or use a token that may write workflows.",
    ),
    _Cause(
        r"\bGH0(06|13)\b|protected branch|rule violation",
        "of a ruleset or branch protection",
        "Let this publisher bypass the rule, or exempt the target and {state_branch} from it.",
    ),
    _Cause(
        r"permission to \S+ denied|permission denied for|not allowed to push|write access",
        "this publisher may not write",
        "The token needs `contents: write` on this repository.",
    ),
)
_UNKNOWN = _Cause(
    "",
    "of something other than another's push",
    "If its words do not say what to change, check that the token has `contents: write`, and that"
    " no hook, ruleset or branch protection covers the target or {state_branch}.",
)
_OUTAGE = (
    r"error in commit_refs|internal (server |api )?(error|unreachable)|bad gateway"
    r"|(service|temporarily) unavailable|due to time.?out|gateway time.?out|timed out"
    r"|deadline exceeded|try again (later|in)|no space left|^refs/\S+ (failure|failed)$"
)
# The lines around a cause, which give no cause of their own.
_FILLER = (
    r"^refs/\S+ (.*hook declined|atomic .*|unpacker error|push declined due to .*)$|^unpack "
    r"|^(error: )?(GH013: Repository rule violations|hook declined to update|trace:)"
    r"|^(\w+: )?(see|review|please|try|use|consider|hint|to (resolve|fix))\b"
    r"|^found \d+ violations?:|^[^a-z]*$|^(- )?\S*[./]\S*( \(?[\d.]+ ?\w*B\)?)?$"
)
_SECRET_HINT = r"\b(secret|credential|password|token|private key|api key)s?\b(?![-./_]\w)"


def read_failure(failure: str | NoAnswer, *, has_a_ref_moved: bool) -> Reading:
    """`failure` is the words of a rejection, or the error that left the push in doubt."""
    if isinstance(failure, NoAnswer):
        return Reading.OUTAGE
    if has_a_ref_moved:
        return Reading.RACE
    return Reading.REFUSAL if is_final(failure) else Reading.UNEXPLAINED


def is_final(words: str) -> bool:
    """Whether the words name a cause that no second try would change."""
    return _cause(words) is not _UNKNOWN


def is_outage(words: str) -> bool:
    """Whether the server reports an error of its own, and no fault of the push."""
    return _says(_OUTAGE, _complaints(words)) and not is_final(words)


def denied(url: str, words: str, state_branch: str) -> Refusal:
    cause = _cause(words)
    message = (
        f"{url} rejects the push because {cause.what}. It says:{indented(words.splitlines(), 40)}\n"
        + cause.fix.format(state_branch=state_branch)
    )
    if cause is _SIZE and _is_only_about_size(words):
        return TooLarge(message)
    return Refusal(Status.DENIED, message)


def _is_only_about_size(words: str) -> bool:
    """A build that is too large to keep is still delivered, so any doubt counts against it."""
    lines = _complaints(words).splitlines()
    about_size = [line for line in lines if _says(_SIZE.words, line)]
    return (
        all(line in about_size or _says(_FILLER, line) for line in lines)
        and not any(_says(c.words, line) for line in about_size for c in _CAUSES if c is not _SIZE)
        and not _says(_SECRET_HINT, words)
    )


def _complaints(words: str) -> str:
    """The words without the notices that a server also prints for a push that it takes."""
    kept, is_bypass_list = [], False
    for line in words.splitlines():
        is_bypass_list = _says(r"^bypassed rule violations", line) or (
            is_bypass_list and _says(r"^- |^found \d+ violation|^\S+$", line)
        )
        if not is_bypass_list and not _says(r"^warning:", line):
            kept.append(line)
    return "\n".join(kept)


def _cause(words: str) -> _Cause:
    complaints = _complaints(words)
    return next((cause for cause in _CAUSES if _says(cause.words, complaints)), _UNKNOWN)


def _says(pattern: str, words: str) -> bool:
    return bool(re.search(pattern, words, re.IGNORECASE | re.MULTILINE))
