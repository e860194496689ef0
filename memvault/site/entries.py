"""What a site is made from, and a memory as the site shows it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from memvault.index.catalogue import Problem
from memvault.memory.citations import CiteCheck
from memvault.memory.record import Cite, Memory
from memvault.secrets import Scanner
from memvault.site import markup
from memvault.site.addresses import memory_address
from memvault.site.forge import Forge
from memvault.site.revisions import CommittedEdit, Revision
from memvault.text import one_line
from memvault.vault.repository import Vault

DEFAULT_NAME = "Team memory"
EXCERPT_WIDTH = 190
CONFLICT_KEY = "conflict"  # on the files that a merge adds: a second text, or the note of a deletion
FLAGS = ("disputed", "overdue", "stale")  # the reasons to need attention, the most pressing first


class VaultHistory(NamedTuple):
    """One vault, its forge, and each memory's edits by id, the oldest first."""

    vault: Vault
    forge: Forge | None
    edits: Mapping[str, Sequence[CommittedEdit]]


class SiteInput(NamedTuple):
    """What a site is made from. `checks` is empty when the project's code isn't at hand."""

    name: str
    today: str
    memories: Sequence[Memory]
    deletions: Mapping[str, Memory]  # by the id of a memory: the note that someone forgot it while another edited it
    problems: Sequence[Problem]
    vaults: Mapping[str, VaultHistory]
    scanner: Scanner
    checks: Mapping[Cite, CiteCheck]
    code: Forge | None
    is_preview: bool
    removed_text: bool
    watch: Callable[[Path], None]  # told of each picture before it is read


@dataclass(eq=False)
class SiteEntry:
    """A memory as its page and its lines in lists show it."""

    memory: Memory  # with the title, author and date to show
    stored: Memory
    body: markup.Rendered
    history: list[Revision]
    checks: list[CiteCheck]
    forge: Forge | None
    shows_file_name: bool
    leftovers: str  # where words that were edited out of its text remain
    deletion: Memory | None
    site: SiteInput
    replaces: list["SiteEntry"] = field(default_factory=list)
    replaced_by: list["SiteEntry"] = field(default_factory=list)
    rivals: list["SiteEntry"] = field(default_factory=list)
    backlinks: list["SiteEntry"] = field(default_factory=list)
    related: list["SiteEntry"] = field(default_factory=list)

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
        start = (self.body.decision or self.detail)[: 2 * EXCERPT_WIDTH]
        if self.label.endswith("…") and start.startswith(self.label[:-1]):
            start = "…" + start[len(self.label) - 1 :].lstrip(" ,;:，、；：")
        paragraph = start.partition("\n")[0]
        return one_line(paragraph if paragraph.endswith((".", "。")) else start, EXCERPT_WIDTH)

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
            "overdue": "" < self.memory.due[:10] < self.site.today,
            "stale": any(check.state and not check.holds for check in self.checks),
        }
        return [flag for flag in FLAGS if reasons[flag] and self.is_current]

    @cached_property
    def marks(self) -> list[str]:
        """The badges beside its title."""
        status = [self.status] * (self.status != "active") + ["unmerged"] * bool(self.memory.elsewhere)
        return status + self.flags + [self.memory.scope] * self.site.is_preview

    @property
    def side_author(self) -> str:
        """Who wrote its side of a dispute. A memory that two people edited still names the one who added it."""
        copies = {rival.memory.author for rival in self.rivals if CONFLICT_KEY in rival.memory.extra}
        edits = [edit for edit in self.history if edit.verb == "Edited" and edit.author not in copies]
        edits.sort(key=lambda edit: not (edit.diff or edit.is_partial))
        return edits[0].author if edits and (copies or self.deletion) else self.memory.author

    @property
    def files(self) -> list[str]:
        """The files and globs that it concerns."""
        return list(dict.fromkeys([*(cite.path for cite in self.memory.cites), *self.memory.paths]))

    @cached_property
    def earlier(self) -> list["SiteEntry"]:
        """All that it replaced, the nearest first."""
        return _reachable(self, lambda entry: entry.replaces)

    @cached_property
    def later(self) -> list["SiteEntry"]:
        """All that replaced it, the nearest first."""
        return _reachable(self, lambda entry: entry.replaced_by)

    @cached_property
    def successors(self) -> list["SiteEntry"]:
        """What holds in its place, if it was replaced. Failing that, the ends of its chain."""
        later = self.later if self.memory.status == "superseded" else []
        return [entry for entry in later if entry.is_current] or [entry for entry in later if not entry.replaced_by]


def _reachable(start: SiteEntry, neighbours_of: Callable[[SiteEntry], list[SiteEntry]]) -> list[SiteEntry]:
    """Breadth first. Files written by hand can form a loop."""
    found, seen = [start], {start}
    for entry in found:
        fresh = [other for other in neighbours_of(entry) if other not in seen]
        seen.update(fresh)
        found.extend(fresh)
    return found[1:]
