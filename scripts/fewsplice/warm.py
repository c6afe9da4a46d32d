"""One process with the libraries imported, from which each job of a local run is forked."""

import importlib
import marshal
import os
import select
import socket
import sys
from contextlib import suppress
from pathlib import Path
from socketserver import ForkingMixIn, StreamRequestHandler, UnixStreamServer

from fewsplice import launch

_PRELOADED = ("numpy", "llvmlite.binding", "scipy.sparse")


def serve(path: str) -> None:
    """Run the jobs that start.py hands over, until standard input closes. Then remove the folder.

    If the socket cannot be made, each job imports the libraries for itself.
    """
    with suppress(OSError, KeyboardInterrupt), _Server(path, _Job) as server:
        for library in _PRELOADED:
            importlib.import_module(library)
        while sys.stdin not in select.select([server, sys.stdin], [], [])[0]:
            server.handle_request()
            server.service_actions()
    with suppress(OSError):
        if Path(path).is_socket():
            Path(path).unlink()
        Path(path).parent.rmdir()


class _Server(ForkingMixIn, UnixStreamServer):
    max_children = request_queue_size = 4096  # Snakemake limits the jobs
    block_on_close = False  # Snakemake has waited for all but those that were killed


class _Job(StreamRequestHandler):
    def handle(self) -> None:
        _, streams, _, _ = socket.recv_fds(self.request, 1, maxfds=3)
        for ours, theirs in enumerate(streams):
            os.dup2(theirs, ours)
        arguments, folder, environment = marshal.loads(self.rfile.read())
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        importlib.import_module("numpy.random").seed()  # or every job would draw the same numbers
        status = launch.run(arguments)
        with suppress(BrokenPipeError):  # its command was killed
            self.wfile.write(bytes([status]))
