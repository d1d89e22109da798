import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from leafboard_datasets import load
from leafboard_datasets.builtin.catalogue import DOWNLOADS


@pytest.fixture
def served(spectra, save, monkeypatch):
    """The file that `myrtle-rust` now names, on a loopback server."""
    path = save(spectra.rename(columns={"label": "Type"}))
    handler = partial(SimpleHTTPRequestHandler, directory=path.parent)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/{path.name}"
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        local = replace(DOWNLOADS["myrtle-rust"], url=url, sha256=digest)
        monkeypatch.setitem(DOWNLOADS, "myrtle-rust", local)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield path
        server.shutdown()


def test_a_download_is_kept_and_a_damaged_copy_replaced(served, spectra, cache):
    dataset = load("myrtle-rust")
    assert (dataset.name, dataset.fingerprint) == ("myrtle-rust", load(spectra).fingerprint)
    (cache / "downloads" / "myrtle-rust.csv").write_text("damaged")
    assert load("myrtle-rust").fingerprint == dataset.fingerprint
    served.unlink()
    assert load("myrtle-rust").fingerprint == dataset.fingerprint


def test_a_failed_download_leaves_nothing_behind(served, cache, refusal):
    served.write_text("changed")
    assert "its checksum is wrong" in refusal("myrtle-rust")
    served.unlink()
    assert f"as {cache / 'downloads' / 'myrtle-rust.csv'}" in refusal("myrtle-rust")
    assert not list((cache / "downloads").iterdir())


def test_the_checksum_is_that_of_the_authors_file(shared):
    data = (shared / "user-files" / "myrtle_rust_original.csv").read_bytes()
    assert hashlib.sha256(data).hexdigest() == DOWNLOADS["myrtle-rust"].sha256
