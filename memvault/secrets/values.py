"""Tell a secret from the placeholders, code and ordinary words that stand in the same places."""

from memvault.secrets.rule import compiled, has

# A sample with its secret part struck out.
_BLANKED = r"(?i)x{6}|0{12}|\*{3}|\.{3}|…|example|placeholder|redacted|your[_-]|[_-]here\b"
# What stands in for a secret: <password>, ${VAR}, changeme.
_PLACEHOLDER = (
    r"(?i)^(?:[<{\[(]|\$[{(]|%(?:[({s]|\w+\()|%\w+%$|[@:#]\{|![a-zA-Z]+$|(?:my|the|some|new|old|a)?[_-]?(?:pass(?:word|wd)?|pwd|secret)\d?$)"
    r"|x{4}|•|\$\{|\{\{|your|(?:change[_-]?(?:me|it|this)|replace[_-]?me)(?![a-z]*\d\d)"
    r"|^(?:dummy|fake|sample|todo|foo|mock)"
    r"|^(?-i:\$(?:[A-Z_][A-Z0-9_]*|[a-z_][a-zA-Z_:]*\d?|\d))$"
)
# What says where a secret is kept.
_REFERENCE = (
    r"^(?:[~.]{0,2}/[A-Z]?[a-z0-9_.~-]+(?:/[A-Z]?[a-z0-9_.-]+)*/?|[~.]{1,2}/.*|[A-Za-z]:\\.*"  # a path
    r"|[a-z][a-z0-9+]*://.*|(?:arn|env|vault|file|ssm|secrets?|keyring|sha\d+):.*"  # an address in a store
    r"|[a-z_.][a-z0-9_.-]*(?:/[a-z0-9_.-]+)+/?|[\w.+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}"
    r"|[\w$-]{1,30}(?:(?:\??\.|::|->)[A-Za-z_][A-Za-z_-]{0,30}\d{0,3})+!?"  # an attribute, file or host
    r"|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|--?[a-z][a-z-]*(?:=.*)?|[\w.:]+[(\[<].*"  # a variable, option or call
    r")$"
)
# Technical words that mix letters and digits, as passwords do.
_JARGON = (
    r"(?i)^(?:(?:sha|md|aes|des|rsa|hs|rs|es|ed|x|utf|rsassa-pkcs|base|argon|pbkdf|[bs]crypt|blake|crc|oauth|auth|tls|ssl|https?|ipv|pkcs"
    r"|rfc|iso|nist|fips|u?int|float|[iuf]|ec|log|fido|scram|hmac|ntlm|krb|chacha|python|py|win|latin|cve|top)"
    r"(?:[-_#]?(?:sha|v))?[-_#.]?\d[\d.]{0,4}[a-z]{0,3}(?:[-_/+].*)?"
    r"|1password.*|[a-z]\d\d?[a-z](?:-[a-z]+)?"  # such as k8s
    r"|[<>=~^v]*\d+(?:[.:/-]\d+)+\w{0,5}(?:-[a-z][\w.]*)?|\d[\d-]+t\d.*"  # versions and dates
    r"|[<>=~]*\d{1,4}[-+]?(?:[a-z]{1,2}|(?:char|digit|bit|byte|day|hour|min|sec|word|factor|step)[a-z-]*)"
    r"|(?-i:[A-Z]{2,8}-\d{1,5})|m(?=[a-z]*\d)(?-i:[a-z0-9]{9})(?<!\d\d))$"  # a ticket, a memory's id
)
# Such as prod-db-credentials-7f9c6d5b4: short lower-case parts, at least one of them a word.
_RESOURCE_NAME = r"^(?=(?:.*[-_])?[a-z]*[g-z][a-z]{2,}(?:[-_]|$))[a-z0-9]{1,12}(?:[-_][a-z0-9]{1,12})+$"
_NAMES_A_SECRET = r"(?i)pass(?:word|wd|phrase)|pwd|secret|token|key|hash|credential"
# Words that follow "password:" in code and documentation.
_NOT_A_CHOSEN_WORD = (
    r"(?i)^(?:true|false|null|none|undefined|string|bytes|empty|blank|unset|hidden|unknown|default|text|value|input"
    r"|prompt|plain(?:text)?|mandatory|admin|root|guest|user(?:name)?|test|postgres|mysql|redis|[bs]crypt|vault"
    r"|keychain|keyring|bitwarden|lastpass|invalid|incorrect|wrong|correct|weak|strong|boolean|number|object|varchar"
    r"|optional|[a-z]+(?:[^e]ed|[ai]ble))$"
)
# Endings of what is said about a password. Many nouns have them too, so they count only where an adjective can stand.
_INFLECTED = r"(?i)^[a-z]+(?:ed|ing|ion|al|ble|(?<!f)(?<![eio]l)ly|ive)$"
_DERIVED = r"(?i)^[a-z]+(?:ous|ful|[^e]ary|[^t]ory|ic|ity|ment|ness|[ae]nce)$"
# What one logs in with, other than a password.
_MEANS = (
    r"(?i)^(?:google|git(?:hub|lab)|microsoft|apple|facebook|azure|entra|keycloak|cognito|oauth|openid|webauthn|yubikey"
    r"|(?:touch|face)id|fingerprint|biometric|smartcard|certificate|browser|chrome|firefox|safari|putty|telnet|kinit"
    r"|openssl|keytool|gnupg|cryptsetup|ansible|caution|success|[a-z]+(?:ctl|cli|sql|admin)|[a-z]*[^su]s)$"
)
# Such as Summer2024! and Blue-Heron-42.
_WORDS_AND_NUMBER = (
    r"^[A-Za-z]{3,}(?:[-_.][A-Za-z]{2,}){0,4}(?:[-_.]?\d{3,8}[!#$%&*@^]*|\d{0,2}[!#$%&*@^]+\d{1,8}!*|\d\d?[!#$%&*@^]+)$"
    r"|^\d{3,}[A-Za-z]{5,}!*$|^(?:[A-Z][a-z]{2,}[-_.]?){3,}\d\d?$|^(?:[A-Z][a-z]{2,}[-_.]){2}\d\d?$"
)
# What a sentence says of a password rather than gives as one: adjectives, participles, places, and one-word replies.
_PREDICATE = (
    r"(?i)^(?:[a-z]+(?:less|where|thing|ever|self)|(?:un|in|non-?)?"
    r"(?:(?:differ|abs|pres|persist|consist|transi|perman|depend|suffici|curr)ent|(?:redund|const|import|relev)ant"
    r"|secure|safe|valid|known|clear|changed|set|sure|usual|necessary|accurate|complete|adequate|defined)"
    r"|(?:short|long|weak|strong|simpl|old|new|eas[iy]|hard|saf|bett|lat|earli|small|larg|bigg)(?:e|er|est)?"
    r"|stale|right|false|fine|there|here|above|below|again|today|tomorrow|yesterday|yours|theirs|mine|other|another"
    r"|shown|given|taken|chosen|broken|written|forgotten|stolen|gone|built|found|drawn|split|bound|bogus|complex|random|unique|private|public"
    r"|separate|obsolete|ready|live|binary|ascii|unicode|(?:lower|upper)case|cleartext|opaque|implicit|explicit"
    r"|first|second|third|twice|alone|instead|anyway|though|enough|either|neither|both|never|always|maybe|still"
    r"|(?:field|prompt|reset|login|manager|polic|rule|check|file|form|store|auth|header|length|strength|change|error"
    r"|hint|entr|parameter|argument|option|variable|column|support|storage|expir|recover|flow|page|screen|grant|mode"
    r"|helper|provider|callback|handler|method|step|attempt|issue|problem|cause|culprit|match|work|fail|account"
    r"|email|name|host|port|database|config|server|client|domain|data|hashe)(?:s|es|y|ies)?"
    r"|dashlane|keepass\w*|doppler|sops|slack|notion|ldap|kerberos|env|stdin|integer|bytearray|callable|any|str"
    r"|thanks|continue|proceed|cancel|skip|retry|sorry|okay|done|dunno|please|later|whoops|nope|hello)$"
)
_FUNCTION_WORD = (
    r"(?i)\b(?:the|and|but|for|not|are|was|has|had|its|our|per|via|too|now|all|any|you|can|one|two|only|that|this|with"
    r"|from|when|then|than|into|each|same|very|just|also|will|must|your|their|being|after|before|every|which|while"
    r"|over|under|once|what|some|more|most|about|using|unless|without|within|during|across|between|through)\b"
)


