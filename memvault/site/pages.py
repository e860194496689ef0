"""The entries as HTML pages and data files. Nothing here knows which program will put the theme around them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, timedelta
from functools import cache, partial
from posixpath import dirname
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import escape

from memvault.site.addresses import address, memory_address, numbered
from memvault.site.entries import FLAGS, SiteEntry
from memvault.site.gather import DEFAULT_NAME, SiteInput
from memvault.site.inbox import Unreviewed, versions
from memvault.site.markup import is_right_to_left
from memvault.site.revisions import person
from memvault.site.search_index import search_index
from memvault.text import plural

PAGE_SIZE = 100


class Kind(NamedTuple):
    """How a type of memory is presented."""

    name: str
    heading: str
    address: str
    purpose: str


KINDS = {
    "decision": Kind("Decision", "Decisions", "decisions.html", "What the team chose and why, and what it replaced."),
    "gotcha": Kind("Gotcha", "Gotchas", "gotchas.html", "Traps that someone has already fallen into."),
    "fact": Kind("Fact", "Facts", "facts.html", "How the project works."),
    "preference": Kind("Preference", "Preferences", "preferences.html", "How people like things done."),
    "todo": Kind("To-do", "To-dos", "todos.html", "Work that is still open, the most urgent first."),
    "summary": Kind("Summary", "Summaries", "summaries.html", "Hand-offs and digests."),
}


class Facet(NamedTuple):
    """A way to group memories. `folder` holds a page for each group and also names the icon."""

    folder: str
    heading: str
    purpose: str
    names: Callable[[SiteEntry], Iterable[str]]

    @property
    def address(self) -> str:
        """The page that lists the groups."""
        return f"{self.folder}s.html"


FACETS = (
    Facet("tag", "Tags", "Memories by topic.", lambda entry: entry.memory.tags),
    Facet("file", "Source files", "What is known about each part of the code.", lambda entry: entry.files),
    Facet("author", "Authors", "Who wrote what down.", lambda entry: filter(None, [entry.memory.author])),
)


class Week(NamedTuple):
    """A bar of the chart of activity. `height` is a percentage of the tallest."""

    start: str
    changes: int
    height: int


class Page(NamedTuple):
    """A page's own content. `label` is its title as HTML, and `section` is the menu link that it belongs under."""

    address: str
    label: str
    section: str
    html: str


class SiteContent(NamedTuple):
    """A whole site but for its theme. `frame` is what the theme shows around every page."""

    name: str
    pages: list[Page]
    files: dict[str, bytes]
    frame: dict[str, Any]
    base_url: str


def content_of(
    site: SiteInput, entries: Sequence[SiteEntry], base_url: str, unreviewed: Sequence[Unreviewed] | None = None
) -> SiteContent:
    """Every page and data file of the site. With `unreviewed`, even if empty, it has an inbox and buttons."""
    writer = _Writer(site, entries, unreviewed)
    files = {"search-index.js": search_index(entries), **site.pictures}
    return SiteContent(site.name, list(writer.pages()), files, writer.frame(), base_url)


