"""A server, a source, a host and pull requests, all in memory, and the real commands over them."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from urllib.parse import urlsplit

from publish_lease.clock import Clock
from publish_lease.commands.run import run
from publish_lease.front.commands import COMMANDS, filled
from publish_lease.front.dispatch import execute
from publish_lease.git.objects import BLOB, COMMIT, FOLDER, TREE, encode_commit, encode_tree
from publish_lease.git.remote import Extent
from publish_lease.git.repository import Repository
from publish_lease.model.observations import Response, Trigger, Workflow
from publish_lease.model.owner import Job, Owner
from publish_lease.model.status import Refusal
from publish_lease.model.target import Target
from publish_lease.steps.context import Context
from publish_lease.steps.result import refused
from publish_lease.store.layout import DEFAULT_STATE_BRANCH
from publish_lease.store.snapshot import Store
from tests.rigs.memory_remote import MemoryRemote
from tests.rigs.memory_step_cache import MemoryStepCache
from tests.rigs.memory_workspace import MemoryWorkspace
from tests.sequences.files import File, inside, matches, page

TARGET = Target.parse("gh-pages")
SITE_URL = "https://site.test/"
EPOCH = datetime(2026, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, eq=False)
class Commit:
    """Of the source. Its build has each post as a page, and every other file as it is."""

    sha: str
    files: dict = field(repr=False)
    parent: "Commit | None" = field(repr=False)

    def descends_from(self, other):
        return self.parent is not None and (
            self.parent is other or self.parent.descends_from(other)
        )

    @property
    def posts(self):
        return {path: file for path, file in self.files.items() if path.endswith(".md")}

    @property
    def build(self):
        posts = self.posts
        pages = {page_of(path): page(file.data.decode()) for path, file in posts.items()}
        return {path: file for path, file in self.files.items() if path not in posts} | pages


def page_of(post):
    return f"{post.removeprefix('posts/').removesuffix('.md')}/index.html"


class Ticking(Clock):
    """Time that passes only in sleep, and ids that are the same in every run."""

    def __init__(self):
        self._seconds, self._ids = 0.0, count(1)

    def now(self):
        return EPOCH + timedelta(seconds=self._seconds)

    def monotonic(self):
        return self._seconds

    def sleep(self, seconds):
        self._seconds += seconds

    def jitter(self):
        return 0.5

    def new_id(self):
        return f"{next(self._ids):04x}" * 4


class Workspace(MemoryWorkspace):
    def build(self, site_dir, exclude=()):
        self.files = {path: file for path, file in self.files.items() if not matches(path, exclude)}
        return self


class World:
    def __init__(self):
        self.server, self.clock = MemoryRemote(), Ticking()
        self._step_cache = MemoryStepCache()  # as on one machine, where it outlives a squash
        self.commits = []
        self.said = []  # by the last command, as it ran
        self._numbers = count(1)

    @property
    def tip(self):
        return self.server.refs.get(TARGET.ref)

    def branch(self):
        return self._files(self.server.parsed(self.tip).tree, "") if self.tip else {}

    def commit(self, files, parent):
        """Add to the source."""
        commit = Commit(self._commit(files, parent and parent.sha), files, parent)
        self.server.refs[f"refs/heads/source-{len(self.commits)}"] = commit.sha
        self.commits.append(commit)
        return commit

    def push(self, files):
        """As a person or a script does."""
        self.server.refs[TARGET.ref] = self._commit(files, self.tip)

    def squash(self):
        """Force-push the branch as one commit, and prune all that no ref leads to any more."""
        server = self.server
        server.refs[TARGET.ref] = self._commit(self.branch(), None)
        reachable = Repository(server, self.clock)
        reachable.fetch(list(server.refs.values()), None, Extent.EVERYTHING)
        self.server = MemoryRemote()
        self.server.refs = server.refs
        self.server.objects = {s: o for s, o in server.objects.items() if s in reachable.cache}

    def workspace(self, commit, checkout):
        """`checkout` is "full", "shallow", or "none" for a job that has only the files."""
        known = self.commits if checkout == "full" else [commit]
        build = commit.build
        return Workspace(
            sources={path: file.data for path, file in commit.files.items()},
            built={path: file.data for path, file in build.items()},
            modes={path: file.mode for path, file in build.items()},
            head=None if checkout == "none" else commit.sha,
            parents={each.sha: [each.parent.sha] if each.parent else [] for each in known},
        )

    def do(self, command, commit=None, checkout="none", pull_request=None, script=None, **options):
        """Run a real command as a fresh process, in a workflow run on that commit."""
        request = filled(COMMANDS[command].request, {"target": TARGET, **options})
        repository, self.said = Repository(self.server, self.clock), []
        job = Job(server="https://github.test", repository="acme/site", run_id=next(self._numbers))
        workflow = Workflow(name="Publish", path=".github/workflows/publish.yml")
        context = Context(
            store=Store(
                repository,
                DEFAULT_STATE_BRANCH,
                read_only=request.only_reads,
                step_cache=self._step_cache,
            ),
            owner=Owner(job=job),
            runs=None,  # nobody waits, so nobody asks
            workspace=self.workspace(commit, checkout)
            if commit
            else MemoryWorkspace(sources={}, built={}),
            get=self._serve,
            source_repository=lambda: repository,
            say=lambda text, *_: self.said.append(text),
            warn=lambda text, *_: self.said.append(text),
            trigger=commit and Trigger(workflow=workflow, commit=commit.sha, ref="refs/heads/main"),
            pull_requests=pull_request,
            remember=lambda _: None,
        )
        self.clock.sleep(60)
        try:
            return run(context, request, script) if script else execute(context, request)
        except Refusal as refusal:
            return refused(refusal)

    def _serve(self, url, timeout):
        path, files = urlsplit(url).path, self.branch()
        file = files.get(path[1:] + "index.html" * path.endswith("/"))
        return Response(status=200, body=file.data) if file else Response(status=404)

    def _commit(self, files, parent):
        message = f"Change {next(self._numbers)}"
        data = encode_commit(self._tree(files), [parent] if parent else [], message, EPOCH)
        return self.server.add(COMMIT, data)

    def _tree(self, files):
        entries = {
            name: (files[name].mode, self.server.add(BLOB, files[name].data))
            if name in files
            else (FOLDER, self._tree(inside(files, name)))
            for name in {path.partition("/")[0] for path in files}
        }
        return self.server.add(TREE, encode_tree(entries))

    def _files(self, tree, prefix):
        files = {}
        for name, (mode, sha) in self.server.parsed(tree).items():
            if mode == FOLDER:
                files |= self._files(sha, f"{prefix}{name}/")
            else:
                files[prefix + name] = File(self.server.objects[sha][1], mode)
        return files


class Script:
    """The command that `run` starts."""

    def __init__(self, work, status):
        self._work, self._status = work, status
        self.has_started = False

    def start(self, lease_id):
        self.has_started = True
        self._work()

    def wait(self, seconds):
        return self._status

    def stragglers(self):
        return []

    def stop(self):
        return []
