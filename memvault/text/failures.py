"""Finding the line of a command's output that says why it failed."""

import re

LOCATION = r"\S{1,200}?(?::\d+(?::\d+)?|\(\d+,\d+\)):? "  # as compilers and linters name a place: a.go:3:7, a.ts(3,7)

_HINTS = ("FAIL", "E   ", "rror", "ERR", "fatal:", "panic:", "Exception", "found", "[rejected]", ".go:", ".py:")
# Lines that report a failure whatever the exit status, which a pipe may have hidden.
_REPORT = re.compile(
    r"[ \t]{0,8}(?:(?:--- )?FAIL(?:ED)?\b|E {3}\S|[\w.]{0,60}(?:Error|Exception)(?: \[\w+\])?:"
    r"|(?:[\w-]{1,30}: )?(?:error|ERROR|fatal|panic)(?:\[\w+\]| TS\d+)?:"
    r"|npm (?:ERR!|error) |ERR_[A-Z_]+ |No tests? (?:files )?found|\[ERROR\] \w|! \[rejected\]"
    rf"|{LOCATION} *(?:- )?error\b|\d+:\d+ +error |(?:vet: )?\S{{1,200}}\.(?:go|py):\d+:\d+: "
    r"|\S{1,40}: (?:line \d+: |\d+: )?(?:\S+: )?(?:command not found|no matches found)).*"
)
_ONLY_SAYS_IT_FAILED = re.compile(r"\s*(?:FAIL\s*$|FAIL\t|npm (?:ERR!|error) (?:code|errno|path|syscall|Lifecycle))")
_COMPLAINT = re.compile(
    rf"^(?:[ \t]*{LOCATION}\S|.*?(?:\b(?:error|fail\w*|cannot|can't|could not|unable|not|no|denied|invalid|unknown|"
    r"missing|conflict)\b|错误|錯誤|失败|失敗|无法|無法|找不到)).*",
    re.IGNORECASE | re.MULTILINE,
)
_GRADLE = "* What went wrong:\n"  # under a banner that is the same for every failure
_EXIT_STATUS = re.compile(r"\A(?:Error: )?Exit code:? \d+\s*")
_MOST_SEARCHED = 4000  # characters of output that has no line in a known form


def failure_line(output: str, *, failed: bool = False) -> str:
    """The first line that reports a failure, or nothing.

    For a command that is known to have `failed`, the first line that complains will do, or else the first of all.
    """
    output = _EXIT_STATUS.sub("", output) if failed else output
    if _GRADLE in output:
        return output.partition(_GRADLE)[2].partition("\n")[0].strip()
    if report := _first_report(output):
        return report
    if not failed:
        return ""
    complaint = _COMPLAINT.search(output, 0, _MOST_SEARCHED)
    return (complaint[0] if complaint else output.strip().partition("\n")[0]).strip()


def _first_report(output: str) -> str:
    """Output is most of a transcript, so plain searches narrow it before a pattern is tried."""
    found = []
    for hint in _HINTS:
        end = 0
        while end >= 0 and (position := output.find(hint, end)) >= 0:
            if report := _REPORT.match(output, output.rfind("\n", 0, position) + 1):
                found.append(report)
                if not _ONLY_SAYS_IT_FAILED.match(report[0]):
                    break
            end = output.find("\n", position)
    best = min(found, key=lambda line: (bool(_ONLY_SAYS_IT_FAILED.match(line[0])), line.start()), default=None)
    return best[0].strip() if best else ""