def is_filled_in(value: str) -> bool:
    """Whether a value in a vendor's format is more than a blanked-out sample of it."""
    return not has(_BLANKED, value)


def is_literal(value: str) -> bool:
    """Whether a value stands for itself, rather than for a secret that is kept elsewhere."""
    return is_filled_in(value) and not has(_PLACEHOLDER, value) and not has(_REFERENCE, value)


def is_random(value: str) -> bool:
    """Whether a value looks generated: words and identifiers have longer runs of one case, and more vowels."""
    if has(r"^[0-9a-fA-F-]{16,}$", value):
        return has(r"[a-fA-F]", value) and has(r"\d", value)
    if has(r"^(?=.*\d.*[A-Z])[A-Z2-7]{16,}$", value):  # Base32, as in the seed of one-time passwords
        return True
    runs = compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+").findall(value)
    size = sum(map(len, runs))
    letters = sum(map(str.isalpha, value))
    if size < 8 or letters < 3 or has(_RESOURCE_NAME, value):
        return False
    vowels = sum(map(value.lower().count, "aeiouy"))
    rare = sum(map(value.lower().count, "jkqvwxz"))
    if size >= 20 and size < 4 * len(runs) and (rare > 0.15 * letters or vowels < 0.27 * letters):
        return True
    return vowels < 0.2 * letters or (size < 3 * len(runs) and vowels < 0.4 * letters) or size < 2.3 * len(runs)


