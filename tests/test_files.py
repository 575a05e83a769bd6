import os
import signal
import stat
import subprocess
import sys

import pytest

from dialact import DialactError
from dialact.files import check_writable, write_file


def test_a_check_leaves_nothing_and_a_write_makes_the_folders(tmp_path):
    path = tmp_path / "new" / ("m" * 255)
    check_writable(path)
    assert not list(tmp_path.iterdir())
    write_file(path, b"model")
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"model"]


@pytest.mark.parametrize("mode", [0o600, 0o444, 0o664])
def test_a_link_is_followed_and_the_mode_is_kept(tmp_path, mode):
    target, link = tmp_path / "v1", tmp_path / "live"
    target.write_bytes(b"old")
    target.chmod(mode)
    link.symlink_to("v1")
    with target.open("rb") as reader:
        write_file(link, b"new")
        assert reader.read() == b"old"
    assert link.is_symlink()
    assert (target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (b"new", mode)


def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        check_writable(pipe)
        write_file(pipe, b"model")
        assert reader.read() == b"model"
    assert pipe.is_fifo()


@pytest.mark.parametrize("name", ["folder", "file/model", "m" * 300, "loop"])
@pytest.mark.parametrize("action", [check_writable, lambda path: write_file(path, b"")])
def test_an_error_names_the_path(tmp_path, name, action):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(DialactError, match=f"cannot write .*{name}: "):
        action(tmp_path / name)


@pytest.mark.parametrize(
    ("mishap", "code", "content"),
    [
        ("os.fsync = lambda _: signal.raise_signal(signal.SIGTERM)", -signal.SIGTERM, b"newer"),
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (2, 2))", 1, b"old"),
    ],
)
def test_an_interrupted_write_leaves_one_whole_file(tmp_path, mishap, code, content):
    (path := tmp_path / "model").write_bytes(b"old")
    program = (
        "import os, pathlib, resource, signal, sys; from dialact.files import write_file\n"
        f"{mishap}\nwrite_file(pathlib.Path(sys.argv[1]), b'newer')"
    )
    run = subprocess.run([sys.executable, "-c", program, path], capture_output=True)
    assert run.returncode == code
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [content]
