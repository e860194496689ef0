"""Reading a prompt for what it is about."""

import re

from memvault.text import both_ends
from memvault.text.markdown import without_code_blocks

_URL = r"\b[a-z][a-z+]{1,9}://[^\s/]*([^\s?#>)\]]*)[^\s>)\]]*"
_SLASH_COMMAND = r"/(?:[\w-]+:)*([\w-]+)(?!\S)"
_EARLIER_WORK = (
    r"(?i)\b(?:last (?:time|night|week)|yesterday|the other day|hand-?off|(?:left|leave) off"
    r"|where (?:were|was|did) (?:we|i)|what (?:were|was|did) (?:we|i) (?:do|work)\w*"
    r"|(?:last|previous|earlier|prior) (?:session|conversation|chat)|pick (?:\w+ ){0,3}up (?:where|from|again)"
    r"|(?:resume|continue|carry on with) (?:the|our|my) (?:\w+ ){0,3}work)\b"
    r"|上次|上回|昨天|昨晚|前天|之前(?:的|做|那)|(?:上一|前一|上)[个個](?:对话|對話|会话|會話)|做到哪|进行到哪|進行到哪"
)
_OPENING = 600  # characters
_MOST_READ = 20_000  # characters at each end


def subject(prompt: str) -> str:
    """The prompt with a slash command's name as words, and of each URL only the parts that name something."""
    prompt = both_ends(prompt, _MOST_READ).strip()
    if command := re.match(_SLASH_COMMAND, prompt):
        prompt = f"{re.sub('[-_]', ' ', command[1])}\n{prompt[command.end() :]}"
    return re.sub(_URL, _names_in_url, prompt)


def refers_to_earlier_work(prompt: str) -> bool:
    """Whether the user opens by speaking of another conversation's work. What they paste doesn't count."""
    return bool(re.search(_EARLIER_WORK, without_code_blocks(prompt[:_OPENING])))


def _names_in_url(url: re.Match[str]) -> str:
    """A host, an owner and a route are the same in every link. A ticket, a title or a file at the end is not."""
    parts = url[1].rstrip(".,;:!").strip("/").split("/")
    tickets = [part for part in parts[:-1] if re.fullmatch(r"[A-Z]+-\d+", part)]
    last = parts[-1]
    if last.count("-") > 1:
        return " ".join((*tickets, last.replace("-", " ")))
    return " ".join((*tickets, last if re.fullmatch(r"[A-Z]+-\d+|[\w-]+\.[a-z]+", last) else ""))
