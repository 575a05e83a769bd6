"""Changing the model of a running service with two workers."""

import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from dialact import Classifier
from keyword_model import write_keyword_model
from running import dialact, eventually, serving


def publish(path, act):
    """Write a model that answers "yes" with `act`, and has that name."""
    return write_keyword_model(path, {"yes": act, "no": "negate"}, name=act)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("swaps") / "models"


@pytest.fixture(scope="module")
def two_workers(folder):
    publish(folder / "live.dialact", "first")
    with serving("--model", "live", "--model-dir", folder, "--workers", 2) as service:
        assert service.reload(rollback=True).status_code == 409
        yield service


@pytest.fixture
def live(folder):
    return publish(folder / "live.dialact", "old")


@pytest.fixture
def service(two_workers, live):
    two_workers.reload(model="live").raise_for_status()
    return two_workers


def acts_of_every_worker(service):
    """Each worker is made to answer, by pausing the other."""
    acts = []
    for paused in service.workers():
        with ExitStack() as stack:
            paused.suspend()
            stack.callback(paused.resume)
            # It may have been in the middle of accepting.
            eventually(lambda paused=paused: paused.status() == "stopped")
            acts.append(service.classify("yes")["act"])
    return acts


def test_after_a_reload_every_worker_has_the_new_model(service, live):
    old = service.classify("yes")["model"]
    publish(live, "new")
    assert service.reload().json() == {
        "old": old,
        "new": {"name": "new", "version": Classifier.load(live).model.version},
        "acts_added": ["new"],
        "acts_removed": ["old"],
    }
    assert acts_of_every_worker(service) == ["new", "new"]


def test_a_failed_reload_changes_nothing_and_the_next_works(service, live):
    failures = service.total("reloads_total", outcome="failure")
    live.write_bytes(live.read_bytes()[:-9])
    assert "cut short" in service.reload().json()["error"]["message"]
    live.unlink()
    assert service.reload().status_code == 422
    assert acts_of_every_worker(service) == ["old", "old"]
    assert service.total("reloads_total", outcome="failure") == failures + 2
    publish(live, "new")
    assert service.reload().json()["new"]["name"] == "new"


def test_a_caller_cannot_name_a_file_outside_the_model_directory(service, folder):
    outside = publish(folder.parent / "outside.dialact", "outside")
    for name in (str(outside), "../outside", "../outside.dialact", "", "\0", "x" * 5000):
        assert service.reload(model=name).status_code == 404
    assert service.reload(model="live", rollback=True).status_code == 422


def test_rollback_outlasts_an_overwritten_file_and_an_idle_reload(service, live):
    publish(live, "new")
    service.reload()
    service.reload()
    live.write_bytes(b"gone")
    assert service.reload(rollback=True).json()["new"]["name"] == "old"
    assert acts_of_every_worker(service) == ["old", "old"]


def test_a_killed_workers_replacement_has_its_model_and_its_counts(service, live):
    publish(live, "survivor")
    service.reload()
    assert acts_of_every_worker(service) == ["survivor", "survivor"]
    publish(live, "unannounced")
    killed = service.workers()
    for worker in killed:
        worker.kill()
    eventually(lambda: len({*service.workers()} - {*killed}) == 2)
    assert acts_of_every_worker(service) == ["survivor", "survivor"]
    assert service.total("turns_total", act="survivor") == 4
    assert service.total("worker_restarts_total") == 2


def test_concurrent_swaps_under_load_fail_no_request_and_mix_no_models(service, folder):
    names = [publish(folder / f"m{number}.dialact", f"m{number}").stem for number in range(12)]
    turns = service.total("turns_total")
    batch = {"turns": [{"text": "yes"}] * 50}
    with ThreadPoolExecutor(4) as pool:
        swaps = [pool.submit(service.reload, model=name) for name in names]
        batches = 0
        while not batches or not all(swap.done() for swap in swaps):
            results = service.post("/classify/batch", json=batch).json()["results"]
            assert {result["act"] for result in results} == {results[-1]["model"]["name"]}
            batches += 1
    # One after another, so that each swap's old model is the last one's new.
    next_of = {s["old"]["name"]: s["new"]["name"] for s in (swap.result().json() for swap in swaps)}
    last = "old"
    for _ in names:
        last = next_of.pop(last)
    assert service.total("turns_total") == turns + 50 * batches
    assert acts_of_every_worker(service) == [last, last]


def test_watch_follows_a_publish_and_leaves_a_rollback_alone(tmp_path):
    path = publish(tmp_path / "watched.dialact", "old")
    with serving("--model", path, "--workers", 2, DIALACT_WATCH="1") as service:
        path.write_bytes(b"half a model")
        eventually(lambda: service.total("reloads_total", outcome="failure"))
        publish(path, "new")
        eventually(lambda: acts_of_every_worker(service) == ["new", "new"])
        service.reload(rollback=True)
        path.chmod(0o600)
        with pytest.raises(TimeoutError):
            eventually(lambda: service.classify("yes")["act"] != "old", seconds=1.5)
        publish(path, "newer")
        eventually(lambda: service.classify("yes")["act"] == "newer")
        assert service.total("reloads_total", outcome="failure") == 1


def test_the_reload_command_finds_the_token_that_the_service_made(tmp_path):
    path = publish(tmp_path / "live.dialact", "old")
    home = {"HOME": str(tmp_path), "XDG_STATE_HOME": str(tmp_path), "DIALACT_ADMIN_TOKEN": ""}
    with serving("--model", path, "--threshold", 1, **home) as service:
        (token_file,) = tmp_path.rglob("token-*")
        assert stat.S_IMODE(token_file.stat().st_mode) == 0o600
        assert service.post("/reload", headers={"authorization": "Bearer"}).status_code == 401
        publish(path, "new")
        assert "acts added: new\n" in dialact("reload", "--url", service.base_url, **home).stdout
        assert not service.classify("yes")["accepted"]  # the threshold outlasts the swap
        assert "-> old " in dialact("reload", "--rollback", "--port", service.port, **home).stdout
        refused = dialact("reload", "absent", "--port", service.port, **home)
        assert refused.returncode == 1
        assert "no such model" in refused.stderr
    assert not token_file.exists()


def test_services_on_one_port_of_two_addresses_have_a_token_each(tmp_path):
    home = {"HOME": str(tmp_path), "XDG_STATE_HOME": str(tmp_path), "DIALACT_ADMIN_TOKEN": ""}
    one, two = (publish(tmp_path / f"{name}.dialact", name) for name in ("one", "two"))
    with (
        serving("--model", one, **home) as first,
        serving("--model", two, host="127.0.0.2", port=first.port, **home) as second,
    ):
        assert dialact("reload", "--url", f"localhost:{first.port}", **home).stdout[:4] == "one "
        assert dialact("reload", "--url", second.base_url, **home).stdout[:4] == "two "
