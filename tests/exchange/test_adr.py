from pathlib import Path

import pytest

from memvault.exchange.adr.records import read_record
from memvault.index.filter import EVERYTHING


@pytest.mark.parametrize(
    ("text", "replaces", "replaced_by"),
    [
        ("## Status\nSuperseded by [ADR043](ADR043-access.md)\n## Context\nSupersedes ADR-1", (), ("adr043-access",)),
        ("- **Status:** Accepted (superseded by ADR 7 on 2026-01-02)", (), ("7",)),
        ("**Status**: accepted, now superseded by 0012", (), ("12",)),
        ("> **Superseded by [ADR 0032](./0032-layout.md).** Kept for history.", (), ("0032-layout",)),
        ("---\nstatus: accepted\nsupersedes: [3, 4]\nsuperseded_by:\n---", ("3", "4"), ()),
        ("Status: Supersedes ADR-2 and ADR-3; superseded by [[0009 Queues]]", ("2", "3"), ("0009 queues",)),
        ("## Status\nAccepted. We replaced 3 servers with it.", (), ()),
        ("Status: points 2 and 4 superseded by ADR 15", (), ()),
        ("Status: Accepted. Supersedes points 2 and 4 of ADR 13", (), ()),
        ("Status: Superseded in part by ADR-4", (), ()),
        ("Status: accepted\n\nSuperseded by: none", (), ()),
        ("状态：已接受，取代 ADR-3", ("3",), ()),
        ("状态：部分被 ADR-5 取代", (), ()),
    ],
)
def test_who_replaces_whom(text, replaces, replaced_by):
    status = read_record(Path("adr/0001-x.md"), text).status
    assert (status.replaces, status.replaced_by, status.state == "replaced") == (
        replaces,
        replaced_by,
        bool(replaced_by),
    )


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("| Status | Date | Author |\n|-|-|-|\n| Rejected | 2025-01-19 | Dana |\n\n## Decision\nKafka.", "rejected"),
        ("# T\n| Date | Status |\n|-|-|\n| 2025-01-19 | Deprecated |\n| 2024-01-05 | Accepted |", "retired"),
        ("# T\n| Key | Value |\n|-|-|\n| **Status** | ❌ Rejected |", "rejected"),
        ("# T\n## Status\nThis decision has been superseded by [ADR 3](003-json.md).", "replaced"),
        ("# T\n## Status\nThis proposal was rejected.", "rejected"),
        ("# T\n## Status\n2024-01-05 Accepted\n\n2025-02-01 Deprecated", "retired"),
        ("# T\n## Status\n- Accepted on 2025-03-01\n- Rejected on 2024-01-05", "accepted"),
        ("# T\n## Status\nAccepted (2024), now deprecated", "retired"),
        ("# T\n## Status\nRejected, later accepted", "accepted"),
        ("# T\n## Status\nProposed → Accepted", "accepted"),
        ("# T\n## Status\nDeprecated (accepted in 2020)", "retired"),
        ("# T\n## Status\n~~Accepted~~ Withdrawn", "rejected"),
        ("# T\n## Status\n- [ ] Proposed\n- [x] Accepted\n- [ ] Deprecated", "accepted"),
        ("# T\nStatus: Proposed | **Accepted** | Deprecated | Superseded", "accepted"),
        ("# T\n## Status\nProposed | Accepted | Deprecated | Superseded", ""),
        ("# T\n**Date:** 2024-01-05 | **Status:** Rejected", "rejected"),
        ("# T\n## Status: Rejected\n## Context\nx", "rejected"),
        ("# T\n## Status\nDate: 2024-01-05\nStatus: Rejected", "rejected"),
        ("# T (deprecated)\nx", "retired"),
        ("# T\n## Status\nAccepted\n## Update\nThis decision has been superseded by ADR 005, for speed.", "replaced"),
        ("# 用 MySQL\n## 狀態\n已廢棄", "retired"),
        ("# T\n**状态**: 已废弃（根因消除）", "retired"),
        ("# T\n- 狀態：已否決", "rejected"),
        ("# T\n## 狀態\n已被取代", "replaced"),
        ("# T\n## 狀態\n已接受。取代\n舊的計畫。", "accepted"),
        ("# T\n## Decision\nWrite it like this:\n```yaml\nstatus: deprecated\n```", ""),
        ("# T\n## Decision\n- Like this:\n  ```yaml\n  status: deprecated\n  ```", ""),
        ("# T\n## Decision\n```md\n## Status\nRejected\n```\n## Status\nAccepted", "accepted"),
        ("# T\n## Options\n### Kafka\nStatus: rejected\n## Decision\nRabbit.", ""),
        ("# T\n## Options\n| Option | Status |\n|-|-|\n| Kafka | Rejected |", ""),
        ("# T\n## Status\nAccepted. Rejected options are listed below.", "accepted"),
        ("# T\n## Status\nAccepted\n## Notes\nThis decision is superseded if we leave AWS.", "accepted"),
        ("# T\n## Status\nAccepted\n## Notes\n**These ranges have been superseded by [9](9-ip.md).**", "accepted"),
        ("# T\n## Status\nAccepted\n## Options\nKafka was one. The proposal was rejected.", "accepted"),
        ("# T\nStatus: Accepted, superseded by ADR-4 (in part)", "accepted"),
    ],
)
def test_the_state_however_it_is_worded(text, state):
    assert read_record(Path("adr/0001-x.md"), text).status.state == state


def test_a_subfolder_gives_its_state_to_a_record_without_one():
    assert read_record(Path("adr/rejected/0001-x.md"), "# Kafka").status.state == "rejected"


