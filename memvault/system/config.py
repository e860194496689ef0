"""The user's settings: `config.toml` in the home, where `[projects.NAME]` overrides them for one project."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from memvault.errors import InvalidInputError
from memvault.system import files
from memvault.system.home import home_folder

EXTRACTORS = ("claude-cli", "anthropic", "openai-compatible", "rules")
ENGLISH_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Settings(NamedTuple):
    """The settings in force. `KEYS` gives each field's name in the file and its meaning."""

    model: str = "claude-sonnet-5-6"
    api_key_env: str = "ANTHROPIC_API_KEY"
    storage_path: str = ""
    top_k: int = 5
    max_memory_tokens: int = 1000
    similarity_threshold: float | None = None
    embeddings_model: str = ENGLISH_MODEL
    extractor: str = "rules"
    capture_scope: str = "private"
    daily_cap: float = 1.0
    base_url: str = ""
    min_turns: int = 20
    retention_days: int = 90
    privacy_terms: tuple[str, ...] = ()
    capture_scripted: bool = False
    capture_auto_memory: bool = True
    input_price: float | None = None
    output_price: float | None = None
    messages: bool = True
    push_personal: bool = False
    read_vaults: tuple[str, ...] = ()


class Key(NamedTuple):
    """One setting: its field in `Settings`, its type, and its meaning."""

    field: str
    kind: type
    help: str
    choices: tuple[str, ...] = ()


KEYS = {
    "model": Key("model", str, "The model that extracts memories and writes digests."),
    "api_key_env": Key("api_key_env", str, "The name of the environment variable that holds the API key."),
    "storage.path": Key("storage_path", str, "A folder in which `init` puts new projects' team vaults."),
    "retrieval.top_k": Key("top_k", int, "The most memories that one prompt brings."),
    "retrieval.max_memory_tokens": Key("max_memory_tokens", int, "The token budget of one injected block."),
    "retrieval.similarity_threshold": Key(
        "similarity_threshold", float, "The relevance that a memory needs to be injected. Unset, it suits the model."
    ),
    "embeddings.model": Key("embeddings_model", str, "A hub name or a folder; `none` searches by keywords alone."),
    "capture.extractor": Key("extractor", str, "What turns conversations into memories.", EXTRACTORS),
    "capture.scope": Key("capture_scope", str, "`team` skips review, except for unmerged work.", ("private", "team")),
    "capture.daily_cap": Key("daily_cap", float, "The most US dollars to spend on the model in a day."),
    "capture.base_url": Key("base_url", str, "The address of the `openai-compatible` server."),
    "capture.min_turns": Key("min_turns", int, "Messages after which a running conversation is read; 60 with a model."),
    "capture.retention_days": Key("retention_days", int, "Days to keep the dialogue archive; 0 keeps none."),
    "capture.scripted": Key("capture_scripted", bool, "Treat runs such as `claude -p` like conversations."),
    "capture.auto_memory": Key("capture_auto_memory", bool, "Follow Claude Code's Auto Memory into the private vault."),
    "capture.input_price": Key(
        "input_price", float, "Dollars a million tokens sent to `openai-compatible`; 0 if free."
    ),
    "capture.output_price": Key("output_price", float, "Dollars a million tokens of its replies; 0 if free."),
    "privacy.terms": Key("privacy_terms", tuple, "Words of your own that count as secrets."),
    "messages": Key("messages", bool, "Show in the agent what was recalled and saved."),
    "sync.personal": Key("push_personal", bool, "Sync the private and global vaults with their remotes unasked."),
    "vaults.read": Key("read_vaults", tuple, "Folders of further vaults to recall from. They are never written to."),
}


def default_home() -> Path:
    """The folder that holds all of this user's memvault data."""
    return Path(home_folder())


