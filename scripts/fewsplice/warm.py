"""One process with the libraries imported, from which each job of a local run is forked."""

import atexit
import importlib
import marshal
import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from socketserver import ForkingMixIn, StreamRequestHandler, UnixStreamServer

from fewsplice import launch, start

_PRELOADED = ("numpy", "llvmlite.binding", "scipy.sparse")
# Snakemake sets these for each job, but the libraries read them only as they are imported.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def keep_warm() -> None:
    """Start the process, for the jobs that this one starts. It ends when its input closes."""
    os.environ.pop(start.SOCKET_VARIABLE, None)  # that of a run which has started this one
    path = Path(tempfile.mkdtemp(prefix="fewsplice-"), "socket")  # nobody else can reach it there
    command = [sys.executable, "-P", start.__file__, start.SERVE, str(path)]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | _ONE_THREAD)
    atexit.register(process.communicate)
    os.environ[start.SOCKET_VARIABLE] = str(path)


def serve(path: str) -> None:
    # If the socket cannot be made, each job imports the libraries for itself.
    with suppress(OSError, KeyboardInterrupt), _Server(path, _Job) as server:
        for library in _PRELOADED:
            importlib.import_module(library)
        while sys.stdin not in select.select([server, sys.stdin], [], [])[0]:
            server.handle_request()
            server.service_actions()
    shutil.rmtree(Path(path).parent, ignore_errors=True)


class _Server(ForkingMixIn, UnixStreamServer):
    max_children = request_queue_size = 4096  # Snakemake limits the jobs


class _Job(StreamRequestHandler):
    def handle(self) -> None:
        _, streams, _, _ = socket.recv_fds(self.request, 1, len(start.STREAMS))
        for theirs, ours in zip(streams, start.STREAMS, strict=True):
            os.dup2(theirs, ours)
        arguments, folder, environment = marshal.loads(self.rfile.read())
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        self.wfile.write(bytes([launch.run(arguments)]))
