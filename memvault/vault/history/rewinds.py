"""Noticing that a forced push took commits off a remote's branch."""

from memvault.system.git import Git


def rewound(git: Git, tracking_ref: str, head: str, tip: str) -> list[str]:
    """The commits of `head` that the remote's branch once ended in, and that it lacks now that it ends in `tip`.

    git's log of the tracking ref knows them, whether memvault or plain git fetched and pushed.
    """
    seen = git.run("rev-list", "--walk-reflogs", "--max-count=1000", tracking_ref, "--", check=False).split()
    seen += git.run("merge-base", "--fork-point", tracking_ref, head, check=False).split()  # as it was when cloned
    dropped = git.run("rev-list", "--stdin", stdin="\n".join([*seen, f"^{tip}", ""])).split()
    held = set(git.run("rev-list", head, f"^{tip}", "--").split()) if dropped else set()
    return git.independent([commit for commit in dropped if commit in held])
