"""Start the warm process (warm.py) for the jobs of a local run."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from fewsplice import start

# Snakemake sets these for each job, but the libraries read them only as they are imported.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def keep_warm() -> None:
    """The process ends when its input closes, so however this one ends."""
    os.environ.pop(start.SOCKET_VARIABLE, None)  # that of a run which has started this one
    path = Path(tempfile.mkdtemp(prefix="fewsplice-"), "socket")  # no other user can reach it there
    command = [sys.executable, "-P", start.__file__, start.SERVE, str(path)]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | _ONE_THREAD)
    atexit.register(shutil.rmtree, path.parent, ignore_errors=True)  # in case it is killed
    atexit.register(process.communicate)
    while process.poll() is None and not path.exists():
        time.sleep(0.005)
    os.environ[start.SOCKET_VARIABLE] = str(path)
