"""Chat exports: claude.ai, ChatGPT, and plain lists of messages with a role and content."""

import re

from memvault.capture.dialogue import Kind
from memvault.capture.sources.collector import Collector, Place, TranscriptReader
from memvault.capture.sources.fields import child, children, digest, keyword, prose, string
from memvault.capture.sources.markup import without
from memvault.capture.sources.streams import Record

_KINDS: dict[str, Kind] = {"user": "prompt", "human": "prompt", "assistant": "reply"}
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]|【[^【】†]*†[^【】]*】")
_ENTITY = re.compile('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue200\ue201]*\ue201')  # a name that is shown as a link


class ClaudeAi(TranscriptReader):
    """Reads claude.ai's conversations.json, or one conversation of it."""

    @staticmethod
    def recognises(record: Record) -> bool:
        return "chat_messages" in record

    def feed(self, record: Record, line: int) -> None:
        messages = children(record, "chat_messages")
        by_id = {string(message, "uuid"): message for message in messages}
        leaf = string(record, "current_leaf_message_uuid")
        if leaf in by_id and "parent_message_uuid" in by_id[leaf]:
            messages = _branch(by_id, leaf, "parent_message_uuid")
        conversation = string(record, "uuid") or digest(string(record, "name"), string(record, "created_at"))
        for position, message in enumerate(messages, 1):
            time = message.get("created_at") or record.get("created_at")
            self.out.place = Place("claude.ai", conversation, string(message, "uuid"), position, time)
            if kind := _kind(message, "sender"):
                text = prose(message.get("content") or message.get("text"))
                self.out.say(kind, without(text, "antThinking", "antArtifact"))


class ChatGpt(TranscriptReader):
    """Reads ChatGPT's conversations.json. A conversation is a tree; the branch last shown is the one that counts."""

    @staticmethod
    def recognises(record: Record) -> bool:
        return isinstance(record.get("mapping"), dict) and ("current_node" in record or "create_time" in record)

    def feed(self, record: Record, line: int) -> None:
        nodes = {name: node for name, node in child(record, "mapping").items() if isinstance(node, dict)}
        leaf = string(record, "current_node")
        if leaf not in nodes:
            leaf = next((name for name in reversed(nodes) if not nodes[name].get("children")), "")
        time = record.get("create_time")
        conversation = string(record, "conversation_id") or string(record, "id") or digest(str(time), *list(nodes)[:1])
        for position, node in enumerate(_branch(nodes, leaf, "parent"), 1):
            message = child(node, "message")
            time = message.get("create_time") or time
            self.out.place = Place("chatgpt", conversation, string(message, "id"), position, time)
            kind = _kind(child(message, "author"), "role")
            if kind and _is_shown(message):
                self.out.say(kind, _shown_text(child(message, "content")))


class Messages(TranscriptReader):
    """Reads `{"role": …, "content": …}` objects: in an array, one a line, or under `messages`."""

    def __init__(self, collector: Collector) -> None:
        super().__init__(collector)
        self._chain = ""  # a hash of the messages so far, which is the id of the last
        self._conversation = ""

    @staticmethod
    def recognises(record: Record) -> bool:
        return any({"role", "content"} <= message.keys() for message in [record, *children(record, "messages")])

    def feed(self, record: Record, line: int) -> None:
        messages = children(record, "messages")
        if messages:
            self._chain = self._conversation = ""
        for position, message in enumerate(messages or [record], 1 if messages else line):
            if kind := _kind(message, "role"):
                text = prose(message.get("content"))
                self._chain = digest(self._chain, kind, text)
                self._conversation = self._conversation or self._chain
                self.out.place = Place("text", self._conversation, self._chain, position, message.get("timestamp"))
                self.out.say(kind, text)


def _kind(record: Record, key: str) -> Kind | None:
    """What a message is, by the field that names its speaker."""
    return _KINDS.get(keyword(record, key))


def _branch(nodes: dict[str, Record], leaf: str, parent_key: str) -> list[Record]:
    """The path from the root to a leaf. Edited and regenerated messages lie on other branches."""
    path: dict[str, Record] = {}
    while leaf in nodes and leaf not in path:
        path[leaf] = nodes[leaf]
        leaf = string(nodes[leaf], parent_key)
    return list(reversed(path.values()))


def _shown_text(content: Record) -> str:
    """A message's typed and spoken parts, without the marks that ChatGPT's page turns into citations and links."""
    return _CITATION.sub("", _ENTITY.sub(r"\1", prose(content.get("parts"))))


def _is_shown(message: Record) -> bool:
    return (
        keyword(child(message, "content"), "content_type") in ("text", "multimodal_text")
        and keyword(message, "recipient") in ("", "all")
        and not child(message, "metadata").get("is_visually_hidden_from_conversation")
    )
