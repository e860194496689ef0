"""A memory as the site shows it."""

from functools import cached_property
from operator import attrgetter

from markupsafe import Markup

from memvault.memory.citations import CiteCheck
from memvault.memory.codec import title_from
from memvault.memory.links import reachable
from memvault.memory.record import Memory
from memvault.site import markup, removed_words
from memvault.site.addresses import memory_address
from memvault.site.gather import SiteInput
from memvault.site.revisions import person, revisions
from memvault.text import one_line, printable

FLAGS = ("disputed", "overdue", "stale")  # the reasons to need attention, the most pressing first
_EXCERPT_WIDTH = 190


class SiteEntry:
    """A memory for its page and its lines in lists. `linking.py` renders it, and fills its lists of other entries.

    `memory` has the title, author and date to show, which come from git where the file, `stored`, gives none.
    """

    def __init__(self, stored: Memory, site: SiteInput) -> None:
        self.stored, self._site = stored, site
        edits = site.edits.get(stored.scope, {}).get(stored.id, [])
        self._versions = [version for edit in edits for version in (edit.before, edit.after) if version]
        created, author, body = stored.created, stored.author, printable(stored.body).strip("\n")
        for first, _, _ in edits[:1]:
            created, author = min(created, first.time), author or ("" if first.parents[1:] else first.author)
        title = removed_words.current_title(stored, self._versions).strip() or title_from(body) or "Untitled"
        self.memory = stored._replace(title=title, body=body, created=created, author=person(author, site.scanner))
        self.history = revisions(self.memory, edits, site.scanner, site.shows_removed_text)
        self.leftovers = removed_words.leftovers(stored._replace(title=title), self._versions)
        self.checks = [site.checks.get(cite) or CiteCheck(cite, "") for cite in stored.cites]
        self.forge, self.deletion = site.forges.get(stored.scope), site.deletions.get(stored.id)
        self.replaces: list[SiteEntry] = []
        self.replaced_by: list[SiteEntry] = []
        self.rivals: list[SiteEntry] = []
        self.backlinks: list[SiteEntry] = []
        self.related: list[SiteEntry] = []

    def render(self, targets: markup.Targets) -> None:
        """Make its `body`. A title that was cut from Markdown is cut again from the visible text."""
        title = self.memory.title
        self.body = markup.render(self.memory.body, targets, self.stored.title)
        if any(mark in title for mark in ("**", "[[", "](")) and title == title_from(self.memory.body):
            self.memory = self.memory._replace(title=title_from(self.body.text) or title)

    @property
    def shows_file_name(self) -> bool:
        """Whether its edit link may name its file."""
        site = self._site
        return site.is_preview or removed_words.may_show_file_name(self.memory, self._versions, site.scanner)

    @cached_property
    def address(self) -> str:
        """Its page."""
        return memory_address(self.memory.id)

    @cached_property
    def title(self) -> Markup:
        """Its title, as HTML."""
        return markup.render_title(self.memory.title)

    @cached_property
    def label(self) -> str:
        """Its title, as plain text."""
        return self.title.striptags()

    @cached_property
    def detail(self) -> str:
        """The text that the title doesn't already say."""
        rest = self.body.text.removeprefix(self.label)
        return rest.lstrip(".。 \n") if rest[:1] in ".。\n" else self.body.text

    @cached_property
    def excerpt(self) -> str:
        """The start of its text, for lists: the first paragraph, unless that only introduces the rest."""
        start = (self.body.decision or self.detail)[: 2 * _EXCERPT_WIDTH]
        if self.label.endswith("…") and start.startswith(self.label[:-1]):
            start = "…" + start[len(self.label) - 1 :].lstrip(" ,;:，、；：")
        paragraph = start.partition("\n")[0]
        return one_line(paragraph if paragraph.endswith((".", "。")) else start, _EXCERPT_WIDTH)

    @property
    def is_current(self) -> bool:
        """Whether it still holds, or is still to do."""
        return self.memory.status == "active"

    @property
    def status(self) -> str:
        """Its status, or "proposed" for an imported decision record that wasn't yet adopted."""
        is_proposal = "adr_status" in self.memory.extra and self.memory.title.startswith("Proposed: ")
        return "proposed" if is_proposal and self.is_current else self.memory.status

    @cached_property
    def flags(self) -> list[str]:
        """Why it needs attention."""
        reasons = {
            "disputed": self.memory.disputed or self.deletion or any(rival.is_current for rival in self.rivals),
            "overdue": "" < self.memory.due[:10] < self._site.today,
            "stale": any(check.state and not check.holds for check in self.checks),
        }
        return [flag for flag in FLAGS if reasons[flag] and self.is_current]

    @cached_property
    def marks(self) -> list[str]:
        """The badges beside its title."""
        status = [self.status] * (self.status != "active") + ["unmerged"] * bool(self.memory.elsewhere)
        return status + self.flags + [self.memory.scope] * self._site.is_preview

    @property
    def side_author(self) -> str:
        """Who wrote its side of a dispute. A memory that two people edited still names the one who added it."""
        copies = {rival.memory.author for rival in self.rivals if rival.memory.conflict}
        edits = [edit for edit in self.history if edit.verb == "Edited" and edit.author not in copies]
        edits.sort(key=lambda edit: not (edit.diff or edit.is_partial))
        return edits[0].author if edits and (copies or self.deletion) else self.memory.author

    @property
    def files(self) -> list[str]:
        """The files and globs that it concerns."""
        return list(dict.fromkeys([*(cite.path for cite in self.memory.cites), *self.memory.paths]))

    @property
    def keys(self) -> list[str]:
        """What is published of it besides its text, and can be searched."""
        memory = self.memory
        return [*memory.tags, *memory.keywords, *self.files, *memory.commands, *memory.errors]

    @cached_property
    def earlier(self) -> list["SiteEntry"]:
        """All that it replaced, the nearest first."""
        return reachable([self], attrgetter("replaces"))[1:]

    @cached_property
    def later(self) -> list["SiteEntry"]:
        """All that replaced it, the nearest first."""
        return reachable([self], attrgetter("replaced_by"))[1:]

    @cached_property
    def successors(self) -> list["SiteEntry"]:
        """What holds in its place, if it was replaced. Failing that, the ends of its chain."""
        later = self.later if self.memory.status == "superseded" else []
        return [entry for entry in later if entry.is_current] or [entry for entry in later if not entry.replaced_by]
