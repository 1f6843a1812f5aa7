import subprocess
import sys

import pytest

from wakeful.version import VERSION


@pytest.mark.parametrize(
    ("arguments", "code", "text"),
    [
        (["--version"], 0, f"wakeful {VERSION}"),
        ([], 2, "serve"),
        (["serve", "--clock", "noon"], 2, "--clock: "),
        (["serve", "--port", "-1"], 2, "--port: "),
    ],
)
def test_the_command_answers_without_a_traceback(tmp_path, monkeypatch, arguments, code, text):
    monkeypatch.setenv("WAKEFUL_DATA", str(tmp_path))
    ended = subprocess.run([sys.executable, "-m", "wakeful", *arguments], capture_output=True, text=True)
    assert ended.returncode == code
    assert text in ended.stdout + ended.stderr
    assert "Traceback" not in ended.stderr
