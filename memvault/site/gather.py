"""Read from a store what its site may show."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from memvault.citations import Check, Verifier
from memvault.errors import InvalidInputError, MemvaultError, NotInitialisedError, SecretError
from memvault.git import Git
from memvault.history import read_log
from memvault.history.edits import steps_of
from memvault.index.catalogue import Problem
from memvault.index.filter import EVERYTHING
from memvault.memory.record import MAX_BYTES, Cite, Memory, now
from memvault.projects import folder_of
from memvault.site.entries import DEFAULT_NAME, LinkedEntries, SiteInput, VaultHistory
from memvault.site.forge import Forge, forge_of
from memvault.site.revisions import CommittedEdit
from memvault.store import Store
from memvault.text import printable
from memvault.vault import Vault


class Options(NamedTuple):
    """What can be chosen about a site. The defaults come from the project and its checkout."""

    title: str = ""
    code_url: str = ""  # the project's repository on its forge, for links from citations
    full_diffs: bool = False  # also publish the wording that edits removed


class TeamEntries(NamedTuple):
    """The team's entries, with how many archived memories it leaves out and the files that couldn't be read."""

    linked: LinkedEntries
    archived: int
    problems: list[Problem]


def for_team(store: Store, options: Options) -> TeamEntries:
    """The entries that anyone may read. Raises SecretError if they would hold a secret."""
    vault = store.vault("team")
    if not vault.path.is_dir():
        raise NotInitialisedError(f"the team vault at {vault.path} is missing: run `memvault init`")
    if _is_personal(vault.path.resolve(), store.home.resolve()):
        raise InvalidInputError(f"{vault.path} holds private memories: read them with `memvault site serve`")
    # Read alone, so that a private memory can't mark a team one as superseded, disputed or hidden.
    with TemporaryDirectory() as scratch, closing(Store.of_vault(store.home, vault.path, Path(scratch))) as alone:
        alone.scanner = store.scanner
        with alone.steady():
            memories, problems = alone.memories(EVERYTHING), alone.problems()
    for problem in problems:
        if problem.kind == "unreadable":
            _refuse_secret(store, problem.file, _text_if_any(vault, problem.path))
    published = _without_archived(memories)
    linked = LinkedEntries(_site_input(store, published, options, is_preview=False))
    for entry in linked.entries:
        # Escapes, emphasis and invisible characters can split a secret in the file that is whole on the page.
        shown = [entry.label, entry.body.text, *entry.memory.tags, *entry.memory.keywords, *entry.files]
        _refuse_secret(store, entry.memory.file, "\n\0\n".join(shown))
    return TeamEntries(linked, len(memories) - len(published), problems)


def for_preview(store: Store, options: Options) -> LinkedEntries:
    """The entries for this user alone, with every scope and status."""
    return LinkedEntries(
        _site_input(store, store.memories(EVERYTHING), options._replace(full_diffs=True), is_preview=True)
    )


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


def _site_input(store: Store, memories: Sequence[Memory], options: Options, is_preview: bool) -> SiteInput:
    vaults = {scope: store.vaults[scope] for scope in {memory.scope for memory in memories}}
    return SiteInput(
        name=printable(options.title or store.name or DEFAULT_NAME),
        today=now()[:10],
        memories=memories,
        vaults={scope: _history(vault) for scope, vault in vaults.items()},
        scanner=store.scanner,
        checks=_checks(store, memories),
        code=_code_forge(store, options.code_url),
        is_preview=is_preview,
        removed_text=options.full_diffs,
    )


def _history(vault: Vault) -> VaultHistory:
    """A vault that was copied without its repository has no history, and no forge."""
    if not (vault.path / ".git").exists():
        return VaultHistory(vault, None, {})
    upstream = vault.git.run("rev-parse", "--abbrev-ref", "@{upstream}", check=False).partition("/")[2]
    branch = upstream or vault.git.run("branch", "--show-current", check=False)
    return VaultHistory(vault, forge_of(_origin(vault.git), branch or "HEAD"), _edits(vault))


def _origin(git: Git) -> str:
    return git.run("config", "--get", "remote.origin.url", check=False)


def _code_forge(store: Store, code_url: str) -> Forge | None:
    if not code_url:
        return forge_of(_origin(Git(store.checkout.root))) if store.checkout else None
    if forge := forge_of(code_url):
        return forge
    raise InvalidInputError("the code URL isn't a repository's address: write it as https://HOST/OWNER/NAME")


def _checks(store: Store, memories: Sequence[Memory]) -> Mapping[Cite, Check]:
    if store.checkout is None:
        return {}
    cites = list({cite for memory in memories if memory.status == "active" for cite in memory.cites})
    return {check.cite: check for check in Verifier(store.checkout.root).check_all(cites)}


def _edits(vault: Vault) -> dict[str, list[CommittedEdit]]:
    """Each memory's edits, the oldest first. They follow its id, and start afresh if it was ever forgotten."""
    edits: dict[str, list[CommittedEdit]] = defaultdict(list)
    for _, commit, changes in reversed(steps_of(vault, read_log(vault))):
        for id, _, before, after in changes:
            if after is None:
                edits.pop(id, None)
            elif after.memory:
                old = before.memory if before else None
                edits[id].append(CommittedEdit(commit.hash, commit.author, commit.time, old, after.memory))
    return edits
