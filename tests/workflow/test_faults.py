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


def test_kill_9_again_and_again(project):
    expected = project.tables()
    project.forget_results()
    for moment in ("work/encode/*", "work/collect/**/*.json", "results/*.md"):
        process = project.start()
        while process.poll() is None and not any(project.folder.glob(moment)):
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        if "collect" in moment:
            finished = project.records()
        shutil.rmtree(project.folder / ".snakemake/locks")
    project.run()
    assert project.tables() == expected
    # Only those that were running, on two cores, may be lost.
    assert len(finished - project.records()) <= 2 < len(finished)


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


def test_a_failing_method_leaves_the_old_table_or_with_keep_going_gaps(project):
    before = project.tables()
    project.add_to_method("import os; 1 / os.path.exists('mended')")
    project.config["ensembles"]["ratios"] = [5]
    project.run(fails=True, targets=["table1"])
    assert project.tables() == before

    project.run("--keep-going", fails=True, targets=["table1"])
    assert (
        "Error in ensemble_cell (budget=stated, organism=near, ratio=5, repeat=0, fold=1, "
        "method=mine): ZeroDivisionError: division by zero"
    ) in project.output
    assert "2 of the cells failed" in project.output
    assert "\t5\tLBE\t" in project.tables()["table1.tsv"]
    assert "failed" in (project.folder / "results/table1.md").read_text()

    (project.folder / "mended").touch()
    assert len(project.run("--keep-going", targets=["table1"])) == 2
    rows = project.tables()["table1_cells.tsv"].splitlines()
    assert rows[1:] == [row for row in before["table1_cells.tsv"].splitlines() if "near\t5" in row]


def test_an_input_that_is_changed_and_restored_in_mid_run_leaves_no_result(project):
    (project.folder / "tables").mkdir()
    (project.folder / "tables/w.txt").write_text("1")
    project.append(
        "examples/weight_matrix.py",
        "WeightMatrix.__init__ = lambda self, folder: vars(self).update(folder=folder, flank=9, "
        "pseudocount=1)\n",
    )
    project.add_to_method("[open('tables/w.txt', 'w').write(text) for text in '21']")
    project.config["methods"]["mine"]["folder"] = "tables"
    assert project.run(fails=True, targets=["table1"]) == set()
    assert "tables changed while the workflow ran" in project.output


def test_a_bad_input_gets_one_line(fresh):
    (fresh.folder / "in put/near.fa").write_text("<html><body>404 Not Found</body></html>\n")
    fresh.run(fails=True, targets=["table1"])
    [line] = [line for line in fresh.output.splitlines() if "near.fa" in line]
    assert line.startswith("Error in encode (name=near)")
    assert "Traceback" not in fresh.output
    assert not any(fresh.folder.glob("results/*"))
