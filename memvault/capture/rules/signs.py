"""General signs that a passage will matter after the task at hand, or won't. None decides alone: they are added up.

They are classes of words (quantifiers, modals, connectives, pronouns) and not phrases, so that they hold for wording
that nobody foresaw.
"""

import re
from collections.abc import Mapping

from memvault.capture.rules.sentences import cue

Weights = Mapping[re.Pattern[str], float]


def _words(english: str, chinese: str) -> re.Pattern[str]:
    """Any of the alternatives, the English ones as whole words. Spaces part them, and `_` stands for a space."""
    whole_words = "|".join(english.split()).replace("_", " ")
    return cue(rf"\b(?:{whole_words})\b", *chinese.split())


def weigh(text: str, weights: Weights) -> float:
    """The sum of the weights of the signs that a text shows."""
    return sum(weight for sign, weight in weights.items() if sign.search(text))


NAME = re.compile(r"`[^`]+`|\w[_./]\w|[a-z][A-Z]|(?<=[a-z,] )[A-Z]\w|[A-Z]{2}|\d\d|[^ -~] ?[A-Za-z]{2}", re.ASCII)
PRODUCT = re.compile(
    r"(?:(?<=[a-z,] )|(?<=[^ -~])|(?<=[^ -~] ))(?:[A-Z]|i(?=[A-Z]))[A-Za-z\d]+\b(?![^`]*`[(.])", re.ASCII
)
TEAM = _words(
    r"ours? us team\w* company everyone everybody nobody no_one (?:this|the)_(?:repo\w*|project|codebase) house "
    r"conventions? (?<!can_)(?<!if_)(?<!do_)we(?!_(?:should|could|can_|need|want|just|did|were|had|\w+ed\b)|'ll)",
    "我们 咱们? 团队 [组队司]里 公司 项目里 [这本]个?(?:项目|仓库) 大家 约定 规范 规矩",
)
OUTSIDERS = _words(
    r"customers? clients vendors? partners? suppliers? finance legal compliance security audit\w* ops support "
    r"marketing sales accounting management contracts? licen[cs]\w+ polic(?:y|ies) regulat\w+ upstream downstream "
    r"people folks staff users (?-i:[a-z]{3,}(?:ers|ors|ists))(?=_(?:are|have|can't|won't|still|only)) they their",
    "客户 甲方 财务 法务 合规 审计 运维 运营 客服 供应商 厂商 对方 他们 那边 领导 老板 合同 监管 [上下]游 同事 "
    "老用户 部门",
)
DEPLOYMENT = _words(
    r"prod production staging ci releases? deploy\w* on-?prem\w* devices? hardware fleet sites? legacy",
    "线上 生产 现场 内网 发版 上线 部署 机房 设备 预发",
)
GENERAL = _words(
    r"always never ever every(?:thing|where)? any(?:thing|one|where)? nothing whenever both only "
    r"all(?!_(?:good|right|set)) "
    r"(?:stays?|go(?:es)?|lives?|belongs?|comes?)_(?:in|into|on|through|via|under|from|as|out) by_hand generated "
    r"on_purpose deliberate\w* intentional\w* means? nightly weekly monthly",
    "都 一律 统一 所有 任何 每[次个天周月晚] 只[能有认支用走许收] 一直 从来 永远 全部?是 故意 手[动改] 生成的",
)
TIMELESS = cue(  # the simple present, of a subject that is neither of the speakers nor "it"
    r"(?:\A|[,.;:] |\b(?:and|but|so) )(?!(?:i|you|it|its|let's|that's|there|what|which|the (?:\w+ )?(?:tests?|build|"
    r"output))\b)"
    r"(?:[^\s,;:]+ ){1,5}(?:(?:is|are|gets?)(?! (?:still|now|too|fine|good|ok|\w+ing)\b)|has|have|go|"
    r"(?<!the )(?<!\d )(?<!of )(?<!\ba )[a-z]{2,}[^\Wsui](?<!wa)s(?= (?:an?|the|to|in|on|it|them|every|all|any|no|"
    r"\w+ing|\d+|`\S+) )) ",
    r"是[^，。]{1,16}的|[归由][^，。]{1,8}[管负维动]|在用|用的是|只[认支]|默认|[^，。]{2}(?:走|放在?|写[在到]|"
    r"会(?![儿议话]))[^，。]{2}",
)
CONSTRAINT = _words(
    r"must ha(?:s|ve)_to needs_to can't cannot won't (?:not|isn't|aren't)_allowed requires? required forbid\w* banned "
    r"off.limits stuck pinned frozen limit\w* cap(?:s|ped) at_most max rejects? breaks? depends? rel(?:y|ies) "
    r"(?:doesn't|don't)_(?:have|support|allow|accept) has_no have_no there's_no owns? overwrit\w+",
    "必须 不能 不许 不准 不让 不支持 只能 没法 无法 要求 规定 限制 上限 最多 依赖 [^，。要是]不[了上下动过起] "
    "(?<![记觉懂晓省免值])得(?![到很太])",
)
CAUSAL = _words(
    r"because since(?!_(?:\w+day|the_last|then)) (?<=_)so(?!_(?:far|much|many)) otherwise or_else that_way "
    r"which_(?:is_why|means|makes|made|\w+s) (?:that's|this_is)_why caus(?:es|ed|ing) due_to hence",
    "因为 所以 由于 导致 造成 不然 否则 省得 免得 以免 避免 于是 因此 结果 [就才]会 会被 再.{1,6}就",
)
CONTRAST = _words(r"instead rather (?<=,_)not (?<=and_)not no_longer any_?more", "而不是 不是 不用 改[用走] 还是[用走]")
SURPRISE = _words(
    r"but silently by_default defaults?_to only even regardless ignor\w+ treats? assumes? doesn't don't isn't aren't "
    r"never can't without before unless differ\w*",
    "但 却 默认 静默 只[有在会对] 不[会了能支到一同下] 没有? 忽略 当[成作] 而",
)
MOMENT = _words(
    r"yet now today tonight this_(?:morning|one|time|once) (?:a|one)_(?:sec|second|minute|moment|bit) hurry quick\w* "
    r"again first just minutes_(?:ago|left) hold_on hang_on",
    "先(?![前后]) 暂时 今天 刚才? 现在 这次 一下 一眼 一点 等会 待会 马上 着急",
)
POINTING = _words(
    r"this(?!_(?:repo|project|codebase|service|app|team|is_why)) wrong the_other another already can_see the_whole",
    "不对 另一个 就行 [只看]看 已经在",
)
SELF = _words(
    r"i'm i_am my i'll "
    r"i_(?:meant|said|asked|have|had|was|did|just|see|saw|get|got|need|want|can|ran|tried|thought|don't_(?:see|know))",
    "我(?![们司])",
)
WISH = _words(
    r"i_(?:don't|do_not|never)_(?:want|need|like) i’d_(?:rather|like_it) i_(?:hate|like|prefer|care) bugs_me annoy\w+",
    "我不[想喜] 我希望 习惯 看着烦",
)
MUSING = _words(
    r"i_(?:think|feel|believe|mean) could would(?!_like) should_we idk hm+ ideally wdyt", "我觉得 感觉 应该是"
)
TROUBLE = _words(
    r"\w*errors? \w*exception fail\w* crash\w* broke\w* bugs? wrong hang(?:s|ing)? slow\w* flak\w+ time[sd]?_?out "
    r"twice duplicat\w+ missing empty blank stale leak\w* stuck dies died red [45][0-2]\ds? weird off_by "
    r"still_(?:not|there|doesn't|\w+ed) too_(?:big|small|long|short|wide|dark|much|many) reset\w* freez\w+ drop(?:s|"
    r"ped|ping) lost los(?:es|ing) investigate "
    r"since_(?:the_last|yesterday|this) "
    r"(?:not|isn't|doesn't|didn't|don't|won't|stopped)_(?:work|load|show|start|build|fir|updat|run|"
    r"arriv)\w* keeps?_\w+ing",
    "报错 失败 崩 异常 错 卡[住死顿] 超时 慢 重复 丢 乱码 不[了对行出动上到显生] 没[反生有] 查查 排查 太.{1,3}了 "
    "白屏 挂了",
)
POSTPONED = _words(
    r"later tomorrow next_(?:week|sprint|month|quarter|release|pr) at_some_point eventually some_?day follow-?up "
    r"backlog "
    r"another_(?:day|time|pr) separate_pr (?:ha(?:ve|s)_to|can|will)_wait park\w* postpon\w+ defer\w* come_back "
    r"still_(?:needs?|ha(?:s|ve)_to|owe|open|to_do) (?:needs?|ha(?:s|ve))_to_.{3,60}_before not_today "
    r"(?:until|till|after|before)_(?:the_|we_)?"
    r"(?:\d\w*|v\d\w*|q\d|\w+day|launch|release|ship|go.live|freeze|demo)",
    "回头 改天 下[周次期] 下个(?:迭代|版本|月) 明天 以后再 之后再 后面再 后续 来不及 到时候 "
    "[之线版布]前.{0,6}[得要补再] 等.{2,14}再 还[得欠]",
)
UNFINISHED = _words(
    r"(?:not|isn't|aren't|hasn't|haven't|wasn't|couldn't|didn't)(?:_yet|_been|_able_to)*_"
    r"(?:implement|test|verif|cover|handl|migrat|wir|support|convert|port|address|fix|done|updat)\w* "
    r"un(?:tested|verified|handled|resolved|implemented) still_(?:open|needs?|missing|to_do|outstanding|ha(?:s|"
    r"ve)_(?:no|to)) "
    r"remains?_(?:open|to_be) (?:needs?|ha(?:s|ve)_to)_.{3,80}_before only_(?:tested|verified|checked) not_yet "
    r"stub(?:bed)? (?:no|not)_.{3,40}_yet",
    "还没有? 尚未 暂未 未(?:测试|验证|实现|处理|覆盖) 没有?(?:测|验证|实现|处理|覆盖|做) [仍还][需得要] "
    "待[补办验测] 遗留",
)