def is_key(value: str) -> bool:
    """Whether a value could be an API key or a token."""
    return len(value) >= 12 and is_random(value) and is_literal(value) and not _is_jargon(value)


def is_long_key(value: str) -> bool:
    """Like `is_key`, where no verb or sign ties the value to its name, so that a short commit hash may stand there."""
    return len(value) >= 20 and is_key(value)


def is_generated_key(value: str) -> bool:
    """Like `is_key`, where the context is too weak to tell a key from a hash or a UUID."""
    return is_long_key(value) and not has(r"^[0-9a-f-]+$", value)


def is_plainly_generated(value: str) -> bool:
    """Whether a value is random letters of both cases and digits, with no part that reads as words."""
    if not has(r"^(?=.*[a-z])(?=.*[A-Z])[\w+/-]{14,}$", value) or has(r"(?:^|[-_/])[A-Z]?[a-z]{3,}(?:[-_/]|$)", value):
        return False
    words = compiled(r"[A-Z]?[a-z]{4,}").findall(value)
    return 2 * sum(map(len, words)) < len(value) and is_key(value)


def is_generated_password(value: str) -> bool:
    """Whether a value mixes both cases, digits and a sign, as password rules demand and little else does."""
    is_mixed = has(r"^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[A-Za-z0-9][\w!#$%&*@^+?-]{7,40}$", value)
    is_signed = has(r"[!#$&*@^]|%(?!2[0CF]|3[AD])|^[A-Za-z]+\d+_[A-Za-z]{1,4}$", value)
    return (
        is_mixed
        and is_signed
        and not has(r"^[A-Za-z-]+[#@]v?\d$|^(?:PR|MR|GH|Issue)[#!]", value)
        and is_password(value)
    )


def is_password(value: str) -> bool:
    """Whether a bare word is a password by its look alone: it mixes letters with digits or signs, as no word does."""
    if len(value) < 6 or not is_literal(value) or _is_jargon(value):
        return False
    if value.isdigit():
        return True
    if has(r"^[A-Za-z_/'-]+$", value):
        return len(value) >= 12 and is_random(value)
    if has(r"^[a-z]+(?:[A-Z_][A-Za-z]+)+_?\w?\d\d?$", value) and has(_NAMES_A_SECRET, value):
        return False
    return has(r"[A-Za-z]", value) and has(r"\d|[!@#$%^&*+]", value)


