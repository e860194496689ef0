"""The copies that memvault itself makes of a memory outside its history, which a purge must name."""

import json
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from memvault.claude.layers import find_layers
from memvault.index.filter import EVERYTHING
from memvault.memory.record import FOLDER, Memory
from memvault.store import Store
from memvault.text import one_line
from memvault.vault import Vault

BACKUPS, REPLACED = "backups", "replaced"  # folders of the home
MANIFEST = "memvault-backup.json"
FOLDS = "folds"  # the key in which a digest lists its originals
_SHORTEST_TOLD_APART = 20  # bytes


def paths_ever(vault: Vault) -> set[str]:
    """The path of every memory that a vault or its history holds."""
    logged = vault.git.names("log", "--all", "--format=", "--name-only", "--no-renames", "-z", "--", FOLDER)
    return {*logged, *(file.relative_to(vault.path).as_posix() for file in (vault.path / FOLDER).rglob("*.md"))}


def copies_of(store: Store, memories: Sequence[Memory]) -> list[str]:
    """Each backup under the home, replaced project, digest and instruction file that holds them, with what to do."""
    if not memories:
        return []
    paths, ids = {memory.path for memory in memories}, {memory.id for memory in memories}
    backups = [file for file in sorted(store.home.glob(f"{BACKUPS}/*.tar.gz")) if paths & _backed_up(file)]
    set_aside = (Vault(git.parent) for git in sorted(store.home.glob(f"{REPLACED}/*/project/*/.git")))
    replaced = dict.fromkeys(vault.path.parents[1] for vault in set_aside if paths & paths_ever(vault))
    summaries = store.memories(EVERYTHING._replace(types=("summary",)))
    digests = [each for each in summaries if any(id in str(each.extra.get(FOLDS)) for id in ids)]
    return [
        *(f"the backup {file}: delete it, and make a new one" for file in backups),
        *(f"{folder}, which `restore --force` put aside: delete that folder" for folder in replaced),
        *(f"the digest {digest.id}: purge that too" for digest in digests if digest.id not in ids),
        *(f"{file}: export again, or take it out" for file in _instruction_files(store, memories)),
    ]


def _backed_up(file: Path) -> set[str]:
    with suppress(OSError, EOFError, KeyError, ValueError, tarfile.TarError, zlib.error), tarfile.open(file) as archive:
        if manifest := archive.extractfile(MANIFEST):
            return set(json.load(manifest)["paths"])
    return set()


def _instruction_files(store: Store, memories: Sequence[Memory]) -> Iterator[Path]:
    texts = {one_line(memory.body or memory.title) for memory in memories}
    wanted = [text for text in texts if len(text.encode()) >= _SHORTEST_TOLD_APART]
    for layer in find_layers(store.checkout.root).files if store.checkout else ():
        if any(map(one_line(layer.text.replace("\\@", "@")).__contains__, wanted)):
            yield layer.file
