"""Telling from the tree of a Claude Code transcript which messages were undone with /rewind."""

from memvault.capture.sources.fields import child, prose, string
from memvault.capture.sources.streams import Record

_PLAN = "Implement the following plan:"


class Rewinds:
    """Each record names its parent. A rewind deletes none, so it shows as two prompts that follow one message."""

    def __init__(self) -> None:
        self.has_jumped = False  # the last prompt didn't follow the message before it
        self._messages: dict[str, str] = {}  # by record: itself if it is a message, or else the nearest above it
        self._latest = ""  # the id of the last message
        self._prompts: dict[str, int] = {}  # the line of each prompt that stands, by the message that it follows
        self._start = ""  # what the prompt that the client counted as the first follows
        self._is_linked = False  # some transcripts have no usable parents, and then nothing counts as undone

    def add(self, record: Record, line: int, *, is_prompt: bool) -> int:
        """Take in a record. Returns the line from which it undoes the conversation, or 0."""
        self.has_jumped = False
        if "parentUuid" not in record or record.get("isSidechain"):
            return 0
        id, parent = string(record, "uuid"), string(record, "parentUuid")
        self._is_linked |= parent in self._messages
        above = self._messages.get(parent, parent) or string(record, "sessionId")
        is_message = is_prompt or _is_message(record)
        self._messages[id] = id if is_message else above
        latest, self._latest = self._latest, id if is_message else self._latest
        if not is_prompt:
            return 0
        is_first = child(record, "turnPosition").get("promptIndex") == 1
        self.has_jumped = is_first or above != latest
        if is_first:  # after a rewind to the very start, the client may still link the prompt to the old end
            above = self._start = self._start if self._start and above == latest else above
        clears_for_plan = not parent and prose(child(record, "message").get("content")).startswith(_PLAN)
        undone_from = self._prompts.get(above, 0) if self._is_linked and not clears_for_plan else 0
        while undone_from and above in self._prompts:
            self._prompts.popitem()
        self._prompts[above] = line
        return undone_from


def _is_message(record: Record) -> bool:
    """What the client writes around a prompt, such as attachments and local commands, is no message.

    A record without a parent stands for one, since it begins anew, as after compaction, and undoes nothing.
    """
    return record.get("type") == "assistant" or "toolUseResult" in record or not record["parentUuid"]
