"""What should be on the branch, and why a command may be refused. It uses no product code.

Each `why_not_…` gives the results that refuse a command. If it gives none, the command must work.
"""

from dataclasses import dataclass, field, replace

from tests.sequences.files import PLAIN, clash, inside, is_below, is_within, joined, matches

MARKER, NOJEKYLL = "publish-lease.json", ".nojekyll"


@dataclass(frozen=True)
class Settings:
    keep: tuple = ()
    volatile: tuple = ()
    exclude: tuple = ()
    is_read_back: bool = False


@dataclass(frozen=True)
class Publication:
    name: str | None  # none for the files that a site's first publication replaced
    files: dict
    posts: dict = field(default_factory=dict)
    commit: object = None  # of the source
    before: "Publication | None" = None  # where a rollback goes from here
    is_listed: bool = True  # as against a script's deploy, whose files nobody saw
    keep: tuple = ()
    volatile: tuple = ()
    squashes: int = 0  # how many there had been by then
    holds_source: bool | None = None  # none if no deploy of ours has said
    beside: dict = field(default_factory=dict)  # the kept files that a revision's commit has too

    @property
    def whole(self):
        return self.beside | self.files


@dataclass
class Site:
    current: Publication
    keep: tuple
    built: list  # the commits that are known to give its last build
    untouched: tuple | None = None  # the situation that its last deploy left
    repeats: Publication | None = None  # what its last rollback restored, if that did not end green


@dataclass(frozen=True)
class Pending:
    """A build that is on the branch and has not been seen live."""

    publication: Publication
    keep: tuple
    keys: frozenset = frozenset()
    restores: Publication | None = None  # if it is a rollback's
    situation: tuple | None = None  # that its deploy left


def is_kept(path, keep):
    return path in ("CNAME", NOJEKYLL) or any(is_within(path, name) for name in keep)


