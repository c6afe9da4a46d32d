"""Each thing that workflow/internals.py asks of Snakemake, on a Snakefile of a few lines."""

import json
import os
import subprocess
import sys

SNAKEFILE = """
import json
from fewsplice.workflow import internals

def show(**facts):
    print("FACTS", json.dumps(facts, default=str), flush=True)

show(**internals.invocation(workflow)._asdict())

onstart:
    limited = bool(workflow.scheduler.job_rate_limiter)
    internals.lift_rate_limit(workflow)
    internals.fit_to_slurm(workflow)
    lifted = limited and workflow.scheduler.job_rate_limiter is None
    show(lifted=lifted, keeps_going=internals.keeps_going(workflow))

rule all:
    input: expand("{n}.out", n=range(5))
    output: touch("done")
    group: "all"

rule one:
    output: touch("{n}.out")
    group: "all"
    run: pass
"""


def facts(folder, *arguments, snakefile=SNAKEFILE, path=""):
    (folder / "Snakefile").write_text(snakefile)
    environment = os.environ | {"PATH": f"{path}{os.environ['PATH']}"}
    command = [sys.executable, "-m", "snakemake", *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    lines = [line for line in (done.stdout + done.stderr).splitlines() if line.startswith("FACTS")]
    return [json.loads(line.removeprefix("FACTS")) for line in lines]


def test_a_local_run_and_a_job_that_it_spawns(tmp_path):
    (tmp_path / "mine.yaml").write_text("a: 1")
    options = ("-c1", "-k", "-d", "there", "--configfile", "mine.yaml", "--config", "bb=2")
    main, started, spawned = facts(tmp_path, "0.out", *options)
    assert main == {
        "start": str(tmp_path),
        "config_files": [str(tmp_path / "mine.yaml")],
        "config_arguments": ["bb=2"],
        "is_spawned": False,
        "on_cluster": False,
        "uses_conda": False,
    }
    assert started == {"lifted": True, "keeps_going": True}
    assert spawned["is_spawned"]


def test_a_module_with_jobs_and_conda(tmp_path):
    (tmp_path / "inner.smk").write_text(SNAKEFILE)
    outer = 'module m:\n  snakefile: "inner.smk"\nuse rule * from m\n'
    options = ("--list-rules", "-j2", "-c2", "--sdm", "conda", "--config", "bb=2")
    [seen] = facts(tmp_path, *options, snakefile=outer)
    assert (seen["config_arguments"], seen["on_cluster"], seen["uses_conda"]) == ([], True, True)


def test_a_request_is_fitted_to_a_partition_that_has_no_accounting(tmp_path):
    """SLURM's commands are stood in for; test_slurm.py uses the real ones."""
    (tmp_path / "bin").mkdir()
    for name, script in {
        "sinfo": "echo 'big* 64'; echo 'small 2'; echo 'small 3'",
        "scontrol": "echo 'AccountingStorageType = (null)'; echo 'MinJobAge = 3600 sec'",
        "sbatch": 'echo "$@" > submitted; exit 1',
        **dict.fromkeys(("sacct", "sacctmgr", "squeue", "scancel", "sshare"), "exit 0"),
    }.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    snakefile = SNAKEFILE.replace(
        "show(lifted", "show(status=workflow.scheduler._executor.get_status_command(), lifted"
    )
    options = ("-e", "slurm", "-j1", "-c8", "--default-resources", "slurm_partition=small")
    started = facts(tmp_path, *options, snakefile=snakefile, path=f"{tmp_path}/bin:")[-1]
    assert started == {"status": "squeue", "lifted": False, "keeps_going": False}
    submitted = (tmp_path / "submitted").read_text()
    assert "--cpus-per-task=3" in submitted
    assert "--cores 3" in submitted
