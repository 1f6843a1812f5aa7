import pytest

CLEAN = """\
settings:
  minIntervalSeconds: 60
  opsNotifier: ops
  permissions: {outbound: never, connectors: {My_Tool: never}}
targets:
  default: &hook
    kind: webhook
    url: https://agent.example/wake
    leaseSeconds: 120
  eu.west:
    <<: *hook
    minTier: admin
notifiers:
  ops: {kind: apprise, url: !env OPS_URL}
prechecks:
  news: {kind: watch, allow: [https://news.example/]}
templates:
  pulse:
    title: Pulse
    intent: Grüße
    schedule: {kind: interval, everySeconds: 60, startAt: 2027-04-01T08:00:00}
    dedicatedRoom: no
    metadata: {Kind: 08:30}
connections:
  crm: {url: https://crm.example/mcp, headers: {X-Key: s3cret}}
skills:
  style:
    text: |
      Be brief.
      Keep ${THIS}.
people:
  1001: {name: Ana, tier: admin, notifier: ops, aliases: [ana]}
"""


def recased(text):
    for word in (
        "targets:",
        "kind: webhook",
        "leaseSeconds",
        "outbound: never",
        "tier: admin",
        "dedicatedRoom: no",
    ):
        text = text.replace(word, word.upper())
    return text.replace("minIntervalSeconds", "min_interval_seconds").replace("opsNotifier", "Ops-Notifier")


@pytest.fixture
def apply(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("OPS_URL", "json://ops.example/s3cret")
    monkeypatch.chdir(tmp_path)

    def apply(content, *flags):
        (tmp_path / "w.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return cli("apply", "w.yaml", *flags)

    return apply


def results(ended):
    assert ended.code == 0, ended
    return [line.split()[2] for line in ended.out.split("\n\n")[0].splitlines()[1:]]


def stored(server):
    return server.host("GET", "/v1/export")["records"]


def test_every_kind_is_applied(wakeful_sqlite, apply):
    wakeful = wakeful_sqlite
    assert "whsec_" not in apply(CLEAN, "--dry-run").out
    assert stored(wakeful) == []
    ended = apply(CLEAN)
    assert sorted(results(ended)) == ["changed"] + ["created"] * 8
    assert ended.out.count("whsec_") == 2
    assert wakeful.host("GET", "/v1/targets/eu.west")["leaseSeconds"] == 120
    assert wakeful.host("GET", "/v1/skills/style")["text"] == "Be brief.\nKeep ${THIS}.\n"
    assert wakeful.host("GET", "/v1/people/ana")["id"] == "1001"
    assert wakeful.host("GET", "/v1/settings")["permissions"]["connectors"] == {"My_Tool": "never"}
    template = wakeful.host("GET", "/v1/templates/pulse")
    assert (template["dedicatedRoom"], template["metadata"]) == ("no", {"Kind": "08:30"})
    assert results(apply("targets:\n- name: default\n  paused: yes\n")) == ["changed"]


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(CLEAN.encode("utf-8-sig"), id="BOM"),
        pytest.param(CLEAN.encode("utf-16"), id="UTF-16"),
        pytest.param(CLEAN.replace("\n", "\r\n"), id="CRLF"),
        pytest.param("\n \n" + CLEAN.replace("\nt", "\n\n\nt") + "\n\n", id="blank lines"),
        pytest.param(recased(CLEAN), id="letter case"),
    ],
)
def test_a_file_as_people_save_it_means_the_same(apply, saved):
    apply(CLEAN)
    again = apply(saved)
    assert results(again) == ["unchanged"] * 9
    assert "whsec_" not in again.out


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("minTier: admin", "minTeir: admin", "line 12: targets.eu.west.minTeir: is not a known field"),
        ("leaseSeconds: 120", "Lease_Seconds: 0", "line 9: targets.default.leaseSeconds: "),
        ("leaseSeconds: 120", "KIND: pull", "line 9: targets.default.kind: is given twice"),
        ("leaseSeconds: 120", "kind: pull", "line 9: targets.default.kind: is given twice"),
        ("    url: https://agent.example/wake\n", "", "line 6: targets.default.url: is required"),
        ("skills:", "skils:", "line 26: skils: is not a known field. Did you mean 'skills'?"),
        ("opsNotifier: ops", "opsNotifier: nobody", "line 3: settings.opsNotifier: "),
        ("minIntervalSeconds: 60", "minIntervalSeconds: 90", "line 21: templates.pulse.schedule"),
        ("[ana]}", "[ana]}\n  bo: {aliases: [ana]}", "line 33: people.bo.aliases: "),
        ("OPS_URL", "UNSET_URL", "line 14: the environment variable UNSET_URL is not set"),
        ("    minTier", "\tminTier", "line 12: not YAML"),
        ("s3cret}}", "s3cret}", "line 26: not YAML"),
        ("Grüße", "Gr\udcfc\udcdfe", "line 20: invalid start byte. Save the file as UTF-8"),
        ("  news: {kind", "  kind: watch\n  news: {kind", "line 16: prechecks.kind: expected a name"),
        ("title: Pulse", "title: */5 * * * *", "but found '/'. Put text that starts with a sign"),
        ("intent: Grüße", "intent: Say: hello", "not allowed here. Put text that starts with a sign"),
        (
            "aliases: [ana]",
            "aliases: [555]",
            "line 32: people.1001.aliases.0: should be a valid string, not 555. Put it in quotes.",
        ),
        ("  opsNotifier", "\xa0\xa0opsNotifier", "Line 3 has a no-break space"),
        ("{Kind: 08:30}", "&self {a: *self}", "holds itself"),
        pytest.param(CLEAN, "", "line 1: expected sections", id="empty"),
    ],
)
def test_a_bad_file_changes_nothing_and_its_line_is_named(apply, wakeful_sqlite, old, new, said):
    ended = apply(CLEAN.replace(old, new).encode(errors="surrogateescape"))
    assert ended.code in (1, 2)
    assert said in ended.err
    assert "s3cret" not in ended.err
    assert stored(wakeful_sqlite) == []