def test_outside_a_folder_of_records_it_takes_a_number_a_status_and_a_decision():
    text = "# Queues\nStatus: accepted\n## Decision\nKafka."
    assert read_record(Path("docs/0004-queues.md"), text).stated == "accepted"
    assert read_record(Path("docs/2026-01-04-queues.md"), text) is None
    assert read_record(Path("docs/01-intro.md"), "Status: draft") is None


def by_number(project):
    return {int(memory.extra["adr_number"]): memory for memory in project.memories(EVERYTHING)}


def test_records_keep_their_authors_and_dates(project, write, person, checkout):
    write({"old/0001-a.md": "# First\n\nStatus: Accepted\n\nA text that git can follow."})
    person.git(checkout, "add", ".")
    person.git(checkout, "commit", "-qm", "Decide", "--author=Ann <ann@example.com>", "--date=2020-02-03T12:00:00Z")
    person.git(checkout, "mv", "old", "adr")
    table = "| Status | Date | Author(s) |\n|-|-|-|\n| Accepted | 2025-01-19 | [@dana](https://example.com/dana) |"
    write(
        {
            "adr/0002-use-kafka.md": table,
            "adr/0003-c.md": "---\ndecision-makers: [Ann, Bob]\ndate: 2024-05-06\n---\n# Third",
            "adr/0004-d.md": "# 第四\n\n- 决策者：小李\n- 日期：2024-07-08（周一）",
        },
        track=True,
    )
    project.exchange.import_("adr")
    assert {number: (memory.title, memory.author, memory.date) for number, memory in by_number(project).items()} == {
        1: ("First", "Ann", "2020-02-03"),
        2: ("0002 use kafka", "@dana", "2025-01-19"),
        3: ("Third", "Ann, Bob", "2024-05-06"),
        4: ("第四", "小李", "2024-07-08"),
    }


def test_records_keep_their_links_and_pictures(project, write, checkout):
    lines = [
        "See [the *second*](./0002-b%20c.md#why), [by name][two], [code](../../README.md#L1) and [web](https://x.test).",
        '![Plan](img/plan.png?raw=true) <img alt="Again" src="img/plan.png" width="9"> ![Mine](img/untracked.png)',
        "`[not](0002-b%20c.md)` [gone](0009-gone.md) ![Out](../../../secret.png)",
        "| a |\n|-|\n| [2](0002-b%20c.md) |",
        "```\n[not](0002-b%20c.md)\n```",
        "[two]: 0002-b%20c.md",
    ]
    files = {"0001-a.md": "# A\n\n" + "\n\n".join(lines), "0002-b c.md": "# B\n\nSecond.", "img/plan.png": "PNG"}
    write({f"docs/adr/{name}": text for name, text in files.items()}, track=True)
    write({"docs/adr/img/untracked.png": "mine", "../secret.png": "secret"})
    report = project.exchange.import_("docs/adr")
    first, second = by_number(project)[1], by_number(project)[2].id
    vault = project.store.vaults["team"]
    [picture] = vault.git.run("ls-files", "memories/pictures").split()
    assert (vault.path / picture).read_text() == "PNG"
    copy = picture.replace("memories", "..")
    assert first.body.split("\n\n") == [
        f"See [[{second}#why|the *second*]], [[{second}|by name]], [code](/README.md#L1) and [web](https://x.test).",
        f"![Plan]({copy}) ![Again]({copy}) ![Mine](img/untracked.png)",
        lines[2],
        f"| a |\n|-|\n| 2 [[{second}]] |",
        *lines[4:],
    ]
    assert report.left_out == [("img/untracked.png", "not Markdown")]
    assert project.exchange.import_("docs/adr/0001-a.md").count("unchanged") == 1

    (checkout / "docs/adr/0002-b c.md").rename(checkout / "docs/adr/0002-new.md")
    write(
        {"docs/adr/0001-a.md": files["0001-a.md"].replace("b%20c", "new"), "docs/adr/0002-new.md": "# B\n\nSecond."},
        track=True,
    )
    project.exchange.import_("docs/adr")
    assert f"[[{second}|by name]]" in project.get(first.id).body
    assert project.exchange.import_("docs/adr").count("unchanged") == 2


BADGE = "https://img.shields.io/badge"


@pytest.mark.parametrize(
    ("text", "state"),
    [
        (f"\n![status]({BADGE}/status-deprecated-red)", "retired"),
        (f"\n![ci]({BADGE}/ci-pending-red) [![s]({BADGE}/Status-Rejected-red.svg?style=flat)](x)", "rejected"),
        (f" ![s]({BADGE}/status-deprecated-red)", "retired"),
        (f"\n**Status:** ![s]({BADGE}/superseded_by_ADR--5-red)", "replaced"),
        (f"\n## Status\n![s][s]\n\n[s]: {BADGE}/%E7%8A%B6%E6%80%81-%E5%B7%B2%E5%BA%9F%E5%BC%83-red", "retired"),
        ("\n| Key | Value |\n|-|-|\n| Status | ![s](https://badgen.net/badge/status/rejected/red) |", "rejected"),
        ('\n<p><img src="https://img.shields.io/static/v1?label=status&amp;message=draft"></p>', "proposed"),
        ("\n![Status: Deprecated](status.svg)", "retired"),
        (f"\n![python2]({BADGE}/python2-deprecated-red)", ""),
        ("\n![Rejected](diagram.png)", ""),
        (f"\n```\n![status]({BADGE}/status-deprecated-red)\n```", ""),
    ],
)
def test_a_status_in_a_badge(text, state):
    assert read_record(Path("adr/0001-x.md"), f"# Use Flash{text}").status.state == state
