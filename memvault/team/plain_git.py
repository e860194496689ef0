"""Living with plain git: settings that make `git pull` and `git push` work, and finishing what they left undone."""

import shlex
from collections import defaultdict

from memvault.errors import GitError, InvalidInputError
from memvault.system import files
from memvault.team.merge.files import merge_file
from memvault.team.merge.memories import marked_sides
from memvault.team.objects import File, Objects, Tree
from memvault.team.remote import Remote
from memvault.vault.guard import hooks
from memvault.vault.repository import Vault

_DEFAULTS = {
    "push.default": "upstream",  # the remote's branch may be named otherwise
    "pull.rebase": "false",
    "pull.ff": "true",
    "merge.renames": "false",  # short memories look alike, and git would merge an edit into the wrong one
    "core.symlinks": "false",
    "submodule.recurse": "false",
    "fetch.recursesubmodules": "false",
}
_LENT_IDENTITY = "memvault.lentidentity"  # a git setting: the keys that `_lend_identity` set
# .git/info/attributes outranks a pulled .gitattributes, which could otherwise choose programs to run.
_NO_FILTERS = "* !filter"
_ATTRIBUTES = ("* !diff !merge !ident !working-tree-encoding", "/memories/**/*.[mM][dD] merge=memvault")
_BASE, _OURS, _THEIRS = "123"  # the stages of a conflicted file in git's index


def configure(remote: Remote) -> None:
    """Set what a clone doesn't bring with it. A choice that the user made in this repository stays."""
    vault, settings = remote.vault, remote.vault.git.settings()
    branch = vault.git.run("symbolic-ref", "--short", "HEAD")
    wanted = {key: settings.get(key, value) for key, value in _DEFAULTS.items()} | {
        f"branch.{branch}.remote": remote.name,
        f"branch.{branch}.merge": f"refs/heads/{remote.branch}",
        "merge.memvault.driver": f"{shlex.join(files.COMMAND).replace('%', '%%')} merge-driver -- %O %A %B %P",
    }
    for key, value in wanted.items():
        if settings.get(key) != value:
            vault.git.configure(key, value)
    _lend_identity(vault, settings)
    if not hooks.installed(vault):  # a core.hooksPath set since init may point into the files that we are to pull
        hooks.install(vault)
    has_own_filter = any(key.startswith("filter.") for key in settings)  # such as git-crypt's
    path = vault.path / ".git" / "info" / "attributes"
    old = files.read_text(path).splitlines() if path.exists() else []
    ours = [*([] if has_own_filter else [_NO_FILTERS]), *_ATTRIBUTES]
    new = [*ours, *(line for line in old if line not in (_NO_FILTERS, *_ATTRIBUTES))]
    if new != old:
        files.write_atomic(path, "\n".join(new) + "\n")


def finish(vault: Vault) -> str | None:
    """Finish a merge, rebase or cherry-pick that git stopped in, and name it. The caller holds the lock."""
    first = vault.unfinished()
    if _settle_files(vault) and not first:
        return "stash"  # only `git stash pop` leaves conflicts with nothing in progress
    while step := vault.unfinished():
        if step == "rebase":  # which goes on only from a clean work tree
            _stage(vault, vault.git.names("diff", "--name-only", "-z"))
        if step == "rebase" or (vault.path / ".git" / "sequencer").exists():
            command = [step, "--continue"]
        else:
            command = ["commit", "--no-edit", "--allow-empty", "--cleanup=strip"]
        done = vault.git.call(*vault.commit_options, *command, env={"GIT_EDITOR": "true"})
        if not _settle_files(vault) and done.returncode:
            raise GitError(f"the {step} in {vault.path} can't be finished: run `git {step} --abort` there, then sync")
    return first


def _lend_identity(vault: Vault, settings: dict[str, str]) -> None:
    """`git pull` can't merge without a name. The vault has one of its own for as long as the user has none."""
    lent = settings.get(_LENT_IDENTITY, "").split()
    listing = vault.git.as_user.run("config", "--show-scope", "--get-regexp", r"^user\.(name|email)$", check=False)
    known = {tuple(line.split()[:2]) for line in listing.splitlines()}
    for key, value in zip(("user.name", "user.email"), vault.identity, strict=True):
        scopes = {scope for scope, name in known if name == key}
        if not scopes:
            vault.git.configure(key, value)
            lent.append(key)
        elif key in lent and scopes - {"local"}:
            vault.git.run("config", "--local", "--unset-all", key, check=False)
            lent.remove(key)
    if lent != settings.get(_LENT_IDENTITY, "").split():
        vault.git.configure(_LENT_IDENTITY, " ".join(lent))


def _settle_files(vault: Vault) -> bool:
    """Merge each file that git couldn't, unless the user has since. Says whether there were any."""
    conflicted: dict[str, Tree] = defaultdict(dict)
    for line in vault.git.names("ls-files", "--unmerged", "-z"):
        details, _, path = line.partition("\t")
        mode, blob, stage = details.split()
        conflicted[path][stage] = File(blob, mode)
    if vault.unfinished():  # markers that were staged as they were
        for path in vault.git.names("diff", "--cached", "--name-only", "--no-ext-diff", "-G^<{7} ", "-z"):
            conflicted.setdefault(path, {})
    settled = [path for path, stages in conflicted.items() if _settle_file(vault, path, stages)]
    return bool(settled)


def _settle_file(vault: Vault, path: str, stages: Tree) -> bool:
    """Merge one file from git's stages of it, or from its markers. Says whether it needed that."""
    objects, file, step = Objects(vault), vault.file(path), vault.unfinished()
    content = file.read_bytes() if file.is_file() else None
    ours, theirs = stages.get(_OURS), stages.get(_THEIRS)
    if content and (sides := marked_sides(content.decode(errors="surrogateescape"))):
        ours, theirs = (objects.write(side.encode(errors="surrogateescape")) for side in sides)
    elif not stages:
        return False
    elif content is None or all(content.splitlines() != objects.read(s).splitlines() for s in (ours, theirs) if s):
        _stage(vault, [path])  # the user settled it
        return True
    # In a merge, HEAD is the local side. A rebase replays our commits on the remote's, so there it is the published.
    published, local = (theirs, ours) if step == "merge" else (ours, theirs)
    commits = ("MERGE_HEAD", "HEAD") if step == "merge" else ("HEAD", "REBASE_HEAD" if step == "rebase" else "HEAD")
    merged = merge_file(objects, path, stages.get(_BASE), published, local, commits)
    for place in sorted(merged, key=lambda place: place == path):  # the file that holds both sides goes last
        files.write_atomic(vault.file(place), objects.read(merged[place]))
    if path not in merged:
        file.unlink()
    _stage(vault, [*merged, path])
    return True


def _stage(vault: Vault, paths: list[str]) -> None:
    for path in paths:
        if objection := vault.objection(path):
            raise InvalidInputError(f"git stopped halfway, and {vault.path / path} can't be committed: {objection}")
    names = "".join(f"{path}\0" for path in paths)
    vault.git.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=names)
