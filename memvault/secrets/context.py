"""Secrets that only their surroundings give away: assignments, headers, commands, and English or Chinese prose."""

from memvault.secrets import values
from memvault.secrets.rule import Check, Rule


def _after(words: str) -> str:
    """Match just after one of `words`, or after it and one separator."""
    return "(?:" + "|".join(f"(?<={word})|(?<={word}[ _.-])" for word in words.split()) + ")"


def _not_after(words: str) -> str:
    return f"(?!{_after(words)})"


# Names. Each starts at its trigger, so what qualifies it is a look-behind.
_WORD_START = r"(?:(?<![a-z])|(?-i:(?=P)))"
_PASSWORD = rf"(?:pass(?:word|wd|phrase|code)|(?<!old)pwd|{_WORD_START}pw)"
_PASSWORD_VARIABLE = rf"(?:{_PASSWORD}|(?<=[_.-])pass|(?<=ssh)pass|(?<=store)pass|(?<=db)pass)"
_KEY_KINDS = "api access secret private auth app client master admin signing encryption account license service role"
_TOKEN_KINDS = "page next continuation cursor sync idempotency cancellation lock fencing"
_KEY = rf"(?:secret(?:[_-]?key[_-]?base)?|{_not_after(_TOKEN_KINDS)}token|{_after(_KEY_KINDS)}key|credentials?)"
_OTHER_KEY = _not_after("public pub publishable host cache primary foreign idempotency partition sort object site")
_STAGE = r"(?:[_-]?(?:\d{1,2}|prod|production|staging|dev|test|live|value|old|new))?"
_PASSWORD_TRIGGERS = ("pass", "pw")
_KEY_TRIGGERS = ("secret", "token", "key", "cred")

# Values: printable ASCII. A bare one leaves out the punctuation of the sentence around it.
_OPEN = r"""(?:\\?["'`]|[“‘「『])"""
_CLOSE = r"""(?:\\?["'`]|[”’」』])"""
_QUOTED = rf"{_OPEN}([!#-&(-\[\]-_a-~]{{4,500}}+){_CLOSE}"
_PHRASE = rf"{_OPEN}((?:[a-z]{{2,12}} ){{3,11}}[a-z]{{2,12}}){_CLOSE}"
_BARE = r"((?:[!#-&(*+\--:<-\[^_a-{~]|[,;)\]}|](?=[a-z0-9!@#$%^&*]++(?![=:]))){3,500}(?<![.:])(?<!\*\*)(?<!\w\*(?=\*)))"
_VALUE = rf"(?:\*\*)?(?:{_QUOTED}|{_OPEN}?{_BARE})"

# What joins a name to its value.
_NAME_END = r"""(?:\\?["'`]\]?|\*\*)?"""
_ASSIGN = (
    rf"{_NAME_END}(?:: ?(?:str|string))?[ \t]{{0,20}}(?::=|=>|[:=：＝](?!=)|→|->|\|)(?:\*\*(?= ))?[ \t\u3000]{{0,20}}"
)
_CLAUSE = r"(?:\s(?:for|of|on|to|in|at|from|that|we|i|you|used|\()(?:[^\n.,;!?]|\.(?=\w)){1,70}?)??"
_ADVERB = r"(?:(?:now|still|just|currently|always|simply|actually|literally|temporarily|also|this|here)\s){0,2}"
_CHANGED = r"(?:(?:re)?set|changed|rotated|updated|defaults|switched)(?:\s\w{1,12})??\s(?:to|as)"
_VERB = rf"(?:(?:is|was|are|has been|got|will be|should be|must be)\s{_ADVERB})?{_CHANGED}"
_IS = rf"(?:\s{_ADVERB}(?:{_VERB}|is|was|becomes|remains|will be|should be|[-–—=])|'s|,? (?:it's|it is|which is)|[:：])"
_STATED = rf"{_NAME_END}{_CLAUSE}{_IS}:?\s{{1,4}}{_ADVERB}"
_BESIDE = rf"{_NAME_END}(?: to| as| of)?[ \t]{{1,4}}\(?"
_ZH_ADVERB = "(?:已经|已|现在|目前|默认|暂时|临时|统一|仍然|应该|一直|都|也|就|还|被|先|我|给|的值|值)"
_ZH_VERB = "(?:(?:修改|更改|更新|重置|设置|设定|改|换|设|变)[成为為]了?|是|为|為|用的是|用|填|如下)"
_ZH_STATED = rf"(?:\*\*)?(?:[（(][^\n)）]{{1,20}}[)）])? ?{_ZH_ADVERB}{{0,3}}{_ZH_VERB}?\s?[:：=]?(?:\*\*)?\s{{0,3}}"
_ZH_PASSWORD = ("密码", "密碼", "口令")
_ZH_KEY = ("密钥", "秘钥", "密鑰", "金鑰", "私钥", "令牌", "凭证", "授权码")
_ACCOUNT = r"[`\"']?[\w.@-]{2,40}[`\"']?(?: ?/ ?|:)"
_ARGUMENTS = r"[^\n|;&]{0,160}?\s"

_PEM_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_PEM_BREAK = r"""(?:[\s>"',+]|\\[nr]){0,40}+"""
_PEM_HEADER = rf"(?:{_PEM_BREAK}[A-Z][\w-]{{3,20}}: [^\n\\]{{1,100}}){{0,4}}"
_PEM_BODY = rf"(?:{_PEM_BREAK}[A-Za-z0-9+/=]{{20,}}+)++"
_PEM_END = rf"(?:(?:{_PEM_BREAK}[A-Za-z0-9+/=]{{1,19}}+){{0,2}}{_PEM_BREAK}-----END {_PEM_LABEL})?"


