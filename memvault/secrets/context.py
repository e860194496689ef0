"""Secrets that only their surroundings give away: assignments, headers, commands, and English or Chinese prose."""

from memvault.secrets import values
from memvault.secrets.grammar import (
    ACCOUNT,
    ANY_KEY,
    ASSIGN,
    BARE,
    BESIDE,
    CLAUSE,
    ELEMENT,
    KEY,
    MIXED_STATED,
    NEXT_ARGUMENT,
    NEXT_LINE,
    OPEN,
    PASSWORD,
    PASSWORD_VARIABLE,
    PEM,
    PEM_BODY,
    PHRASE,
    PLAIN,
    PLAIN_PHRASE,
    QUOTED,
    STAGE,
    STATED,
    VALUE,
    ZH_STATED,
)
from memvault.secrets.rule import Check, Rule, words

_PASSWORD_WORDS = "pass pw"
_KEY_WORDS = "secret token key cred"
_ZH_PASSWORD_WORDS = "密码 密碼 口令"
_ZH_KEY_WORDS = "密钥 秘钥 密鑰 金鑰 私钥 令牌 權杖 凭证 授权码"


def _either(listed: str) -> str:
    return f"(?:{listed.replace(' ', '|')})"


def _rule(name: str, triggers: str, pattern: str, accepts: Check, reach: int = 0) -> Rule:
    """A rule that ignores case. What stands before a `¦` in the pattern is its `noun`."""
    noun, _, rest = pattern.rpartition("¦")
    return Rule(name, words(triggers), "(?i)" + rest, accepts, reach, noun and "(?i)" + noun)


def _password(pattern: str, triggers: str = _PASSWORD_WORDS, reach: int = 0) -> Rule:
    """A rule for a place where a word is a password if it looks like one."""
    return _rule("password", triggers, pattern, values.is_password, reach)


def _certain_password(pattern: str, triggers: str = _PASSWORD_WORDS, name: str = "password", reach: int = 0) -> Rule:
    """A rule for a place where nothing but a password, or a placeholder for one, can stand."""
    return _rule(name, triggers, pattern, values.is_stated_password, reach)


def _command(programs: str, option: str) -> Rule:
    """A rule for a password given to one of `programs` after `option`."""
    pattern = rf"{_either(programs)}(?=[^\n|;&]{{0,160}}?\s-)¦[^\n|;&]{{0,160}}?\s(?-i:{option}){VALUE}"
    return _certain_password(pattern, programs, "command-password")


_PRIVATE_KEYS = (
    Rule("private-key", ("-----begin",), PEM),
    Rule("private-key", ("private-lines:",), rf"Private-Lines: \d{{1,3}}({PEM_BODY})"),  # PuTTY
    Rule("private-key", ("key",), r"key-data: ?(LS0t[A-Za-z0-9+/=]{40,}+)"),  # kubeconfig
)

_ADDRESSES = (
    _certain_password(
        r"://[\w.%+@$-]{0,100}+:((?:[!#-.0-?A-~]|@(?=[^\s/@]{0,60}@)){3,300}+)@[\w\[$<{]", "://", "url-password"
    ),
    _rule("url-password", "://", r"://([\w-]{20,200}+):?@\w", values.is_long_key),
    _rule("url-password", "sig=", r"(?<=[?&])sig=([\w%+/=-]{20,300}+)", values.is_key),
    _certain_password(r"\w:([!#-9;-~]{4,60})@tcp\(", "@tcp(", "url-password", reach=62),
)

_HEADERS = (
    _rule("auth-header", "bearer", rf"bearer:? {{1,4}}{VALUE}", values.is_key),
    _rule("auth-header", "basic", r"basic ([A-Za-z0-9+/]{12,500}+={0,2})", values.is_basic_credential),
    _rule(
        "auth-header",
        "auth",
        rf"(?<!/)auth(?:orization)?(?![a-z])¦{ASSIGN}{OPEN}?(?:\w{{3,10}} )?{BARE}",
        values.is_key,
    ),
    _rule("cookie", "cookie", rf"(?:(?<=session )|(?<=auth ))cookie¦(?: value)?{STATED}{VALUE}", values.is_long_key),
    _rule(
        "cookie", "cookie:", r"cookie:[^\n]{0,200}?(?:sess|sid|auth)[\w.-]{0,20}=([\w%.+/=-]{16,500})", values.is_key
    ),
)

