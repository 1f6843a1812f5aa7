"""examples/assistant.py against a real server, on a scripted model."""

from pathlib import Path

from wakeful import Client

HAIKU = {"title": "Haiku", "intent": "Write a haiku about tea.", "schedule": "tomorrow at 8"}


def test_the_assistant_schedules_a_task_and_is_woken_by_it(wakeful_sqlite):
    # Here, so that collecting the tests does not wait for these.
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    from examples import assistant

    script = iter(
        [
            ToolCallPart("preview_task", HAIKU),
            TextPart("Tomorrow at 8?"),
            ToolCallPart("create_task", HAIKU),
            TextPart("Done."),
            ToolCallPart("create_task", HAIKU),
            TextPart("Steam over green leaves."),
        ]
    )
    heard = []

    def model(messages, info):
        heard.append(messages[-1].parts[-1].content)
        assert "Europe/Berlin" in messages[-1].instructions
        return ModelResponse(parts=[next(script)])

    client = Client(wakeful_sqlite.url, wakeful_sqlite.key)
    agent = assistant.build(client, FunctionModel(model))
    ana = client.as_person("ana", timezone="Europe/Berlin")
    asked = agent.run_sync("A haiku about tea, tomorrow at 8.", deps=ana)
    assert heard[1]["nextRuns"] == ["2027-03-02T07:00:00Z"]
    agent.run_sync("Yes.", deps=ana, message_history=asked.all_messages())
    assert assistant.wake(client, agent, 0) is None

    wakeful_sqlite.advance("2027-03-02T07:00:00Z")
    assert assistant.wake(client, agent, 0) == "Steam over green leaves."
    assert HAIKU["intent"] in heard[4]
    assert heard[5]["code"] == "forbidden", "a run schedules nothing"
    assert [item["text"] for item in ana.iter_inbox()] == ["Steam over green leaves."]
    assert len(Path(assistant.__file__).read_text().splitlines()) < 100
