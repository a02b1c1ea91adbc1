"""A real Gitea on loopback, with one user who has a token that may write and one that may not."""

import getpass
import json
import os
import socket
import subprocess
import urllib.request
from contextlib import suppress

from tests.rigs.cli import until

SETTINGS = """
RUN_USER = {user}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = error
"""


class Gitea:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        (folder / "app.ini").write_text(SETTINGS.format(user=getpass.getuser(), port=port))
        self._command = ["gitea", "--work-path", folder, "--config", folder / "app.ini"]
        self._environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "USER": getpass.getuser(),
        }
        self._run("migrate")
        self._run(
            "admin",
            "user",
            "create",
            "--username=acme",
            "--email=acme@example.test",
            "--random-password",
        )
        self.write_token, self.read_token = (self._token(access) for access in ("write", "read"))

    def __enter__(self):
        self._process = subprocess.Popen(
            [*self._command, "web"], env=self._environment, stdout=subprocess.DEVNULL
        )
        until(self._is_up, "Gitea to start")
        return self

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait()

    def create(self, name):
        self.post("/user/repos", name=name, private=True)
        return f"{self.url}/acme/{name}.git"

    def post(self, path, **body):
        headers = {"Authorization": f"token {self.write_token}", "Content-Type": "application/json"}
        request = urllib.request.Request(
            f"{self.url}/api/v1{path}", json.dumps(body).encode(), headers
        )
        urllib.request.urlopen(request, timeout=60).close()

    def _is_up(self):
        with suppress(OSError), urllib.request.urlopen(f"{self.url}/api/healthz", timeout=5):
            return True

    def _token(self, access):
        scopes = f"--scopes={access}:repository,{access}:user"
        return self._run(
            "admin", "user", "generate-access-token", "-u=acme", f"-t={access}", scopes, "--raw"
        ).split()[-1]

    def _run(self, *arguments):
        return subprocess.check_output(
            [*self._command, *arguments], env=self._environment, text=True
        )
