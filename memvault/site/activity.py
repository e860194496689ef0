"""What happened when: the events of the timeline, and their weekly counts for the chart."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from memvault.site.entries import SiteEntry
from memvault.site.revisions import Revision


class TimelineEvent(NamedTuple):
    """One change to one memory."""

    entry: SiteEntry
    revision: Revision

    @property
    def day(self) -> str:
        """Its date."""
        return self.revision.time[:10]


class Week(NamedTuple):
    """A bar of the chart. `height` is a percentage of the tallest."""

    start: str
    changes: int
    height: int


def events_of(entries: Iterable[SiteEntry]) -> list[TimelineEvent]:
    """Every change to these entries, the newest first. A memory that isn't on the site has none."""
    events = [TimelineEvent(entry, revision) for entry in entries for revision in entry.history]
    return sorted(events, key=lambda event: event.revision.time, reverse=True)


def weeks_of(events: Sequence[TimelineEvent], today: str, count: int) -> list[Week]:
    """The last `count` weeks up to today, the oldest first."""
    end = date.fromisoformat(today)
    ages = Counter(max(0, (end - date.fromisoformat(event.day)).days) // 7 for event in events)
    tallest = max(1, *(ages[age] for age in range(count)))
    return [
        Week((end - timedelta(days=7 * age + 6)).isoformat(), ages[age], round(100 * ages[age] / tallest))
        for age in reversed(range(count))
    ]
