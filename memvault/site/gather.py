"""Read from a store what its site may show."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from memvault.errors import InvalidInputError, MemvaultError, NotInitialisedError, SecretError
from memvault.index.filter import EVERYTHING
from memvault.memory import codec
from memvault.memory.citations import CiteCheck, Verifier
from memvault.memory.record import MAX_BYTES, Cite, Memory
from memvault.site.entries import CONFLICT_KEY, DEFAULT_NAME, SiteInput, VaultHistory
from memvault.site.forge import Forge, forge_of, forge_of_clone, published_branch
from memvault.site.linking import LinkedEntries
from memvault.site.revisions import CommittedEdit
from memvault.system.git import Git
from memvault.system.projects import folder_of
from memvault.text import printable
from memvault.text.clock import now
from memvault.vault.history import read_log
from memvault.vault.history.edits import steps_of
from memvault.vault.repository import Vault
from memvault.vault.store import Store


class Options(NamedTuple):
    """What can be chosen about a site. The defaults come from the project and its checkout."""

    title: str = ""
    code_url: str = ""  # the project's repository on its forge, for links from citations
    full_diffs: bool = False  # also publish the wording that edits removed
    base_url: str = ""  # where the site will be published, for its sitemap and its page for missing addresses


def for_team(store: Store, options: Options) -> tuple[LinkedEntries, int]:
    """The entries that anyone may read, and how many archived ones are left out. Raises SecretError for a secret."""
    vault = store.vault("team")
    if not vault.path.is_dir():
        raise NotInitialisedError(f"the team vault at {vault.path} is missing: run `memvault init`")
    if _is_personal(vault.path.resolve(), store.home.resolve()):
        raise InvalidInputError(f"{vault.path} holds private memories: read them with `memvault site serve`")
    # Read alone, so that a private memory can't mark a team one as superseded, disputed or hidden.
    with TemporaryDirectory() as scratch, closing(Store.of_vault(store.home, vault.path, Path(scratch))) as alone:
        alone.scanner = store.scanner
        with alone.one_call():
            memories, problems = alone.memories(EVERYTHING), alone.problems()
    for problem in problems:
        if problem.kind == "unreadable":
            _refuse_secret(store, problem.file, _text_if_any(vault, problem.path))
    published = _without_archived(memories)
    deletions = _deletions(memories)
    linked = LinkedEntries(_site_input(store, published, options)._replace(deletions=deletions, problems=problems))
    for entry in linked.entries:
        # Escapes, emphasis and invisible characters can split a secret in the file that is whole on the page.
        memory = entry.memory
        lists = (*memory.tags, *memory.keywords, *memory.commands, *memory.errors, *entry.files)
        _refuse_secret(store, memory.file, "\n\0\n".join([entry.label, entry.body.text, *lists]))
    return linked, len(memories) - len(published) - len(deletions)


def for_preview(store: Store, options: Options, watch: Callable[[Path], None]) -> LinkedEntries:
    """The entries for this user alone, with every scope and status. `watch` is told of the other files that count."""
    memories = store.memories(EVERYTHING)
    problems = [problem for problem in store.problems() if problem.scope in store.vaults]  # not from `vaults.read`
    deletions = _deletions(memories)
    notes = {note.id for note in deletions.values()}
    site = _site_input(store, [memory for memory in memories if memory.id not in notes], options, watch)
    return LinkedEntries(site._replace(deletions=deletions, problems=problems, is_preview=True, removed_text=True))


def id_of_unreadable(vault: Vault, path: str) -> str:
    """The id that a file had when it could be read: the one that it gives, or else the one from its path."""
    line = re.search(r"(?m)^id:.*", _text_if_any(vault, path))
    with suppress(InvalidInputError):
        return codec.parse(f"---\n{line[0] if line else ''}\n---\nText", path, vault.scope).id
    return codec.parse("Text", path, vault.scope).id


def _deletions(memories: Sequence[Memory]) -> dict[str, Memory]:
    """The notes that a merge leaves when one person forgot what another edited, by the id of that memory."""
    return {id: note for note in memories if note.extra.get(CONFLICT_KEY) == "deletion" for id in note.disputes[:1]}


def _is_personal(vault: Path, home: Path) -> bool:
    """`--vault` and the MkDocs plugin take any vault for the team's."""
    return vault in (home / "global", folder_of(home, vault.parent.name) / "private")


