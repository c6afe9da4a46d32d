"""Every job of a run, each with a key that stands in its files' names.

A key is a digest of the job's settings, its code and its inputs' keys. A file that exists is
therefore current, whatever happened to timestamps or to Snakemake's own records.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fewsplice.launch import FAILED
from fewsplice.workflow.config import Config, variants
from fewsplice.workflow.digests import PACKAGE, LocalFile, digest, step_digest
from fewsplice.workflow.methods import Method, resolve_method

KEY_LENGTH = 12


class Job(NamedTuple):
    rule: str
    key: str
    needs: dict[str, Any]  # by role: a Job or a LocalFile, or a list of them
    settings: dict[str, Any]
    planned: dict[str, Any]  # for launch.py, not for the step


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


class Plan:
    def __init__(self, config: Config, start: Path, environment: str = "") -> None:
        """`start` is where relative paths begin; `environment` describes the jobs' libraries."""
        self.config = config
        self.start = start
        self.environment = environment
        self.code_time = max(file.stat().st_ctime_ns for file in PACKAGE.rglob("[!.]*.py"))
        self.jobs: dict[str, Job] = {}
        self.results: dict[str, Job] = {}  # the job that publishes each name under results/
        self.targets: dict[str, list[str]] = {}  # those names, by study
        self.failures = failures()
        self._methods: dict[str, list[Method]] = {}

    def add(
        self,
        rule: str,
        needs: dict[str, Any] | None = None,
        *,
        code: Sequence[str] | None = None,
        also: Any = None,
        unkeyed: dict[str, Any] | None = None,
        reads: Sequence[LocalFile] = (),
        **settings: Any,
    ) -> Job:
        """Plan a job. The step gets `settings` and `unkeyed`; the key covers `settings` and `also`.

        The rule's wildcards are filled from the settings of the same names. `code` replaces the
        digest of the step's own code. The job fails if a file that it needs or `reads` changes.
        """
        needs = needs or {}
        code = [step_digest(rule), self.environment] if code is None else code
        inputs = [(role, need) for role, group in needs.items() for need in listed(group)]
        key = digest([rule, [(role, need.key) for role, need in inputs], code, also, settings])
        files = [*reads, *(need for _, need in inputs if isinstance(need, LocalFile))]
        planned: dict[str, Any] = {
            "code_time": self.code_time,
            "watched": {f.path: f.stamp for f in files},
        }
        key = planned["first_key"] = key[:KEY_LENGTH]
        if key in self.failures:  # a new key, so that it runs again, and all that its gap went into
            key = digest([key, self.failures[key]])[:KEY_LENGTH]
        job = Job(rule, key, needs, settings | (unkeyed or {}), planned)
        return self.jobs.setdefault(job.key, job)

    def methods(self, names: list[str]) -> list[Method]:
        """The methods that `names` in the config stand for: one each, or all of a sweep."""
        for name in names:
            if name not in self._methods:
                entries = variants(name, self.config["methods"].get(name, {}))
                self._methods[name] = [
                    resolve_method(variant, entry, self.start, name)
                    for variant, entry in entries.items()
                ]
        return [method for name in names for method in self._methods[name]]

    def add_cell(
        self, rule: str, needs: dict[str, Any], method: Method, cell: dict[str, Any], **more: Any
    ) -> Job:
        """Plan the job that tries `method` on the split that the names in `cell` stand for."""
        if method.listed_as in self.config["predictions"]:
            more["keeps_scores"] = True
        # The first repeat is seeded as if there were no others.
        names = {name: value for name, value in cell.items() if (name, value) != ("repeat", 0)}
        return self.add(
            rule,
            needs,
            also=method.code,
            reads=method.files,
            unkeyed={"location": method.location},
            **cell,
            method=method.name,
            settings=method.portable_settings,
            random_state=int(digest([self.config["seed"], names])[:7], 16),
            **more,
        )


def failures() -> dict[str, str]:
    """For the first key of each cell that has ever left a gap: the path of its last gap."""
    return {path.name: path.read_text(encoding="utf-8") for path in FAILED.glob("[!.]*")}