def make_home(home: Path) -> None:
    """Create the home so that only its owner can enter it."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if home.stat().st_mode & 0o077:
        home.chmod(0o700)


def load(home: Path, project: str | None = None) -> Settings:
    """The settings for a project. A damaged file is an error: ignoring it would drop `privacy.terms` and the cap."""
    common, specific = _read(home, project)
    terms = common.get("privacy_terms", ()) + specific.get("privacy_terms", ())
    fields = common | specific | {"privacy_terms": terms}
    if fields.get("extractor") == "claude-cli":
        fields.setdefault("model", "sonnet")  # the client resolves the alias on Bedrock and Vertex too
    if fields.get("extractor", "rules") != "rules":
        fields.setdefault("min_turns", 60)  # longer stretches let a model see how each question was settled
    return Settings(**fields)


def overrides(home: Path, project: str, key: str) -> bool:
    """Whether a project has a value of its own for a setting. A damaged file has none, so that it can be mended."""
    with suppress(InvalidInputError):
        return key_for(key).field in _read(home, project)[1]
    return False


def _read(home: Path, project: str | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """The fields set for all projects, and those set for this one."""
    path = home / "config.toml"
    if not path.exists():
        return {}, {}
    import tomllib

    try:
        table = tomllib.loads(files.read_text(path))
        projects = table.pop("projects", {})
        own = projects.get(project, {}) if isinstance(projects, dict) else projects
        if not isinstance(own, dict):
            raise InvalidInputError("projects must hold a table for each project, such as [projects.NAME]")
        return _fields(table), _fields(own)
    except (tomllib.TOMLDecodeError, InvalidInputError, RecursionError) as error:
        raise InvalidInputError(f"fix {path}: {error}") from None


def _fields(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key_for(key).field: convert(key, value) for key, value in _flat(table)}


def save(home: Path, key: str, value: Any, project: str | None = None) -> None:
    """Set a key for all projects or for one, keeping the file's comments. None unsets it."""
    import tomlkit

    key_for(key)
    path = (home / "config.toml").resolve()
    make_home(home)
    with files.lock(home / "config.lock"):
        try:
            document = tomlkit.parse(files.read_text(path) if path.exists() else "")
        except tomlkit.exceptions.TOMLKitError as error:
            raise InvalidInputError(f"fix {path}: {error}") from None
        *sections, name = [*(["projects", project] if project else []), *key.split(".")]
        table: Any = document
        for section in sections:
            table = table.setdefault(section, {})
            if not isinstance(table, dict):
                raise InvalidInputError(f"fix {path}: {section} must be a table")
        if value is None:
            table.pop(name, None)
        else:
            converted = convert(key, value)
            table[name] = list(converted) if isinstance(converted, tuple) else converted
        files.write_atomic(path, tomlkit.dumps(document))


def key_for(key: str) -> Key:
    """The setting with this name."""
    if key not in KEYS:
        import difflib

        close = [name for name in KEYS if name.endswith(f".{key}")] or difflib.get_close_matches(key, KEYS, n=1)
        advice = f"did you mean {close[0]}?" if close else "`memvault config` lists them"
        raise InvalidInputError(f"{key!r} is not a setting: {advice}")
    return KEYS[key]


def convert(key: str, value: Any) -> Any:
    """A value from the file or the command line, checked and in the setting's type."""
    setting = key_for(key)
    if setting.kind is tuple:
        items = value if isinstance(value, list | tuple) else str(value).strip("[]").replace("，", ",").split(",")
        return tuple(filter(None, (str(item).strip().strip("\"'") for item in items)))
    if setting.kind is bool:
        return _switch(key, value)
    if setting.kind is not str:
        return _number(key, setting.kind, value)
    if not isinstance(value, str):
        raise InvalidInputError(f"{key} must be text in quotes")
    text = value.strip().lower() if setting.choices else value.strip()
    if setting.choices and text not in setting.choices:
        raise InvalidInputError(f"{key} must be one of {', '.join(setting.choices)}")
    if key == "api_key_env" and not (text.isidentifier() and text == text.upper()):
        raise InvalidInputError("api_key_env takes the name of a variable, such as ANTHROPIC_API_KEY, never the key")
    return text


def _switch(key: str, value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise InvalidInputError(f"{key} must be true or false")
    return word in ("true", "yes", "on", "1")


def _number(key: str, kind: type, value: Any) -> Any:
    try:
        number = float(str(value))
        if number >= 0 and number < 1e9 and number == kind(number):
            return kind(number)
    except ValueError:
        pass
    raise InvalidInputError(f"{key} must be a {'whole ' if kind is int else ''}number, 0 or more")


def _flat(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name.lower()}.")
        else:
            yield f"{prefix}{name.lower()}", value
