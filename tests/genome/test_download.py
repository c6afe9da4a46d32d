import gzip
import hashlib
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from fewsplice.errors import InputError
from fewsplice.steps import download

BODY = b">c1\n" + b"ACGT" * 50_000 + b"\n"
PACKED = gzip.compress(BODY)
ENCODED = {"Content-Encoding": "gzip"}
NO_LENGTH = {"Content-Length": None}


def digest(content):
    return hashlib.sha256(content).hexdigest()


def reply(body=BODY, status=200, **headers):
    return status, {"Content-Length": len(body), **headers}, body


DROPPED = reply(BODY[:100_000], **{"Content-Length": len(BODY)})


class Handler(BaseHTTPRequestHandler):
    """Answers with the server's next reply."""

    def do_GET(self):
        status, headers, body = self.server.replies.pop(0)
        self.send_response(status)
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that would have been slept."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    return waits


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/genome.fa"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


# name: (the URL's suffix, the replies, the file as published)
ARRIVALS = {
    "plain": ("", [reply()], BODY),
    "after failures": ("", [DROPPED, reply(b"", 503), reply()], BODY),
    "no length": ("", [reply(BODY[:99], **NO_LENGTH), reply(**NO_LENGTH)], BODY),
    "no last line end": ("", [reply(BODY[:-1])], BODY[:-1]),
    "gzip file called encoded": (".gz", [reply(PACKED, **ENCODED)], PACKED),
    "text packed in transit": ("", [reply(PACKED, **ENCODED)], BODY),
    "gzip file packed in transit": (".gz", [reply(gzip.compress(PACKED), **ENCODED)], PACKED),
}


@pytest.mark.parametrize("checked", [True, False])
@pytest.mark.parametrize("case", ARRIVALS)
def test_the_file_arrives_as_published(server, tmp_path, case, checked):
    suffix, replies, content = ARRIVALS[case]
    server.replies = list(replies)
    sha256 = digest(content).upper() if checked else None
    download.main(tmp_path / "genome", url=server.url + suffix, sha256=sha256)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [content]


@pytest.mark.parametrize(
    ("answer", "sha256", "cause"),
    [
        (reply(status=404), None, "404"),
        (DROPPED, None, "Connection broken"),
        (reply(), "0" * 64, digest(BODY)),
        (reply(b"\n<!DOCTYPE html><p>Please log in\n"), None, "web page"),
        (reply(b"<html>Please log in\n"), digest(BODY), "web page"),
        (reply(b""), None, "empty"),
        (reply(PACKED[:-20], **NO_LENGTH), None, "truncated"),
        (reply(PACKED[:-20], **NO_LENGTH, **ENCODED), None, "ended before"),
        (reply(BODY[:99], **NO_LENGTH), None, "cut short"),
    ],
)
def test_a_failure_names_the_url_and_leaves_nothing(server, tmp_path, answer, sha256, cause):
    server.replies = [answer] * (1 if cause == "404" else download.ATTEMPTS)
    with pytest.raises(InputError, match=f"{server.url}.*{cause}.*datasets:"):
        download.main(tmp_path / "genome.fa", url=server.url, sha256=sha256)
    assert not server.replies
    assert not list(tmp_path.iterdir())


def test_retry_after_is_obeyed_within_reason(server, tmp_path, waits):
    asked = ["30", "soon", "Fri, 31 Dec 2100 23:59:59 GMT"]
    server.replies = [reply(b"", 429, **{"Retry-After": each}) for each in asked] + [reply()]
    download.main(tmp_path / "genome.fa", url=server.url, sha256=None)
    assert waits == [30, 2, download.LONGEST_WAIT_SECONDS]


def test_a_silent_ftp_server_times_out(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.02)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"ftp://127.0.0.1:{listener.getsockname()[1]}/genome.fa"
        with pytest.raises(InputError, match=f"{url}.*timed out"):
            download.main(tmp_path / "genome.fa", url=url, sha256=None)


def serve_one_ftp_file(control, data, sent):
    """Just enough FTP for one download, which announces the whole of BODY."""
    high, low = divmod(data.getsockname()[1], 256)
    answers = {
        b"PASV": f"227 (127,0,0,1,{high},{low})",
        b"RETR": f"150 sending ({len(BODY)} bytes)",
    }
    with control.accept()[0] as client, client.makefile("rb") as commands:
        client.sendall(b"220 ready\r\n")
        for command in commands:
            client.sendall(answers.get(command[:4], "200 ok").encode() + b"\r\n")
            if command.startswith(b"RETR"):
                with data.accept()[0] as channel:
                    channel.sendall(sent)
                client.sendall(b"226 done\r\n")


@pytest.mark.parametrize("sent", [BODY, BODY[:4]], ids=["whole", "cut"])
def test_ftp_gives_the_whole_file_or_none(tmp_path, monkeypatch, sent):
    monkeypatch.setattr(download, "ATTEMPTS", 1)
    loopback = ("127.0.0.1", 0)
    with socket.create_server(loopback) as control, socket.create_server(loopback) as data:
        threading.Thread(target=serve_one_ftp_file, args=[control, data, sent], daemon=True).start()
        url = f"ftp://127.0.0.1:{control.getsockname()[1]}/genome.fa"
        if sent == BODY:
            download.main(tmp_path / "genome.fa", url=url, sha256=None)
        else:
            with pytest.raises(InputError, match="cut short at 4 of"):
                download.main(tmp_path / "genome.fa", url=url, sha256=None)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [BODY] * (sent == BODY)
