import json
import subprocess
import sys

import pytest

from wakeful.version import VERSION


def test_the_package_is_the_command():
    ended = subprocess.run([sys.executable, "-m", "wakeful", "--version"], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (0, f"wakeful {VERSION}\n")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "serve"),
        (["add", "in 1 hour"], "usage: wakeful add"),
        (["serve", "--clock", "noon"], "--clock: "),
        (["serve", "--port", "-1"], "--port: "),
    ],
)
def test_bad_arguments_are_named(unconnected, monkeypatch, words, said):
    monkeypatch.setattr("wakeful.local.logs.log_to_stderr", lambda: None)
    ended = unconnected(*words)
    assert (ended.code, ended.out) == (2, "")
    assert said in ended.err


def test_bad_arguments_are_refused_in_json_too(unconnected):
    ended = unconnected("add", "in 1 hour", "--json")
    assert (ended.code, json.loads(ended.out)["code"]) == (2, "invalid")
    assert "WHAT" in json.loads(ended.out)["error"]
