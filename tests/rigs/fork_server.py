"""Import the package once, then fork a process for each command: fork_server.py SOCKET

`forking.py` starts this program and talks to it. It has one thread, so a fork is safe.
"""

import gc
import json
import os
import pkgutil
import runpy
import socket
import sys
import traceback
from contextlib import suppress
from importlib import import_module

LARGEST_REQUEST = 1 << 17
# The package imports these only on demand.
LIBRARIES = (
    "ctypes",
    "dulwich.pack",
    "encodings.idna",
    "github",
    "jsonschema",
    "psutil",
    "urllib3",
    "wcmatch.glob",
    "yaml",
)


def import_everything():
    import publish_lease

    modules = pkgutil.walk_packages(publish_lease.__path__, "publish_lease.", lambda _: None)
    for name in [*LIBRARIES, *(module.name for module in modules)]:
        if not name.endswith(".__main__"):
            with suppress(Exception):  # the command that needs the module will report it
                import_module(name)
    gc.freeze()  # a collection in a fork would otherwise copy every page


def become_command(request, outputs, started):
    """Do what `Popen` and a new interpreter would have done. It never returns."""
    try:
        os.setsid()
        for number, output in enumerate(outputs, 1):
            os.dup2(output, number)
            os.close(output)
        os.chdir(request["cwd"])
        os.environ.update(request["environment"])
        os.close(started)
        sys.argv = request["arguments"]
        if sys.argv[0] == "-m":
            sys.path.insert(0, request["cwd"])
            runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(sys.argv[0], run_name="__main__")
        raise RuntimeError("the command should have ended its process")
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def start(channel, request, outputs):
    """Return the command's process id, once it leads its own session."""
    waiting, started = os.pipe()
    if not (pid := os.fork()):
        channel.close()
        os.close(waiting)
        become_command(request, outputs, started)
    for descriptor in (started, *outputs):
        os.close(descriptor)
    os.read(waiting, 1)
    os.close(waiting)
    return pid


def serve(channel):
    while True:
        message, outputs, _, _ = socket.recv_fds(channel, LARGEST_REQUEST, 2)
        if not message:
            return
        request = json.loads(message)
        if "reap" in request:
            answer = os.waitstatus_to_exitcode(os.waitpid(request["reap"], 0)[1])
        else:
            answer = start(channel, request, outputs)
        channel.send(b"%d" % answer)


if __name__ == "__main__":
    import_everything()
    serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)
