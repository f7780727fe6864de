"""Downloads, against a server on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from course_lib import datasets
from course_lib.cli.command import main
from course_lib.datasets import downloads

BODY = b"0 1\n1 2\n" * 100


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        mode = self.server.first.pop(0) if self.server.first else self.server.mode
        if mode == "silent":
            self.server.released.wait(10)
        if mode in {"silent", "dropped"}:
            return
        body = b"<html>Please sign in</html>" if mode == "html" else BODY
        self.send_response({"gone": 404, "busy": 429, "shut": 429, "down": 503}.get(mode, 200))
        if mode in {"busy", "shut"}:
            self.send_header("Retry-After", "7" if mode == "busy" else "3600")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if mode == "cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_DATA", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def waits(monkeypatch):
    """The seconds that each pause would have lasted."""
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    return waits


@pytest.fixture
def server(tmp_path, monkeypatch, cache, waits):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.mode, server.requests, server.released = "good", 0, threading.Event()
        server.first = []  # how it answers before it settles into its mode
        url = f"http://127.0.0.1:{server.server_port}/edges.txt"
        row = f"toy/edges.txt\t{len(BODY)}\t{hashlib.sha256(BODY).hexdigest()}\t{url}"
        (tmp_path / "list.tsv").write_text(f"path\tbytes\tsha256\turl\n{row}\n")
        monkeypatch.setattr(downloads, "DOWNLOAD_LIST", tmp_path / "list.tsv")
        monkeypatch.setenv("COURSE_OFFLINE", "0")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


def test_a_file_is_downloaded_once_and_quietly(server, capfd):
    for _ in range(2):
        assert (downloads.fetch("toy") / "edges.txt").read_bytes() == BODY
    assert server.requests == 1
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("mode", "error"),
    [("html", datasets.DataCorruptError)]
    + [(mode, datasets.DataUnavailableError) for mode in ["cut", "gone", "silent"]],
)
def test_a_bad_download_leaves_nothing(server, cache, monkeypatch, mode, error):
    server.mode = mode
    if mode == "silent":
        monkeypatch.setattr(downloads, "PATIENCE", 0.1)
    with pytest.raises(error, match=r"edges\.txt"):
        downloads.fetch("toy")
    assert not [path for path in cache.rglob("*") if path.is_file()]


@pytest.mark.parametrize("first", [["busy"], ["cut"], ["dropped"], ["down", "busy", "cut", "cut"]])
def test_a_passing_failure_is_tried_again(server, waits, first):
    server.first = list(first)
    assert (downloads.fetch("toy") / "edges.txt").read_bytes() == BODY
    assert server.requests == len(first) + 1
    assert waits.count(7) == first.count("busy")


@pytest.mark.parametrize(
    ("mode", "requests", "cause"),
    [
        ("busy", 4, "429 Too Many Requests"),
        ("shut", 1, "429 Too Many Requests"),
        ("gone", 1, "404 Not Found"),
        ("cut", 3, "the connection kept breaking"),
    ],
)
def test_the_banner_names_a_lasting_failure(server, capsys, mode, requests, cause):
    server.mode = mode
    datasets.real_or_stand_in(lambda: downloads.fetch("toy"), datasets.simulated_friendships)
    assert cause in capsys.readouterr().out
    assert server.requests == requests


def test_a_missing_network_is_not_waited_for(server, waits):
    server.shutdown()
    server.server_close()
    with pytest.raises(datasets.DataUnavailableError, match="cannot be reached"):
        downloads.fetch("toy")
    assert waits == []


def test_offline_asks_no_server(server, monkeypatch):
    monkeypatch.setenv("COURSE_OFFLINE", "1")
    with pytest.raises(datasets.DataUnavailableError, match="graph-course fetch toy"):
        downloads.fetch("toy")
    assert server.requests == 0


def test_a_fetched_folder_serves_a_room_without_a_network(server, tmp_path, monkeypatch):
    main(["fetch", "--to", str(tmp_path / "stick")])
    monkeypatch.setenv("COURSE_OFFLINE", "1")
    monkeypatch.setenv("COURSE_DATA", str(tmp_path / "stick"))
    file = downloads.fetch("toy") / "edges.txt"
    assert file.read_bytes() == BODY
    assert file.stat().st_mode & 0o004


def test_a_stick_is_filled_from_the_data_that_is_already_here(server, tmp_path, monkeypatch):
    downloads.fetch("toy")
    monkeypatch.setenv("COURSE_OFFLINE", "1")
    main(["fetch", "--to", str(tmp_path / "stick")])
    assert (tmp_path / "stick/toy/edges.txt").read_bytes() == BODY


def test_a_stick_that_fills_up_keeps_no_half_file(server, tmp_path, monkeypatch):
    def fill_the_stick(_source, target):
        target.write_bytes(BODY[:10])
        raise OSError("No space left on device")

    downloads.fetch("toy")
    monkeypatch.setattr(downloads.shutil, "copyfile", fill_the_stick)
    with pytest.raises(SystemExit, match="No space"):
        main(["fetch", "--to", str(tmp_path / "stick")])
    assert list((tmp_path / "stick/toy").iterdir()) == []


def test_missing_data_gets_a_stand_in_under_a_banner(cache, capsys):
    data = datasets.real_or_stand_in(datasets.facebook, datasets.simulated_friendships)
    assert (data.name, data.real) == ("simulated friendships", False)
    assert "Stand-in data" in capsys.readouterr().out


def test_a_wrong_hash_is_never_a_reason_for_a_stand_in(cache):
    (cache / "facebook").mkdir(parents=True)
    (cache / "facebook" / "facebook_combined.txt.gz").write_bytes(b"<html>")
    with pytest.raises(datasets.DataCorruptError, match="Delete it"):
        datasets.real_or_stand_in(datasets.facebook, datasets.simulated_friendships)
