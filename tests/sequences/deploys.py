"""The referee of deploys, previews and scripts on a branch."""

from dataclasses import replace
from functools import partial

from publish_lease.model.receipts import Outcome
from tests.rigs.memory_pull_requests import MemoryPullRequests
from tests.sequences.files import File, inside, joined, matches
from tests.sequences.model import MARKER, NOJEKYLL, Publication
from tests.sequences.referee import listed_below, name_of
from tests.sequences.repairs import Repairs
from tests.sequences.source import page_of
from tests.sequences.stand_ins import Script
from tests.sequences.world import SITE_URL


def preview_of(number):
    return f"pr-preview/pr-{number}"


class Deploys(Repairs):
    def __init__(self, seen):
        super().__init__(seen)
        self.comments = {}
        self._after_revision = None

    def deploy(self, folder, commit, checkout, *, in_steps=False, key=None, allow_older=False):
        options = self._options(folder) | {"idempotency_key": key, "allow_older": allow_older}
        do, world = partial(self._do, commit=commit, checkout=checkout, **options), self.world
        if not in_steps:
            result = do("deploy")
        elif (result := do("acquire")).result == "acquired":
            lease_id = result.lease_id
            result = do("publish", lease_id=lease_id)
            heard = world.said, world.warned
            outcome = Outcome.FAILURE if result.exit_code else Outcome.SUCCESS
            assert world.do("release", lease_id=lease_id, outcome=outcome).result == "released"
            world.said, world.warned = heard
        if not self._is_turned_away(result, key):
            is_older = self.model.is_older(folder, commit) and not allow_older
            files = self._less_excluded(commit.build)
            self._check_build(result, folder, commit, files, commit.posts, is_older, key)

    def deploy_revision(self, commit, checkout):
        model = self.model
        options = self._options("") | {"site_dir": None, "posts": (), "exclude": ()}
        result = self._do("deploy", commit, checkout, **options, revision=commit.sha)
        if self._tip != self._after_revision and "" in model.sites:
            model.sites[""].untouched = None  # the host builds the whole branch
        if not self._is_turned_away(result):
            has_gone_out = result.result in ("published", "not-live")
            model.has_had_source |= has_gone_out
            self._check_build(result, "", commit, commit.files, {}, model.is_older("", commit))
            if has_gone_out:
                model.note_revision(self.settings.keep)
        if result.result == "published":
            self._after_revision = self.world.tip

    def preview(self, event, now, commit):
        """`now` has each pull request as it is by now. The run also sweeps up closed ones."""
        model, world, comments = self.model, self.world, dict(self.comments)
        github = MemoryPullRequests(event, lambda: now, self.comments)
        result = self._do("preview", commit, "shallow", pull_request=github, **self._options(""))
        closed = [
            number
            for number, each in now.items()
            if each.is_closed and preview_of(number) in model.sites | model.pending
        ]
        has_lease = result.result != "paused"
        swept = [number for number in closed if number != event.number and has_lease]
        if model.has_had_source and result.result == "invalid":
            swept = []
        with world.without_last(sum(bool(model.own(preview_of(each))) for each in swept)):
            self._check_preview(result, event, now[event.number], commit)
        for number in swept:
            self.seen["a closed pull request's preview was swept up"] += 1
            model.delete(model.removable(preview_of(number), is_closing=True))
            model.forget(preview_of(number))
        self._require_as_modelled(result)

        removed = swept + [event.number] * (result.result in ("removed", "ok"))
        for number in removed:
            assert "removed" in self.comments.get(number, "removed"), "a dead link stays"
        if result.result in ("published", "already-published"):
            assert commit.sha[:7] in self.comments[event.number], "the comment is out of date"
        elif not removed:
            assert self.comments == comments, "a run that changed nothing changed the comment"

    def _check_preview(self, result, event, now, commit):
        folder = preview_of(event.number)
        if not event.is_closed and self._is_turned_away(result):
            return
        if now.is_closed:
            self._check_removal(result, folder, is_closing=True)
        elif event != now:
            self._is_refused(result, {"superseded"})
        else:
            files = self._less_excluded(commit.build)
            self._check_build(result, folder, commit, files, commit.posts, is_older=False)

    def run_script(self, folder, commit, path, file, status, key):
        model, files = self.model, self.model.files
        script = Script(lambda: self.push(joined(folder, path), file), status)
        result = self._do("run", commit, script=script, destination_dir=folder, idempotency_key=key)
        if self._is_turned_away(result, key):
            assert not script.has_started, "the script ran with no lease"
            return
        assert (result.result, result.exit_code) == ("released", status), result.message
        is_reported = name_of(result) not in (None, *self._settled)
        assert is_reported == (status == 0), result.message
        if status == 0:
            site = model.sites.get(folder)
            keep, posts = (site.keep, site.current.posts) if site else ((), {})
            before = replace(model, files=files, pending={}).as_it_is(folder, keep)
            files = {path: file for path, file in model.own(folder).items() if path != MARKER}
            done = Publication(result.publication_id, files, posts, commit, before, is_listed=False)
            done = replace(done, holds_source=site.current.holds_source if site else None)
            model.record_script(folder, done, keep, key)
        self._require_unchanged(result)

    def _options(self, folder):
        settings = self.settings
        return {
            "destination_dir": folder,
            "site_dir": "public",
            "site_url": SITE_URL + joined(folder, "") if settings.is_read_back else None,
            "verify_timeout": 0,
            "posts": ("posts/*.md",),
            "gate": "report",
            "max_new_posts": 100,
            "keep": settings.keep,
            "volatile": settings.volatile,
            "exclude": settings.exclude,
        }

    def _less_excluded(self, files):
        return {p: file for p, file in files.items() if not matches(p, self.settings.exclude)}

    def _is_turned_away(self, result, key=None):
        """Whether the command should have got no lease."""
        if self.model.is_paused:
            return self._is_refused(result, {"paused"})
        if key in self.model.keys and (result.result != "published" or not self._settled):
            is_late = result.result == "not-live" and self._may_be_unserved(self.model.keys[key])
            assert is_late or result.result == "already-published", (
                f"a key was used twice: {result.message}"
            )
            assert (result.publication_id, result.deploy) == (self.model.keys[key], False)
            self._require_unchanged(result)
            return True
        is_held = any(
            key in each.keys and self._is_on_branch(folder, each.publication.name)
            for folder, each in self.model.pending.items()
        )
        return is_held and self._is_refused(result, {"not-live"})

    def _may_be_unserved(self, name):
        """Whether the host lacks any of that publication's site. A script leaves no marker."""
        folder, publication = self.model.publications[name]
        site = self.model.sites.get(folder)
        if not (site and site.current.is_listed):
            return False
        pages = {joined(folder, page_of(post)) for post in publication.posts}
        if self.model.has_had_source and pages - self.world.served.keys():
            return True  # no record says which pages the host builds from a revision
        return not self._is_served_whole(folder, site.current)

    def _check_build(self, result, folder, commit, files, posts, is_older, key=None):
        model, settings, name = self.model, self.settings, name_of(result)
        has_pushed = self.world.tip != self._tip
        is_skipped = result.result in ("already-published", "not-live") and not has_pushed
        reasons = set() if is_skipped else model.why_not_put(folder, files, settings.keep)
        if self._is_refused(result, reasons | ({"superseded"} if is_older else set())):
            return
        site, pending = model.sites.get(folder), model.pending.get(folder)
        name = name or (site and site.current.name)
        if settings.is_read_back and name and not self._is_served(folder, name):
            assert result.result == "not-live", f"it is not served: {result.message}"
        else:
            is_green = result.result in ("published", "already-published")
            assert is_green, f"refused for no reason: {result.message}"
        if has_pushed:
            self._check_push(result, folder, commit, files, posts, key)
        elif pending:
            assert name == pending.publication.name, "a pending build got a second id"
            model.pending[folder] = replace(pending, keys=pending.keys | {key} - {None})
        else:
            assert model.is_public(folder, files, posts, settings), "it is not published already"
            assert name == site.current.name
            site.built += [commit] * (not result.exit_code)
            if key and result.result == "published":  # it took over a pending build
                model.keys.setdefault(key, name)

    def _check_push(self, result, folder, commit, files, posts, key):
        model, settings, world = self.model, self.settings, self.world
        assert result.result != "already-published", "it says that it pushed nothing"
        is_repeat = model.is_repeat(folder, files, posts, settings)
        assert not is_repeat or folder in model.pending, "it was published twice"
        ours, before = model.less_nested(folder, files), model.as_it_is(folder, settings.keep)
        was = model.files, model.put_by
        model.put(folder, files, settings.keep)
        if NOJEKYLL in world.branch() or not (folder or model.has_had_source):
            model.files.setdefault(NOJEKYLL, File(b""))
        self._require_on_branch(result, folder)
        for path in sorted(model.lost_since(*was, folder)):
            self.seen["a deploy replaced another's file"] += 1
            is_named = path.removeprefix(joined(folder, "")) in "\n".join(world.warned)
            assert is_named, f"another's {path} went without a word: {world.warned}"

        done = Publication(result.publication_id, ours, posts, commit, before)
        model.claim(
            folder,
            replace(done, volatile=settings.volatile, holds_source=False),
            settings.keep,
            keys=self._keys_of(result, folder, posts, key),
            situation=model.situation(folder, files, posts, settings),
        )
        if not result.exit_code:
            model.settle(folder)

        there = inside(model.files, folder)
        withdrawn = map(page_of, listed_below("Withdrawn", world.said))
        left_out = listed_below("another site has that folder", world.said)
        missing = {path for path, file in files.items() if there.get(path) != file}
        assert missing <= set(left_out) <= files.keys() - ours.keys(), "it left out other files"
        assert there.keys() >= set(result.details.added), "what it says it added is not there"
        assert there.keys().isdisjoint(result.details.removed), "what it says it removed is there"
        assert there.keys().isdisjoint(withdrawn), "a post that it says it withdrew is there"

    def _keys_of(self, result, folder, posts, key):
        """A build has its own key. It may inherit those of the pending build that it replaces."""
        own, pending = frozenset({key} - {None}), self.model.pending.get(folder)
        if not (pending and pending.keys):
            return own
        records = self.world.documents(("pending/", "publications/"))
        [record] = (each for each in records if each["publication_id"] == result.publication_id)
        keys = frozenset(record["idempotency_keys"])
        assert own <= keys <= own | pending.keys, "it took a key that nobody gave it"
        site = self.model.sites.get(folder)  # a first build has no new post: it is the baseline
        if site and (pending.publication.posts.keys() - site.current.posts) & posts.keys():
            assert pending.keys <= keys | self.model.keys.keys(), "a post went out without its key"
        return keys
