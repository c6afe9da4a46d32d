"""`--logger fewsplice`: one line of progress in place of thousands of job descriptions.

Only the terminal is filtered: Snakemake's own log file still gets every message.
"""

import sys
from contextlib import suppress
from logging import LogRecord
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

_CHATTER = ("Select jobs", "Job rate limit", "Activating conda", "Removing output files of failed")
_CHATTER_EVENTS = (
    *(LogEvent.JOB_INFO, LogEvent.JOB_STARTED),
    *(LogEvent.JOB_FINISHED, LogEvent.GROUP_INFO),
)
_SECONDS_BETWEEN_LINES = 20


class LogHandler(LogHandlerBase):
    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False
    bar: Any = None

    def emit(self, record: LogRecord) -> None:
        settings: Any = self.common_settings
        fields = vars(record)
        lines = [self.format(record)] if self.bar is None else self._shortened(record)
        for line in lines:
            if line not in (None, "", "None"):
                if self.bar is not None and sys.stderr.isatty():
                    self.bar.clear()
                print(line, file=sys.stdout if settings.stdout else sys.stderr)
        in_full = settings.dryrun or settings.verbose or settings.printshellcmds or settings.quiet
        if fields.get("event") == LogEvent.RUN_INFO and "stats" in fields and not in_full:
            self.bar = _progress_bar(fields["stats"]["total"])

    def _shortened(self, record: LogRecord) -> list[str]:
        fields = vars(record)
        event, message = fields.get("event"), str(record.msg)
        if event == LogEvent.PROGRESS:
            self.bar.update(fields["done"] - self.bar.n)
            if self.bar.n >= self.bar.total:
                self.bar.close()
            return []
        # A job's own error follows CalledProcessError, and a group's error covers its jobs'.
        repeated = "CalledProcessError" in message or fields.get("indent")
        if event in _CHATTER_EVENTS or message.startswith(_CHATTER) or repeated:
            return []
        is_error = event in (LogEvent.JOB_ERROR, LogEvent.GROUP_ERROR)
        if is_error and (causes := _causes(fields.get("job_error_info", [fields]))):
            # Only a cluster's job has a log of the cluster's; a local one has shown its cause.
            return causes if fields.get("aux_logs") else []
        return [self.format(record)]


def _progress_bar(jobs: int) -> Any:
    from tqdm import tqdm  # every Snakemake in this environment imports the plugin

    on_terminal = sys.stderr.isatty()
    counts = "{n} of {total} jobs, {elapsed} gone, {remaining} left"
    return tqdm(
        total=jobs,
        smoothing=0,  # jobs differ a hundredfold, so only the overall rate predicts anything
        miniters=1,
        mininterval=0.2 if on_terminal else _SECONDS_BETWEEN_LINES,
        bar_format="{percentage:3.0f}%"
        + (f"|{{bar}}| {counts}" if on_terminal else f" {counts}\n"),
    )


def _causes(jobs: list[dict]) -> list[str]:
    """The last lines of the logs of fewsplice's steps that failed."""
    lines = []
    for log in (log for job in jobs for log in job["log"]):
        with suppress(OSError):
            lines += Path(log).read_text(encoding="utf-8", errors="replace").splitlines()[-1:]
    return [line for line in lines if line.startswith("Error in ")]