class _Writer:
    """The lists that several pages share, and the pages made from them."""

    def __init__(self, site: SiteInput, entries: Sequence[SiteEntry], unreviewed: Sequence[Unreviewed] | None) -> None:
        self.site, self.entries = site, entries
        self.by_id = {entry.memory.id: entry for entry in self.entries}
        self.can_act = unreviewed is not None
        self.unreviewed = {one.memory.id: one for one in unreviewed or () if one.memory.id in self.by_id}
        self.problems = self.site.problems if self.site.is_preview else ()
        events = ((entry, revision) for entry in entries for revision in entry.history)
        self.events = sorted(events, key=lambda event: event[1].time, reverse=True)
        self.flagged = sorted((entry for entry in self.entries if entry.flags), key=_attention_order)
        self.by_type = _grouped(self.entries, lambda entry: [entry.memory.type])
        self.by_type["todo"].sort(key=_urgency)
        self.current = {kind: [entry for entry in self.by_type[kind] if entry.is_current] for kind in KINDS}
        self.groups = {facet.folder: _grouped(self.entries, facet.names) for facet in FACETS}
        self.templates = _templates(site)
        shared = {"problems": self.problems, "can_act": self.can_act, "unreviewed": self.unreviewed}
        self.templates.globals.update(shared, row=cache(self._row))

    def frame(self) -> dict[str, Any]:
        def link(icon: str, label: str, address: str, count: int = 0) -> str:
            return f'<a class="mv-i-{icon}" href="{address}">{label}{f"<small>{count}</small>" if count else ""}</a>'

        overview = [
            link("home", "Briefing", "index.html"),
            *[link("inbox", "Inbox", "inbox.html", len(self.unreviewed))] * self.can_act,
            link("timeline", "Timeline", "timeline.html"),
            link("attention", "Needs attention", "attention.html", len(self.flagged) + len(self.problems)),
        ]
        kinds = [link(name, kind.heading, kind.address, len(self.current[name])) for name, kind in KINDS.items()]
        facets = [link(facet.folder, facet.heading, facet.address) for facet in FACETS]
        audience = "" if self.site.name == DEFAULT_NAME else "team memory"
        return {
            "menu": "".join([*overview, "<p>Memories</p>", *kinds, "<p>Browse by</p>", *facets]),
            "audience": "your preview" if self.site.is_preview else audience,
            "can_act": self.can_act,
            "date": _day(self.site.today),
        }

    def pages(self) -> Iterator[Page]:
        yield self._home()
        months = {event[1].day[:7]: place // PAGE_SIZE + 1 for place, event in reversed(list(enumerate(self.events)))}
        extras = {"weeks": self._weeks(52), "months": months}
        yield from self._list("timeline", "timeline.html", "Timeline", self.events, "", **extras)
        reasons = [(flag, entry) for flag in FLAGS for entry in self.flagged if flag in entry.flags]
        yield from self._list("attention", "attention.html", "Needs attention", reasons)
        if self.can_act:
            yield from self._list("inbox", "inbox.html", "Inbox", [self.by_id[id] for id in self.unreviewed])
        for name, kind in KINDS.items():
            listed = [entry for entry in self.by_type[name] if not _is_shown_under_another(entry)]
            yield from self._list("list", kind.address, kind.heading, listed, purpose=kind.purpose, kind=name)
        for facet in FACETS:
            yield from self._facet(facet)
        for entry in self.entries:
            section = KINDS[entry.memory.type].address
            yield self._page("memory", entry.address, entry.label, section, entry=entry, memory=entry.memory)
        skipped = {self.site.skipped_id(problem): problem for problem in self.problems if problem.kind == "unreadable"}
        for id in skipped.keys() - self.by_id.keys():  # so that a page that is open says what became of its memory
            yield self._page("unreadable", memory_address(id), "A skipped file", "attention.html", problem=skipped[id])

    def _row(self, entry: SiteEntry, root: str) -> object:
        """A memory's row in a list. It is worth keeping, as the lists of its tags, files and author share it."""
        return vars(self.templates.get_template("parts.html").module)["full_row"](entry, root)

    def _weeks(self, count: int) -> list[Week]:
        """The chart's bars up to today, the oldest first."""
        today = date.fromisoformat(self.site.today)
        ages = Counter(max(0, (today - date.fromisoformat(revision.day)).days) // 7 for _, revision in self.events)
        tallest = max(1, *(ages[age] for age in range(count)))
        return [
            Week((today - timedelta(days=7 * age + 6)).isoformat(), ages[age], round(100 * ages[age] / tallest))
            for age in reversed(range(count))
        ]

    def _home(self) -> Page:
        current = [entry for entry in self.entries if entry.is_current]
        pinned = sorted((entry for entry in current if entry.memory.pinned), key=lambda entry: -entry.memory.priority)
        return self._page(
            "home",
            "index.html",
            "Briefing",
            "index.html",
            total=len(current),
            is_empty=not self.entries,
            pinned=pinned,
            current=self.current,
            flagged={flag: sum(flag in entry.flags for entry in self.flagged) for flag in FLAGS},
            events=self.events,
            weeks=self._weeks(26),
            tags=_largest_first(self.groups["tag"]),
        )

    def _facet(self, facet: Facet) -> Iterator[Page]:
        groups = self.groups[facet.folder]
        listed = sorted(groups.items()) if facet.folder == "file" else _largest_first(groups)
        yield self._page("groups", facet.address, facet.heading, facet.address, groups=listed, facet=facet)
        for name, entries in listed:
            first = address(facet.folder, name)
            yield from self._list("group", first, name, entries, facet.address, facet=facet)

    def _list(
        self, template: str, first: str, label: str, items: Sequence[Any], section: str = "", **values: Any
    ) -> Iterator[Page]:
        """As many pages as the items need, and at least one."""
        starts = range(0, max(len(items), 1), PAGE_SIZE)
        for number, start in enumerate(starts, 1):
            paging = {"first": first, "number": number, "last": len(starts), "total": len(items)}
            shown = items[start : start + PAGE_SIZE]
            yield self._page(
                template, numbered(first, number), label, section or first, shown=shown, **paging, **values
            )

    def _page(self, template: str, address: str, label: str, section: str, **values: Any) -> Page:
        root = "../" * address.count("/")
        html = self.templates.get_template(f"{template}.html").render(root=root, label=label, **values)
        return Page(address, str(escape(label)), section, html)


def _grouped(entries: Iterable[SiteEntry], names: Callable[[SiteEntry], Iterable[str]]) -> dict[str, list[SiteEntry]]:
    """Entries under each of their names, with the current ones first."""
    groups = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: not entry.is_current):
        for name in names(entry):
            groups[name].append(entry)
    return groups


def _largest_first(groups: dict[str, list[SiteEntry]]) -> list[tuple[str, list[SiteEntry]]]:
    return sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))


