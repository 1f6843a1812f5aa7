"""Schedules through the real tools. The server's clock stands at 06:00 UTC on Monday, 1 March 2027."""

import random

TASK = {"title": "Tickets", "intent": "Summarise my open tickets."}
ZONES = ["UTC", "Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Santiago", "Japan"]
ELSEWHERE = {"Wakeful-Timezone": "Asia/Kathmandu"}
RULES = [
    "FREQ=DAILY",
    "FREQ=DAILY;BYDAY=MO,TU,WE,TH,FR;BYHOUR=9,17;BYMINUTE=0,30;BYSETPOS=1,4",
    "FREQ=WEEKLY",
    "FREQ=WEEKLY;BYDAY=SU,TH;BYHOUR=2,14",
    "FREQ=WEEKLY;BYDAY=SU,TH;WKST=SU",
    "FREQ=WEEKLY;BYDAY=FR;BYMONTH=3,9",
    "FREQ=MONTHLY",
    "FREQ=MONTHLY;BYDAY=-1FR,2MO",
    "FREQ=MONTHLY;BYMONTHDAY=1,-1",
    "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1,2",
    "FREQ=YEARLY",
    "FREQ=YEARLY;BYMONTH=5,11;BYDAY=4TH",
    "FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO",
]
CRON_FIELDS = [
    ["0", "30", "5,35", "*/15", "*/20", "*/25"],
    ["2", "0", "9,17", "*", "*/2", "9-17", "22-23"],
    ["*", "*", "*", "1", "15,L", "31"],
    ["*", "*", "*", "3,10"],
    ["*", "*", "*", "1-5", "0,6", "5#2", "1#1,1#3"],
]


def a_schedule(chance):
    def moment(months):
        day = chance.choice(["03-14", "03-28", "04-04", f"0{chance.randint(4, 9)}-1{chance.randint(0, 9)}"])
        return f"{months}-{day}T{chance.choice(['02:30', '00:00', '09:15:20', '01:45Z', '17:00'])}"

    schedule = chance.choice(
        [
            {"at": moment(2027)},
            {"delay": chance.randint(1, 10**7)},
            {"everySeconds": chance.choice([300, 3600, 5400, 86_400, chance.randint(300, 10**6)])},
            *[{"cron": " ".join(map(chance.choice, CRON_FIELDS))}] * 3,
            *[{"rrule": f"{chance.choice(RULES)};{chance.choice(['', 'INTERVAL=2', 'INTERVAL=3;COUNT=7'])}"}]
            * 4,
        ]
    )
    if not schedule.keys() & {"at", "delay"}:
        bounds = {
            "startAt": moment(chance.choice([2026, 2027])),
            "endAt": moment(2029),
            "skipDates": ["2027-03-02", "2027-04-04"],
            "skipHolidays": chance.choice(["US", "DE-BY"]),
        }
        schedule |= {name: value for name, value in bounds.items() if chance.random() < 0.35}
    return schedule | {"timezone": chance.choice(ZONES)}


def preview(wakeful, schedule):
    return wakeful.try_tool("preview_task", headers=ELSEWHERE, **TASK, schedule=schedule, count=10)


def test_a_tasks_spec_and_its_words_give_its_slots_again(wakeful_sqlite):
    chance, wakeful, understood = random.Random(0), wakeful_sqlite, 0
    for number in range(30):
        schedule, who = a_schedule(chance), f"person-{number}"
        expected = preview(wakeful, schedule)
        if expected.status != 200:
            assert "no future slot" in expected.json["error"], schedule
            continue
        task_id = wakeful.tool("create_task", who, **TASK, schedule=schedule)["taskId"]
        task = wakeful.tool("get_task", who, taskId=task_id)

        twin_id = wakeful.tool("create_task", f"{who}-twin", ELSEWHERE, **task["spec"])["taskId"]
        twin = wakeful.tool("get_task", f"{who}-twin", taskId=twin_id)
        assert (twin["spec"], twin["schedule"]) == (task["spec"], task["schedule"]), schedule
        assert preview(wakeful, task["spec"]["schedule"]).json["nextRuns"] == expected.json["nextRuns"]

        said = preview(wakeful, {"kind": "phrase", "text": task["schedule"]})
        if task["schedule"].startswith(("cron ", "rrule ")):
            assert (said.status, "Use kind" in said.json["error"]) == (400, True)
        else:
            assert said.json.get("nextRuns") == expected.json["nextRuns"], (task["schedule"], said.json)
            understood += 1
    assert understood > 15


def test_a_phrase_stored_as_a_rule_fires_and_skips_its_holiday(wakeful):
    schedule = {"text": "jeden zweiten Freitag um 9 ab 12. März", "skipHolidays": "DE", "timezone": "UTC"}
    task_id = wakeful.tool("create_task", **TASK, schedule=schedule)["taskId"]

    wakeful.advance("2027-03-12T09:00:00Z", jump=True)

    task = wakeful.tool("get_task", taskId=task_id)
    assert (task["fireCount"], task["nextRunAt"]) == (1, "2027-04-09T09:00:00Z")


def test_a_manual_task_stays_active_without_a_slot(wakeful_sqlite):
    task_id = wakeful_sqlite.tool("create_task", **TASK, schedule={"kind": "manual"})["taskId"]

    wakeful_sqlite.advance(seconds=86_400)

    task = wakeful_sqlite.tool("get_task", taskId=task_id)
    assert (task["status"], task["nextRunAt"], task["schedule"]) == ("active", None, "on demand")
    assert task["spec"]["schedule"]["kind"] == "manual"
