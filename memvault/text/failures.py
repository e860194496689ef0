"""Finding the line of a command's output that says why it failed."""

import re

_FAILURE_HINTS = ("FAIL", "E   ", "rror", "ERR", "fatal:", "panic:", "Exception")
_FAILURE = re.compile(
    r"^[ \t]{0,8}(?:(?:--- )?FAIL(?:ED)?\b|E {3}\S|[\w.]{0,60}(?:Error|Exception):"
    r"|(?:error|ERROR|fatal|panic)(?:\[\w+\])?:|npm ERR!|\S{1,200}:\d+(?::\d+)?: error).*",
    re.MULTILINE,
)


def failure_line(output: str, *, failed: bool = False) -> str:
    """The first line that reports a failure. Output is most of a transcript, so plain searches narrow it first."""
    found = []
    for hint in _FAILURE_HINTS:
        end = 0
        while end >= 0 and (position := output.find(hint, end)) >= 0:
            if failure := _FAILURE.match(output, output.rfind("\n", 0, position) + 1):
                found.append(failure)
                break
            end = output.find("\n", position)
    return min(found, key=re.Match.start)[0] if found else output if failed else ""
