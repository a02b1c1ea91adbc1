"""Keeping the state branch from becoming an empty repository's default branch.

A forge makes the first branch that is pushed to it the default, which visitors see, clones check
out and hosts build. So another branch goes first, in a push of its own.
"""

from contextlib import suppress

from ..git.commit_builder import CommitBuilder
from ..git.remote import Move, NoAnswer
from ..model.target import BRANCH_REFS
from .snapshot import View

# A name that nobody else pushes to. A first commit on `main` would reject the owner's own.
PLACEHOLDER = BRANCH_REFS + "publish-lease-placeholder"
_README = (
    b"# A placeholder\n\n"
    b"This repository had no branch when publish-lease first used it. This one was made so that the"
    b" branch of receipts would not become the default.\n\n"
    b"Make a branch of yours the default, then delete this one.\n"
)


def needs_first_branch(view: View) -> bool:
    has_a_branch = any(ref.startswith(BRANCH_REFS) for ref in view.refs)
    return view.repository.may_be_a_forge and not has_a_branch


def push_first_branch(view: View, target_ref: str | None) -> None:
    """`target_ref` is a branch that the command is about to deploy to. It starts with no files.

    The caller lists the refs again to see how it went, since another may have been first.
    """
    repository = view.repository
    builder = CommitBuilder(repository, view.now)
    files = {} if target_ref else {"README.md": builder.file(_README)}
    move = Move(None, builder.commit(None, files, [], "Start the branch\n"))
    objects = builder.outgoing(with_bases=False)
    with suppress(NoAnswer):
        repository.push({target_ref or PLACEHOLDER: move}, objects, repository.timeout())