@dataclass
class Model:
    files: dict = field(default_factory=dict)
    put_by: dict = field(default_factory=dict)  # for each file that a site published, its folder
    sites: dict = field(default_factory=dict)  # by folder
    pending: dict = field(default_factory=dict)  # by folder
    publications: dict = field(default_factory=dict)  # by name, each with its folder
    keys: dict = field(default_factory=dict)
    is_paused: bool = False
    has_had_source: bool = False  # since `revision` put it there
    squashes: int = 0

    # Whose each file is.

    def nested(self, folder):
        """The folders of the sites inside this one, from here. A site ends with its folder."""
        return [
            other.removeprefix(joined(folder, ""))
            for other in self.sites | self.pending
            if is_below(other, folder) and inside(self.files, other)
        ]

    def less_nested(self, folder, files):
        nested = self.nested(folder)
        return {p: file for p, file in files.items() if not any(is_below(p, n) for n in nested)}

    def own(self, folder):
        return self.less_nested(folder, inside(self.files, folder))

    def content(self, folder, files, keep):
        """Those of these files that the site's next build replaces."""
        files = self.less_nested(folder, files)
        return {p: file for p, file in files.items() if p != MARKER and not is_kept(p, keep)}

    def kept(self, folder, keep):
        return {path: file for path, file in self.own(folder).items() if is_kept(path, keep)}

    def keep_of(self, folder, default=()):
        latest = self.pending.get(folder) or self.sites.get(folder)
        return latest.keep if latest else default

    def forget(self, folder):
        self.sites.pop(folder, None)
        self.pending.pop(folder, None)

    def edit(self, files):
        """Someone else has made the branch this."""
        same = {
            path
            for path, file in files.items()
            if path in self.files and self.files[path].data == file.data
        }
        self.files, self.put_by = files, {p: f for p, f in self.put_by.items() if p in same}

    def lost_since(self, files, put_by, folder):
        """What a deploy of this site has deleted or overwritten that another had put there."""
        return {
            path
            for path, file in files.items()
            if put_by.get(path) != folder
            and path.rpartition("/")[2] not in (MARKER, NOJEKYLL)
            and (path not in self.files or self.files[path].data != file.data)
        }

    # Publishing.

    def why_not_put(self, folder, files, keep):
        if any(is_within(folder, path) for path in self.files):
            return {"invalid"}
        nested, kept = self.nested(folder), self.kept(folder, keep)
        for path in self.less_nested(folder, files):
            if any(is_within(n, path) for n in nested) or any(clash(path, k) for k in kept):
                return {"gate-failed"}
        return set()

    def is_older(self, folder, commit):
        site = self.sites.get(folder)
        standing = [*site.built, site.current.commit] if site else []
        if folder in self.pending:
            standing.append(self.pending[folder].publication.commit)
        return any(other and other.descends_from(commit) for other in standing)

    def is_public(self, folder, files, posts, settings):
        """Whether the branch has this build, as far as `volatile` lets anyone tell."""

        def essence(files):
            return {
                path: file.mode if matches(path, settings.volatile) else file
                for path, file in files.items()
                if path != MARKER
                and (
                    not matches(path, settings.volatile)
                    or path.endswith(".html")
                    or file.mode != PLAIN
                )
            }

        site, wanted = self.sites.get(folder), self.less_nested(folder, files)
        has_files = essence(self.kept(folder, settings.keep) | wanted) == essence(self.own(folder))
        return site is not None and has_files and site.current.posts == posts

    def is_repeat(self, folder, files, posts, settings):
        """Whether nothing at all has changed since this very build was deployed."""
        site = self.sites.get(folder)
        return site is not None and site.untouched == self.situation(folder, files, posts, settings)

    def situation(self, folder, files, posts, settings):
        return files, posts, settings, self.own(folder), set(self.nested(folder))

    def put(self, folder, files, keep):
        """The site's folder gets these files, beside the kept ones and the sites inside it."""
        after = self.kept(folder, keep) | self.less_nested(folder, files)
        for other in self.sites | self.pending:
            if is_below(other, folder) and not inside(self.files, other):
                self.forget(other)
        self.delete(joined(folder, path) for path in self.own(folder))
        self.files |= {joined(folder, path): file for path, file in after.items()}
        ours = {joined(folder, path): folder for path in self.less_nested(folder, files)}
        self.put_by = {p: f for p, f in self.put_by.items() if p in self.files} | ours

    def delete(self, paths):
        gone = set(paths)
        self.files = {path: file for path, file in self.files.items() if path not in gone}

    def as_it_is(self, folder, keep):
        """What a new publication replaces, and a rollback of it brings back."""
        if folder in self.sites:
            return self.sites[folder].current
        if pending := self.pending.get(folder):
            return pending.restores or pending.publication.before
        files = {path: file for path, file in self.own(folder).items() if path != MARKER}
        found = Publication(None, files, is_listed=False, squashes=self.squashes)
        return found if self.content(folder, files, keep) else None

    def claim(self, folder, publication, keep, **more):
        publication = replace(publication, squashes=self.squashes)
        self.pending[folder] = Pending(publication, keep, **more)

    def settle(self, folder, *, is_late=False):
        pending = self.pending.pop(folder)
        self.record(folder, pending.publication, pending.keep, pending.keys)
        self.sites[folder].untouched = pending.situation
        self.sites[folder].repeats = pending.restores if is_late else None

    def record(self, folder, publication, keep, keys):
        publication = replace(publication, keep=keep)
        built = [publication.commit] if publication.is_listed else []
        self.sites[folder] = Site(publication, keep, built)
        self.publications[publication.name] = (folder, publication)
        self.keys = dict.fromkeys(keys, publication.name) | self.keys

    def note_revision(self, keep):
        """The root's latest publication is a revision, whose commit has the kept files too."""
        revision = replace(self.latest()[""], holds_source=True, beside=self.kept("", keep))
        if "" in self.pending:
            self.pending[""] = replace(self.pending[""], publication=revision)
        else:
            self.sites[""].current = revision
            self.publications[revision.name] = ("", revision)

    def record_script(self, folder, publication, keep, key):
        """Nobody saw what it deployed, so the commits of the last build still stand."""
        site = self.sites.get(folder)
        self.record(folder, replace(publication, squashes=self.squashes), keep, filter(None, [key]))
        self.put_by |= {joined(folder, path): folder for path in publication.files}
        if site:
            self.sites[folder].built = site.built

    # Rolling back.

    def last_good(self, folder):
        site, pending = self.sites.get(folder), self.pending.get(folder)
        keep = self.keep_of(folder)
        if pending:
            way_back = pending.restores or self.as_it_is(folder, keep)
        elif site:
            published = self.content(folder, site.current.files, keep)
            has_changed = published != self.content(folder, self.own(folder), keep)
            has_changed &= not site.current.holds_source  # where people's commits are no damage
            way_back = site.current if has_changed else site.repeats or self._before(folder)
        else:
            return None
        # What a first publication replaced is a site only if it has more than is kept.
        is_site = way_back and (
            way_back.name or self.content(folder, self.restorable(folder, way_back, keep), keep)
        )
        return way_back if is_site else None

    def _before(self, folder):
        """A rollback passes over what the same commit built before, if that was the same."""
        bad = self.sites[folder].current
        earlier = bad.before
        while (
            earlier
            and earlier.commit is bad.commit is not None
            and earlier.squashes == self.squashes
        ):
            differing = self.less_nested(folder, dict(earlier.whole.items() ^ bad.whole.items()))
            if any(p.endswith(".html") or not matches(p, bad.volatile) for p in differing):
                break
            earlier = earlier.before
        return earlier

    def restorable(self, folder, publication, keep):
        """Its files, but for those that are now another site's, or kept and changed since."""
        kept = self.kept(folder, keep)
        files = self.less_nested(folder, publication.files)
        if not publication.is_listed:  # a folder with a marker was a site, if a forgotten one
            sites = [p.removesuffix(f"/{MARKER}") for p in files if p.endswith(f"/{MARKER}")]
            files = {p: file for p, file in files.items() if not any(is_below(p, s) for s in sites)}
        return {path: file for path, file in files.items() if kept.get(path, file) == file}

    # Removing.

    def latest(self):
        """By folder, each site's pending build, or else its publication."""
        public = {folder: site.current for folder, site in self.sites.items()}
        return public | {folder: each.publication for folder, each in self.pending.items()}

    def why_not_remove(self, folder):
        listed = (
            joined(other, path)
            for other, publication in self.latest().items()
            if is_below(folder, other) and publication.is_listed
            for path in publication.files
        )
        is_site = folder in self.sites | self.pending
        is_anothers = not is_site and any(is_within(p, folder) for p in listed)
        return {"invalid"} if is_anothers or not folder else set()

    def removable(self, folder, *, is_closing):
        """From the root. A site's own CNAME goes with it. `keep` holds no file of a preview."""
        if folder in self.files:
            return {folder}
        paths = {joined(folder, path) for path in self.own(folder)}
        if is_closing:
            return paths
        if folder in self.sites | self.pending:
            latest = self.latest()[folder]
            gone = {path for path in self.own(folder) if not is_kept(path, self.keep_of(folder))}
            gone |= (
                {"CNAME"} & self.own(folder).keys() & set(latest.files if latest.is_listed else ())
            )
            return {joined(folder, path) for path in gone}
        around = [other for other in self.sites | self.pending if is_below(folder, other)]
        kept = [joined(other, name) for other in around for name in self.keep_of(other)]
        paths -= {joined(folder, "CNAME"), joined(folder, NOJEKYLL)}
        return {path for path in paths if not is_kept(path, kept)}
