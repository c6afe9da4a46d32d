"""Rule `download`: fetch one file whole, or leave nothing."""

import ftplib
import logging
from pathlib import Path
from urllib.parse import urlsplit

import pooch
from pooch.downloaders import choose_downloader
from tenacity import before_sleep_log, retry, retry_if_exception, stop_after_attempt
from tenacity import wait_exponential as backoff

from fewsplice.errors import InputError
from fewsplice.files import atomic_path, sha256_of

log = logging.getLogger(__name__)

ATTEMPTS = 4
FIRST_WAIT_SECONDS = 1.0
TIMEOUT_SECONDS = 60

_FAILURES: tuple[type[Exception], ...] = (ValueError, *ftplib.all_errors)


def main(output: Path, *, url: str, sha256: str | None) -> None:
    fetch = retry(
        retry=retry_if_exception(_may_pass),
        stop=stop_after_attempt(ATTEMPTS),
        wait=backoff(multiplier=FIRST_WAIT_SECONDS),
        before_sleep=before_sleep_log(log, logging.WARNING),
        reraise=True,
    )(_fetch)
    try:
        with atomic_path(output) as temporary:
            fetch(url, temporary, sha256)
    except _FAILURES as error:
        raise InputError(
            f"could not download {url} ({' '.join(str(error).split()) or type(error).__name__}); "
            "fetch it yourself and give its path in your config, as in "
            "`datasets: {NAME: {genome: PATH, annotation: PATH}}`"
        ) from None


def _fetch(url: str, path: Path, sha256: str | None) -> None:
    downloader = choose_downloader(url, progressbar=True)
    if urlsplit(url).scheme in ("http", "https"):
        # With a transfer encoding, the bytes saved would not be those that the checksum is of.
        downloader = pooch.HTTPDownloader(
            progressbar=True,
            chunk_size=1 << 16,
            timeout=TIMEOUT_SECONDS,
            headers={"Accept-Encoding": "identity"},
        )
    downloader(url, str(path), None)
    if sha256 and (digest := sha256_of(path)) != sha256.lower():
        raise InputError(f"wrong checksum: its SHA-256 is {digest}, not {sha256}")


def _may_pass(error: BaseException) -> bool:
    """Whether another attempt could succeed; not so after a 404, for example."""
    status = getattr(getattr(error, "response", None), "status_code", 500)
    return isinstance(error, _FAILURES) and (status >= 500 or status in (408, 429))