_AFTER_AN_OPTION = (
    _command("mysql mariadb", "-p"),
    _command("sshpass mongo login", "-p ?"),
    _command("redis-cli", "-a "),
    _command("openssl", "-pass[a-z]{0,4} pass:"),
    _command("ldap -generic-password", "-w "),
    _command("zip", "-P "),
    _command("7z unrar", "-p"),
    _command("openssl", "-k "),
    _command("sqlcmd", "-P ?"),
    _command("curl", r"""(?:-u|--user) ?["']?[\w.@-]{0,60}:"""),
)

# Commands that take a secret on standard input, and those that store one.
_READS_A_SECRET = (
    r"(?:sudo(?: -\w+(?: \w+)??)*? (?-i:-[a-z]*S|--stdin)|(?:sudo )?(?:chpasswd|passwd|kinit|su|cryptsetup)"
    r"|[^\n|;&<]{0,120}?(?:--password-stdin|--with-token|--passphrase-fd|secrets? (?:set|put|create|versions add)"
    r"|env add))\b"
)
_STORES_A_SECRET = r"secrets?(?:manager)? (?:set|put|create|update|add|generic)[^\n|;&]{0,160}?"
_TYPED = rf"(?:{PHRASE}|{VALUE})"


def _handed_over(triggers: str, pattern: str, reach: int = 0) -> Rule:
    """A rule for a password that a command is given in some other way than after an option."""
    return _certain_password(pattern, triggers, "command-password", reach)


_PIPED = (
    _handed_over(
        "echo+ printf+",
        rf"""\w+ (?=.{{0,600}}\|)¦(?:-[ne]{{1,2}} |["']?%s(?:\\n)?["']? )?{_TYPED}(?:\\n["'])?"""
        rf" ?\| ?{_READS_A_SECRET}",
    ),
    _handed_over("<<<", rf"(?:(?<=[\s`])|^)(?=[a-z]){_READS_A_SECRET}[^\n|;&<]{{0,80}}<<< ?{_TYPED}", reach=160),
)
_AS_AN_ARGUMENT = (
    _handed_over(
        "--from-literal",
        rf"--from-literal[ =]{OPEN}?(?![\w.-]{{0,20}}(?:user|name|host|port|url|env))[\w.-]{{1,60}}={_TYPED}",
    ),
    _handed_over("htpasswd", rf"htpasswd -[a-mo-z]{{0,3}}b[a-mo-z]{{0,3}} \S{{1,200}} \S{{1,60}} {_TYPED}"),
)
_STORED = (
    _handed_over("secret", rf"{_STORES_A_SECRET}\s(?:--body|-b|--value|--secret-string)[ =]{_TYPED}"),
    _handed_over("secret", rf"secrets set (?:[^\n|;&]{{0,160}}? )?(?-i:[A-Z][A-Z0-9_]{{1,60}})={_TYPED}"),
    _handed_over("secret", rf"(?:(?<=user-)secrets set|(?<=set --)secret) [^\s-]\S{{0,80}} {_TYPED}"),
)

_PASSWORDS_IN_CODE = (
    _certain_password(rf"identified (?:with \w{{1,30}} )?by (?!`){QUOTED}", "identified"),
    _password(rf"{PASSWORD_VARIABLE}¦{STAGE}(?:{ASSIGN}|{NEXT_ARGUMENT}){VALUE}"),
    _certain_password(rf"{PASSWORD_VARIABLE}¦{ELEMENT}"),
    _certain_password(rf"{PASSWORD_VARIABLE}¦{STAGE}{ASSIGN}(?!`){QUOTED}"),
    _certain_password(rf"(?-i:PASS(?:WORD|WD|PHRASE)|(?<=_)PASS|(?<=;)Password|(?<=--)password)={BARE}", "pass"),
    _password(rf"""auth(?:=?\( ?["'][\w.@-]{{1,40}}["'], ?(?=["'])| ?[是为] ?){VALUE}""", "auth"),
    _password(rf"""secret(?:[_-]?key)?(?:=|{ASSIGN}(?=["'])){VALUE}""", "secret"),
)