def _urgency(entry: SiteEntry) -> tuple[bool, bool, str, int]:
    return not entry.is_current, not entry.memory.due, entry.memory.due, -entry.memory.priority


def _attention_order(entry: SiteEntry) -> str:
    """The order of what needs attention: by due date, and with the sides of a dispute together."""
    return min(side.memory.id for side in (entry, *entry.rivals)) if entry.rivals else entry.memory.due


def _is_shown_under_another(entry: SiteEntry) -> bool:
    """The decision log shows a replaced decision under the current one that replaced it."""
    return any(new.is_current and new.memory.type == entry.memory.type == "decision" for new in entry.successors)


class _OneLineLoader(PackageLoader):
    """Drops the templates' own line breaks and indentation, which would be a tenth of every page."""

    def get_source(self, environment: Environment, template: str) -> tuple[str, str, Callable[[], bool] | None]:
        source, name, is_current = super().get_source(environment, template)
        return re.sub(r"\n\s*", "", source), name, is_current


def _templates(site: SiteInput) -> Environment:
    loader = _OneLineLoader("memvault.site")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, auto_reload=False)
    templates.filters.update(day=_day, plural=plural, folder=dirname, is_chinese=_is_chinese)
    templates.filters.update(is_right_to_left=is_right_to_left, versions=versions)
    templates.filters.update(person=partial(person, scanner=site.scanner), redact=site.scanner.redact)
    templates.globals.update(site=site, address=address, numbered=numbered, kinds=KINDS)
    return templates


def _is_chinese(text: str) -> bool:
    """Unless it is told the language, a browser may draw Han characters in their Japanese forms."""
    return not text.isascii() and 5 * len(re.findall("[一-鿿]", text)) > len(text) and not re.search("[ぁ-ヿ]", text)


@cache
def _day(moment: str) -> str:
    day = date.fromisoformat(moment[:10])
    return f"{day.day} {day:%b} {day.year}"