def _without_archived(memories: Sequence[Memory]) -> list[Memory]:
    """Archiving is how an agent forgets, so what only an archived memory replaced goes too."""
    by_id = {memory.id: memory for memory in memories}
    waiting = [memory for memory in memories if memory.status not in ("archived", "superseded")]
    kept = {memory.id for memory in waiting}
    while waiting:
        for older in filter(None, map(by_id.get, waiting.pop().supersedes)):
            if older.id not in kept:
                kept.add(older.id)
                waiting.append(older)
    return [memory for memory in memories if memory.id in kept and memory.status != "archived"]


def _text_if_any(vault: Vault, path: str) -> str:
    with suppress(MemvaultError, OSError):
        if vault.file(path).is_file() and vault.file(path).stat().st_size <= MAX_BYTES:
            return vault.read(path)
    return ""


def _refuse_secret(store: Store, file: str, text: str) -> None:
    for finding in store.scanner.scan(text):
        raise SecretError(
            f"the site wasn't built, since {store.scanner.redact(file)} holds a secret ({finding.rule}): "
            f"remove it, or if it is none run `memvault scan --allow {finding.fingerprint}`"
        )


def _site_input(
    store: Store, memories: Sequence[Memory], options: Options, watch: Callable[[Path], None] = lambda file: None
) -> SiteInput:
    return SiteInput(
        name=printable(options.title or store.name or DEFAULT_NAME),
        today=now()[:10],
        memories=memories,
        deletions={},
        problems=(),
        vaults={scope: _history(store.vaults[scope], memories) for scope in {memory.scope for memory in memories}},
        scanner=store.scanner,
        checks=_checks(store, memories, watch),
        code=_code_forge(store, options.code_url),
        is_preview=False,
        removed_text=options.full_diffs,
        watch=watch,
    )


def _history(vault: Vault, memories: Sequence[Memory]) -> VaultHistory:
    """A vault that was copied without its repository has no history, and no forge."""
    if not (vault.path / ".git").exists():
        return VaultHistory(vault, None, {})
    return VaultHistory(vault, forge_of_clone(vault.git, published_branch(vault.git)), _edits(vault, memories))


def _code_forge(store: Store, code_url: str) -> Forge | None:
    if not code_url:
        return forge_of_clone(Git(store.checkout.root)) if store.checkout else None
    if forge := forge_of(code_url):
        return forge
    raise InvalidInputError("the code URL isn't a repository's address: write it as https://HOST/OWNER/NAME")


def _checks(store: Store, memories: Sequence[Memory], watch: Callable[[Path], None]) -> Mapping[Cite, CiteCheck]:
    if store.checkout is None:
        return {}
    root = store.checkout.root
    cites = list({cite for memory in memories if memory.status == "active" for cite in memory.cites})
    for cite in cites:
        watch(root / cite.path)
    checks = {check.cite: check for check in Verifier(root).check_all(cites)}
    for moved_to in filter(None, (check.path for check in checks.values())):
        watch(root / moved_to)
    return checks


def _edits(vault: Vault, memories: Sequence[Memory]) -> dict[str, list[CommittedEdit]]:
    """Each memory's edits, the oldest first. They follow its id, and start afresh if it is added again."""
    edits: dict[str, list[CommittedEdit]] = defaultdict(list)
    forgotten: set[str] = set()
    for step in reversed(steps_of(vault, read_log(vault))):
        commit, is_merge = step.commit, len(step.commit.parents) > 1
        for id, _, before, after in step.edits:
            if after is None:
                forgotten.add(id)
            elif after.memory:
                if before is None and id in forgotten and not is_merge:
                    edits[id].clear()
                    forgotten.remove(id)
                old = before.memory if before else None
                edits[id].append(CommittedEdit(commit.hash, commit.author, commit.time, old, after.memory, is_merge))
    # A merge keeps what one side forgot and the other edited. A text that was never committed is a new memory.
    for memory in memories:
        if memory.id in forgotten and all(edit.after.text != memory.text for edit in edits[memory.id]):
            del edits[memory.id]
    return edits
