"""Bots that use `commit-post`. In their histories the source is a real branch of the server."""

from publish_lease.model.status import Status
from tests.rigs.memory_workspace import MemoryWorkspace
from tests.simulation.job import Job
from tests.simulation.records import SOURCE
from tests.simulation.workflows import PUBLIC, Workflows


def page_of(post):
    return f"{post.removeprefix('posts/').removesuffix('.md')}/index.html"


class Bots(Workflows):
    def __init__(self, world):
        super().__init__(world)
        self.folders, self.has_follow_on = [""], False
        self.keys = self.random.choice([["monday"], ["monday", "tuesday"]])
        world.commit_by_hand(SOURCE, "posts/welcome.md")

    def checkout(self, post=None):
        """The source's tip, with a new post on the disk, and its build."""
        server, records = self.world.server, self.world.records
        head = server.refs[SOURCE]
        sources = {path: server.objects[sha][1] for path, sha in records.files(head).items()}
        sources |= {post: post.encode()} if post else {}
        posts = [path for path in sources if path.startswith("posts/")]
        return MemoryWorkspace(
            sources=sources,
            built={page_of(path): b"<title>%s</title>" % path.encode() for path in posts}
            | {"index.html": b"<title>%d posts</title>" % len(posts)},
            head=head,
            parents={each: server.parsed(each).parents for each in records.lineage(head) if each},
        )

    def publish(self, target):
        """Each attempt writes another article, so only the key stops a second from going out."""
        world, choice = self.world, self.random.choice
        key, is_one_step = choice(self.keys), choice((True, False))

        def attempt(run_id, number):
            with Job(world, target, run_id, number, key=key) as job:
                if not (is_one_step or self._acquire(job)):
                    return job.outcome == "success"
                post = f"posts/{key}-{job.owner.job.job_id}.md"
                job.workspace = self.checkout(post)
                world.scheduler.sleep(self.random.uniform(0, 2))
                options = self.options("", target) | self._verification(target)
                options |= {"source_post": post, "commit_post": True}
                if is_one_step:
                    result = self._in_line(job, "deploy", **options)
                else:
                    result = job.do("publish", lease_id=job.lease_id, **options)
                if result and result.result is Status.PUBLISHED and job.workspace.has_moved_on:
                    self._acknowledge(target, page_of(post))
            return result is not None and result.result in PUBLIC

        self._attempts(attempt)

    def rebuild(self, target):
        """A person pushes to the source, which starts a deploy with no key."""
        world = self.world
        world.commit_by_hand(SOURCE, f"notes/{self.random.getrandbits(32)}.txt")
        with Job(world, target, world.new_run()) as job:
            job.workspace = self.checkout()
            self._in_line(job, "deploy", **self.options("", target), **self._verification(target))
