"""What a caller gives for a memory, made fit to keep."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from memvault.memory import codec
from memvault.memory.record import Cite
from memvault.secrets import drop_private
from memvault.text import without_colours
from memvault.text.clock import now
from memvault.vault.change import refuse_secrets
from memvault.vault.store import Store


def safe_text(store: Store, text: str, redact: bool, title: str = "") -> str:
    """Text without private spans, and without secrets: masked, or refused before any of it is shortened."""
    text = drop_private(without_colours(text))
    text = store.scanner.redact(text, after=title) if redact else text
    refuse_secrets(store.scanner, text)
    return text


def safe_keys(store: Store, keys: Mapping[str, Any], redact: bool, title: str = "") -> dict[str, Any]:
    """Keys with safe text, in the form that their file gives, and with paths as the checkout names them.

    A body is read after the `title` that it will have, which may say that it is a password.
    """

    def safe(value: Any) -> Any:
        if isinstance(value, list | tuple) and not isinstance(value, Cite):
            return tuple(map(safe, value))
        return safe_text(store, value, redact) if isinstance(value, str) else value

    given = {key: safe(value) for key, value in keys.items() if key != "body"}
    if "body" in keys:
        given["body"] = safe_text(store, keys["body"] or "", redact, str(keys.get("title") or title))
    cleaned = codec.clean(**given)
    if store.checkout and "paths" in cleaned:
        inside = store.checkout.relative
        cleaned["paths"] = tuple((Path(path).is_absolute() and inside(path)) or path for path in cleaned["paths"])
    return cleaned


def cites(store: Store, places: Iterable[str]) -> tuple[Cite, ...]:
    """The citations of these places, each FILE or FILE:A-B."""
    if not (wanted := many(places)):
        return ()
    from memvault.memory.citations import make_cite

    root = store.require_checkout().root
    start = Path.cwd() if Path.cwd().is_relative_to(root) else root
    return tuple(make_cite(root, place, start) for place in wanted)


def source(store: Store, scope: str, folder: Path | None, agent: str) -> dict[str, str]:
    """Where a memory is said. An agent's name marks it for review, and what a person types holds on every branch."""
    said = {"agent": agent, "time": now()} if agent else {}
    if store.checkout and scope != "global":
        said["branch"] = store.checkout.branch if agent else ""
        said["package"] = store.checkout.package_of(folder) if folder else ""
    return {key: value for key, value in said.items() if value}


def many(values: Iterable[str] | None) -> list[str]:
    """One value or several as a list, without empty ones."""
    return list(filter(None, [values] if isinstance(values, str) else values or ()))
