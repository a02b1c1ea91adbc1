"""The command that `run` starts, in a process group of its own, and all that it starts."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import psutil

from ..model.owner import Process
from ..model.status import Invalid
from . import processes

SECONDS_TO_FINISH = 2.0  # for what only tidies up after the command, such as a `tee`
SECONDS_TO_STOP = 1.5
HAS_GROUPS = sys.platform != "win32"


class Child:
    def __init__(
        self,
        command: Sequence[str],
        environ: Callable[[str], Mapping[str, str]],
        *,
        spare_stdout: bool,
    ) -> None:
        if not command:
            raise Invalid("run needs a command, as in: publish-lease run --target X -- ./deploy.sh")
        program = shutil.which(command[0])
        if program is None:
            raise Invalid(
                f"{command[0]!r} is not a program that can be run. Check its path, and that it is"
                " executable (chmod +x)."
            )
        self._command, self._environ, self._spare_stdout = (
            [program, *command[1:]],
            environ,
            spare_stdout,
        )
        self._process: subprocess.Popen[bytes] | None = None
        self._ended = threading.Event()
        self._has_terminal = False
        # A shell that runs us with `exec` leaves us its children.
        self._not_its_own = psutil.Process().children(recursive=True)
        # The lease must name the group before the command starts, so a placeholder founds it.
        # The placeholder ends as soon as its input is closed, also by our death.
        self._founder = (
            subprocess.Popen(["/bin/sh", "-c", "read _"], stdin=subprocess.PIPE, process_group=0)
            if HAS_GROUPS
            else None
        )
        self._run = Process(pid=os.getpid(), group=self._founder.pid if self._founder else 0)

    @property
    def identity(self) -> Process | None:
        return self._run if self._founder else None

    def start(self, lease_id: str) -> None:
        group = self._founder.pid if self._founder else None
        with suppress(OSError):
            if group and os.tcgetpgrp(0) == os.getpgrp():  # so that it can ask for a passphrase
                self._has_terminal = True
                os.tcsetpgrp(0, group)
        adopts = processes.adopt_orphans()
        try:
            self._process = process = subprocess.Popen(
                self._command,
                env={**self._environ(lease_id), processes.mark(self._run): "1"},
                stdout=sys.stderr if self._spare_stdout else None,
                process_group=group,
            )
        except OSError as error:
            raise Invalid(
                f"{self._command[0]} cannot be started: {error.strerror}. Check its #! line."
            ) from None
        finally:
            if self._has_terminal:
                signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # we still print, and take it back
            if self._founder:
                self._founder.communicate()

        def watch() -> None:
            if adopts:
                _bury_orphans_until(process.pid)
            process.wait()
            self._ended.set()

        threading.Thread(target=watch, daemon=True).start()

    def wait(self, seconds: float) -> int | None:
        assert self._process
        if not self._ended.wait(seconds):
            return None
        self._take_terminal_back()
        status = self._process.returncode
        return status if status >= 0 else 128 - status

    def stragglers(self) -> list[str]:
        return [processes.name(p) for p in processes.wait_for_exit(self._living, SECONDS_TO_FINISH)]

    def stop(self) -> list[str]:
        # Also with no `_process`: a signal can cut `start` short when the command already runs.
        left = processes.end(self._living, SECONDS_TO_STOP)
        self._take_terminal_back()
        return [processes.name(process) for process in left]

    def _living(self) -> list[psutil.Process]:
        return processes.living(self._run, self._not_its_own)

    def _take_terminal_back(self) -> None:
        if self._has_terminal:
            with suppress(OSError):
                os.tcsetpgrp(0, os.getpgrp())


def _bury_orphans_until(pid: int) -> None:
    """Wait for `pid` to end. Orphans that end first would stay as zombies, and seem to live."""
    while (ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)) and ended.si_pid != pid:
        with suppress(ChildProcessError):
            os.waitpid(ended.si_pid, 0)
