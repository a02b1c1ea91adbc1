"""The one way that anything is written: read, decide, and push by compare-and-swap.

Rules 2, 3 and 6 are kept here, and rules 4 and 5 in the read that each attempt starts with.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from ..git.commit_builder import CommitBuilder
from ..git.objects import Outgoing
from ..git.remote import Move, NoAnswer
from ..model.status import Refusal
from ..model.text import indented
from . import layout
from .first_branch import needs_first_branch, push_first_branch
from .folder_sites import folder_sites_ref, has_folder_site
from .rejection import Reading, denied, is_outage, read_failure
from .snapshot import Snapshot, View
from .write import Decision, Done, Write, build_commits

TRIES_WITHOUT_A_COMPETITOR = 4
FEWEST_TRIES = 3  # since one upload can outlast the whole deadline
GROWTH = 3
SHORTEST_ATTEMPT, LONGEST_ATTEMPT = 0.1, 1.0
SECONDS_PER_BYTE = 0.5e-6  # for the server to check a large pack

T = TypeVar("T")
V = TypeVar("V", bound=View)


def transact(
    read: Callable[[], V],
    plan: Callable[[V], Decision[T]],
    guess: V | None = None,
    first_branch: str | None = None,
) -> T:
    """Apply `plan` to fresh reads until it gives an answer, or its write lands.

    A plan looks up what the rules need, and turns what the model decides into a write. It may be
    called many times, so it changes nothing, and prints only warnings, which show once. A guess
    may stand in for the first read. `first_branch` is the ref to start an empty repository with.
    """
    decision = _plan_on_guess(plan, guess) if guess else None
    view = guess if guess and decision else read()
    repository, clock = view.repository, view.repository.clock
    change_id, deadline = clock.new_id(), repository.deadline
    in_doubt: list[tuple[dict[str, Move], T]] = []
    failures = unexplained = starts = 0
    spread, with_bases = 1, True
    while True:
        decision = decision or plan(view)
        if isinstance(decision, Done):
            return decision.answer
        if needs_first_branch(view) and starts < FEWEST_TRIES:
            push_first_branch(view, first_branch)
            view, decision, starts = read(), None, starts + 1
            continue
        builder = decision.builder or CommitBuilder(repository, view.now)
        moves = build_commits(view, decision, builder, change_id)
        moves |= _folder_sites_hint(view, decision, moves)
        failure = _push(view, moves, builder.outgoing(with_bases=with_bases))
        if failure is None:
            view.store.note_push(view, moves)
            return decision.answer

        # Competitors collide for as long as an attempt takes, so that is the unit to back off by.
        attempt = min(max(clock.monotonic() - view.listed_at, SHORTEST_ATTEMPT), LONGEST_ATTEMPT)
        lost = failure if isinstance(failure, NoAnswer) else None
        clock.back_off(attempt * spread * GROWTH, deadline, lost.retry_after if lost else 0)
        view = read()
        in_doubt.append((moves, decision.answer))
        for earlier, answer in in_doubt:
            if _has_landed(view, earlier):
                return answer
        in_doubt = [entry for entry in in_doubt if _is_undecided(view, entry[0])]

        has_a_ref_moved = any(view.refs.get(ref) != move.old for ref, move in moves.items())
        reading = read_failure(failure, has_a_ref_moved=has_a_ref_moved)
        failures, decision = failures + 1, None
        with_bases = with_bases and has_a_ref_moved  # it may be deltas that the server minds
        if reading in (Reading.RACE, Reading.OUTAGE):
            unexplained, spread = 0, spread * GROWTH
        else:
            unexplained += 1
        if reading is Reading.REFUSAL or unexplained == TRIES_WITHOUT_A_COMPETITOR:
            raise denied(repository.remote.url, str(failure), view.store.state_branch)
        if failures >= FEWEST_TRIES and clock.monotonic() >= deadline:
            if lost:
                raise repository.unreachable(f"{lost}. The push may still land.")
            said = indented(str(failure).splitlines(), 10)
            raise repository.unreachable(f"others' pushes kept winning. It says:{said}")


def _plan_on_guess(plan: Callable[[V], Decision[T]], guess: V) -> Decision[T] | None:
    """A guess about a ref is safe only where the push moves that ref, and so fails if it is wrong.

    Whatever else comes of one, an answer or a refusal too, is decided again from a real read.
    """
    try:
        decision = plan(guess)
    except Refusal:
        return None
    if not isinstance(decision, Write) or decision.files is None:  # which moves lock and state
        return None
    is_checked = not guess.has_used_queue and (decision.deploy or not guess.has_used_tip)
    return decision if is_checked else None


def _folder_sites_hint(
    view: View, write: Write[object], moves: Mapping[str, Move]
) -> dict[str, Move]:
    """The ref is made once, by a push that moves the branch. Only its name matters."""
    if not (write.deploy and isinstance(view, Snapshot)):
        return {}
    target, ref = view.target, folder_sites_ref(view.target)
    if ref in view.refs:
        return {}
    stored = map(layout.manifest_path, view.state.sites(target, layout.MANIFESTS))
    is_needed = has_folder_site(target, (*stored, *(write.files or ())))
    return {ref: Move(None, moves[target.lock_ref].new)} if is_needed else {}


def _push(
    view: View, moves: Mapping[str, Move], objects: Sequence[Outgoing]
) -> str | NoAnswer | None:
    """Send one push. Return the words of a rejection, or the error that left it in doubt."""
    repository = view.repository
    timeout = repository.timeout() + sum(item.size for item in objects) * SECONDS_PER_BYTE
    view.store.possible_writes += 1
    view.store.unanswered.append(moves)
    try:
        rejection = repository.push(moves, objects, timeout)
    except NoAnswer as error:
        return error
    except Refusal:
        view.store.possible_writes -= 1
        view.store.unanswered.pop()
        raise
    if rejection and is_outage(rejection):  # a server that fails half way may have moved the refs
        return NoAnswer(" / ".join(rejection.splitlines()[:5]))
    view.store.unanswered.pop()
    view.store.possible_writes -= rejection is not None
    return rejection


def _has_landed(view: View, moves: Mapping[str, Move]) -> bool:
    """Rule 3: look in history, since others may already have built on our commit.

    The first ref decides, because its commit carries the change's id. Another writer could delete
    the same ref as we do, or make the same commit of a build or a post.
    """
    if _is_undecided(view, moves):
        # A listing that is taken during our push can show its other refs first (rule 4).
        return any(old != new == view.refs.get(ref) for ref, (old, new) in moves.items())
    ref, (old, new) = next(iter(moves.items()))
    tip = view.refs.get(ref)
    return tip is not None and new in view.repository.ancestors(tip, stop=lambda sha: sha == old)


def _is_undecided(view: View, moves: Mapping[str, Move]) -> bool:
    """Whether the push's first ref is still where the push found it."""
    ref, move = next(iter(moves.items()))
    return view.refs.get(ref) == move.old
