"""One line of progress and time left in place of thousands of job descriptions.

Only the terminal is filtered: Snakemake's own log file still gets every message.
"""

import logging
import sys
from contextlib import suppress
from pathlib import Path

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

from fewsplice.launch import ERROR_MARK

_CHATTER_EVENTS = {
    LogEvent.JOB_INFO,
    LogEvent.JOB_STARTED,
    LogEvent.JOB_FINISHED,
    LogEvent.GROUP_INFO,
}
_CHATTER = ("Select jobs to execute", "Job rate limit reached", "Activating conda environment")
_SECONDS_BETWEEN_LINES = 20


class _Progress(logging.Filter):
    def __init__(self, jobs: int, jobs_share_terminal: bool) -> None:
        super().__init__()
        self.jobs_share_terminal = jobs_share_terminal
        on_terminal = sys.stderr.isatty()
        counts = "{n} of {total} jobs, {elapsed} gone, {remaining} left"
        self.bar = tqdm(
            total=jobs,
            smoothing=0,  # jobs differ a hundredfold, so only the overall rate predicts anything
            miniters=1,
            mininterval=0.2 if on_terminal else _SECONDS_BETWEEN_LINES,
            bar_format="{percentage:3.0f}%"
            + (f"|{{bar}}| {counts}" if on_terminal else f" {counts}\n"),
        )

    def filter(self, record: logging.LogRecord) -> bool:
        fields = vars(record)
        event, message = fields.get("event"), str(record.msg)
        if event == LogEvent.PROGRESS:
            self.bar.update(fields["done"] - self.bar.n)
            if fields["done"] == fields["total"]:
                self.bar.close()
            return False
        if event in _CHATTER_EVENTS or message.startswith(_CHATTER):
            return False
        if "CalledProcessError" in message:  # the job's error follows, and says more
            return False
        if sys.stderr.isatty():
            self.bar.clear()
        if event in (LogEvent.JOB_ERROR, LogEvent.GROUP_ERROR):
            causes = _causes(fields.get("job_error_info", [fields]))
            if not self.jobs_share_terminal:
                for cause in causes:
                    print(cause, file=sys.stderr)
            # A job that was killed left no cause, and then Snakemake's account is all there is.
            return not causes
        return True


def _causes(jobs: list[dict]) -> list[str]:
    lines = []
    for log in (log for job in jobs for log in job["log"]):
        with suppress(OSError):
            lines += Path(log).read_text(encoding="utf-8", errors="replace").splitlines()[-1:]
    return [line for line in lines if line.startswith(ERROR_MARK)]


def show_progress(jobs: int, jobs_share_terminal: bool) -> None:
    for handler in logger.handlers:
        if handler.name == "DefaultStreamHandler":
            handler.addFilter(_Progress(jobs, jobs_share_terminal))
