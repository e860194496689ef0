"""The writes that make up one commit, each scanned as it is made."""

from typing import TYPE_CHECKING, Any

from memvault.errors import InvalidInputError, SecretError
from memvault.memory.record import Memory, new_id
from memvault.secrets import Scanner, refusal, refuse_private
from memvault.text.clock import now
from memvault.vault.layout import MAX_PICTURE_BYTES, PICTURES

if TYPE_CHECKING:
    from memvault.vault.repository import Vault


def refuse_secrets(scanner: Scanner, text: str) -> None:
    """Raise SecretError, naming the rule, if the text holds a secret."""
    if findings := scanner.scan(text):
        raise SecretError(refusal(findings))


class Change:
    """The writes of one commit. Each is scanned when it is made, and none reaches the disk before the block ends."""

    def __init__(self, vault: "Vault", subject: str) -> None:
        self.vault = vault
        self.subject = subject  # may be replaced once the outcome is known
        self.texts: dict[str, str | None] = {}
        self.pictures: dict[str, bytes] = {}
        self.ids: list[str] = []

    def add(self, memory: Memory) -> Memory:
        """Write a new memory, giving it an id, a title, a time and an author where it has none."""
        from memvault.memory import codec

        memory = codec.complete(memory)
        memory = memory._replace(
            id=memory.id or new_id(), created=memory.created or now(), author=memory.author or self.vault.identity[0]
        )
        path = codec.file_name(memory)
        if self.texts.get(path) is not None or self.vault.file(path).exists():
            raise InvalidInputError(f"{path} already exists: edit it instead")
        self.write(path, codec.render(memory), memory.id)
        return memory._replace(scope=self.vault.scope, path=path, file=str(self.vault.path / path))

    def update(self, memory: Memory, **keys: Any) -> Memory:
        """Replace some keys, or `body`, in a memory's file as it now is. The rest of the file stays as typed."""
        from memvault.memory import codec

        text = self.texts.get(memory.path) or self.vault.read(memory.path)
        old = codec.parse(text, memory.path, self.vault.scope)
        keys = {key: value for key, value in codec.clean(**keys).items() if value != getattr(old, key)}
        if keys:
            text = codec.revise(codec.stamp(text, memory), **keys)
            self.write(memory.path, text, old.id)
        new = codec.parse(text, memory.path, self.vault.scope)
        return new._replace(created=new.created or memory.created, file=str(self.vault.path / memory.path))

    def write(self, path: str, text: str, id: str | None = None) -> None:
        """Write a file's whole text. `id` names the memory in the commit's trailers."""
        from memvault.memory import codec

        self.vault.file(path)
        codec.check_text(text)
        refuse_private(text)
        refuse_secrets(self.vault.scanner(), text)
        refuse_secrets(self.vault.scanner(), path)
        self.texts[path] = text
        self.ids += [id] if id else []

    def attach(self, path: str, content: bytes) -> None:
        """Write a picture that a memory shows."""
        self.vault.file(path)
        if not path.lower().endswith(PICTURES) or len(content) > MAX_PICTURE_BYTES:
            raise InvalidInputError(f"{path} is no picture of up to 10 MB: link to it instead")
        refuse_secrets(self.vault.scanner(), path)
        self.pictures[path] = content

    def remove(self, path: str, id: str | None = None) -> None:
        """Delete a file."""
        self.vault.file(path)
        self.texts[path] = None
        self.ids += [id] if id else []
