import functools
import hashlib
import http.server
import logging
import threading

import pytest

from sentiment import SentimentError
from sentiment.data import public
from tests.files import read, write

CONTENT = b"text,stars\nGood,5\n"


@pytest.fixture
def server(tmp_path, monkeypatch):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("SENTIMENT_DATA_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("SENTIMENT_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        corpus = public.Corpus("Credit", "x/y", {"a.csv": hashlib.sha256(CONTENT).hexdigest()})
        monkeypatch.setitem(public.CORPORA, "tiny", corpus)
        yield server
        server.shutdown()


def test_downloads_once_and_gives_credit(server, tmp_path, caplog):
    caplog.set_level(logging.INFO, "sentiment")
    original = write(tmp_path / "site/x/y/a.csv", CONTENT)
    assert read("tiny").reviews[0].text == "Good"
    original.unlink()
    assert read("tiny").reviews[0].text == "Good"
    assert caplog.text.count("Data: Credit.") == 2


def test_an_altered_download_is_refused_and_not_kept(server, tmp_path):
    write(tmp_path / "site/x/y/a.csv", CONTENT + b"Bad,1\n")
    with pytest.raises(SentimentError, match="wrong checksum"):
        read("tiny")
    assert not list((tmp_path / "cache/tiny").iterdir())


def test_offline_it_says_what_to_put_where(server, tmp_path):
    server.shutdown()
    server.server_close()
    with pytest.raises(SentimentError, match=r"Download a\.csv from http.*/x/y/ into .*tiny"):
        read("tiny")
    write(tmp_path / "cache/tiny/a.csv", CONTENT)
    assert len(read("tiny").reviews) == 1


@pytest.mark.parametrize(
    ("name", "rows"),
    [("hu_liu", 8_204), ("mams", 3_949), ("polarity", 2_000), ("subjectivity", 10_000)],
)
def test_the_published_files_have_the_pinned_checksums(server, tmp_path, real_data, name, rows):
    corpus = public.CORPORA[name]
    for file in corpus.files:
        (original,) = (real_data / "public").rglob(file)
        write(tmp_path / "site" / corpus.folder / file, original.read_bytes())
    assert read(name).account.read == rows
