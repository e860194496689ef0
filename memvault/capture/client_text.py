"""Telling what a person typed from what a client or its host wrote in their name. Hooks import this."""

import re

_MADE_BY_CLIENT = (
    *("<task-notification", "<teammate-message", "<command-", "<local-command", "<bash-"),
    "[Request interrupted",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",  # older clients don't flag the summary
    "Another Claude session sent a message",
    "Stop hook feedback:",
    "Operation stopped by hook:",
    "The user wants to clarify these questions",
    *("# AGENTS.md instructions", "<INSTRUCTIONS>", "<skill>", "<image", "</image", "Warning: apply_patch"),  # Codex
)
_BEFORE_TYPED = "## My request for Codex:"
_AFTER_TYPED = ("\nIf you need specific details from before exiting plan mode", "--- Content from referenced files ---")
_HOST_TAG = r"(?i)(?:^[ \t]*|(?=<system))<((?!pasted_content)[a-z]+(?:[-_ ][a-z]+)+|system)(?:\s[^<>]{0,200})?>"
_MOST_ELEMENTS = 100
_MEMORY_WORDS = (
    r"(?i)remember|forget|memori[sz]e|(?:keep|bear) in mind|note (?:that|for)|make a note|(?:to|your|the) memory"
    r"|from now on|going forward|[记記](?:住|一下|下|着|著)|牢[记記]|忘|以[后後]"
)


def typed(message: str) -> str:
    """The person's part of a user-role message; empty if a client wrote all of it."""
    if message.lstrip().startswith(_MADE_BY_CLIENT):
        return ""
    text = _without_host_elements(message).rpartition(_BEFORE_TYPED)[2]
    for mark in _AFTER_TYPED:
        text = text.partition(mark)[0]
    return "" if text.lstrip().startswith(_MADE_BY_CLIENT) else text


def may_ask_to_remember(text: str) -> bool:
    """Whether a text is worth reading for a request to remember or forget something."""
    return re.search(_MEMORY_WORDS, text) is not None


def _without_host_elements(text: str) -> str:
    """Hosts put elements such as `<ide_selection>` before and after the message, and new ones keep arriving.

    They are known by shape: a name of several words. Between the person's own words, only `<system…>` is a host's.
    """
    if "<" not in text:
        return text
    pieces: list[tuple[str, str]] = []  # the text before each element, and the element unless it is surely a host's
    opening, rest, position = re.compile(_HOST_TAG, re.MULTILINE), text, 0
    for _attempt in range(_MOST_ELEMENTS):
        if not (tag := opening.search(rest, position)):
            break
        closing, position = f"</{tag[1]}>", tag.end()
        is_hosts = tag[1].lower().startswith("system")
        runs_to_the_end = rest.startswith(("\n", "\r\n"), position) and (is_hosts or tag.start() == 0)
        if closing in rest[position:] or runs_to_the_end:  # or else it is only mentioned
            content, _, after = rest[position:].partition(closing)
            pieces.append((rest[: tag.start()], "" if is_hosts else tag[0] + content + closing))
            rest, position = after, 0
    while pieces and not rest.strip():
        rest = pieces.pop()[0]
    while pieces and not pieces[0][0].strip():
        del pieces[0]
    return "".join(before + element for before, element in pieces) + rest
