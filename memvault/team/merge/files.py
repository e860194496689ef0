"""Merging one file that both sides changed, whatever it holds."""

import posixpath
import re
import tempfile
from pathlib import Path

from memvault.errors import InvalidInputError
from memvault.memory import codec
from memvault.system import files
from memvault.system.git import Git
from memvault.team.merge.memories import KIND_KEY, merge_memory, merge_texts
from memvault.team.objects import File, Objects, Tree
from memvault.vault.repository import is_memory_path

_SECOND_COPY = re.compile(r"(.+)\.disputed-[0-9a-f]{8}", re.DOTALL)


def merge_file(objects: Objects, path: str, base: File | None, published: File | None, local: File | None) -> Tree:
    """The files that take its place: none, one, or two if the sides disagree. None is a side without the file."""
    if published == local or local == base:
        return {path: published} if published else {}
    if published == base:
        return {path: local} if local else {}
    is_regular = all(file.is_regular for file in (base, published, local) if file)
    if is_regular and is_memory_path(path):
        try:
            old, theirs, ours = (objects.text(file) if file else None for file in (base, published, local))
            texts = merge_memory(old, theirs, ours, path, objects.scope)
            return {place: objects.write(text) for place, text in texts.items()}
        except InvalidInputError:
            pass  # a side can't be read as a memory, so it is merged as any other file
    if published is None or local is None:
        edited = published or local
        return {path: edited} if edited else {}
    if is_regular and base:
        merged, is_clean = merge_lines(objects.git, *(objects.read(file) for file in (base, published, local)))
        if is_clean:
            return {path: objects.write(merged)}
    return {path: published, second_copy(path, local): local}


def signed(objects: Objects, copies: Tree, path: str, side: str) -> Tree:
    """The second files of a disagreement over `path`, under the name of whoever last wrote or deleted it in `side`."""
    result = dict(copies)
    for memory in objects.memories(copies, copies):
        if KIND_KEY in memory.extra:
            place = f":(glob)**/*-{memory.disputes[0]}.md"  # the file may have moved
            options = ("-1", "--no-merges", "--full-history", "--format=%aN", side, "--", f":(literal){path}", place)
            author = objects.git.run("log", *options, env={"GIT_LITERAL_PATHSPECS": "0"}, check=False)
            text = codec.revise(objects.text(copies[memory.path]), author=author or memory.author)
            result[memory.path] = objects.write(text)
    return result


def merge_lines(git: Git, base: bytes, published: bytes, local: bytes) -> tuple[bytes, bool]:
    """git's own merge of a file, and whether it is clean. If it isn't, it holds conflict markers."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        sides = {"ours": local, "base": base, "theirs": published}
        for name, content in sides.items():
            (folder / name).write_bytes(content)
        labels = [word for name in sides for word in ("-L", name)]
        done = git.call("merge-file", "--stdout", *labels, *(str(folder / name) for name in sides))
    return done.stdout, done.returncode == 0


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
    merged, is_clean = merge_lines(Git(Path.cwd()), *sides)
    if merged or is_clean:  # git gives nothing for binary files
        local.write_bytes(merged)
    return is_clean


def second_copy(path: str, file: File) -> str:
    """Where the second side of a file that isn't a memory is kept. Its ending stops tools from reading it."""
    return f"{path}.disputed-{file.blob[:8]}"


def original_of(path: str) -> str | None:
    """The file that this is the second copy of, if it is one."""
    match = _SECOND_COPY.fullmatch(path)
    return match[1] if match else None


def folders_of(tree: Tree) -> set[str]:
    """Every folder that holds something."""
    folders = {posixpath.dirname(path) for path in tree}
    return {
        "/".join(parts[:end]) for parts in (name.split("/") for name in folders) for end in range(1, len(parts) + 1)
    }
