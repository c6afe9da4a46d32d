"""On a real SLURM; tests/local-slurm starts one."""

import re
import shutil
import subprocess
import time

import pytest

pytestmark = pytest.mark.skipif(
    not shutil.which("sinfo") or subprocess.run(["sinfo"], capture_output=True).returncode != 0,
    reason="needs a running SLURM: see tests/local-slurm",
)

# Only the waits are shortened.
HURRY = (
    "--slurm-init-seconds-before-status-checks=2",
    "--seconds-between-status-checks=2",
    "--latency-wait=2",
)
SLURM = ("--workflow-profile", "slurm", *HURRY)


def submissions(project):
    return re.findall(r"submitted with SLURM jobid (\d+)", project.output)


def test_same_bytes_in_few_submissions_that_fit_the_nodes(project):
    expected = project.tables()
    project.forget_results()
    assert project.run(*SLURM, "--cores", "4096") == project.cells()
    assert project.tables() == expected
    # Two data sets, the source fit, and a group for each ratio and for each size.
    assert len(submissions(project)) == 6
    jobs = subprocess.check_output(["scontrol", "show", "job", submissions(project)[-1]], text=True)
    assert "NumCPUs=2" in jobs
    assert not any(project.folder.glob("work/kept/*"))


def test_only_changed_cells_rerun_and_side_by_side(project):
    # Each cell waits until a second one has started, which needs two cores in use.
    wait = "touch cell.$$; timeout 60 sh -c 'until set -- cell.*; [ $# -ge 2 ]; do sleep .1; done'"
    project.add_to_method(f"import os; assert not os.system({wait!r})")
    project.config["ensembles"]["ratios"] = [5]
    stacked = ("--profile", "profiles/slurm", *HURRY)
    ran = project.run(*stacked, "--retries", "0", targets=["table1"])
    assert ran == project.cells(study="ensembles", method="mine")


def test_a_failing_cell_is_named_and_its_group_keeps_the_others(project):
    project.add_to_method("import time; time.sleep(3); open('wanted')")
    project.config["ensembles"] |= {"ratios": [3], "methods": ["LBE", "mine"]}
    project.run(*SLURM, "--retries", "0", fails=True, targets=["table1"])
    assert re.search(r"Error in ensemble_cell \(.*method=mine\): FileNotFound", project.output)
    kept = len(list(project.folder.glob("work/kept/*")))

    project.run(*SLURM, "--retries", "0", "--keep-going", fails=True, targets=["table1"])
    assert "2 of the cells failed" in project.output
    assert kept == restored(project)
    assert "\tLBE\t" in project.tables()["table1.tsv"]


def restored(project):
    logs = project.folder.glob("logs/ensemble_cell/**/*.log")
    return sum("earlier attempt" in log.read_text() for log in logs)


def test_a_job_cancelled_in_mid_group(project):
    expected = project.tables()["table1_cells.tsv"].splitlines()
    # The first cell to start finishes; the second would take ten minutes. It sleeps in its own
    # process, since SLURM may signal a child first, and the cell would then wake and finish.
    is_second = "os.system('test -e go || mkdir first')"
    project.add_to_method(f"import os, time; time.sleep(600 if {is_second} else 0)")
    project.config["ensembles"] |= {"ratios": [5], "methods": ["mine"]}
    process = project.start(*SLURM, "--retries", "0", targets=["table1"])
    lines = iter(process.stdout.readline, "")
    job = next(found[1] for line in lines if (found := re.search(r"SLURM jobid (\d+)", line)))
    while process.poll() is None and not any(project.folder.glob("work/kept/[!.]*")):
        time.sleep(0.05)
    subprocess.run(["scancel", job], check=True)
    process.communicate()
    assert process.returncode

    (project.folder / "go").touch()
    project.run(*SLURM, targets=["table1"])
    assert restored(project) == 1
    assert set(project.tables()["table1_cells.tsv"].splitlines()) < set(expected)
