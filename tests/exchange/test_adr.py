from pathlib import Path

import pytest

from memvault.exchange.adr import read_record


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
    record = read_record(Path("adr/0001-x.md"), text)
    assert (record.replaces, record.replaced_by, record.is_replaced) == (replaces, replaced_by, bool(replaced_by))


def test_outside_a_folder_of_records_it_takes_a_number_a_status_and_a_decision():
    text = "# Queues\nStatus: accepted\n## Decision\nKafka."
    assert read_record(Path("docs/0004-queues.md"), text).status == "accepted"
    assert read_record(Path("docs/2026-01-04-queues.md"), text) is None
    assert read_record(Path("docs/01-intro.md"), "Status: draft") is None
