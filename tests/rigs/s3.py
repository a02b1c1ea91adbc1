"""An S3 server on loopback, for the real AWS CLI."""

import contextlib
import logging
import os
import urllib.error
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote
from uuid import uuid4

from tests.rigs.tools import require

# The keys are made up, and the CLI is told to ask nobody for others.
AWS_ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "made-up",
    "AWS_SECRET_ACCESS_KEY": "made-up",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}


@dataclass(frozen=True)
class Bucket:
    endpoint: str
    name: str

    @property
    def url(self) -> str:
        """As S3's own address, this serves no index page for a folder."""
        return f"{self.endpoint}/{self.name}/"

    def sync_command(self, folder: str = '"$PUBLISH_LEASE_SITE_DIR"', flags: str = "") -> str:
        return (
            f"aws --endpoint-url {self.endpoint} s3 sync {folder} s3://{self.name}"
            f" --delete --acl public-read --no-progress {flags}"
        )

    def read(self, path: str) -> bytes | None:
        """With this, a `SiteHost` stands in for the bucket's website endpoint."""
        if not path or path.endswith("/"):
            return None
        try:
            with urllib.request.urlopen(self.url + quote(path), timeout=30) as response:
                return response.read()
        except urllib.error.HTTPError:
            return None


@contextlib.contextmanager
def open_bucket() -> Iterator[Bucket]:
    require("aws")
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    try:
        bucket = Bucket("http://{}:{}".format(*server.get_host_and_port()), f"site-{uuid4().hex}")
        request = urllib.request.Request(bucket.url.rstrip("/"), method="PUT")
        urllib.request.urlopen(request, timeout=30).close()
        yield bucket
    finally:
        server.stop()
