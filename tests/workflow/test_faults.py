"""After a fault, the next run gives the same bytes and keeps the finished cells."""

import os
import shutil
import signal
import subprocess
import threading
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest


@pytest.mark.parametrize(
    "moment", ["work/encode/*", "work/ensemble_cell/**/*.json", "work/collect/**/*.json", "results"]
)
def test_kill_9(project, moment):
    expected = project.tables()
    project.forget_results()
    process = project.start()
    while process.poll() is None and not any(project.folder.glob(moment)):
        time.sleep(0.005)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    finished = project.records()

    project.run("--unlock")
    project.run()
    assert project.tables() == expected
    assert finished <= project.records()


def test_a_full_disk(project):
    expected = project.tables()
    project.forget_results()
    disk = project.folder / "work"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=200k", "tmpfs", str(disk)]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("cannot mount a small file system here")
    try:
        project.run(fails=True)
        assert "No space left on device" in project.output
        subprocess.run(["mount", "-o", "remount,size=50m", str(disk)], check=True)
        project.run()
        assert project.tables() == expected
    finally:
        subprocess.run(["umount", str(disk)], check=True)


def test_a_dropped_download(project):
    class Dropping(SimpleHTTPRequestHandler):
        drops = True

        def copyfile(self, source, destination):
            destination.write(source.read(1000 if self.drops else -1))

    expected = project.tables()
    server = HTTPServer(("127.0.0.1", 0), partial(Dropping, directory=project.folder / "in put"))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/near.fa"
    project.config["datasets"]["near"]["genome"] = url
    try:
        project.run(fails=True)
        assert f"could not download {url}" in project.output
        assert not any(project.folder.glob("downloads/*"))
        Dropping.drops = False
        project.run()
    finally:
        server.shutdown()
        server.server_close()
    assert project.tables() == expected


def test_a_failing_cell_shows_its_name_and_cause(project):
    project.append(
        "examples/weight_matrix.py",
        "WeightMatrix._fit = lambda *_: 1 / 0\n",
    )
    project.config["ensembles"]["ratios"] = [5]
    project.run("--keep-going", fails=True, targets=["table1"])
    assert (
        "Error in ensemble_cell (budget=stated, organism=near, ratio=5, fold=1, method=mine): "
        "ZeroDivisionError: division by zero"
    ) in project.output


def test_a_bad_input_gets_one_line(fresh):
    (fresh.folder / "in put/near.fa").write_text("<html><body>404 Not Found</body></html>\n")
    fresh.run(fails=True, targets=["table1"])
    [line] = [line for line in fresh.output.splitlines() if "near.fa" in line]
    assert line.startswith("Error in encode (name=near)")
    assert "Traceback" not in fresh.output
    assert not any(fresh.folder.glob("results/*"))
