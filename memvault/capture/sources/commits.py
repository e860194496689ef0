"""The commit messages and pull request texts in a command line. They give reasons that the dialogue often doesn't."""

import re
from collections.abc import Iterator, Sequence

from memvault.text.commands import heredocs, simple_commands, without_folder_options

_WRITES_TEXT = re.compile(r"\bgit\b[^\n]{0,200}\bcommit\b|\bgh pr (?:create|edit)\b")
_COMMIT_OPTION = re.compile(r"-[a-z]*m|--message")
_PULL_REQUEST_OPTIONS = (re.compile(r"-t|--title"), re.compile(r"-b|--body"))
_FOOTER = re.compile(
    r"^[ \t]*(?:[A-Z]\w*(?:-\w+)*-[Bb]y: .*|\W*Generated (?:with|by) \[?(?:Claude|Codex|Gemini).*|<!--.*-->)$"
    r"|(?<=\n\n)(?:[A-Z]\w*(?:-\w+)+: \S+(?:\n|\Z)){1,20}\s*\Z",
    re.MULTILINE,
)
_OPENER = re.compile(r"<<-?[ \t]*\\?['\"]?\w")


def written_texts(line: str) -> Iterator[tuple[str, str]]:
    """Each as "commit" or "pull request", and its text without trailers and footers."""
    if not ("commit" in line or "gh pr" in line):
        return
    documents = _documents_by_command(line)
    for command in simple_commands(line):
        words = list(without_folder_options(command))
        if words[:2] == ["git", "commit"]:
            about, parts = "commit", _values(words, _COMMIT_OPTION)
        elif words[:3] in (["gh", "pr", "create"], ["gh", "pr", "edit"]):
            about, parts = "pull request", [part for option in _PULL_REQUEST_OPTIONS for part in _values(words, option)]
        else:
            continue
        literal = [part for part in parts if not part.startswith("$")]
        text = "\n\n".join([*literal, *documents.pop(about, ())])
        if text := _FOOTER.sub("", _FOOTER.sub("", text).strip()).strip():
            yield about, text


def _values(words: Sequence[str], option: re.Pattern[str]) -> list[str]:
    values = []
    for word, following in zip(words, (*words[1:], ""), strict=True):
        name, equals, value = word.partition("=")
        if option.fullmatch(name):
            values.append(value if equals else following.replace("\\`", "`").replace('\\"', '"'))
    return values


def _documents_by_command(line: str) -> dict[str, list[str]]:
    """A here-document belongs to the `git commit` or `gh pr` that stands between it and the one before."""
    found: dict[str, list[str]] = {}
    position = 0
    for document in heredocs(line):
        opener = _OPENER.search(line, position)
        if opener and (commands := _WRITES_TEXT.findall(line, position, opener.start())):
            found.setdefault("commit" if commands[-1].startswith("git") else "pull request", []).append(
                document.strip()
            )
        position = line.find(document, opener.end() if opener else position) + len(document)
    return found
