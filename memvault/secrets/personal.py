"""Details that are no secret, yet deserve a look before a memory leaves this machine."""

from memvault.secrets.rule import Rule, compiled

_NOBODY = (
    r"(?i)^(?:git|no-?reply|user|you|name)@|@\dx\."
    r"|[@.](?:example(?:\.\w+)?|invalid|users\.noreply\.github\.com)$"
)
_ANYBODY = {"user", "username", "you", "me", "name", "runner", "node", "app", "ubuntu", "shared", "public", "linuxbrew"}
_PRIVATE_DOMAINS = (".internal", ".corp", ".lan", ".local", ".intranet", ".home.arpa")
_OCTET = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"


def _is_somebodys_address(address: str) -> bool:
    return compiled(_NOBODY).search(address) is None


def _is_somebodys_home(path: str) -> bool:
    return path.replace("\\", "/").rpartition("/")[2].lower() not in _ANYBODY


def _is_private_host(host: str) -> bool:
    return not host.lower().endswith(("docker.internal", "settings.local", "env.local", "threading.local"))


PERSONAL_RULES = (
    Rule(
        "email",
        ("@",),
        r"(?<![\w.+-])[\w.+-]{1,64}+@(?:[\w-]{1,63}+\.){1,5}[A-Za-z]{2,20}\b",
        _is_somebodys_address,
        100,
    ),
    Rule("phone", ("+",), r"(?<![\w+])\+[1-9](?:[ .()-]{0,2}\d){8,14}(?!\w)"),
    Rule("phone", ("1",), r"(?<![\w.-])1[3-9]\d[ -]?\d{4}[ -]?\d{4}(?![\w-])"),
    Rule("phone", ("-",), r"(?<![\w.-])(?:\([2-9]\d\d\) ?|[2-9]\d\d-)[2-9]\d\d-\d{4}(?![\w-])", reach=12),
    Rule(
        "private-host",
        ("10.", "172.", "192.168."),
        rf"(?<![\w.-])(?:10\.{_OCTET}|172\.(?:1[6-9]|2\d|3[01])|192\.168)\.{_OCTET}\.{_OCTET}(?!\w|\.\d)",
    ),
    Rule(
        "private-host",
        _PRIVATE_DOMAINS,
        r"(?i)(?<![\w.-])(?:[a-z0-9-]{1,63}+\.){1,5}(?:internal|corp(?:\.[a-z]{2,20}){0,2}|lan|local|intranet|home\.arpa)(?![\w(-]|\.\w)",
        _is_private_host,
        reach=100,
    ),
    Rule("home-path", ("/home/", "/users/"), r"(?<![\w.])/(?:home|Users)/[\w-][\w.-]{0,40}(?<!\.)", _is_somebodys_home),
    Rule("home-path", ("\\users\\",), r"(?i)\\Users\\{1,2}[\w-][\w.-]{0,40}(?<!\.)", _is_somebodys_home),
)
