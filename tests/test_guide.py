import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from running import environment, free_port

GUIDE = (Path(__file__).parents[1] / "docs/guide.md").read_text(encoding="utf-8")
ANSWER = re.compile(r'\{"act":"\w+","acts"')


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE)


@pytest.mark.skipif(not (shutil.which("bash") and shutil.which("curl")), reason="needs bash, curl")
def test_the_guide_goes_from_a_csv_file_round_the_loop_to_a_swapped_model(tmp_path):
    script = "".join(blocks("sh")).replace("8000", str(free_port())) + "wait\n"
    variables = environment(
        PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        XDG_STATE_HOME=str(tmp_path),
        no_proxy="127.0.0.1",
    )
    log = tmp_path / "log"
    with log.open("wb") as file:
        shell = subprocess.Popen(
            ["bash", "-ec", script],
            cwd=tmp_path,
            env=variables,
            stdout=file,
            stderr=file,
            start_new_session=True,
        )
        try:
            status = shell.wait(timeout=300)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    output = log.read_text()

    assert status == 0, output
    results = [
        json.JSONDecoder().raw_decode(output, at.start())[0] for at in ANSWER.finditer(output)
    ]
    assert all(result["accepted"] for result in results), output
    assert [result["parses"][0]["semantics"] for result in results] == [
        'hire(bikes=two)|hire(date=sunday)|hire(time="10:15")',
        "inform(bikes=4)",
        "inform(time=four)",
        'inform(name="priya nair")',
        "fault()",
    ]
    for shown in blocks("text"):
        assert shown.strip() in output
    assert "acts removed: fault" in output
