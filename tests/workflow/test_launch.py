"""However a job ends, its log names the cause."""

import json
import subprocess
import sys
import time

import numpy as np
import pytest

from fewsplice import launch, start
from fewsplice.protocol.splits import save_splits
from fewsplice.workflow.digests import local_file

METHOD = """
import os, sys
class Mine:
    def fit(self, X, y): {}
    def decision_function(self, X): return X[:, 0]
"""


@pytest.fixture(autouse=True, params=["cold", "warm"])
def warm_process(request, monkeypatch, tmp_path_factory):
    """A job must behave alike whether it is forked from a warm process or finds none."""
    socket = tmp_path_factory.mktemp("warm") / "socket"
    monkeypatch.setenv(start.SOCKET_VARIABLE, str(socket))
    if request.param == "cold":
        yield None
        return
    command = [sys.executable, "-P", start.__file__, start.SERVE, socket]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        while not socket.exists():
            assert process.poll() is None
            time.sleep(0.01)
        yield process
    assert not socket.parent.exists()


def run_cell(folder, statement="pass", before=lambda: None):
    np.save(folder / "windows.npy", np.zeros((4, 141), np.uint8))
    np.save(folder / "labels.npy", np.array([1, 0, 1, 0]))
    save_splits(folder / "splits.npy", np.arange(4), np.array([[0], [0], [2], [2]]))
    (folder / "mine.py").write_text(METHOD.format(statement))
    (folder / "genome.fa").write_text("ACGT")
    genome = local_file(folder / "genome.fa")
    planned = {"watched": {genome.path: genome.stamp}, "code_time": 2**63}
    settings = {"location": "mine.py", "settings": {}, "random_state": 0, "fold": 0}
    before()
    inputs = [word for n in ("windows", "labels", "splits") for word in (f"--{n}", f"{n}.npy")]
    job = ["ensemble_cell", json.dumps(settings | {"planned": planned}), "log", "out", *inputs]
    done = subprocess.run([sys.executable, start.__file__, *job], cwd=folder, capture_output=True)
    (folder / "printed").write_bytes(done.stdout + done.stderr)
    return done.returncode, (folder / "log").read_text().splitlines()[-1]


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("sys.exit(0)", "SystemExit: 0"),
        ("os._exit(0)", "exited with status 0 before it had finished"),
        ("os.kill(os.getpid(), 9)", "killed by signal 9"),
        ("self.classes_ = [-1, 0, 1]", "for a third class"),
        ("os.rename('genome.fa', 'x'); os.rename('x', 'genome.fa')", "genome.fa changed while"),
    ],
)
def test_the_cause_is_logged(tmp_path, statement, cause):
    status, line = run_cell(tmp_path, statement)
    assert status == 1
    assert line.startswith("Error in ensemble_cell (fold=0): ")
    assert cause in line


@pytest.mark.parametrize("size", [0, 20, 300])
def test_a_damaged_file_is_named(tmp_path, size):
    def damage():
        path = tmp_path / "windows.npy"
        path.write_bytes(path.read_bytes()[:size])

    assert "windows.npy is damaged; delete it" in run_cell(tmp_path, before=damage)[1]


def test_a_job_that_succeeds_logs_its_cost(tmp_path):
    assert run_cell(tmp_path)[0] == 0
    assert launch.logged_usage(tmp_path / "log").keys() == {"cpu_seconds", "peak_mb"}


def test_a_job_has_its_own_streams_and_environment(tmp_path, monkeypatch, warm_process):
    monkeypatch.setenv("MINE", "set later")
    statement = "print(os.environ['MINE'], 'scipy.sparse' in sys.modules); 1 / 0"
    run_cell(tmp_path, statement)
    printed = (tmp_path / "printed").read_text()
    assert printed.startswith(f"set later {warm_process is not None}\nError in ensemble_cell")


def test_a_job_leaves_nothing_to_the_next(tmp_path):
    statement = "import numpy; assert not hasattr(numpy, 'seen'); numpy.seen = True"
    assert [run_cell(tmp_path, statement)[0] for _ in range(2)] == [0, 0]


def test_jobs_do_not_share_numpys_global_random_state(tmp_path):
    draws = set()
    for _ in range(2):
        run_cell(tmp_path, "import numpy; print(numpy.random.rand())")
        draws.add(float((tmp_path / "printed").read_text()))
    assert len(draws) == 2


def test_a_job_whose_launcher_is_killed_fails(tmp_path):
    assert run_cell(tmp_path, "os.kill(os.getppid(), 9); os._exit(0)")[0] != 0
