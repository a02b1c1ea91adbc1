"""A real sshd on loopback that lets in one throwaway key, and an `ssh` that uses it."""

import contextlib
import getpass
import os
import shutil
import socket
import subprocess
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.rigs.tools import require

HOST = "git.test"


@dataclass(frozen=True)
class SshServer:
    command: str
    """The value for GIT_SSH_COMMAND, under which the host `git.test` is this server."""
    authorized_keys: Path


@contextlib.contextmanager
def ssh_server(folder: Path, *, protocol_v2: bool) -> Iterator[SshServer]:
    """Without `protocol_v2` the server drops GIT_PROTOCOL, as a stock sshd does."""
    require("sshd", "ssh", "ssh-keygen")
    folder.mkdir()
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / key], check=True)
    if os.geteuid() == 0:
        # As root, sshd needs the empty folder that its service would have made.
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (folder / "known_hosts").write_text(f"{HOST} {(folder / 'host.pub').read_text()}")
        (folder / "sshd_config").write_text(
            f"""
            HostKey {folder}/host
            AuthorizedKeysFile {folder}/user.pub
            AuthenticationMethods publickey
            StrictModes no
            SetEnv HOME={folder}
            {"AcceptEnv GIT_PROTOCOL" if protocol_v2 else ""}
            """
        )
        (folder / "ssh_config").write_text(
            f"""
            Host {HOST}
                HostName 127.0.0.1
                Port {listener.getsockname()[1]}
                User {getpass.getuser()}
                IdentityFile {folder}/user
                IdentitiesOnly yes
                HostKeyAlias {HOST}
                UserKnownHostsFile {folder}/known_hosts
                KexAlgorithms curve25519-sha256
                BatchMode yes
            """
        )
        threading.Thread(target=_accept, args=(listener, folder), daemon=True).start()
        try:
            yield SshServer(f"ssh -F {folder}/ssh_config", folder / "user.pub")
        finally:
            with contextlib.suppress(OSError):
                listener.shutdown(socket.SHUT_RDWR)


def _accept(listener: socket.socket, folder: Path) -> None:
    """Start sshd for each connection, as inetd would: it cannot pick a free port itself."""
    command = [shutil.which("sshd"), "-i", "-f", folder / "sshd_config", "-E", folder / "log"]
    with contextlib.suppress(OSError):
        while True:
            with listener.accept()[0] as connection:
                sshd = subprocess.Popen(command, stdin=connection, stdout=connection)
            threading.Thread(target=sshd.wait, daemon=True).start()
