"""Merging one file that both sides changed, whatever it holds."""

import tempfile
from pathlib import Path

from memvault.errors import InvalidInputError
from memvault.memory import codec
from memvault.system import files
from memvault.system.git import Git
from memvault.team.conflicts import second_copy
from memvault.team.merge.memories import merge_memory, merge_texts
from memvault.team.objects import File, Objects, Tree
from memvault.vault.layout import is_memory_path


def merge_file(
    objects: Objects, path: str, base: File | None, published: File | None, local: File | None, commits: tuple[str, str]
) -> Tree:
    """The files that take its place: none, one, or two if the sides disagree. None is a side without the file.

    `commits` are those of the published and the local side, in which the author of a second file is looked up.
    """
    if published == local or local == base:
        return {path: published} if published else {}
    if published == base:
        return {path: local} if local else {}
    is_regular = all(file.is_regular for file in (base, published, local) if file)
    if is_regular and is_memory_path(path):
        try:
            old, theirs, ours = (objects.text(file) if file else None for file in (base, published, local))
            texts = merge_memory(old, theirs, ours, path, objects.vault.scope)
            for place in texts.keys() - {path}:  # the local text, or the note for whichever side deleted it
                texts[place] = _signed(objects.git, texts[place], path, commits[published is not None])
            return {place: objects.write(text) for place, text in texts.items()}
        except InvalidInputError:
            pass  # a side can't be read as a memory, so it is merged as any other file
    if published is None or local is None:
        edited = published or local
        return {path: edited} if edited else {}
    if is_regular and base:
        merged, is_clean = _merge_lines(objects.git, *(objects.read(file) for file in (base, published, local)))
        if is_clean:
            return {path: objects.write(merged)}
    return {path: published, second_copy(path, local.blob): local}


def merge_for_git(base: Path, local: Path, published: Path, path: str) -> bool:
    """The merge driver for a plain `git pull`: write the result over `local`, and say whether it is clean.

    A driver can't add the second file of a disagreement. It leaves markers as git would, and `sync` finishes.
    """
    sides = [file.read_bytes() for file in (base, published, local)]
    try:
        old, theirs, ours = (files.read_text(file) for file in (base, published, local))
        first, second = merge_texts(old or None, theirs, ours, path, "team")
        sides = [b"", first.encode(), second.encode()]
    except InvalidInputError:
        pass
    merged, is_clean = _merge_lines(Git(Path.cwd()), *sides)
    if merged or is_clean:  # git gives nothing for binary files
        local.write_bytes(merged)
    return is_clean


def _merge_lines(git: Git, base: bytes, published: bytes, local: bytes) -> tuple[bytes, bool]:
    """git's own merge of a file, and whether it is clean. If it isn't, it holds conflict markers."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        sides = {"ours": local, "base": base, "theirs": published}
        for name, content in sides.items():
            (folder / name).write_bytes(content)
        labels = [word for name in sides for word in ("-L", name)]
        done = git.call("merge-file", "--stdout", *labels, *(str(folder / name) for name in sides))
    return done.stdout, done.returncode == 0


def _signed(git: Git, text: str, path: str, commit: str) -> str:
    """The second file of a disagreement over `path`, under the name of whoever last wrote or deleted that."""
    memory = codec.parse(text, path)
    if not memory.conflict:
        return text
    places = (f":(literal){path}", f":(glob)**/*-{memory.disputes[0]}.md")  # the file may have moved
    options = ("-1", "--no-merges", "--full-history", "--format=%aN", commit, "--", *places)
    author = git.run("log", *options, env={"GIT_LITERAL_PATHSPECS": "0"}, check=False)
    return codec.revise(text, author=author or memory.author)
