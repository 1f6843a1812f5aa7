import threading

from wakeful.local import turns


def test_a_wake_that_waits_lets_another_compute_and_then_has_its_turn_again():
    seen = []

    def other():
        with turns.in_turn():
            seen.append(turns._this.has_turn)

    with turns.in_turn():
        with turns.waiting(), turns.waiting():
            (thread := threading.Thread(target=other)).start()
            thread.join()
        seen.append(turns._this.has_turn)
    assert seen == [True, True]
    assert not turns._turn.locked()


def test_a_wake_that_keeps_its_turn_holds_up_no_other(monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE_SECONDS", 0.001)
    done = threading.Event()

    def other():
        with turns.in_turn():
            done.set()

    with turns.in_turn():
        threading.Thread(target=other).start()
        assert done.wait(30)
