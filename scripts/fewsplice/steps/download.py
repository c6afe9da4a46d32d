"""Rule `download`: fetch one file whole, or leave nothing."""

import ftplib
import gzip
import logging
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import urlsplit
from urllib.request import urlopen

import requests
import urllib3
from tenacity import (
    RetryCallState,
    before_sleep_log,
    retry,
    retry_if_exception,
    stop_after_attempt,
)
from tqdm import tqdm

from fewsplice.errors import InputError
from fewsplice.files import atomic_path, sha256_of
from fewsplice.genome.reading import GZIP_MAGIC, is_web_page, open_bytes

log = logging.getLogger(__name__)

ATTEMPTS = 4
FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 300
TIMEOUT_SECONDS = 60

_CHUNK = 1 << 20
_FAILURES: tuple[type[Exception], ...] = (
    ValueError,
    HTTPException,
    urllib3.exceptions.HTTPError,
    zlib.error,
    *ftplib.all_errors,
)


class _Reply(NamedTuple):
    body: IO[bytes]
    size: int | None
    # Whether a cut would show in the transfer itself, and whether the server calls it gzipped.
    is_framed: bool
    is_encoded: bool = False


def main(output: Path, *, url: str, sha256: str | None) -> None:
    fetch = retry(
        retry=retry_if_exception(_may_pass),
        stop=stop_after_attempt(ATTEMPTS),
        wait=_seconds_to_wait,
        before_sleep=before_sleep_log(log, logging.WARNING),
        reraise=True,
    )(_fetch)
    try:
        with atomic_path(output) as temporary:
            fetch(url, temporary, sha256 and sha256.lower())
    except _FAILURES as error:
        raise InputError(
            f"could not download {url} ({' '.join(str(error).split()) or type(error).__name__}); "
            "fetch it yourself and give its path in your config, as in "
            "`datasets: {NAME: {genome: PATH, annotation: PATH}}`"
        ) from None


def _fetch(url: str, path: Path, sha256: str | None) -> None:
    with _request(url) as reply, path.open("wb") as file:
        with tqdm.wrapattr(file, "write", total=reply.size, mininterval=5) as counted:
            shutil.copyfileobj(reply.body, counted, 1 << 16)
        if reply.size is not None and file.tell() < reply.size:
            raise InputError(f"it was cut short at {file.tell():,} of {reply.size:,} bytes")
    if sha256 and sha256_of(path) == sha256:
        return
    if reply.is_encoded and _was_packed_in_transit(url, path):
        _unpack(path)
    _check_content(path, is_framed=reply.is_framed or reply.is_encoded)
    if sha256 and (digest := sha256_of(path)) != sha256:
        raise InputError(f"wrong checksum: its SHA-256 is {digest}, not {sha256}")


@contextmanager
def _request(url: str) -> Iterator[_Reply]:
    """The bytes as they are sent."""
    if urlsplit(url).scheme == "ftp":
        with urlopen(url, timeout=TIMEOUT_SECONDS) as body:
            size = body.headers["Content-Length"]
            yield _Reply(body, size and int(size), is_framed=size is not None)
        return
    plain = {"Accept-Encoding": "identity"}
    with requests.get(url, headers=plain, stream=True, timeout=TIMEOUT_SECONDS) as response:
        response.raise_for_status()
        size = response.raw.length_remaining
        is_encoded = "gzip" in response.headers.get("Content-Encoding", "").lower()
        yield _Reply(response.raw, size, size is not None or response.raw.chunked, is_encoded)


def _was_packed_in_transit(url: str, path: Path) -> bool:
    """Some servers say `Content-Encoding: gzip` of a .gz file that they send as it is."""
    if not urlsplit(url).path.endswith((".gz", ".bgz")):
        return True
    with gzip.open(path) as unpacked:
        return unpacked.read(2) == GZIP_MAGIC


def _unpack(path: Path) -> None:
    with atomic_path(path) as temporary, gzip.open(path) as source, temporary.open("wb") as target:
        shutil.copyfileobj(source, target)


def _check_content(path: Path, is_framed: bool) -> None:
    """A compressed file must unpack to its end. Plain text shows a cut only in its last line."""
    try:
        with open_bytes(path) as file:
            start = last = file.read(_CHUNK)
            size = len(start)
            while chunk := file.read(_CHUNK):
                last, size = chunk, size + len(chunk)
    except InputError as error:
        raise InputError(str(error).removeprefix(f"{path}: ").partition(";")[0]) from None
    if not start:
        raise InputError("it is empty")
    if is_web_page(start.decode("utf-8-sig", "replace")):
        raise InputError("it is a web page, not the file")
    is_plain_text = size == path.stat().st_size and b"\0" not in start
    if is_plain_text and not is_framed and not last.endswith(b"\n"):
        raise InputError("it ends within a line, and no length was sent, so it seems cut short")


def _may_pass(error: BaseException) -> bool:
    """Whether another attempt could succeed; not so after a 404, for example."""
    status = getattr(getattr(error, "response", None), "status_code", 500)
    return isinstance(error, _FAILURES) and (status >= 500 or status in (408, 429))


def _seconds_to_wait(state: RetryCallState) -> float:
    """Twice as long each time, or as long as the server asks."""
    seconds = FIRST_WAIT_SECONDS * 2 ** (state.attempt_number - 1)
    response = getattr(state.outcome and state.outcome.exception(), "response", None)
    asked = getattr(response, "headers", {}).get("Retry-After", "0")
    try:
        seconds = max(seconds, urllib3.Retry().parse_retry_after(asked))
    except urllib3.exceptions.InvalidHeader:
        log.warning("ignoring the server's Retry-After: %s", asked)
    return float(min(seconds, LONGEST_WAIT_SECONDS))
