"""The phrases by which people mark a decision, a rule or a fact, and those that take the weight off one.

Each is matched against a sentence that has lost its openers ("OK, so…"), so `\\A` is the start of the claim.
"""

from memvault.capture.rules.sentences import cue

_WE = r"(?:we|i|the team|our team|this (?:project|repo|team|service|codebase))"
_CLAUSE = r"(?:\A|[,;:—–] ?(?:so |and |but )?(?:please )?| - )"
_ZH_CLAUSE = r"(?:\A|[，,：:；])"
_ZH_USE = (
    r"(?<![调引应作没费信通可复禁启有占适常好备专])用(?![户例法途于时不了])"  # "use", and not part of another word
)
_CHOOSE = (
    r"(?:use|go with|go for|go back to|stick (?:with|to)|stay (?:with|on)|switch(?: \S+){0,4} to|"
    r"migrate(?: \S+){0,4} to|"
    r"adopt|standardi[sz]e on|settle on|pick)"
)

DECISION = cue(
    rf"\b{_WE}(?:'ve| have| has| had)?(?: all| just| finally| already| also)? "
    r"(?:decided|agreed|settled on|chose|chosen|opted|went with)\b",
    r"\A(?:decided|agreed|chose|settled on|going with|switching to|sticking with)\b|\A(?:final )?decision\s*:",
    r"\b(?:the|our|my) (?:final )?decision (?:is|was)\b|\bit(?:'s| is| was) (?:been )?(?:decided|agreed)\b",
    r"\b(?:let's|let us|we'll|we will|we should|we're going to|we are going to|i want (?:us )?to|"
    rf"i'd like to)(?: also| just| all)? {_CHOOSE}\b",
    r"\b(?:let's|we'll|we will|we should)(?: also| just)? "
    r"(?:store|keep|default|deploy|host|drop)\b.+\b(?:as|in|on|to|because)\b",
    r"\b(?:we|i)(?:'re|'m| are| am) (?:going with|sticking (?:with|to)|switching (?:\S+ ){0,4}to|migrating|"
    r"standardi[sz]ing|dropping)\b",
    r"\bwe(?:'re not| are not| aren't| won't| will not| no longer)(?: going to| be)? "
    r"(?:do|us|support|keep|ship|allow|stor)(?:e|ing|ping)?\b",
    rf"{_CLAUSE}(?:just )?(?:use|go with|stick with|store|switch to)\b.+(?:\binstead\b|\brather than\b|, not\b|"
    r"\bbecause\b)",
    r"\bshould(?: not|n't)?\b.{3,80}\b(?:by default|default to|instead of|rather than)\b|\bshould default to\b",
    r"\A(?:go with|stick with|switch(?: back)? to)\b|\bchanged my mind\b.{30}",
    r"(?:我们|咱们|我|团队|已经|最终|最后|\A)(?:已经|最终|最后|还是|就)?(?:决定|商定|敲定|确定用|确定使用|选定|"
    r"选择了|选了|打算用|选用|采用)",
    r"\A(?:let's|we'll|we will|we're going to|we should)(?! (?:see|look|check|try|run|debug|start|stop|wait|test|"
    r"fix)\b) .{8,}"
    r"\b(?:because|instead of|rather than)\b|\Afor [^,]{3,40}, (?:use|go with|we use)\b",
    rf"改用|换用|迁移到|就定(?![位义时])|(?:就|还是)(?:使?{_ZH_USE}|选)|"
    rf"(?:{_ZH_USE}|(?<![筛勾全单多可])选(?![项中框])|改成|换成)"
    r".{1,40}(?:吧|而不是|不用|不要用|代替|替代|因为)",
)
RULE = cue(
    rf"{_CLAUSE}(?:(?:we|you)(?: should| must| will| need to)? |make sure (?:to|you|we) )?(?:always|never(?! mind)|"
    r"only ever) "
    r"(?!\w+[^e]ed\b|(?:the|an?|seen|heard|thought|knew|said|had|was|been|got|get|see|saw|forget to|seems?|"
    r"happens|fails|"
    r"works)\b)\w",
    r"\bi always (?:use|want|prefer|write|run)\b|\bi never (?:use|want)\b",
    r"\b(?:should|must|shall|has to|have to|needs? to) (?:always|never)\b|\bshould (?:not|only) ever\b|\bdon't ever\b",
    r"\bfrom now on\b|\bgoing forward\b|\bfrom here on\b|\Ain (?:the )?future\b|\bas a rule\b|\Anext time\b",
    r"\Ai want (?:all|every)\b.+ to\b|\Ai(?:'d| would) rather (?:use|have|we)\b|"
    r"\Astop \w+ing (?!(?:it|that|this|the)\b)\S+",
    r"\A(?:don't|do not) (?:commit|push to|log|hard-?code|mock|touch|edit|modify) "
    r".*(?:\w/|\.env\b|\b(?:main|master|secrets|files|generated)\b)",
    r"\Akeep (?:your )?(?:answers|replies|responses|commits|functions|prs|pull requests|comments) \w",
    r"\A别再.{3,}了|\A不要再|(?:注释|提交信息|文档|回答|回复)(?:请|都|要)+(?:使用|用)",
    r"\A(?:our |team )?(?:rule|convention|policy|preference)\s*:|"
    r"\b(?:our|the|team) (?:rule|convention|policy) (?:here )?is\b",
    r"\bi(?:'d| would| really| strongly| generally| usually| much)? prefer\b|\bmy preference is\b",
    r"\bi (?:really )?(?:hate|dislike|can't stand|don't like) (?!(?:it|this|that|the|how|what)\b)|"
    r"\bi like (?:to|my|using)\b",
    rf"{_CLAUSE}(?:don't|do not|stop|avoid) (?:use|using)\b|"
    r"\bwe (?:don't|do not) (?:use|allow|support|commit|push|deploy|merge)\b",
    r"\A(?:don't|do not) \w+ .*\b(?:ever|anywhere|without asking|unless i|directly|"
    r"in this (?:repo|project|codebase))\b",
    r"\A(?:all|every|each|any|no) (?:[\w`-]+ ){1,6}(?:must|have to|has to)\b|"
    r"\A(?!something|there|i )(?:[\w`-]+ ){1,4}must(?! (?:be (?:a|the|some\w*|wrong|broken|\w+ing)|"
    r"have (?:been|\w+ed))\b) ",
    rf"{_CLAUSE}(?:make sure (?:to|you) )?(?:use|run|write|add|keep|commit|update|"
    r"ask)\b[^,]*\b(?:(?:after|before) (?:each|every)|"
    r"everywhere|for all|whenever|every time)\b",
    r"\A(?:whenever|every time|each time|before) (?:you|we|committing|pushing|merging)\b.*, "
    r"(?:always |please )?(?:run|use|add|update|ask|make sure)\b",
    r"\A(?:reply|answer|respond|talk|write comments)(?: to me)? in \w+\W*\Z",
    rf"{_ZH_CLAUSE}(?:我们|你|咱们)?(?:以后|今后|往后|从现在(?:开始|起)|从今以后)(?!再|有空|可能)",
    r"以后(?:都|一律|统一|请|不要|别)|一律|统一(?:用|使用|采用|放|写|走)|(?:永远|千万|绝对|绝)(?:不要|别|不能|"
    r"不许)|严禁|不允许|务必|始终(?:使用|用|保持|要)",
    r"必须(?!是.*了)|每次.{1,30}(?:都要|都得|先|记得)|(?:提交|合并|发布|上线)之?前.{0,6}(?:要|先)",
    rf"{_ZH_CLAUSE}(?:禁止|(?:不要|别)再?(?:用|使用))|\A用(?:中文|英文)(?:回|写|交流)",
    r"我(?:个人|比较|更|一般|通常|还是|不)*(?:喜欢|偏好|习惯|倾向|讨厌)(?!这|那)|(?:约定|规范|规则|惯例)(?:是|[：:])",
)
FACT = cue(
    r"\A(?:we|our [\w -]{2,30}|this (?:project|repo|service|codebase|app))(?: only| mainly| mostly| now)? "
    r"(?:uses?|deploys?|targets?|supports?|requires?|runs? on|hosts?|stores?)\b|"
    r"\Awe(?:'re| are) (?:using|running on)\b(?! (?:too|up|a lot|more|the wrong)\b)",
    r"\A(?:the |our |all )?(?!(?:problem|issue|bug|error|it|this|that)\b)(?:[\w`./-]+ ){1,4}(?:(?:runs?|"
    r"listens?) on(?! my| start| load| every| each)|lives? (?:in|at|under)|"
    r"(?:is|are) (?:hosted|deployed|stored|kept|owned|maintained|generated) (?:on|in|at|to|by|from|as|with))\b",
    r"\b(?:we|i)(?:'ve| have)?(?: also| recently| already)? "
    r"(?:migrated|(?:moved|switched) (?:from|to|over to)(?! (?:the|a|another|my)\b))\b",
    r"\A(?:the|our) (?:[\w-]+ ){0,2}(?:staging|production|prod|default|main|release|project|team)(?: [\w-]+)? "
    r"(?:database|db|server|host|url|port|branch|region|bucket|cluster|name|codename|domain) is "
    r"(?:at|on|called|named|(?-i:[A-Z`\d])|\S+[./:-]\w)|\A(?:for|in) this (?:project|repo|codebase),? we use\b",
    r"\Ai (?:mainly|mostly|primarily|usually) (?:use|write|work|code)\b|\Amy name is\b|\A(?:fact|note)\s*:",
    r"\A(?:我们|咱们|我|本项目|这个项目|项目|团队|公司|用户).{0,10}(?:用的是|主要(?:使用|用)|使用的是|部署在|"
    r"运行在|基于)|\A(?:我们|(?:我们的?|本|这个)?项目)(?:使用|用)",
    r"\A(?!问题|错误|报错).{2,14}(?:部署在|托管在|存放在)|\A我叫",
)
GOTCHA = cue(
    r"\A(?:watch out|be careful|careful|beware|heads.up|gotcha|caveat|pitfall|important|note that|(?:it )?turns out)\b",
    r"\A(?:the )?root cause (?:is|was)\b|\A(?:注意|小心|当心)[：:，,]|有个坑|踩过.{0,3}坑|\A(?:根本原因|根因)是",
)
TODO = cue(
    r"\A(?:todo|to-do|action item|follow-up)\s*:|\A\[ \] |\Aremind me to\b|"
    r"\bwe (?:still|also still) (?:need|have) to\b",
    r"\A(?:later|tomorrow|next week|next sprint|at some point|eventually),? (?:we|i)(?:'ll)? "
    r"(?:need|should|have|must|want)\b",
    r"\bwe(?:'ll| will)? (?:need to|should|have to)\b.+\b(?:later|tomorrow|next (?:week|sprint|release)|"
    r"before (?:the )?(?:launch|release))\b",
    r"\A(?:待办|TODO)[：:]|\A提醒我|(?:回头|之后|明天|下周|后续|上线前)(?:还|再)?(?:要|需要|得|记得)",
)

