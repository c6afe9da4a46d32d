"""A job's command: `start.py RULE ...`, with the arguments that launch.py describes.

Importing numpy takes longer than most cells do. So a local run keeps one process that has done it
(warm.py), and each job is forked from there. This file only hands the job over, and waits.
"""

import marshal
import os
import socket
import sys

SOCKET_VARIABLE = "FEWSPLICE_WARM_SOCKET"
SERVE = "--serve"


def _hand_over(arguments: list[str]) -> int | None:
    """The job's exit status, or None if no warm process is there to take it."""
    with socket.socket(socket.AF_UNIX) as warm:
        try:
            warm.connect(os.environ[SOCKET_VARIABLE])
            socket.send_fds(warm, [b"."], [0, 1, 2])  # its standard streams
        except (KeyError, OSError):
            return None
        warm.sendall(marshal.dumps((arguments, os.getcwd(), dict(os.environ))))  # noqa: PTH109
        warm.shutdown(socket.SHUT_WR)
        if status := warm.recv(1):
            return status[0]
        raise ConnectionError("its process was killed")


def _import_this_package() -> None:
    """The copy that the job's key was computed from, whichever environment runs it."""
    import importlib.util
    from pathlib import Path

    spec = importlib.util.spec_from_file_location(
        "fewsplice", Path(__file__).with_name("__init__.py")
    )
    assert spec is not None and spec.loader is not None
    sys.modules["fewsplice"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["fewsplice"])


def main(arguments: list[str]) -> int:
    if (status := _hand_over(arguments)) is not None:
        return status
    _import_this_package()
    from fewsplice import launch

    launch.prepare_process()
    if arguments[0] != SERVE:
        return launch.run(arguments)
    from fewsplice.warm import serve

    serve(arguments[1])
    return 0


if __name__ == "__main__":
    try:
        os._exit(main(sys.argv[1:]))  # tearing the interpreter down takes 10 ms
    except KeyboardInterrupt:
        sys.exit(130)
    except ConnectionError as error:
        sys.exit(f"Error in {sys.argv[1]}: {error}")