_PASSWORDS_IN_PROSE = (
    _password(rf"{PASSWORD}¦{STATED}{VALUE}"),
    _certain_password(rf"{PASSWORD}¦(?:{STATED}|{ASSIGN})(?:{PHRASE}|(?!`){QUOTED})"),
    _password(rf"(?:{PASSWORD}|(?<=require)pass)(?:{BESIDE}|{MIXED_STATED}){VALUE}"),
    _password(rf"{PASSWORD}¦{NEXT_LINE}{VALUE}(?=\r?\n|$)"),
    _password(
        rf"(?<![!-~]){VALUE} (?:as|is) (?:the|my|our|your|its) (?:\w{{1,15}} ){{0,2}}password"
        r"(?![\w-]| (?!for|and|on|to|when|in))",
        "password",
        reach=80,
    ),
    _password(
        r"(?:cred(?:ential)?s|login|(?:log|sign) in|/pass(?:word)?)¦"
        rf"(?:{STATED}|{CLAUSE} (?:with|as|using) ){ACCOUNT}{VALUE}",
        "cred login log+in sign+in /pass",
    ),
    # Not "the secret is prod-db-v2", which names one.
    _password(rf"secret(?: key)?{STATED}(?!{OPEN}?(?-i:[a-z0-9-]+-[a-z]+\d?)(?!\w)){VALUE}", "secret"),
    _password(rf"(?:(?<=wifi )|(?<=wi-fi )|(?<=wpa2 )|(?<=shared ))key¦(?:{ASSIGN}|{STATED}){VALUE}", "key"),
    _password(rf"..{ZH_STATED}(?:{ACCOUNT})?{VALUE}", _ZH_PASSWORD_WORDS),
    _password(
        rf"(?<![!-~]){VALUE} ?(?:作为|当作|做|就?是)[^\0-~，。；]{{0,8}}"
        rf"{_either(_ZH_PASSWORD_WORDS)}(?![^\0-~，。；！了吧啊])",
        _ZH_PASSWORD_WORDS,
        reach=60,
    ),
)


def _plain_password(pattern: str, triggers: str = _PASSWORD_WORDS, reach: int = 0) -> Rule:
    """A rule for a place where the sentence calls a word the password."""
    return _rule("password", triggers, pattern, values.is_plain_password, reach)


_IN_PROSE = r"(?<![\w.$`'\"-])"  # in code, a plain word is a variable or a type
_SETS = r"\b(?:(?:re)?set|changed?|rotated?|updated?|switch(?:ed)?) (?:[\w'’-]{1,20} ){0,4}"
_GIVEN = r"(?:(?<=[,/] )|(?<=with )|(?<=and )|(?<=with the )|(?<=use the )|(?<=made the ))"
_BECOMES = rf"{CLAUSE} (?:back )?(?:from \S{{1,40}} )?to {PLAIN}"
# "Log in as admin with X" and "unlock the keystore with X" name the account or the lock, so X is the password.
_PLACE = r"(?: (?:to|on|at|into) (?:[\w.:/-]{1,60} ){0,2}?[\w.:/-]{1,60})?"
_LOGS_IN_AS = (
    rf"(?<![a-z])(?:(?:log|sign)(?:s|g?ed|g?ing)?[ -]?(?:in|on)(?:to(?: [\w.-]{{1,40}}){{1,3}}?)?|authenticate[sd]?)"
    rf"""{_PLACE} as (?:the |user )?[`"']?[\w.@-]{{2,40}}[`"']?(?: user)?{_PLACE}"""
)
_UNLOCKS = (
    r"unlock(?:s|ed)? (?:[\w'’-]{1,20} ){0,3}"
    r"(?:key(?:store|chain|ring)?|vault|wallet|disk|drive|volume|archive|zip|pdf|laptop)"
)
_BY_MEANS_OF = rf",? (?:with|using) (?:{PLAIN}|{OPEN}([a-z]{{5,40}})[\"'”’])"
_PLAIN_WORDS = (
    _plain_password(rf"{_IN_PROSE}{PASSWORD}¦(?! ?[=:]){STATED}{PLAIN}"),
    _plain_password(rf"{PASSWORD_VARIABLE}¦(?:\*\*)?(?:[:：]| ->| →)(?:\*\*)? ?(?!\w+(?:[,;)]| =)){PLAIN}"),
    _rule("password", _PASSWORD_WORDS, rf"{_SETS}{PASSWORD}{_BECOMES}", values.is_given_password, reach=80),
    _rule(
        "password",
        _PASSWORD_WORDS,
        rf"{_IN_PROSE}{PASSWORD}¦{CLAUSE} (?:was|has been|got) (?:reset|changed|rotated){_BECOMES}",
        values.is_given_password,
    ),
    _rule(
        "password",
        "login logon log+in log+on log-in logs+in logged logging sign authenticate",
        rf"{_LOGS_IN_AS}{_BY_MEANS_OF}",
        values.is_entered_password,
    ),
    _rule("password", "unlock", rf"{_UNLOCKS}{_BY_MEANS_OF}", values.is_entered_password),
    _plain_password(rf"{_GIVEN}{PASSWORD}¦ (?![a-z]*[^s]s\b){PLAIN}"),
    _plain_password(
        r"""(?<![\w'-])(?<!the )(?<!your )(?<!\ba )[`"']?([a-z]{5,40})[`"']? as (?:the|my|our|your|its|their)"""
        r" (?:\w{1,15} ){0,2}password(?! (?!for|on|and|to|in|if|when|so)[a-z])",
        "password",
        reach=80,
    ),
    _plain_password(
        rf"""{_IN_PROSE}{PASSWORD}¦(?: (?:for|of|on|to|is|was)\b[\w ]{{0,40}}?)?(?<!named)(?<!called)(?<!\bin),? """
        r"""["'“‘]([a-z]{5,40})["'”’]"""
    ),
    _plain_password(rf"(?<=--){PASSWORD}¦ (?![a-z]*[^s]s\b|flag|switch){PLAIN}"),
    _plain_password(rf"(?:(?<=[&?])|(?<=[a-z]\.)(?<!self\.)|(?<=\w )){PASSWORD}=([a-z]{{5,40}})(?![\w.,(\[)])"),
    _plain_password(rf"..{ZH_STATED}[「“『【]([a-z]{{5,40}})[」”』】]", _ZH_PASSWORD_WORDS),
    _plain_password(
        r"(?:^|(?<=[.,;:] )|(?<=\n))[`\"']?([a-z]{5,40})[`\"']? is (?:the|my|our) (?:\w{1,15} ){0,2}"
        r"password(?! [a-z]{4})",
        "password",
        reach=80,
    ),
    _plain_password(
        r"""\b(?:us(?:e|ed|ing)|picked|chose|try|type|enter|with|it'?s) [`"']?([a-z]{5,40})[`"']?"""
        r"(?: for|[.,] that(?:'s| is)) (?:the|my|our|its) (?:\w{1,15} )?password(?! [a-z]{4})",
        "password",
        reach=80,
    ),
    _plain_password(rf"(?:cred(?:ential)?s|login)¦{STATED}[\w.@-]{{2,40}} / {PLAIN}", "cred login"),
    _plain_password(rf"..{ZH_STATED}{PLAIN}(?! ?[^\0-~，。；！、（吧了啊哦呀就即])", _ZH_PASSWORD_WORDS),
    _plain_password(rf"{PASSWORD}¦{MIXED_STATED}{PLAIN}(?! ?[^\0-~，。；！、（吧了啊哦呀就即])"),
    _rule(
        "password",
        "pass phrase mnemonic 助记词",
        rf"(?:{PASSWORD}|(?:(?<=seed )|(?<=recovery ))phrase|mnemonic|助记词)¦"
        rf"(?:{STATED}|{MIXED_STATED}){PLAIN_PHRASE}",
        values.is_passphrase,
    ),
)

