"""The pieces that context rules are made of: a secret's name, what joins it to a value, and the value."""


def _after(words: str) -> str:
    """Match just after one of `words`, or after it and one separator."""
    return "(?:" + "|".join(f"(?<={word})|(?<={word}[ _.-])" for word in words.split()) + ")"


# Words for a secret. A match starts at its trigger, so the "api" of "api key" is found by looking behind.
_PASS_KINDS = "db ssh store admin root user mysql redis smtp wifi sudo my"
_KEY_KINDS = "api access secret private auth app client master admin encryption account license service role"
_PUBLIC_KEY_KINDS = "public pub publishable host cache primary foreign idempotency partition sort object site gpg"
_PUBLIC_TOKEN_KINDS = "page next continuation cursor sync idempotency cancellation lock fencing"
PASSWORD = rf"(?:pass(?:words?|wd|phrase|code)|{_after(_PASS_KINDS)}pass|(?<!old)pwd|(?<![a-z])pw)"
PASSWORD_VARIABLE = rf"(?:{PASSWORD}|(?<=[_.-])pass|(?<![a-z])pass(?==))"
KEY = rf"(?:secret(?:[_-]?key[_-]?base)?|(?!{_after(_PUBLIC_TOKEN_KINDS)})token|{_after(_KEY_KINDS)}key|credentials?)"
ANY_KEY = rf"(?!{_after(_PUBLIC_KEY_KINDS)})key"
# Words for a secret that are searched for anywhere in a lower-case sentence.
PASSWORD_WORD = (
    r"(?:pass(?:words?|wd|phrase|code)|(?<![a-z])(?:pw|pwd|psk|creds?)|(?:(?<=[_-])|(?<=store)|(?<=key)|(?<=\.pg))pass"
    r"|(?:^|(?<=the )|(?<=my )|(?<=our ))pass(?= for| is| was)|(?<=, )pass(?= \S*\d)|credentials?)(?![a-z])"
    r"|密[码碼]|口令|解[压壓][码碼]|[账帐帳]密"
)
_AFTER_A_HEAD = (
    "for of on to from in at with as like is was has got will should do does did changed you we i and or so but if when"
    " then that now here just again before earlier please"
)
# "Password" as the head of its phrase, as in "the password for it", and not as in "password policy".
PASSWORD_WORD_AS_HEAD = (
    rf"(?:{PASSWORD_WORD})(?=[ \t\r]*(?:[^\w\s-]|\n|\Z|- )| (?:{_AFTER_A_HEAD.replace(' ', '|')}|\w+ly)\b)"
    r"(?!重置|重設|策略|[规規]则|[错錯]|字段|欄位|哈希|[长長强強]度|管理|登|框|[页頁]|表|文件|加密|校验|[验驗]|找回|[过過]期|的)"
)
KEY_WORD = (
    rf"(?:secrets?|tokens?|{_after(_KEY_KINDS + ' signing deploy activation product recovery webhook')}keys?"
    r"|(?<![a-z])(?:t?otp|2fa|mfa|hmac|bearer))(?![a-z])|[密秘私]钥|[密金]鑰|令牌|[权權]杖|[凭憑][证證据據]"
)
WORD_TRIGGERS = (  # every match of PASSWORD_WORD or KEY_WORD holds one of these
    "pass pw psk cred secret token key otp 2fa mfa hmac bearer 密 口令 解压 解壓 秘钥 私钥 金鑰 令牌 权杖 權杖 凭 憑"
)
# What may follow a variable's name, as in DB_PASSWORD_PROD.
STAGE = r"(?:[_-]?(?:\d{1,2}|prod|production|staging|dev|test|live|value|old|new))?"
# An account before its password, as in "admin / X".
ACCOUNT = r"""[`"']?[\w.@-]{2,40}[`"']?(?: ?/ ?|:)"""

# Values: printable ASCII. A bare one leaves out the punctuation of the sentence around it.
OPEN = r"""(?:\\?["'`]|[“‘「『【])"""
_CLOSE = r"""(?:\\?["'`]|[”’」』】])"""
_INNER_SIGN = r"[,;)\]}|](?=[A-Za-z0-9!@#$%^&*]{1,40}+(?![=:]))"
QUOTED = rf"{OPEN}([!#-&(-\[\]-_a-~]{{4,500}}+){_CLOSE}"
PHRASE = rf"{OPEN}((?:[a-z]{{2,12}} ){{3,11}}[a-z]{{2,12}}){_CLOSE}"
BARE = rf"((?:[!#-&(*+\--:<-\[^_a-{{~]|{_INNER_SIGN}){{3,500}}(?<![.:])(?<!\*\*)(?<!\w\*(?=\*)))"
VALUE = rf"(?-i:(?:\*\*)?(?:{QUOTED}|{OPEN}?{BARE}))"  # a class that ignores case is slow to compile
# A word of letters that ends its clause, as "in" and "stored" don't in "the password is stored in Vault".
_CLAUSE_END = (
    r"(?=[.!,;)]?[ \t\r]{0,20}(?:\Z|\n|\0)|[.!,;] | ?[^\0-~]| [(-]"
    r"| (?:and|but|so|if|when|because|since|until|for|on|at|in|as|by|which|like|now|again|last|this|today|yesterday"
    r"|everywhere|too|though|please|btw|lol)\b)"
)
_WORDS = r"[a-z]{5,40}+(?:[-.][a-z]{3,12}+){0,7}|[a-z]{3,4}(?:-[a-z]{3,12}+){2,7}"
PLAIN = rf"(?:\*\*)?`?({_WORDS})`?(?:\*\*)?{_CLAUSE_END}"
PLAIN_PHRASE = rf"((?:[a-z]{{3,12}} ){{3,23}}?[a-z]{{3,12}}){_CLAUSE_END}"

