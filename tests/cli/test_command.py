"""What every subcommand has in common."""

import subprocess
import sys
from importlib.metadata import version

from running import dialact


def test_gives_its_version():
    assert dialact("--version").stdout == f"dialact {version('dialact')}\n"


def test_running_out_of_memory_is_a_message():
    program = (
        "import dialact.cli\n"
        "dialact.cli.app.command('grow')(lambda: bytearray(2**60))\n"
        "dialact.cli.main()"
    )
    run = subprocess.run([sys.executable, "-c", program, "grow"], capture_output=True, text=True)
    assert run.returncode == 1
    assert run.stderr.startswith("dialact: out of memory")
