import io
import json
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from msgspec.structs import replace

from dialact import DataError, Item
from dialact_training.data.corpora import CORPORA, load_data
from dialact_training.data.corpora.fetch import fetch

HYPOTHESES = {"asr-hyps": [{"asr-hyp": "any", "score": -0.1}]}
LOG = {
    "output": {"dialog-acts": [{"act": "request", "slots": [["slot", "area"]]}]},
    "input": {
        "live": HYPOTHESES,
        "batch": HYPOTHESES | {"cnet": [{"arcs": [{"word": "any", "score": -0.1}]}]},
    },
}
SEMANTICS = {
    "cam": "inform(=dontcare)",
    "json": [{"act": "inform", "slots": [["this", "dontcare"]]}],
}
FILES = {
    "top/scripts/config/dstc2_train.flist": "batch/call\n",
    "top/scripts/config/ontology_dstc2.json": json.dumps({"informable": {"area": ["north"]}}),
    "top/data/batch/call/log.json": json.dumps({"turns": [LOG]}),
    "top/data/batch/call/label.json": json.dumps(
        {"turns": [{"transcription": "any", "semantics": SEMANTICS}]}
    ),
}
TINY = replace(CORPORA["dstc2"], counts={"train": 1})


@pytest.fixture(autouse=True)
def archives(tmp_path, monkeypatch):
    monkeypatch.setenv("DIALACT_DATA_DIR", str(tmp_path / "cache"))
    (folder := tmp_path / "archives").mkdir()
    with tarfile.open(folder / "calls.tar.gz", "w:gz") as archive:
        for name, text in FILES.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return folder


@pytest.fixture
def site(archives, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=archives)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_corpus_is_downloaded_and_converted(site):
    fetch(replace(TINY, urls=(f"{site}/calls.tar.gz",)))
    [example] = TINY.load("train")
    assert (example.act, example.group) == ("inform", "batch/call")
    assert example.items == (Item("inform", None, "dontcare"),)
    assert example.turn.context.system_act == (Item("request", "area"),)
    assert TINY.ontology() == {"area": {"north": ()}}


def test_a_failed_download_says_what_to_do(site):
    with pytest.raises(DataError, match=r"(?s)404.*--from"):
        fetch(replace(TINY, urls=(f"{site}/gone.tar.gz",)))


def test_an_unpacked_copy_is_read(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    fetch(TINY, tmp_path / "top")
    assert len(TINY.load("train", "live")) == 1


def test_a_wrong_count_is_refused_and_the_old_copy_stays(archives):
    fetch(TINY, archives)
    with pytest.raises(DataError, match="should have 11677 train turns, but has 1"):
        fetch(CORPORA["dstc2"], archives)
    assert len(TINY.load("train")) == 1


def test_a_cut_archive_is_refused(archives):
    path = archives / "calls.tar.gz"
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(DataError, match="cannot read"):
        fetch(TINY, archives)


@pytest.mark.parametrize(
    ("data", "advice"), [("dstc2", "dialact fetch dstc2"), ("dstc2:tset", "train, dev, test")]
)
def test_a_missing_part_says_what_to_do(data, advice):
    with pytest.raises(DataError, match=advice):
        load_data(data, "test")
