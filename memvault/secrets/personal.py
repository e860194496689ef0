"""Details that are no secret, yet deserve a look before a memory leaves this machine."""

from collections.abc import Iterator

from memvault.secrets.rule import Rule, Span, compiled, has, words

_NOBODY = (
    r"(?i)^(?:git|no-?reply|user|you|name)@|@\dx\."
    r"|[@.](?:example(?:\.\w+)?|invalid|users\.noreply\.github\.com)$"
)
_ANYBODY = {"user", "username", "you", "me", "name", "runner", "node", "app", "ubuntu", "shared", "public", "linuxbrew"}
_PRIVATE_DOMAINS = (".internal", ".corp", ".lan", ".local", ".intranet", ".home.arpa")
_OCTET = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"


def _is_somebodys_address(address: str) -> bool:
    return not has(_NOBODY, address)


def _is_somebodys_home(path: str) -> bool:
    return path.replace("\\", "/").rpartition("/")[2].lower() not in _ANYBODY


def _is_private_host(host: str) -> bool:
    return not host.lower().endswith(("docker.internal", "settings.local", "env.local", "threading.local"))


def _is_card(number: str) -> bool:
    """Luhn's check."""
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    total = sum(sum(divmod(digit * (1 + at % 2), 10)) for at, digit in enumerate(digits))
    return len(digits) >= 14 and total % 10 == 0


def _is_chinese_id(number: str) -> bool:
    return sum(2**at * (10 if sign in "xX" else int(sign)) for at, sign in enumerate(reversed(number))) % 11 == 1


def _is_taiwanese_id(number: str) -> bool:
    digits = f"{'ABCDEFGHJKLMNPQRSTUVXYWZIO'.index(number[0]) + 10}{number[1:]}"
    return (
        sum(int(digit) * weight for digit, weight in zip(digits, (1, 9, 8, 7, 6, 5, 4, 3, 2, 1, 1), strict=True)) % 10
        == 0
    )


def _is_iban(number: str) -> bool:
    plain = number.replace(" ", "")
    return int("".join(str(int(sign, 36)) for sign in plain[4:] + plain[:4])) % 97 == 1


_NUMBERS = (
    ("national-id", r"[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx]", _is_chinese_id),
    ("national-id", r"[A-Z][1289]\d{8}", _is_taiwanese_id),
    ("national-id", r"(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}", bool),  # United States
    ("national-id", r"[A-CEGHJ-PR-TW-Z]{2}(?: ?\d\d){3} ?[A-D]|[A-Z]{1,2}\d{6}\([\dA]\)", bool),  # Britain, Hong Kong
    ("card-number", r"(?:[3-6]\d|2[2-7])\d\d(?:\d{10,15}|(?:[ -]\d{4}){3}|[ -]\d{6}[ -]\d{4,5})", _is_card),
    ("card-number", r"62\d\d(?:[ -]\d{4}){3}[ -]\d{3}", _is_card),
    ("bank-account", r"[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?", _is_iban),
    ("phone", r"1[3-9]\d[ -]?\d{4}[ -]?\d{4}", bool),  # China
    ("phone", r"(?:\([2-9]\d\d\) ?|[2-9]\d\d-)[2-9]\d\d-\d{4}", bool),  # North America
)
_LONG_NUMBER = r"\d\d(?:\d{3}| \d|-\d{4})"  # each of those has this in it, and a date doesn't


def number_spans(text: str) -> Iterator[Span]:
    """Phone, card, account and national id numbers, by their form and, where they have one, their check digit."""
    if has(_LONG_NUMBER, text):
        for name, pattern, accepts in _NUMBERS:
            found = compiled(rf"(?<![\w.-])(?:{pattern})(?![\w-]|\.\d)").finditer(text)
            yield from ((*match.span(), name) for match in found if accepts(match[0]))


PERSONAL_RULES = (
    Rule(
        "email",
        ("@",),
        r"(?<![\w.+-])[\w.+-]{1,64}+@(?:[\w-]{1,63}+\.){1,5}[A-Za-z]{2,20}\b",
        _is_somebodys_address,
        100,
    ),
    Rule("phone", ("+",), r"(?<![\w+])\+[1-9](?:[ .()-]{0,2}\d){8,14}(?!\w)"),
    Rule(
        "national-id",
        words("ssn social+security passport national+id id+card 身份 身分 护照 護照"),
        r"(?i)(?:\bssn|social security|passport|national id|id card|身份[证證]|身分證|[护護]照)"
        r"[^\n\d]{0,20}?([A-Z]{0,2}\d{3}[\d -]{2,18}[\dX])",
    ),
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
