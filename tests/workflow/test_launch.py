"""However a job ends, its log names the cause."""

import json
import subprocess
import sys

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
