"""The referee of what an operator does on a branch: rollback, reconcile, reset and remove."""

from dataclasses import replace

from tests.sequences.files import inside, joined
from tests.sequences.model import is_kept
from tests.sequences.referee import Referee, listed_below, name_of
from tests.sequences.stand_ins import killed_at


class Repairs(Referee):
    def roll_back(self, folder, to=None):
        self._check_rollback(self._roll_back(folder, to), folder, to)

    def roll_back_after_a_kill(self, folder, request):
        """The two runs together must do what one would have done."""
        result = self._roll_back(folder, before=killed_at(request))
        if result is None:
            self.model.is_paused = self.world.do("status").paused
        self._check_rollback(result or self._roll_back(folder), folder, is_resumed=not result)

    def roll_back_twice_at_once(self, folder):
        """One rollback has begun, and a second does all its work before the first has a lease."""
        others = []

        def overtake(moves):
            if self.world.target.lock_ref in moves and not others:
                others.append(self._roll_back(folder))
                self._check_rollback(others[0], folder)

        result = self._roll_back(folder, before=overtake)
        if others and others[0].result == "rolled-back":
            self.seen["a rollback was overtaken"] += 1
            answer = result.result, name_of(result)
            assert answer == ("rolled-back", others[0].publication_id), (
                f"two at once went two steps back: {result.message}"
            )
            self._require_unchanged(result)
        else:
            self._check_rollback(result, folder)

    def resume(self):
        result = self._do("resume")
        assert not result.exit_code, result.message
        self.model.is_paused = False
        self._require_unchanged(result)

    def reconcile(self, folder, *, accept):
        pending = self.model.pending.get(folder)
        options = {"accept": accept, "reason": "I looked", "verify_timeout": 0}
        result = self._do("reconcile", destination_dir=folder, **options)
        if pending is None:
            assert result.result == "ok", result.message
        elif accept or self._is_served_whole(folder, pending.publication):
            assert result.result == "reconciled", f"refused for no reason: {result.message}"
        is_settled = pending is not None and folder not in self.model.pending
        assert is_settled == (result.result == "reconciled"), result.message
        self._require_unchanged(result)

    def reset(self, *, loses_state):
        """Someone deletes the state branch or the lock. An operator repairs that, and resumes."""
        model, world = self.model, self.world
        if loses_state:
            world.lose_state()
            model.sites, model.pending, model.publications, model.keys = {}, {}, {}, {}
        else:
            world.lose_lock()
        assert self._do("acquire", wait=0).result == "corrupt", "damage was taken for a fresh start"
        result = self._do("reconcile", reset=True, reason="It says corrupt")
        assert (result.result, result.paused) == ("reconciled", True), result.message
        self.resume()

    def remove(self, folder):
        self._check_removal(self._do("remove", destination_dir=folder), folder)

    def _roll_back(self, folder, to=None, **options):
        options |= {"reason": "It looks wrong", "verify_timeout": 0}
        return self._do("rollback", destination_dir=folder, to=to, **options)

    def _check_rollback(self, result, folder, to=None, *, is_resumed=False):
        model, name, warned = self.model, name_of(result), self.world.warned
        model.is_paused |= result.paused is True
        if result.exit_code:
            assert self.world.do("status").paused == model.is_paused, (
                "it did not say that it paused"
            )
        wanted = model.publications[to][1] if to else model.last_good(folder)
        if wanted is None or wanted.squashes < model.squashes:
            self._is_refused(result, {"invalid"})
            return
        keep = model.keep_of(folder, wanted.keep)
        files = restorable = model.restorable(folder, wanted, keep)
        latest = model.latest().get(folder, wanted)
        holds_source = bool(wanted.holds_source or latest.holds_source)
        is_undone = holds_source and self.world.tip != self._tip
        others = self._left_to_others(folder, files, keep, warned) if is_undone else {}
        files = {path: file for path, file in (files | others).items() if file}
        if self._is_refused(result, model.why_not_put(folder, files, keep)):
            return
        is_late = result.result == "not-live" and not self._is_served(folder, name)
        assert is_late or result.result == "rolled-back", f"refused for no reason: {result.message}"
        assert model.is_paused, "a rollback did not say that it paused"
        gone = model.content(folder, model.own(folder), keep).keys() - files.keys()
        if not is_late:
            assert (wanted.name or "before its first") in result.message, "it went back too far"
            assert is_resumed or set(result.details.removed) == gone, (
                "it did not say what it removed"
            )
        model.delete(joined(folder, path) for path in others)
        model.put(folder, files, keep)
        self._require_on_branch(result, folder)
        is_whole = model.content(folder, files, keep) == model.content(folder, restorable, keep)
        holds_source &= not (is_whole and wanted.holds_source is False)
        done = replace(wanted, name=name, files=files, is_listed=True, holds_source=holds_source)
        model.claim(folder, done, keep, restores=wanted)
        if not is_late:
            model.settle(folder)

    def _left_to_others(self, folder, wanted, keep, warned):
        """On a branch that holds the source, a rollback undoes only our commits.

        So others' files stay, or come back as our commits found them. Each must be kept, or named.
        """
        model, there = self.model, inside(self.world.branch(), folder)
        named = listed_below("since other people's commits stay", warned)
        kept = [p for p in model.own(folder) | there | wanted if is_kept(p, keep)]
        others = model.less_nested(folder, {path: there.get(path) for path in (*kept, *named)})
        earlier = self.world.branch_at_each(self._tip)
        for path, file in others.items():
            was_there = any(each.get(joined(folder, path)) == file for each in earlier)
            assert was_there, f"nobody left {path} like that"
        return others

    def _check_removal(self, result, folder, *, is_closing=False):
        model = self.model
        if self._is_refused(result, model.why_not_remove(folder)):
            return
        gone = model.removable(folder, is_closing=is_closing)
        assert result.result == ("removed" if gone else "ok"), result.message
        model.delete(gone)
        model.forget(folder)
        self._require_as_modelled(result)
        assert set(result.details.removed) == gone, "it did not say what it removed"

    def _is_served_whole(self, folder, publication):
        files, served = publication.files, self.world.served
        return self._is_served(folder, publication.name) and all(
            served.get(joined(folder, path)) == file.data for path, file in files.items()
        )
