"""Start a command by forking a process that has already imported the package.

Most of a short command's processor time goes on imports. A forked command is still a process of
its own, with its own session, environment, directory, signals and exit status.

A fresh interpreter starts instead:

- outside `with forking():`, so in the benchmarks and the long runs;
- for any other command line, such as one with `-X importtime` or under the meter;
- when the environment has a variable that Python reads as it starts, such as PYTHONPATH or TZ.
"""

import contextlib
import itertools
import json
import os
import select
import socket
import subprocess
import sys
import threading
from pathlib import Path

SERVER = str(Path(__file__).with_name("fork_server.py"))
ENTRYPOINT = str(Path(__file__).parents[2] / "entrypoint.py")
# The command lines that are forked, and the option that their interpreter gets.
PROGRAMS = {
    (sys.executable, "-m", "publish_lease"): "-P",
    (sys.executable, "-I", ENTRYPOINT): "-I",
}
READ_AT_START = ("LANG", "LC_", "LD_", "PYTHON", "TZ")
USUAL_SETTINGS = ({}, {"LANG": "C.UTF-8"})
LARGEST_REQUEST = 1 << 16

# Forks share their server's hash seed. Two servers take turns, so that a command whose result
# depends on the order of a set still disagrees with the command before it.
_turns = itertools.cycle(range(2))
_servers = None
_lock = threading.Lock()


class Server:
    def __init__(self, option, settings):
        self._channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._lock = threading.Lock()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, option, SERVER, str(theirs.fileno())],
                env=settings,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    def ask(self, request, descriptors=()):
        with self._lock:
            socket.send_fds(self._channel, [json.dumps(request).encode()], descriptors)
            answer = self._channel.recv(32)
        if not answer:
            raise RuntimeError(f"{SERVER} ended with status {self._process.wait()}")
        return int(answer)

    def close(self):
        self._channel.close()
        self._process.wait()


class Forked:
    """The part of `subprocess.Popen` that tests use. It too stays a zombie until it is polled."""

    def __init__(self, server, args, pid):
        self.args, self.pid, self.returncode = args, pid, None
        self._server, self._lock = server, threading.Lock()
        self._handle = open(os.pidfd_open(pid), "rb", buffering=0)  # noqa: SIM115

    def poll(self):
        with self._lock:
            if self.returncode is None and self._ends_within(0):
                self.returncode = self._server.ask({"reap": self.pid})
        return self.returncode

    def wait(self, timeout=None):
        if not self._ends_within(timeout):
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def __del__(self):
        self._handle.close()

    def _ends_within(self, seconds):
        ending = select.poll()
        ending.register(self._handle, select.POLLIN)
        return bool(ending.poll(None if seconds is None else seconds * 1000))


@contextlib.contextmanager
def forking():
    """Let `fork` fork, if this system can wait for a process that is not our child."""
    global _servers
    with contextlib.suppress(AttributeError, OSError):
        os.close(os.pidfd_open(os.getpid()))
        _servers = {}
    try:
        yield
    finally:
        for server in (_servers or {}).values():
            server.close()
        _servers = None


def fork(command, environment, cwd, stdout, stderr):
    """The forked command, or None if it needs a fresh interpreter."""
    words = [os.fspath(word) for word in command]
    option = PROGRAMS.get(tuple(words[:3]))
    settings = {
        name: value for name, value in environment.items() if name.startswith(READ_AT_START)
    }
    if _servers is None or option is None or settings not in USUAL_SETTINGS:
        return None
    request = {
        "arguments": words[2:] if words[1] == option else words[1:],
        "environment": {name: os.fspath(value) for name, value in environment.items()},
        "cwd": os.path.abspath(cwd),
    }
    if len(json.dumps(request)) > LARGEST_REQUEST or Path(cwd, "publish_lease").exists():
        return None
    with _lock:
        key = option, bool(settings), next(_turns)
        if key not in _servers:
            _servers[key] = Server(option, settings)
    server = _servers[key]
    return Forked(server, command, server.ask(request, [stdout.fileno(), stderr.fileno()]))