UNSURE = cue(
    r"\b(?:maybe|perhaps|probably|might|not sure|i wonder|i guess|what if|suppose|imagine|hypothetical\w*|"
    r"for example|\Alike\b|"
    r"haven't decided|not (?:yet )?decided|undecided|considering|thinking (?:about|of)|seems?|kidding)\b",
    r"\Aif (?:we|i)\b|\b(?:he|she|they|someone|it|docs?|readme|article) (?:says?|said|suggests?|claims?)\b",
    r"也许|可能|或许|大概|不确定|假如|假设|\A如果|\A要是|还没(?:有)?(?:决定|想好|定)|没决定|考虑|好像|似乎|比如|"
    r"(?:他|她|他们|有人|文档)说",
)
PASSING = cue(
    r"\b(?:for now|this time|right now|just this once|for the moment|temporarily|"
    r"for this(?! (?:repo|project|codebase|service|app|team))|"
    r"in this (?:branch|pr|function|file|test|case|session)|(?:on|at|in) line \d+)\b",
    r"\bto (?:look at|find out|see|debug|check|figure out|inspect)\b|\Alet's .* here\W*\Z|\btake a break\b",
    r"暂时|这次|这一次|临时|先试|试试|试一下|这一行|这个函数",
)
ONE_OFF_REQUEST = cue(
    r"\A(?:can|could|would|will) you\b",
    r"\A(?:write|create|implement|generate|translate|explain|summari[sz]e|tell|show|give|find|check|"
    r"fix)\b(?! (?:all|comments|commit))",
    r"\A(?:帮我|给我|写一个|写个|翻译|解释)",
)
ERRAND = cue(
    r"\A(?:just |go ahead and )?(?:let's|add|make|move|put|change|update|rename|remove|delete|run|rerun|open|show|look|"
    r"check|fix|write|create|implement|commit|push|merge|try|read|set|bump|continue|go|do(?! not)|give|tell|find|"
    r"start)\b",
    r"\A(?:帮我|给我|把|再|加|看|跑|提交|继续)",
)
UNDOING = cue(
    r"\b(?:revert|undo|roll (?:\w+ )?back|(?:put|change|switch|go|move) (?:\w+ )?back|(?:rip|take|"
    r"back) (?:\w+ ){1,2}out|"
    r"scrap|ditch|get rid of)\b",
    r"撤[掉了销回]|回滚|回退|[改换退]回|还是[走用换改]",
)
QUOTATION = cue(r'"[^"]{12,}"|“[^”]{6,}”|「[^」]{4,}」')
DANGLING = cue(
    r"\A(?:it|that|this|they|those|these)(?:'s| is| are| should| must| will| always| never| has| needs| was)\b",
    r"\b(?:use|with|do|prefer|keep|pick|chose|on) (?:it|that|this|them|those|these|both|yours|"
    r"(?:the |your )?(?:first|second|third|last|other|former|latter|same)(?: one| option| approach)?|option \w)\b"
    r"(?: one| approach| option)?(?=\W*\Z|[,;]| (?:instead|in|then|for|because|again|from)\b)",
    r"\b(?:switch|go back) to (?:\S+ ){0,2}(?:branch|file|tab|folder|directory|task|question|main|master)\W*\Z",
    r"(?:用|选|按|喜欢)(?:这个|那个|它|这种|那种|第.[个种]|方案.)(?:方案)?(?:吧|来|好了)?[。，！]?\Z|"
    r"(?:这样|那样|这么|那么)(?:做|写|办)",
)
REASON = cue(
    r"\A(?:because|since|otherwise|the reason|reason:|that way|it(?:'s| is| has| was| gives| handles| keeps| breaks)|"
    r"they(?:'re| are)|we need|we already)\b",
    r"\A(?:因为|原因|理由|否则|不然|这样)",
)
TRAILING_REQUEST = cue(
    r"(?:[,;]| [—–-]) *(?:so |and )?(?:(?:can|could|would|will) you|"
    r"please (?:go ahead|update|write|implement|set))\b.*",
    r" ?吧(?=[。！]?\Z)|,? (?:ok|okay|got it|please|thanks)\W*\Z|[，,](?:请你?|麻烦你?|你能|能不能)?帮我.*|"
    r"[，,](?:好吗|好不好|可以吗|知道吗)\W*\Z",
)
PROHIBITION = cue(r"\A(?:we )?(?:don't|do not|never|stop|avoid|no more)\b|\A(?:以后)?(?:不要|别|禁止)")
BARE_CHOICE = cue(r"\A(?:we )?(?:always |only |just )?(?:use|prefer)\b|\A(?:我们)?(?:都|只|要|统一)?(?:用|使用)")
CHANGE_OF_MIND = cue(
    r"\b(?:actually|on second thoughts?|changed? (?:my|our) minds?|change of plans?|scratch that|after all|go back to|"
    r"switch back|correction)\b|\binstead\b(?! of)|\Await\b",
    r"算了|改主意|还是|改用|换用|改成|换成|改回|换回|\A不对|\A等等",
)
RETRACTION = cue(
    r"\b(?:scratch that|never ?mind(?: that)?|forget (?:it|that|what i (?:just )?said)|(?:ignore|disregard|undo) that|"
    r"i take that back|let's not(?: do that)?|don't do that)(?=\s*(?:[,.!;:—–]|\Z))",
    r"\A算了[。！]?\Z|当我没说|刚才(?:说)?的不算|撤回刚才|别这么做了",
)
