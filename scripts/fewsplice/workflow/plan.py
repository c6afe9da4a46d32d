"""Every job of a run, each with a key that stands in its files' names.

A key is a digest of the job's settings, its code and its inputs' keys. A file that exists is
therefore current, whatever happened to timestamps or to Snakemake's own records.
"""

import json
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fewsplice.workflow.config import Config
from fewsplice.workflow.digests import PACKAGE, digest, last_change, step_digest
from fewsplice.workflow.methods import Method, resolve_method

KEY_LENGTH = 12


@dataclass
class Job:
    rule: str
    key: str
    inputs: list[str]
    outputs: list[str]
    log: str
    settings: dict[str, Any]
    python: str
    code_time: int
    user_files: Sequence[Path] = ()

    def __str__(self) -> str:
        """The start of the job's shell command."""
        planned = {
            "code_time": self.code_time,
            "user_files": list(map(str, self.user_files)),
            "outputs": len(self.outputs),
        }
        # A function stands for a value that is known only once the earlier jobs have run.
        settings = json.dumps(self.settings | {"planned": planned}, default=lambda known: known())
        return shlex.join([self.python, "-P", str(PACKAGE / "launch.py"), self.rule, settings])


class Plan:
    def __init__(self, config: Config, start: Path, python: str, environment: str = "") -> None:
        """`start` is where relative paths begin; `environment` describes `python`'s libraries."""
        self.config = config
        self.start = start
        self.python = python
        self.environment = environment
        self.code_time = last_change(PACKAGE.rglob("[!.]*.py"))
        self.jobs: dict[str, Job] = {}
        self.patterns: dict[str, tuple[list[str], str]] = {}
        self._methods: dict[str, Method] = {}

    def add(
        self,
        rule: str,
        inputs: Sequence[str] = (),
        *,
        code: Sequence[str] | None = None,
        also: Any = None,
        unkeyed: dict[str, Any] | None = None,
        **settings: Any,
    ) -> Job:
        """Plan a job. The step gets `settings` and `unkeyed`; the key covers `settings` and `also`.

        The rule's wildcards are filled from the settings of the same names. `code` replaces the
        digest of the step's own code.
        """
        if code is None:
            code = [step_digest(rule), self.environment]
        key = digest([rule, inputs, code, also, settings])[:KEY_LENGTH]
        settings |= unkeyed or {}
        outputs, log = self.patterns[rule]
        wildcards = _Wildcards(settings, key=key)
        outputs = [pattern.format_map(wildcards) for pattern in outputs]
        log = log.format_map(wildcards)
        job = Job(rule, key, list(inputs), outputs, log, settings, self.python, self.code_time)
        self.jobs[key if key in outputs[0] else rule] = job
        return job

    def method(self, name: str) -> Method:
        if name not in self._methods:
            entry = self.config["methods"].get(name, {})
            self._methods[name] = resolve_method(name, entry, self.start)
        return self._methods[name]

    def add_cell(
        self, rule: str, inputs: Sequence[str], method: Method, cell: dict[str, Any], **more: Any
    ) -> Job:
        """Plan the job that tries `method` on the split that the names in `cell` stand for."""
        job = self.add(
            rule,
            inputs,
            also=method.code,
            unkeyed={"location": method.location},
            **cell,
            repeat=0,
            method=method.name,
            settings=method.settings,
            random_state=int(digest([self.config["seed"], cell])[:7], 16),
            **more,
        )
        job.user_files = method.user_files
        job.code_time = max(job.code_time, last_change(method.user_files))
        return job

    # What follows is for the rules: each gives a function of a job's wildcards.

    def step(self, rule: str) -> Callable[[Any], Job]:
        """A Job and not its text, so that a moved file or another Python reruns nothing."""
        return lambda wildcards: self.job(rule, wildcards.get("key"))

    def inputs(self, rule: str) -> Callable[[Any], list[str]]:
        return lambda wildcards: self.job(rule, wildcards.get("key")).inputs

    def job(self, rule: str, key: str | None = None) -> Job:
        if (key or rule) not in self.jobs:
            cause = "the config, an input or the code has changed" if key else "its study is off"
            raise SystemExit(f"Error: the config asks for no such {rule} job: {cause}")
        return self.jobs[key or rule]


class _Wildcards(dict):
    def __getitem__(self, name: str) -> str:
        """Users' names, made safe as parts of a path. The key keeps like ones apart."""
        return re.sub(r"[^\w+-]", "_", str(super().__getitem__(name)), flags=re.ASCII)[:40] or "_"
