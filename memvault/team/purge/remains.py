"""The places that still hold a purged text, each with what a person can do about it."""

import json
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memvault.index.filter import EVERYTHING
from memvault.system.claude.layers import find_layers
from memvault.team.purge.traces import Traces, state_files, stores_that_read
from memvault.team.remote import Remote
from memvault.vault.curation.copies import BACKUPS, FOLDS, MANIFEST, REPLACED
from memvault.vault.history.commits import read_commits
from memvault.vault.history.purged import carried, paths_ever
from memvault.vault.history.versions import Versions
from memvault.vault.repository import Vault
from memvault.vault.store import Store

STASH = "refs/stash"


def remains(store: Store, vault: Vault, traces: Traces) -> list[str]:
    """Where the text still is, apart from the remote's own branch."""
    if not traces.memories:
        return []
    places = (*_in_vault(vault, traces), *_other_memories(store, traces), *_state(store, vault, traces))
    return list(dict.fromkeys((*places, *copies(store, traces))))


def copies(store: Store, traces: Traces) -> Iterator[str]:
    """Each backup under the home, replaced project and instruction file that holds them."""
    paths = {memory.path for memory in traces.memories}
    for file in sorted(store.home.glob(f"{BACKUPS}/*.tar.gz")):
        if paths & _backed_up(file):
            yield f"the backup {file}: delete it, and make a new one"
    set_aside = (Vault(git.parent) for git in sorted(store.home.glob(f"{REPLACED}/*/project/*/.git")))
    for folder in dict.fromkeys(vault.path.parents[1] for vault in set_aside if paths & paths_ever(vault)):
        yield f"{folder}, which `restore --force` put aside: delete that folder"
    for layer in find_layers(store.checkout.folder).files if store.checkout else ():
        if traces.are_in(layer.text.replace("\\@", "@")):
            yield f"{layer.file}: export again, or take it out"


def _in_vault(vault: Vault, traces: Traces) -> Iterator[str]:
    """The refs that weren't rewritten, and the pictures that stay."""
    remote = Remote.of(vault)
    for line in vault.git.run("for-each-ref", "--format=%(refname) %(symref)").splitlines():
        ref, *target = line.split()
        is_expected = target or ref == (remote and remote.tracking_ref)
        if not is_expected and carried(vault, traces.ids, ref, "^HEAD"):
            if ref == STASH:
                yield "the vault's git stash: drop it and purge again"
            else:
                yield f"{ref}: delete that branch, here and on the remote"
    for path in sorted(path for path in traces.pictures if (vault.path / path).exists()):
        yield f"the picture {vault.path / path}, which stays because a remote has it or another memory shows it"


def _other_memories(store: Store, traces: Traces) -> Iterator[str]:
    """Those that repeat the text now or once did, digests of it, the other sides of its disputes, and messages."""
    for other in store.memories(EVERYTHING):
        is_linked = traces.ids & set(other.disputes) or any(id in str(other.extra.get(FOLDS)) for id in traces.ids)
        if other.id not in traces.ids and (is_linked or traces.are_in(other.text)):
            yield f"{other.id} in the {other.scope} vault: purge that too"
    for vault in filter(Vault.exists, store.vaults.values()):
        commits = read_commits(vault.git, "--branches", "--tags", "--glob=refs/memvault/*")
        versions = Versions(vault).of(change for commit in commits for change in commit.changes)
        holding = {key: version for key, version in versions.items() if traces.are_in(version.text)}
        for (path, _), version in sorted(holding.items()):
            if version.id not in traces.ids and path.removesuffix(".md").rpartition("-")[2] not in traces.ids:
                yield f"{version.id} in the {vault.scope} vault: purge that too"
        paths = {path for path, _ in holding}
        for commit in commits:
            if traces.are_in(commit.message) and paths.isdisjoint(change.path for change in commit.changes):
                yield f"the message of commit {commit.hash[:10]} in the {vault.scope} vault: reword it with git"


def _state(store: Store, vault: Vault, traces: Traces) -> Iterator[str]:
    for project in stores_that_read(store, vault):
        for file in state_files(project):
            with suppress(FileNotFoundError):  # a worker tidied the state meanwhile
                if traces.are_in_data(file.read_bytes()):
                    yield f"{file}: delete that file"


def _backed_up(file: Path) -> set[str]:
    """The paths of the memories in a backup, or in its history."""
    with suppress(OSError, EOFError, KeyError, ValueError, tarfile.TarError, zlib.error), tarfile.open(file) as archive:
        if manifest := archive.extractfile(MANIFEST):
            return set(json.load(manifest)["paths"])
    return set()