def is_chosen(value: str) -> bool:
    """Whether a value looks as people make up passwords, and as names seldom do.

    That is words with a long number or a number and a sign, letters swapped for digits and signs, or no word at all.
    """
    if not is_password(value) or has(r"/|^\d+$|^-|^[a-z-]+#\d+$|^[A-Z]+\d+$", value):
        return False
    if has(_WORDS_AND_NUMBER, value) or is_generated_password(value):
        return True
    is_one_word = has(r"^(?![0-9a-f]+$)[A-Za-z0-9!#$%&*@^]{7,}$", value) and not has(r"[A-Za-z][a-z]{4}", value)
    return is_one_word and (len(compiled(r"[A-Za-z][0-9@$]{1,2}(?=[A-Za-z!])").findall(value)) > 1 or is_random(value))


def is_numbered_word(value: str) -> bool:
    """Whether a value is a word and a short number, as many passwords are, and as many hosts and products."""
    is_numbered = has(r"^[A-Za-z]{4,}(?:\d{1,2}|\d{2,4}[A-Za-z]{1,2})$", value)
    return is_numbered and is_password(value) and not has(_NAMES_A_SECRET, value)


def is_plain_password(value: str) -> bool:
    """Whether a word of letters, which a sentence calls the password, is not just something said about it."""
    return is_given_password(value) and not has(_INFLECTED, value) and not has(_DERIVED, value)


def is_entered_password(value: str) -> bool:
    """Whether a word that one logs in with is a password. One with a capital is the name of a product."""
    return value.islower() and is_given_password(value) and not has(_MEANS, value)


def is_given_password(value: str) -> bool:
    """Like `is_plain_password`, where the sentence needs a noun, so that the word's ending says nothing."""
    parts = compiled(r"[-.]").split(value)
    if len(value) < 5 or not has(r"^[A-Za-z]+(?:[-.][A-Za-z]+)*$", value) or not is_filled_in(value):
        return False
    if len(parts) > 1:
        return len(parts) > 2 and "." not in value and is_passphrase(" ".join(parts))
    is_name = has(r"^[A-Z]+$|^[a-z]+[A-Z]", value) or has(_NAMES_A_SECRET, value) or has(_PLACEHOLDER, value)
    return not (is_name or has(_NOT_A_CHOSEN_WORD, value) or has(_PREDICATE, value))


def is_passphrase(value: str) -> bool:
    """Whether several words are unrelated ones, as in a passphrase, rather than a part of a sentence."""
    words = value.split()
    if len(words) >= 12:  # a wallet's words may be of any kind
        return len(compiled(_FUNCTION_WORD).findall(value)) < 3
    is_said_of_it = has(r"(?:ed|ly|ing)$", words[0]) or has(_PREDICATE, words[0]) or has(_DERIVED, words[0])
    kinds = (_NOT_A_CHOSEN_WORD, _INFLECTED, _DERIVED, _PREDICATE)
    is_said_of_it |= has(r"ed$", words[-1]) or sum(any(has(kind, word) for kind in kinds) for word in words) > 1
    return not (is_said_of_it or has(_FUNCTION_WORD, value) or has(_NAMES_A_SECRET, value))


def is_stated_password(value: str) -> bool:
    """Whether a value is a password where the syntax says that it is one, so that even plain words count."""
    if is_password(value):
        return True
    if len(value) < 6 or not is_literal(value) or _is_jargon(value) or not has(r"^[A-Za-z][A-Za-z -]+$", value):
        return False
    return not any(has(kind, value) for kind in (_NAMES_A_SECRET, _NOT_A_CHOSEN_WORD, _INFLECTED))


def is_basic_credential(value: str) -> bool:
    """Whether a value is `user:password` in Base64."""
    import binascii

    try:
        decoded = binascii.a2b_base64(value + "==").decode()
    except ValueError:
        return False
    user, colon, password = decoded.partition(":")
    return bool(colon) and decoded.isprintable() and (is_stated_password(password) or is_key(user))


def _is_jargon(value: str) -> bool:
    return len(value) <= 28 and has(_JARGON, value)
