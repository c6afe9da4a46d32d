import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from fewsplice.errors import InputError
from fewsplice.steps import download

BODY = b">c1\n" + b"ACGT" * 50_000
DIGEST = hashlib.sha256(BODY).hexdigest()


class Handler(BaseHTTPRequestHandler):
    """Answers with the server's next reply: a status, or "drop" for half a body."""

    def do_GET(self):
        reply = self.server.replies.pop(0)
        self.send_response(200 if reply == "drop" else reply)
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write(BODY if reply == 200 else BODY[: 100_000 * (reply == "drop")])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(download, "FIRST_WAIT_SECONDS", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/genome.fa"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(("replies", "sha256"), [([200], DIGEST), (["drop", 503, 200], None)])
def test_the_file_arrives_whole(server, tmp_path, replies, sha256):
    server.replies = list(replies)
    download.main(tmp_path / "genome.fa", url=server.url, sha256=sha256)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [BODY]


@pytest.mark.parametrize(
    ("replies", "sha256", "cause"),
    [
        ([404], None, "404"),
        (["drop"] * download.ATTEMPTS, None, "Connection broken"),
        ([200] * download.ATTEMPTS, "0" * 64, DIGEST),
    ],
)
def test_a_failure_names_the_url_and_leaves_nothing(server, tmp_path, replies, sha256, cause):
    server.replies = list(replies)
    with pytest.raises(InputError, match=f"{server.url}.*{cause}.*datasets:"):
        download.main(tmp_path / "genome.fa", url=server.url, sha256=sha256)
    assert not server.replies
    assert not list(tmp_path.iterdir())
