"""Put the guard into a vault's pre-commit and pre-push hooks, keeping whatever ran there before."""

import os
import shlex
from itertools import count
from pathlib import Path

from memvault.system import files
from memvault.vault.repository import Vault

HOOKS = ("pre-commit", "pre-push")
CHECKED = "MEMVAULT_CHECKED_COMMIT"  # a variable: the commit that memvault is pushing, and has already checked

_MARK = "# Written by memvault. `memvault init` rewrites this file."
_MOVED = ".before-memvault"
# Under core.hooksPath, the vault gets a folder of its own: the one that was named may serve other repositories.
_OWN_FOLDER = ".git/memvault-hooks"
_REMEMBERED = "memvault.earlierHooksPath"

_GUARD = """\
guard() {{
    if [ -x {python} ]; then {command} git-hook "$@"
    elif command -v memvault >/dev/null; then memvault git-hook "$@"
    else echo "memvault is gone, so nothing was scanned: install it and run 'memvault init'" >&2; return 1
    fi
}}
# The pre-commit framework can't be run from a hook that it is running.
runs() {{ [ -x "$1" ] && ! {{ [ -n "$PRE_COMMIT_RUNNING_LEGACY" ] && grep -q pre-commit.com "$1"; }}; }}
"""
# The guard runs after an earlier pre-commit hook, which may stage more, and before a pre-push one, which may upload.
_STEPS = {
    "pre-commit": """\
for hook in {earlier}; do
    if runs "$hook"; then "$hook" "$@" || exit; fi
done
guard pre-commit
""",
    "pre-push": """\
updates=$(cat)
feed() {{ [ -z "$updates" ] || printf '%s\\n' "$updates"; }}
feed | guard pre-push -- "$1" || exit
for hook in {earlier}; do
    if runs "$hook"; then feed | "$hook" "$@" || exit; fi
done
""",
}


def install(vault: Vault) -> None:
    """Install both hooks. Safe to repeat, and changes nothing outside the vault's `.git`."""
    configured = _setting(vault, "core.hooksPath")
    folder = vault.path / (_OWN_FOLDER if configured else ".git/hooks")
    earlier = _earlier_folder(vault) if configured else None
    if folder.is_symlink():  # to a folder that other repositories may share
        configured, earlier, folder = str(folder), _outside(vault, folder), vault.path / _OWN_FOLDER
        vault.git.configure(_REMEMBERED, configured)
    for hook in sorted(earlier.iterdir()) if earlier else ():
        if hook.name not in HOOKS and hook.is_file() and os.access(hook, os.X_OK):
            _write(folder / hook.name, f'[ ! -x {_quoted(hook)} ] || exec {_quoted(hook)} "$@"\n')
    for name in HOOKS:
        chain = [f'"$(dirname "$0")"/{name}{_MOVED}*', *([_quoted(earlier / name)] if earlier else [])]
        _write(_our_file(folder, name), _preamble() + _STEPS[name].format(earlier=" ".join(chain)))
    if configured:
        vault.git.configure("core.hooksPath", _OWN_FOLDER)


def installed(vault: Vault) -> bool:
    """Whether git will run both hooks in this vault."""
    folder = vault.path / (_setting(vault, "core.hooksPath") or ".git/hooks")
    return all(_is_ours(hook := _our_file(folder, name)) and os.access(hook, os.X_OK) for name in HOOKS)


def _setting(vault: Vault, key: str, *scope: str) -> str:
    return vault.git.as_user.run("config", *scope, "--includes", "--type=path", "--get", key, check=False)


def _earlier_folder(vault: Vault) -> Path | None:
    """The folder of hooks that git would use without us."""
    local = _setting(vault, "core.hooksPath", "--local")
    if local and local != _OWN_FOLDER:
        vault.git.configure(_REMEMBERED, local)
    inherited = vault.git.as_user.names("config", "-z", "--type=path", "--get-all", "core.hooksPath", check=False)
    named = _setting(vault, _REMEMBERED) or next((path for path in reversed(inherited) if path != _OWN_FOLDER), "")
    return _outside(vault, vault.path / (named or ".git/hooks"))


def _outside(vault: Vault, folder: Path) -> Path | None:
    """`folder`, unless a pull could fill it: a relative core.hooksPath such as `.husky` lies in the work tree."""
    root = vault.path.resolve()
    written = Path(os.path.normpath(root / os.path.relpath(folder, vault.path)))
    pulled = any(
        path.is_relative_to(root) and not path.is_relative_to(root / ".git") for path in (written, folder.resolve())
    )
    return folder.resolve() if folder.is_dir() and not pulled else None


def _our_file(folder: Path, name: str) -> Path:
    """`pre-commit install` moves our hook to NAME.legacy and runs it from there. Wrapping that again would loop."""
    legacy = folder / f"{name}.legacy"
    is_wrapped = _is_ours(legacy) and not _is_ours(folder / name) and _holds(folder / name, "pre-commit.com")
    return legacy if is_wrapped else folder / name


def _holds(hook: Path, text: str) -> bool:
    return hook.is_file() and text.encode() in hook.read_bytes()


def _is_ours(hook: Path) -> bool:
    return _holds(hook, _MARK)


def _preamble() -> str:
    python, *arguments = files.COMMAND
    guard = _GUARD.format(python=_quoted(Path(python)), command=shlex.join([Path(python).as_posix(), *arguments]))
    if home := os.environ.get("MEMVAULT_HOME"):  # an editor's git may not have the variable that the user's shell sets
        return f'[ -n "$MEMVAULT_HOME" ] || export MEMVAULT_HOME={_quoted(Path(home).expanduser().absolute())}\n{guard}'
    return guard


def _quoted(path: Path) -> str:
    return shlex.quote(path.as_posix())


def _write(hook: Path, script: str) -> None:
    if os.path.lexists(hook) and not _is_ours(hook):
        names = (hook.with_name(f"{hook.name}{_MOVED}{number or ''}") for number in count())
        hook.rename(next(name for name in names if not os.path.lexists(name)))
    files.write_atomic(hook, f"#!/bin/sh\n{_MARK}\n{script}", durable=False)
    hook.chmod(0o755)
