"""The forms of speech by which people lay down a rule or settle a choice.

Each is matched against a sentence that has lost its openers ("OK, so…"), so `\\A` is the start of the claim.
"""

from memvault.capture.wording import cue

_CLAUSE = r"(?:\A|[,;] (?:so |and |but )?(?:please )?| [—–-] )"
_NOT_AN_ORDER = (
    r"(?!\w{2,}(?:[^e]ed|[^s]s|[^r]ing)\b|"
    r"(?:mind|the|an?|seen|heard|thought|knew|said|had|was|been|got|get|see|saw|forget)\b)"
)

STANDING = cue(
    rf"{_CLAUSE}(?:(?:we|you)(?: should| must)? |make sure (?:to|you|we) )?"
    rf"(?:always|never|don't ever) {_NOT_AN_ORDER}\w",
    r"\b(?:should|must|shall|has to|have to|needs? to) (?:always|never)\b|\b(?:is|are) never \w+ed\b|\bmust not\b",
    r"\A(?:team )?(?:rule|convention):|\A(?:whenever|every time) you [^,]+, \w",
    r"\Awe no longer (?:use|allow)",
    r"\b(?:from now on|going forward|as a rule)\b(?!,? (?:it|that|this)\b)",
    r"\A(?:next time|in (?:the )?future),? (?!i |we may)",
    r"\A(?:all|every|each|any|no) [^,.]{3,60} (?:must|ha(?:s|ve) to|needs? to)\b",
    r"\A(?:keep|make|run|write|add|give|use) [^,.]*\b(?:(?:before|after|with) (?:each|every)|whenever|every time)\b",
    r"\A(?:i (?:\w+ly )?)?prefer (?!(?:it|this|that|the|option|\w)\b)",
    r"\Awe (?:don't|do not|only) (?:use|allow|support)\b|\A(?:don't|do not|stop) us(?:e|ing) (?!.*\bt?here\b)",
    r"\A(?:don't|do not|no|all|every) .*\b(?:anywhere|without asking|in this (?:repo|project|codebase|app))\b",
    # Later in a clause, 以后 means "after".
    r"(?:\A|[，,你们們])[以今往][后後][^再，。]{0,12}(?:都|[请請]|不[要用]|[别別]|[记記]得)|[从從][现現]在(?:[开開]始|起)",
    r"[统統]一使?用|(?:\A|[，,])禁止",
    r"一律|一概|(?:永[远遠]|千[万萬]|[绝絕][对對]?)(?:不(?![会會是到])|[别別])|[严嚴]禁|不允[许許]|不[准準](?![确確时時])",
    r"(?:所有|每[个個一]|任何).{1,30}(?:必[须須]|都要|都得)|每次.{1,30}(?:都要|都得|[记記]得)|不.{1,6}任何.{2}",
    r"(?:提交|合[并併]|[发發][布佈]|上[线線]|commit|push) ?之?前.{0,4}(?:一定|[务務]必|必[须須]|都)",
    r"我(?:比[较較]|更|一般|通常)(?:喜[欢歡]|偏好|[习習][惯慣])(?![这這那])",
)
DECIDED = cue(
    r"\b(?:we|the team)(?:'ve| have| has)?(?: \w+ly| all| just)? (?:decided|agreed|settled on|chose)\b|\Adecision\s*:",
    r"\Awe(?:'re| are) going with\b",
    r"(?:[我咱][们們]|[团團][队隊])(?:已[经經]|最[终終后後])?(?:[决決]定|商定|敲定|[选選]了)|\A[决決]定(?:用|不)",
)
# A choice is kept only with its reason, or with what it was chosen over.
CHOICE = cue(
    r"\A(?:(?:let's|we'll|we will|we should)(?: just| also)? )?(?:use|go with|stick with|store|adopt) "
    r"(?!.*\bhere\b).+(?:\bbecause\b|\binstead of\b|\brather than\b|, not\b)",
    r"\A(?:let's|we'll|we will) (?:use|go with) (?:\S+ ){1,3}for (?!now\b)",
    r"(?:改用|[采採]用|(?:\A|[就是们們])用(?![户戶例法途])|[选選](?![项項中单單])).{1,40}(?:而不是|因[为為])",
)
# Where a service is, which nothing in the code may say.
_ADDRESS = r"(?:\d{1,3}(?:\.\d{1,3}){3}|port \d{2,5}|(?:[a-z][\w-]*\.)+(?:internal|local|lan)\b)"
WHERE_IT_RUNS = cue(
    rf"(?:\A|(?<=[,;-] ))(?:[\w.]+ ){{1,5}}?(?:is|are|runs?|listens?|lives?)(?: running| hosted)? "
    rf"(?:on|at) [\w :/-]{{0,30}}?{_ADDRESS}[\w:/]*",
    rf"[^，,。]{{2,20}}(?:[跑署]在|端口是|位址是|地址是) ?(?:{_ADDRESS}|\d{{2,5}})[\w:/]*",
)
SAID_BEFORE = cue(
    r"\A(?:i(?:'ve)?(?: already)? told you(?: before| already)?|as i (?:said|told you)|how many times[^,:]*|"
    r"[^,:]*\b(?:through|over) this (?:before|already))(?: that)?[,:.!? ]+",
    r"\A(?:我?(?:不是|都|之前|已[经經])?(?:跟你)?[说說](?:[过過]了?|了)(?:多少[次遍]了?|[吗嗎])?|再[说說]一[次遍])[，,：:？！\s]+",
)
NAMES_A_CHOICE = cue(
    r"\A(?:(?:let's|we'll)(?: just)? )?(?:use|go with|switch to|stick with) (?P<chosen>.+)|\A(?P<idiom>.+) it is\b",
    r"\A(?:[还還]是|就)?(?:改用|改成|[换換]成|用)(?P<zh>.+)",
)
TODO = cue(r"\A(?:(?:todo|to-do)\s*:|remind me to\b|(?:待[办辦]|TODO)[：:]|提醒我)\s*")
OPENS_AS_RULE = cue(r"\A(?:we )?(?:don't|do not|stop|avoid|use|prefer)\b|\A(?:不要|[别別]|禁止|都?用)")
ABOUT_THE_PERSON = cue(
    r"\b(?:i|me|my|prefer)\b|\b(?:answer|reply|respond|explain|talk)\b|\bwithout asking\b", r"我(?![们們])|回[答复覆]"
)
# It points at something outside the sentence, so it would mean nothing as a memory.
DANGLING = cue(
    r"\A(?:it|that|this|they|those|these)(?:'s| is| are| should| must| will| always| never| has| needs| was)\b",
    r"\b(?:use|with|do|prefer|keep|on) (?:it|that|this|them|those|these|both|the (?:first|second|other|same))\b"
    r"(?: one| option)?(?=\W*\Z|[,;]| (?:instead|then|because|again)\b)",
    r"(?:用|[选選])(?:[这這那][个個种種]|它|第.[个個种種]|方案.)|[这這那][样樣么麼](?:做|[写寫]|[办辦]|[干幹]|搞)",
)
REASON = cue(
    r"\A(?:because|since|otherwise|the reason|that way|it(?:'s| is| has| breaks)|they(?:'re| are)|we need)\b",
    r"\A(?:因[为為]|原因|否[则則]|不然)",
)
QUOTATION = cue(r'"[^"]{12,}"|“[^”]{6,}”|「[^」]{4,}」')
TRAILING_REQUEST = cue(r"(?:[,;]| [—–-]) *(?:so |and )?(?:can|could|would) you\b.*|[，,](?:[请請]你?)?[帮幫]我.*")
RETRACTION = cue(
    r"\b(?:(?:scratch|scrap|ignore|forget) that|i take that back|changed my mind|wait,? no|no,? wait)"
    r"(?=\s*(?:[,.!;:—–-]|\Z))\W*",
    r"\A算了[，,。！\s]*|[当當]我[没沒][说說][，,。！\s]*",
)
CHANGE_OF_MIND = cue(r"\b(?:actually|on second thoughts?|after all|instead)\b", r"[还還]是|改用|改成|[换換]成")
