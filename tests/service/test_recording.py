"""`serve --record`."""

import fcntl
import json
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import psutil
import pytest

from keyword_model import write_keyword_model
from running import dialact, eventually, serving


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("recording") / "keywords.dialact"
    return write_keyword_model(path, {"yes": "affirm", "no": "negate"})


def records(folder):
    files = sorted(folder.glob("turns-2*.jsonl"))
    return [json.loads(line) for path in files for line in path.read_bytes().splitlines()]


def send(service, name, turns=50):
    """About 50 kB of records."""
    batch = {"turns": [{"text": f"yes {name} {number}" + " " * 700} for number in range(turns)]}
    service.post("/classify/batch", json=batch, headers={"x-request-id": name}).raise_for_status()


def test_every_kind_of_turn_is_kept_as_a_request_that_gives_its_result(tmp_path, model):
    folder, context = tmp_path / "new" / "turns", {"system_act": "hello()", "now": "2027-01-14"}
    with serving("--model", model, "--record", folder) as service:
        answers = [
            service.post("/classify?explain=true", json={"text": "Yes,\n“Señor”!"}),
            service.post("/classify", json={"nbest": ["no", "yes"], "context": context}),
            service.post("/classify?asr=vosk&system_act=bye()", json={"text": "no"}),
            service.post("/classify/batch", json={"turns": [{"text": "no no"}]}),
            service.post("/model/parse", json={"text": "yes yes", "token": "secret"}),
        ]
        service.post("/classify", json={"txt": "refused"})
        service.post("/classify", json={"text": "partial", "final": False}).raise_for_status()
        service.post("/classify?asr=vosk", json={"partial": "partial"}).raise_for_status()
        kept = eventually(lambda: len(found := records(folder)) == len(answers) and found)
        for record, answer in zip(kept, answers, strict=True):
            assert list(record) == ["time", "request_id", "request", "result"]
            assert record["request_id"] == answer.headers["x-request-id"]
            assert service.post("/classify", json=record["request"]).json() == record["result"]
    assert len(records(folder)) == 2 * len(answers)  # the last ones are written at the exit
    assert kept[0]["request"]["text"] == "Yes,\n“Señor”!"
    assert kept[1]["request"]["context"] == context
    assert kept[2]["request"]["context"]["system_act"] == "bye()"
    for moment in kept[2]["time"], kept[2]["request"]["context"]["now"]:
        assert abs(datetime.fromisoformat(moment) - datetime.now(UTC)) < timedelta(minutes=5)
    assert "secret" not in json.dumps(kept)
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}


def test_a_callers_own_values_are_not_kept(tmp_path):
    values = {"food": ["Ottoline", {"value": "P17", "synonyms": ["my landlord"]}]}
    contexts = [{"system_act": "request(food)"}, {"now": "2027-01-14"}]
    turns = [{"text": "thai", "context": each | {"values": values}} for each in contexts]
    with serving("--record", tmp_path) as service:
        service.post("/classify/batch", json={"turns": turns}).raise_for_status()
    kept = [set(record["request"]["context"]) for record in records(tmp_path)]
    assert kept == [{"system_act", "now"}, {"now"}]
    assert "ottoline" not in json.dumps(records(tmp_path)).lower()


def test_workers_write_whole_lines_and_lose_none(tmp_path, model):
    names = [f"batch{number}" for number in range(40)]
    with (
        serving("--model", model, "--record", tmp_path, "--workers", 2) as service,
        ThreadPoolExecutor(4) as pool,
    ):
        list(pool.map(lambda name: send(service, name), names))
    texts = sorted(record["result"]["text"] for record in records(tmp_path))
    assert texts == sorted(f"yes {name} {number}" for name in names for number in range(50))


def test_the_oldest_files_make_room_and_others_are_left_alone(tmp_path, model):
    (tmp_path / "turns-labelled.jsonl").write_text("mine")
    (tmp_path / "turns-20200101000000.jsonl").write_text('{"cut": ')
    with serving("--model", model, "--record", tmp_path, "--record-mb", 1) as service:
        for name in map(str, range(8)):
            send(service, name, turns=200)
            last = f'"yes {name} 199"'.encode()
            eventually(lambda last=last: last in max(tmp_path.glob("turns-2*")).read_bytes())
            assert name != "0" or (tmp_path / "turns-20200101000000.jsonl").stat().st_size == 8
    assert 500_000 < sum(path.stat().st_size for path in tmp_path.glob("turns-2*")) <= 1_000_000
    kept = [int(record["request_id"]) for record in records(tmp_path)]
    assert kept == sorted(kept) and kept[0] > 0
    assert (tmp_path / "turns-labelled.jsonl").read_text() == "mine"


def test_a_disk_that_hangs_fails_no_request_and_drops_are_counted(tmp_path, model):
    with serving("--model", model, "--record", tmp_path, "--record-mb", 1) as service:
        lock = os.open(tmp_path, os.O_RDONLY)
        fcntl.flock(lock, fcntl.LOCK_EX)
        for _ in range(4):
            send(service, "stalled", turns=300)
        assert service.total("dropped_records_total") > 0
        os.close(lock)


@pytest.mark.skipif(not psutil.LINUX, reason="limits a running process")
def test_a_full_disk_fails_no_request_and_leaves_no_half_line(tmp_path, model):
    with serving("--model", model, "--record", tmp_path) as service:
        psutil.Process(service.process.pid).rlimit(psutil.RLIMIT_FSIZE, (20_000, 20_000))
        send(service, "many")
        dropped = eventually(lambda: service.total("dropped_records_total"))
        send(service, "few", turns=1)
        assert "record_failed" in [event["event"] for event in service.events()]
    assert 0 < len(records(tmp_path)) <= 51 - dropped


def test_a_folder_that_cannot_be_written_stops_the_start(model):
    run = dialact("serve", "--model", model, "--port", 0, "--record", model / "turns")
    assert run.returncode == 1
    assert f"cannot record turns in {model}" in run.stderr
