"""The plan on disk, where a cluster's job looks itself up instead of planning the whole grid."""

import pickle
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

from fewsplice.files import atomic_path

PLANS = Path(".snakemake/fewsplice/plans")


def store_jobs(name: str, jobs: dict[str, Any]) -> None:
    with atomic_path(PLANS / name) as path, closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA journal_mode = OFF")
        database.execute("CREATE TABLE jobs (key TEXT PRIMARY KEY, job BLOB)")
        rows = ((key, pickle.dumps(job)) for key, job in jobs.items())
        database.executemany("INSERT INTO jobs VALUES (?, ?)", rows)


@cache
def stored_job(key: str) -> Any:
    for path in sorted(PLANS.glob("[!.]*"), key=lambda path: -path.stat().st_mtime_ns):
        # As immutable, it is read without the locks that shared file systems often lack.
        with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as database:
            for (job,) in database.execute("SELECT job FROM jobs WHERE key = ?", [key]):
                return pickle.loads(job)
    return None