# What joins a name to its value in code, configuration and tables.
_NAME_END = r"""(?:\\?["'`]\]?|\*\*)?"""
_SIGN = r"(?::=|=>|[:=：＝](?!=)|→|->|\|(?= ))"
ASSIGN = rf"{_NAME_END}(?:: ?(?:str|string))?[ \t]{{0,20}}{_SIGN}(?:\*\*(?= ))?[ \t]{{0,20}}"
NEXT_ARGUMENT = r"""(?:["'], ?|\(|" value=)(?=["'])"""
ELEMENT = r">([^<\s]{4,500}+)</"
NEXT_LINE = r"[^\n.]{0,30}(?:[:=]|\sis)[ \t]{0,8}\r?\n\s{0,8}(?:```\w{0,8}\s{1,8})?"
BESIDE = rf"{_NAME_END}(?: to| as| of)?[ \t]{{1,4}}\(?"

# The same in English: "the password (for the staging database) (was changed to) …".
_CLAUSE_START = r"(?:for|of|on|to|in|at|from|that|we|i|you|they|used|here|there|\()"
CLAUSE = rf"(?:\s{_CLAUSE_START}(?:[^\n.,;!?]|\.(?=\w)){{0,70}}?|, [^\n.,;!?]{{1,50}},)??"
_ADVERB = r"(?:(?:now|still|just|currently|always|simply|actually|literally|temporarily|also|this|here)\s){0,2}"
_BE = "(?:is|was|are|has been|got|(?:will|should)(?: now| still)? be)"
_CHANGED = r"(?:(?:re)?set|changed|rotated|updated|defaults|switched)(?:\s\w{1,12})??\s(?:to|as)"
_VERB = rf"(?:(?:{_BE}\s{_ADVERB})?{_CHANGED}|{_BE}|becomes|became|remains|[-–—=])"
STATED = rf"{_NAME_END}{CLAUSE}(?:,?\s{_ADVERB}{_VERB}|'s|,? (?:it's|it is|which is)|[:：]):?\s{{1,4}}{_ADVERB}"

# The same in Chinese: "密码（测试环境）已经改成了…". Every part may be left out.
_ZH_ASIDE = r"(?:[（(][^\n)）]{1,20}[)）])"
_ZH_ADVERB = "(?:已经|已經|請|请|預設|目前|已|现在|默认|暂时|临时|统一|仍然|应该|一直|都|也|就|还|被|先|我|给|的值|值)"
_ZH_CHANGED = "(?:修改|更改|更新|重置|设置|设定|設定|改|换|換|设|設|变|填)[成为為]了?"
_ZH_VERB = f"(?:{_ZH_CHANGED}|是|为|為|[用设設]的是|用|填|打|如下|[输輸]入)"
_ZH_POINTER = "(?:之前的|原来的|这个|那个|默认的)"
ZH_STATED = rf"(?:\*\*)?{_ZH_ASIDE}? ?{_ZH_ADVERB}{{0,3}}{_ZH_VERB}?{_ZH_POINTER}?\s?[:：=]?(?:\*\*)?\s{{0,3}}"
MIXED_STATED = rf"(?= ?[^\0-~]){ZH_STATED}"  # after an English name

# The quotes and spaces at the end of the text that comes before a value.
OPENING = r"""[\s"'`*“‘「(\\]*\Z"""
# Words after which a value is the name of a thing or a place, as in "on host db01x".
NAMING = (
    r"(?i)(?:(?<![a-z-])(?:the|an?(?!:)|our|in|on|at|for|of|since|under|by|see|via|into|after|before|than|like|named|called"
    r"|(?:user ?)?name|user|account|host|server|branch|ticket|issue|project|database|db|bucket|ssid|network|file|tag"
    r"|table|column|class|code|error|model|release|item|entry)(?: is|\W? ?[:=])?|(?<![A-Za-z])(?-i:-[uUhHd])"
    rf"|(?:[在见見于於]|叫|名|[账帐帳][号號户戶]|用户|分支|主机|错误码)[是为為:：]?){OPENING}"
)

# Private keys, also when quoted, indented or escaped.
_PEM_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_PEM_BREAK = r"""(?:[\s>"',]|\\[nr]|(?<=\s)\+(?=\s)){0,40}+"""
_PEM_HEADER = rf"(?:{_PEM_BREAK}[A-Z][\w-]{{3,20}}: [^\n\\]{{1,100}}){{0,4}}"
_PEM_END = rf"(?:(?:{_PEM_BREAK}[A-Za-z0-9+/=]{{1,19}}+){{0,2}}{_PEM_BREAK}-----END {_PEM_LABEL})?"
PEM_BODY = rf"(?:{_PEM_BREAK}[A-Za-z0-9+/=]{{20,}}+)++"
PEM = rf"-----BEGIN {_PEM_LABEL}{_PEM_HEADER}{PEM_BODY}{_PEM_END}"
