import subprocess
import sys
from pathlib import Path

from examples import demo
from tests.support.server import Caller

DEMO = Path(__file__).parents[2] / "examples" / "demo.py"


def test_the_demo_fires_its_tasks_shows_the_inbox_and_exits(tmp_path):
    done = subprocess.run([sys.executable, DEMO], cwd=tmp_path, capture_output=True, text=True, timeout=200)

    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("the agent is woken") == 3
    assert f"{DEMO.name} --console" in done.stdout
    inbox = done.stdout.split("Ana's inbox:\n")[1].split("\n\n")[0]
    assert [" ".join(line.split()) for line in inbox.splitlines()] == [
        "Fri 12 Mar 07:34 EST Tea Your tea is ready.",
        "Fri 12 Mar 08:00 EST Tickets 7 tickets are open.",
        "Sat 13 Mar 08:00 EST Tickets 5 tickets are open.",
        "Sun 14 Mar 08:00 EDT Tickets 3 tickets are open.",
        "Sun 14 Mar 17:00 EDT Call Call Grandma.",
    ]


def test_with_console_the_demo_serves_anas_tasks_at_the_link_that_it_prints(monkeypatch, capsys):
    seen = []

    def look_and_press_ctrl_c():
        url, token = capsys.readouterr().out.split()[-1].split("/#token=")
        ana = Caller(url, token)
        seen.extend(task["title"] for task in ana.host("GET", "/console/api/tasks")["tasks"])
        ana.close()
        raise KeyboardInterrupt

    monkeypatch.setattr(demo, "wait_for_ctrl_c", look_and_press_ctrl_c)
    monkeypatch.setattr(sys, "argv", ["demo.py", "--console"])
    demo.main()

    assert seen == ["Tickets"]
