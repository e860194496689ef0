"""Read from a store what its site may show."""

import hashlib
import posixpath
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memvault.errors import InvalidInputError, MemvaultError, NotInitialisedError, SecretError
from memvault.index.catalogue import Problem
from memvault.index.filter import EVERYTHING
from memvault.memory import codec
from memvault.memory.citations import CiteCheck, Verifier
from memvault.memory.links import reachable
from memvault.memory.record import DELETION, MAX_BYTES, Cite, Memory
from memvault.site.forge import forge_of_code, forge_of_vault
from memvault.site.revisions import edits_by_id
from memvault.system.projects import folder_of
from memvault.text import printable
from memvault.text.clock import now
from memvault.vault.curation.team_view import team_alone
from memvault.vault.layout import MAX_PICTURE_BYTES, PICTURES
from memvault.vault.store import Store

DEFAULT_NAME = "Team memory"


class Options(NamedTuple):
    """What can be chosen about a site. The defaults come from the project and its checkout."""

    title: str = ""
    code_url: str = ""  # the project's repository on its forge, for links from citations
    full_diffs: bool = False  # also publish the wording that edits removed
    base_url: str = ""  # where the site will be published, for its sitemap and its page for missing addresses


class SiteInput:
    """What a site is made from: for the team, what anyone may read, and for a preview, every scope and status.

    A preview gives `watch`, which is told of each file other than a memory before it is read.
    """

    def __init__(self, store: Store, options: Options, watch: Callable[[Path], None] | None = None) -> None:
        self._store, self._watch = store, watch or (lambda file: None)
        self.is_preview = watch is not None
        self.shows_removed_text = self.is_preview or options.full_diffs
        self.name = printable(options.title or store.name or DEFAULT_NAME)
        self.today = now()[:10]
        self.scanner = store.scanner
        self.code = forge_of_code(options.code_url, store.checkout)
        found, self.problems = (store.memories(EVERYTHING), store.problems()) if watch else self._published()
        # A merge leaves such a note when one person forgot the memory that another edited.
        self.deletions = {note.disputes[0]: note for note in found if note.conflict == DELETION}
        found = [memory for memory in found if memory.conflict != DELETION]
        self.memories = found if self.is_preview else _without_archived(found)
        self.archived_left_out = len(found) - len(self.memories)
        # A vault that was copied without its repository has no history, and no forge.
        vaults = [store.vaults[scope] for scope in {memory.scope for memory in self.memories}]
        vaults = [vault for vault in vaults if (vault.path / ".git").exists()]
        self.forges = {vault.scope: forge_of_vault(vault.git) for vault in vaults}
        self.edits = {vault.scope: edits_by_id(vault, self.memories) for vault in vaults}
        self.checks = self._checks(store.checkout.root) if store.checkout else {}
        self.pictures: dict[str, bytes] = {}  # those that were asked for, by their address

    def picture(self, scope: str, path: str) -> str | None:
        """The address of the site's copy of a picture in a vault, if it can be shown."""
        suffix = posixpath.splitext(path)[1].lower()
        with suppress(MemvaultError, OSError, ValueError):
            if suffix in PICTURES:
                self._watch(file := self._store.vaults[scope].file(path))
                if file.stat().st_size <= MAX_PICTURE_BYTES:
                    content = file.read_bytes()
                    address = f"media/{hashlib.sha256(content).hexdigest()[:16]}{suffix}"
                    self.pictures[address] = content
                    return address
        return None

    def skipped_id(self, problem: Problem) -> str:
        """The id that a skipped file had when it could be read: the one that it gives, or else its path's."""
        with suppress(InvalidInputError):
            return codec.without_text(self._skipped_text(problem), problem.path, problem.scope).id
        return codec.without_text("", problem.path, problem.scope).id

    def refuse_secret(self, file: str, text: str) -> None:
        """Raise SecretError if the text of a file holds a secret."""
        for finding in self.scanner.scan(text):
            raise SecretError(
                f"the site wasn't built, since {self.scanner.redact(file)} holds a secret ({finding.rule}): "
                f"remove it, or if it is none run `memvault scan --allow {finding.fingerprint}`"
            )

    def _published(self) -> tuple[list[Memory], list[Problem]]:
        """The team's memories and problems. A personal vault is refused, and so is a skipped file with a secret."""
        path, home = self._store.vault("team").path, self._store.home.resolve()
        if not path.is_dir():
            raise NotInitialisedError(f"the team vault at {path} is missing: run `memvault init`")
        # `--vault` and the MkDocs plugin take any vault for the team's.
        if path.resolve() in (home / "global", folder_of(home, path.resolve().parent.name) / "private"):
            raise InvalidInputError(f"{path} holds private memories: read them with `memvault site serve`")
        memories, problems = team_alone(self._store)
        for problem in problems:
            if problem.kind == "unreadable":
                self.refuse_secret(problem.file, self._skipped_text(problem))
        return memories, problems

    def _skipped_text(self, problem: Problem) -> str:
        vault = self._store.vaults[problem.scope]
        with suppress(MemvaultError, OSError):
            if vault.file(problem.path).is_file() and vault.file(problem.path).stat().st_size <= MAX_BYTES:
                return vault.read(problem.path)
        return ""

    def _checks(self, root: Path) -> dict[Cite, CiteCheck]:
        cites = list({cite for memory in self.memories if memory.status == "active" for cite in memory.cites})
        for cite in cites:
            self._watch(root / cite.path)
        checks = {check.cite: check for check in Verifier(root).check_all(cites)}
        for moved_to in filter(None, (check.path for check in checks.values())):
            self._watch(root / moved_to)
        return checks


def _without_archived(memories: Sequence[Memory]) -> list[Memory]:
    """Archiving is how an agent forgets, so what only an archived memory replaced goes too."""
    replaced = {memory.id: memory.supersedes for memory in memories}
    current = [memory.id for memory in memories if memory.status not in ("archived", "superseded")]
    kept = set(reachable(current, lambda id: replaced.get(id, ())))
    return [memory for memory in memories if memory.id in kept and memory.status != "archived"]
