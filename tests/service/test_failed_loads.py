"""A load that runs out of memory or disk, under real limits on the service's processes."""

import random
import shutil
from contextlib import contextmanager

import psutil
import pytest

from keyword_model import write_keyword_model
from running import eventually, serving

pytestmark = pytest.mark.skipif(not psutil.LINUX, reason="limits a running process")


def publish(path, act, padding=""):
    return write_keyword_model(path, {"yes": act, "no": "negate"}, provenance={"padding": padding})


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return publish(tmp_path_factory.mktemp("large") / "large.dialact", "large", " " * 80_000_000)


@contextmanager
def limited(process, kind, limit):
    usual = process.rlimit(kind)
    process.rlimit(kind, (limit, usual[1]))
    yield
    process.rlimit(kind, usual)


def short_of_memory(process):
    return limited(process, psutil.RLIMIT_AS, process.memory_info().vms + 20_000_000)


def reasons(service):
    return [event["reason"] for event in service.events() if event["event"] == "reload_failed"]


def test_without_memory_the_old_model_serves_on_under_watch_and_reload(tmp_path, large):
    path = publish(tmp_path / "live.dialact", "old")
    with serving("--model", path, "--watch") as service:
        with short_of_memory(psutil.Process(service.process.pid)):
            shutil.copy(large, path)
            eventually(lambda: reasons(service))
            refusal = service.reload()
            assert service.classify("yes")["act"] == "old"
        assert refusal.status_code == 503
        assert "out of memory" in refusal.json()["error"]["message"]
        assert reasons(service) == ["cannot load the model: out of memory"] * 2
        assert service.total("reloads_total", outcome="failure") == 2
        publish(path, "new")
        eventually(lambda: service.classify("yes")["act"] == "new")


def test_if_one_worker_cannot_load_a_model_none_takes_it(tmp_path, large):
    path = publish(tmp_path / "live.dialact", "old")
    with serving("--model", path, "--workers", 2, "--watch") as service:
        eventually(lambda: min(worker.num_threads() for worker in service.workers()) > 1)
        starts = [event for event in service.events() if event["event"] == "worker_started"]
        with short_of_memory(psutil.Process(starts[1]["worker_pid"])):  # the first one watches
            shutil.copy(large, path)
            assert eventually(lambda: reasons(service))[0].startswith("in worker 1, cannot load")
            assert {service.classify("yes")["act"] for _ in range(20)} == {"old"}
        assert service.total("reloads_total", outcome="failure") == 1
        assert service.total("worker_restarts_total") == 0
        assert service.reload().json()["acts_added"] == ["large"]


def test_watch_tries_again_once_the_temporary_folder_has_room(tmp_path):
    path = publish(tmp_path / "live.dialact", "old")
    with serving("--model", path, "--watch", TMPDIR=str(tmp_path)) as service:
        with limited(psutil.Process(service.process.pid), psutil.RLIMIT_FSIZE, 50_000):
            publish(path, "new", random.Random(0).randbytes(100_000).hex())
            assert str(tmp_path) in eventually(lambda: reasons(service))[0]
        eventually(lambda: service.classify("yes")["act"] == "new")