_KEYS = (
    _rule("api-key", _KEY_WORDS, rf"{KEY}¦{STAGE}(?:(?:{ASSIGN}|{STATED}){VALUE}|{ELEMENT})", values.is_key),
    _rule("api-key", _KEY_WORDS, rf"{KEY}¦(?:{BESIDE}|{NEXT_ARGUMENT}|{MIXED_STATED}){VALUE}", values.is_long_key),
    _rule("api-key", "key", rf"{ANY_KEY}¦(?:{ASSIGN}|{STATED}|{MIXED_STATED}){VALUE}", values.is_generated_key),
    _rule(
        "api-key",
        "key",
        rf"(?:(?-i:(?<=[A-Z]_)(?=KEY)|(?<=[a-z]-)(?=Key))|(?<=signing.)){ANY_KEY}¦{ASSIGN}{VALUE}",
        values.is_long_key,
    ),
    _rule("api-key", _ZH_KEY_WORDS, rf"{_either(_ZH_KEY_WORDS)}{ZH_STATED}{VALUE}", values.is_key),
)

_ABBREVIATIONS = (
    _rule("password", "pin", rf"(?-i:\bPIN)¦(?: code| ?码)?(?:{STATED}|{ZH_STATED})(\d{{4,12}})\b(?!-)", bool),
    _rule("api-key", "sk", rf"(?-i:\bSK)¦{ZH_STATED}{VALUE}", values.is_long_key),  # as Chinese clouds say it
)

CONTEXT_RULES = (
    *_PRIVATE_KEYS,
    *_ADDRESSES,
    *_HEADERS,
    *_STORED,
    *_PASSWORDS_IN_CODE,
    *_PASSWORDS_IN_PROSE,
    *_PLAIN_WORDS,
    *_KEYS,
    *_AFTER_AN_OPTION,
    *_PIPED,
    *_AS_AN_ARGUMENT,
    *_ABBREVIATIONS,
)
