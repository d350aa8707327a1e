"""Against a loopback server with Zenodo's layout and defects."""

import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

VIDEO = np.random.default_rng(0).bytes(200_000)
CORPUS = {"alignments/s5/bbaf2n.align": b"0 100 sil\r\n", "s4/bbaf2n.mpg": VIDEO}


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, name = self.server, self.path.removeprefix("/").removesuffix("?download=1")
        if name not in server.files:
            return self.send_error(404)
        wanted = self.headers["Range"]
        start = int(wanted[6:-1]) if wanted and server.resumes else 0
        body = server.files[name][start:]
        if wanted:
            server.sent.append((name, start))
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: server.breaks_after] if wanted else b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        debris = {"__MACOSX/s4/._bbaf2n.mpg": b"x", "s4/Thumbs.db": b"x", "../../escape": b"x"}
        server.files = {
            "alignments.zip": zipped({k: v for k, v in CORPUS.items() if k.endswith("align")}),
            "s4.zip": zipped({"s4/bbaf2n.mpg": VIDEO} | debris),
        }
        server.sent, server.breaks_after, server.resumes = [], None, True
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def download(run_step, server, tmp_path):
    def run(speakers="s04", fails=False):
        conf = f"--url=http://127.0.0.1:{server.server_port} --attempts=1"
        arguments = ["--speakers", speakers, "grid"]
        return run_step("local/download_grid.py", tmp_path, *arguments, fails=fails, download=conf)

    return run


def held(work):
    files = (path for path in (work / "grid").rglob("*") if path.is_file() and path.name != "lock")
    return {str(path.relative_to(work / "grid")): path.read_bytes() for path in files}


def test_only_the_real_files_of_the_chosen_speaker_arrive_once(download, server, tmp_path):
    assert "0.2 MB in 2 file(s)" in download()
    assert held(tmp_path) == CORPUS
    assert not list(tmp_path.rglob("escape"))
    assert "already holds" in download()
    assert server.sent == [("alignments.zip", 0), ("s4.zip", 0)]


@pytest.mark.parametrize("resumes", [True, False])
def test_a_broken_download_continues(download, server, tmp_path, resumes):
    server.breaks_after, server.resumes = 150_000, resumes
    assert "run the command again" in download(fails=True)
    assert not (tmp_path / "grid/s4").exists()
    server.breaks_after = None
    download()
    assert held(tmp_path) == CORPUS
    assert (server.sent[-1][1] > 100_000) == resumes


def test_a_corrupt_file_is_refused_and_fetched_anew(download, server, tmp_path):
    good = server.files["s4.zip"]
    server.files["s4.zip"] = good[:5000] + bytes(10) + good[5010:]
    assert "s4.zip is damaged" in download(fails=True)
    assert not (tmp_path / "grid/s4").exists()
    server.files["s4.zip"] = good
    download()
    assert held(tmp_path) == CORPUS


@pytest.mark.parametrize(("speakers", "message"), [("s21", "except s21"), ("s4 s5", "404")])
def test_absent_speakers_are_refused_before_any_download(download, server, speakers, message):
    assert message in download(speakers, fails=True)
    assert not server.sent
