"""What the rules ask of the plan: each job's inputs and its command."""

import inspect
import json
import os
import re
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from snakemake.io import local

from fewsplice import launch, start
from fewsplice.errors import InputError
from fewsplice.files import read_json, sha256_of, write_text
from fewsplice.steps.publish import is_published
from fewsplice.workflow.config import merged_config
from fewsplice.workflow.digests import LocalFile, digest
from fewsplice.workflow.internals import (
    fit_to_slurm,
    invocation,
    keeps_going,
    lift_rate_limit,
    runs_jobs_here,
)
from fewsplice.workflow.plan import Job, failures, listed
from fewsplice.workflow.results import plan_selection, usage_by_rule
from fewsplice.workflow.stored import store_jobs, stored_job
from fewsplice.workflow.studies import make_plan
from fewsplice.workflow.warming import keep_warm


@contextmanager
def _one_line_errors(prefix: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise SystemExit(f"{prefix} {error}") from None


@dataclass
class Command:
    """Stands before a job's log and outputs in its shell command, and `inputs` after them."""

    python: str
    rule: str
    settings: Callable[[], dict[str, Any]]  # some are known only once the earlier jobs have run
    inputs: str

    def __str__(self) -> str:
        return self._text

    @cached_property
    def _text(self) -> str:
        return shlex.join(
            [self.python, "-P", start.__file__, self.rule, json.dumps(self.settings())]
        )


class Session:
    def __init__(self, workflow: Any, config: dict[str, Any], defaults: Path, conda: Path) -> None:
        self.workflow = workflow
        self.run = run = invocation(workflow)
        self.python = "python" if run.uses_conda else sys.executable
        # Only a cluster gains from groups, and they slow a dry run down.
        self.cell_group = "cells" if run.on_cluster else None
        self._find = stored_job
        if run.is_spawned:
            return
        with _one_line_errors("Error in the config:"):
            merged = merged_config(defaults, config, run.config_files, run.config_arguments)
            self.plan = make_plan(merged, run.start, sha256_of(conda) if run.uses_conda else "")
        self._find = (self.plan.jobs | self.plan.results).get  # type: ignore[assignment]
        if run.on_cluster:
            store_jobs(digest(list(self.plan.jobs)), self.plan.jobs)

    def job(self, wildcards: Any) -> Job:
        name = wildcards.get("key")
        if name is None and "selection" in wildcards.keys():  # noqa: SIM118 (it is no dict)
            with _one_line_errors("Error in the target"):
                return plan_selection(self.plan, wildcards.selection)
        name = name or wildcards.result
        if job := self._find(name):
            return job
        cause = "its study is off, or the config, an input or the code has changed"
        raise SystemExit(f"Error: the config asks for no {name}: {cause}")

    def input(self, role: str, *outputs: Any) -> Callable[[Any], Any]:
        """An input function: the files of what the job needs in `role`, among rules' `outputs`."""

        filled: dict[str, Any] = {}

        def files_of(job: Job) -> Any:
            if job.key not in filled:
                [pattern] = [one for one in outputs if _is_output_of(job.rule, one)]
                filled[job.key] = _filled(pattern, job)
            return filled[job.key]

        def files(wildcards: Any) -> Any:
            needed = self.job(wildcards).needs.get(role, [])
            if isinstance(needed, Job):
                return files_of(needed)
            # A local file is no input to Snakemake: it counts by its content, not by its time.
            return [files_of(job) for job in needed if isinstance(job, Job)]

        # Snakemake would work this out twice for each input of each job.
        files.__signature__ = inspect.signature(files)  # type: ignore[attr-defined]
        return files

    def growing(self, amount: int) -> int | Callable[..., int]:
        """A resource that doubles with each retry on a cluster."""
        if not self.run.on_cluster:
            return amount  # a function would slow a dry run down
        return lambda wildcards, attempt: amount * 2 ** (attempt - 1)

    def step(self, wildcards: Any, input: Any, usage_in: str = "") -> Command:
        """With `usage_in`, any rule's log, the step is told what the jobs logged beside it cost."""
        job, words = self.job(wildcards), []
        for name, files in input.items():
            if isinstance(files, str):
                words += [f"--{name}", files]
                continue
            made = iter(files)
            needed = listed(job.needs.get(name, []))
            own = [need.path if isinstance(need, LocalFile) else next(made) for need in needed]
            words += [f"--{name}[]", *own, *made]

        def settings() -> dict[str, Any]:
            planned = job.planned | {"on_cluster": self.run.is_spawned}
            usage = (
                {"usage": usage_by_rule(self.plan, Path(usage_in).parents[1])} if usage_in else {}
            )
            return job.settings | usage | {"planned": planned}

        return Command(self.python, job.rule, settings, shlex.join(words))

    def trigger(self, wildcards: Any, published: str) -> str:
        """A file that is new whenever a result is not the planned one.

        Snakemake would go by its own records of a job's inputs, which can be lost or turned off.
        """
        result = Path(published.format(result=wildcards.result))
        key = self.job(wildcards).settings["key"]
        return _trigger(str(result), renew=not is_published(result, wildcards.result, key))

    def always(self, wildcards: Any) -> str:
        return _trigger("always", renew=True)

    def target(self, *studies: str) -> Callable[[Any], list[str]]:
        def results(wildcards: Any) -> list[str]:
            if not self.plan.targets.keys() & studies:
                raise SystemExit(f"Error: the config lists no data sets for `{studies[0]}`")
            return [f"results/{name}" for s in studies for name in self.plan.targets.get(s, ())]

        return results

    def start(self) -> None:
        lift_rate_limit(self.workflow)
        fit_to_slurm(self.workflow)
        if runs_jobs_here(self.workflow) and not self.run.uses_conda:
            keep_warm()
        # Set here, and so never in a module: only where `fail_on_gaps` will run may there be gaps.
        os.environ[launch.GAPS_VARIABLE] = "yes" if keeps_going(self.workflow) else ""

    def fail_on_gaps(self) -> None:
        records = [read_json(Path(p)) for _, p in failures().items() - self.plan.failures.items()]
        if causes := [record["failed"] for record in records if "failed" in record]:
            raise SystemExit(
                f"Error: {len(causes)} of the cells failed, and are gaps in the results. "
                f"The next run tries them again. One cause: {min(causes)}"
            )


def _trigger(name: str, renew: bool) -> str:
    path = Path(".snakemake/fewsplice/triggers", digest(name))
    if renew or not path.exists():
        write_text(path, str(time.time_ns()))
    return local(str(path))


def _is_output_of(rule: str, output: Any) -> bool:
    """A rule writes under `work/<rule>/`, and `download` under `downloads/`."""
    return re.search(rf"work/{rule}/|{rule}s/{{key}}$", str(output)) is not None


def _filled(pattern: Any, job: Job) -> Any:
    if not isinstance(pattern, str):
        return [_filled(one, job) for one in pattern]
    # The flag keeps a module's prefix, which the pattern has already, from being added again.
    return local(str.format_map(pattern, _Wildcards(job.settings, key=job.key)))


class _Wildcards(dict):
    def __getitem__(self, name: str) -> str:
        return path_part(super().__getitem__(name))


@lru_cache(maxsize=None, typed=True)
def path_part(name: Any) -> str:
    """A user's name, made safe as part of a path. The key keeps like ones apart."""
    return re.sub(r"[^\w+-]", "_", str(name), flags=re.ASCII)[:40] or "_"
