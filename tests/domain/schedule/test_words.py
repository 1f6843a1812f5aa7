import pytest

from wakeful.domain.schedule import describe


@pytest.mark.parametrize(
    ("cron", "words"),
    [
        ("0 8 * * 1-5", "every weekday at 08:00"),
        ("@daily", "every day at 00:00"),
        ("0 9 1-31 * 1", "every day at 09:00"),
        ("30 8,17 * * 0,1,5", "every Monday, Friday and Sunday at 08:30 and 17:30"),
        ("0 8 * jan,jul mon", "every Monday in January and July at 08:00"),
        ("0 9 1,22,L * *", "every month on the 1st, the 22nd and the last day at 09:00"),
        ("0 9 * * 5#2", "every month on the second Friday at 09:00"),
        ("0 9 13 2 *", "every year on the 13th of February at 09:00"),
        ("* * * * *", "every minute on the clock"),
        ("*/15 * * * *", "every 15 minutes on the clock"),
        ("@hourly", "every hour on the clock"),
        ("15 */2 * * *", "every 2 hours on the clock at minute 15"),
        ("*/30 9-17 * * 1-5", "every weekday, every 30 minutes on the clock from 09:00 to 17:30"),
        ("*/50 * * * *", "cron */50 * * * *"),
        ("0 0-23 * * *", "cron 0 0-23 * * *"),
        ("0 9 13 * 5", "cron 0 9 13 * 5"),
        ("0 9 */2 * 1", "cron 0 9 */2 * 1"),
        ("0 9 * * 1,5#2", "cron 0 9 * * 1,5#2"),
    ],
)
def test_cron_in_words(resolved, cron, words):
    assert describe(resolved({"cron": cron}).schedule) == f"{words} Europe/Berlin"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"at": "2027-04-01T08:00"}, "once on 2027-04-01 at 08:00 Europe/Berlin"),
        ({"delay": 90}, "once on 2027-03-10 at 11:01:30 Europe/Berlin"),
        ({"at": "2027-10-31T01:30Z"}, "once on 2027-10-31 at 02:30+01:00 Europe/Berlin"),
        ({"everySeconds": 7200}, "every 2 hours, from 2027-03-10 at 13:00 Europe/Berlin"),
        ({"everySeconds": 86_400}, "every 24 hours, from 2027-03-11 at 11:00 Europe/Berlin"),
        ({"everySeconds": 5400}, "every 90 minutes, from 2027-03-10 at 12:30 Europe/Berlin"),
        ({"everySeconds": 61}, "every 61 seconds, from 2027-03-10 at 11:01:01 Europe/Berlin"),
        (
            {"everySeconds": 60, "endAt": "2027-04-01T08:00"},
            "every minute, from 2027-03-10 at 11:01, until 2027-04-01 at 08:00 Europe/Berlin",
        ),
        (
            {"cron": "0 9 * * *", "startAt": "2027-04-01", "skipDates": ["2027-05-02", "2027-05-01"]},
            "every day at 09:00, from 2027-04-01 at 00:00, except on 2027-05-01 and 2027-05-02 Europe/Berlin",
        ),
    ],
)
def test_other_kinds_and_bounds_in_words(resolved, given, words):
    assert describe(resolved(given).schedule) == words