def _rule(name: str, triggers: tuple[str, ...], pattern: str, accepts: Check, reach: int = 0) -> Rule:
    return Rule(name, triggers, "(?i)" + pattern, accepts, reach)


def _password(pattern: str, accepts: Check = values.is_password, reach: int = 0) -> Rule:
    return _rule("password", _PASSWORD_TRIGGERS, pattern, accepts, reach)


def _command(programs: str, option: str) -> Rule:
    """A password given to one of `programs` after `option`."""
    names = tuple(programs.split())
    pattern = rf"(?:{'|'.join(names)})(?:{_ARGUMENTS})(?-i:{option}){_VALUE}"
    return _rule("command-password", names, pattern, values.is_stated_password)


CONTEXT_RULES = (
    Rule("private-key", ("-----begin",), rf"-----BEGIN {_PEM_LABEL}{_PEM_HEADER}{_PEM_BODY}{_PEM_END}"),
    Rule("private-key", ("private-lines:",), rf"Private-Lines: \d{{1,3}}({_PEM_BODY})"),  # PuTTY
    Rule("private-key", ("key-data",), r"key-data: ?(LS0t[A-Za-z0-9+/=]{40,}+)"),  # kubeconfig
    _rule(
        "url-password",
        ("://",),
        r"://[\w.%+@$-]{0,100}+:((?:[!#-.0-?A-~]|@(?=[^\s/@]{0,60}@)){3,300}+)@[\w\[$<{]",
        values.is_stated_password,
    ),
    _rule("url-password", ("://",), r"://([\w-]{20,200}+):?@\w", values.is_generated_key),
    _rule("url-password", ("@tcp(",), r"\w:([!#-9;-~]{4,60})@tcp\(", values.is_stated_password, reach=62),
    _rule("auth-header", ("bearer",), rf"bearer:? {{1,4}}{_VALUE}", values.is_key),
    _rule("auth-header", ("basic ",), r"basic ([A-Za-z0-9+/]{12,500}+={0,2})", values.is_basic_credential),
    _rule("auth-header", ("auth",), rf"auth(?:orization)?{_ASSIGN}{_OPEN}?(?:\w{{3,10}} )?{_BARE}", values.is_key),
    _rule(
        "cookie", ("cookie:",), r"cookie:[^\n]{0,200}?(?:sess|sid|auth)[\w.-]{0,20}=([\w%.+/=-]{16,500})", values.is_key
    ),
    _command("mysql mariadb", "-p"),
    _command("sshpass mongo login", "-p ?"),
    _command("redis-cli", "-a "),
    _command("sqlcmd", "-P ?"),
    _command("curl", r"""(?:-u|--user) ?["']?[\w.@-]{0,60}:"""),
    _rule("password", ("identified ",), rf"identified (?:with \w{{1,30}} )?by {_QUOTED}", values.is_stated_password),
    _password(rf"{_PASSWORD_VARIABLE}{_STAGE}{_ASSIGN}{_VALUE}"),
    _password(rf"{_PASSWORD_VARIABLE}{_STAGE}{_ASSIGN}(?!`){_QUOTED}", values.is_stated_password),
    _password(
        rf"(?-i:PASS(?:WORD|WD|PHRASE)|(?<=_)PASS|(?<=;)Password|(?<=--)password)={_BARE}", values.is_stated_password
    ),
    _password(rf"{_PASSWORD}(?:{_STATED}|{_ASSIGN})(?:{_PHRASE}|(?!`){_QUOTED})", values.is_stated_password),
    _password(rf"{_PASSWORD}{_STATED}{_VALUE}"),
    _password(rf"(?:{_PASSWORD}|(?<=require)pass)(?:{_BESIDE}|>|(?=[^ -~]| [^ -~]){_ZH_STATED}){_VALUE}"),
    _rule(
        "password",
        (" password",),
        rf"(?<![!-~]){_VALUE} (?:as|is) (?:the|my|our|your|its) (?:\w{{1,15}} ){{0,2}}password(?![\w-]| (?!for|and|on|to|when|in))",
        values.is_password,
        reach=80,
    ),
    _rule(
        "password",
        ("cred", "login", "log in", "sign in", "pass"),
        rf"(?:cred(?:ential)?s|login|(?:log|sign) in|(?<=/)pass(?:word)?)(?:{_STATED}|{_CLAUSE} (?:with|as|using) |{_CLAUSE} are )"
        rf"{_ACCOUNT}{_VALUE}",
        values.is_password,
    ),
    _rule("password", _ZH_PASSWORD, rf"..{_ZH_STATED}(?:{_ACCOUNT})?{_VALUE}", values.is_password),
    _rule("api-key", _KEY_TRIGGERS, rf"{_KEY}{_STAGE}(?:{_ASSIGN}|{_STATED}|>){_VALUE}", values.is_key),
    _rule("api-key", _KEY_TRIGGERS, rf"{_KEY}(?:{_BESIDE}|(?=[^ -~]| [^ -~]){_ZH_STATED}){_VALUE}", values.is_long_key),
    _rule(
        "api-key", ("key",), rf"{_OTHER_KEY}key(?:{_ASSIGN}|{_STATED}|{_ZH_STATED}){_VALUE}", values.is_generated_key
    ),
    _rule("api-key", _ZH_KEY, rf"(?:{'|'.join(_ZH_KEY)}){_ZH_STATED}{_VALUE}", values.is_key),
    _rule("password", ("secret",), rf"secret(?:[_-]?key)?(?:=|{_ASSIGN}(?=[\"'])){_VALUE}", values.is_password),
)
