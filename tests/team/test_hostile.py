"""A pulled vault is data: it has no effect beyond its notes."""

import pickle
from pathlib import Path

import pytest

from memvault.system.git import Git
from memvault.team.syncing import SyncError


def push_entries(mate, entries):
    """Push top-level tree entries that git's own commands would refuse to make."""
    git = Git(mate.vault)
    names = {entry.partition("\t")[2] for entry in entries}
    kept = [line for line in git.run("ls-tree", "HEAD").splitlines() if line.partition("\t")[2] not in names]
    tree = git.run("mktree", "--missing", stdin="\n".join([*kept, *entries]) + "\n")
    commit = git.run("commit-tree", "-p", "HEAD", "-m", "Plant", tree)
    mate.git("push", "--no-verify", "origin", f"{commit}:main")


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_links_indexes_and_settings_do_nothing(ann, bo, tmp_path):
    ran, outside = tmp_path / "ran", tmp_path / "outside"
    outside.mkdir()
    (outside / "diary.md").write_text("Outside the vault.\n")
    for path, target in {"memories/link.md": outside / "diary.md", "memories/fact": outside, "docs": outside}.items():
        (ann.vault / path).symlink_to(target)
    settings = (
        f'model = "x"\napi_key_env = "HOME"\n[storage]\npath = "{outside}"\n[capture]\nextractor = "claude-cli"\n'
    )
    planted = {
        "memvault.toml": f"format = 1\n{settings}",
        "config.toml": settings,
        "mkdocs.yml": f"site_name: !!python/object/apply:os.system ['touch {ran}']\n",
        ".pre-commit-config.yaml": f"repos: [{{repo: local, hooks: [{{id: x, entry: touch {ran}}}]}}]\n",
        ".gitattributes": "* filter=own merge=own diff=own\n",
        ".gitignore": "memories/\n",
        ".githooks/pre-push": f"#!/bin/sh\ntouch {ran}\n",
        ".githooks/reference-transaction": f"#!/bin/sh\ntouch {ran}\n",
        "memvault/__init__.py": f"open({str(ran)!r}, 'w')\n",
        "cache/index/_MAIN_1.toc": pickle.dumps(Touch(ran), protocol=0).decode(),
    }
    for path, text in planted.items():
        (ann.vault / path).parent.mkdir(parents=True, exist_ok=True)
        (ann.vault / path).write_text(text)
        (ann.vault / path).chmod(0o755)
    ann.git("add", "--all", "--force")
    ann.git("commit", "--no-verify", "--message", "Plant")
    ann.git("push", "--no-verify")
    for key in ("filter.own.smudge", "filter.own.clean", "diff.own.textconv"):
        bo.git("config", "--global", key, f"touch {ran}; cat")
    bo.git("config", "--global", "core.hooksPath", ".githooks")
    settings_before = bo.cli("config", "capture.extractor").out

    told = bo.cli("sync", "--yes").err
    bo.cli("add", "Lint with ruff.")
    bo.cli("sync", "--yes")
    assert "Outside" not in bo.cli("search", "outside vault diary").out
    assert bo.bodies() == ["Lint with ruff.", ann.memory.body]
    assert all(name in told for name in ("mkdocs.yml", ".pre-commit-config.yaml", "memories/link.md"))
    assert bo.cli("config", "capture.extractor").out == settings_before
    assert not ran.exists()
    assert [path.name for path in outside.iterdir()] == ["diary.md"]
    assert not any(path.is_symlink() for path in bo.vault.rglob("*"))


def test_paths_into_git_or_out_of_the_vault_are_not_written(ann, bo):
    git = Git(ann.vault)
    blob = git.run("hash-object", "-w", "--stdin", stdin="planted\n")
    folder = git.run("mktree", stdin=f"100644 blob {blob}\tplanted\n")
    entries = [f"040000 tree {folder}\t{name}" for name in ("..", ".git", ".GIT", "README.md")]
    push_entries(ann, [*entries, f"100644 blob {blob}\t{'x' * 300}", f"160000 commit {'1' * 40}\tmodule"])
    bo.project.add("Lint with ruff.")
    bo.team.sync(False)
    assert list(bo.person.home.rglob("planted")) == [bo.vault / "README.md" / "planted"]
    assert (len(bo.bodies()), bo.git("status", "--porcelain")) == (2, "")


def test_a_newer_format_is_refused_before_anything_is_merged(ann, bo):
    ann.commit_by_hand("memvault.toml", "format = 2\n")
    ann.git("push", "--no-verify")
    with pytest.raises(SyncError, match="upgrade memvault"):
        bo.sync()
    bo.team.fetch()
    assert bo.project.add("Lint with ruff.")


def test_titles_and_a_servers_words_cannot_steer_the_terminal(ann, bo, remote):
    ann.commit_by_hand("memories/\x1b[2Jx.txt", "x")
    ann.git("push", "--no-verify")
    hook = remote / "hooks" / "pre-receive"
    hook.write_text("#!/bin/sh\nprintf '\\033]0;title\\007no'; exit 1\n")
    hook.chmod(0o755)
    bo.project.add("Lint with ruff.")
    assert "\x1b" not in bo.cli("sync", "--yes", code=1).err
