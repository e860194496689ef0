"""Word lists: irregular English forms, and the words that say nothing about what a query is after."""

_IRREGULAR = """
begin:began,begun break:broke,broken bring:brought build:built,rebuilt buy:bought catch:caught child:children
choose:chose,chosen come:came deal:dealt draw:drew,drawn drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed
feel:felt fight:fought find:found fly:flew,flown forbid:forbade,forbidden forget:forgot,forgotten freeze:froze,frozen
get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held
index:indices keep:kept know:knew,known lead:led learn:learnt lose:lost make:made man:men mean:meant meet:met
mouse:mice override:overrode,overridden overwrite:overwrote,overwritten pay:paid person:people
rewrite:rewrote,rewritten ride:rode,ridden run:ran say:said see:saw,seen seek:sought sell:sold send:sent show:shown
sing:sang,sung sit:sat sleep:slept speak:spoke,spoken spend:spent stand:stood steal:stole,stolen stick:stuck swim:swam
take:took,taken teach:taught tell:told think:thought throw:threw,thrown understand:understood wake:woke wear:wore,worn
win:won woman:women write:wrote,written
"""
IRREGULAR_FORMS = {
    form: entry.partition(":")[0] for entry in _IRREGULAR.split() for form in entry.partition(":")[2].split(",")
}

ENGLISH_STOPWORDS = """
a about above after again against all also am an and any anyone anything are arent as at be because been before being
below between both but by can cannot cant could couldnt did didnt do does doesnt doing done dont down during each
either else ever few for from further had hadnt has hasnt have havent having he her here hers herself him himself his
how i if im in into is isnt it its itself ive just let may me might more most much must my myself no nor not now of
off on once only onto or other our ours ourselves out over own please same shall she should shouldnt so some someone
something such than that the their theirs them themselves then there these they this those through to too under until
up upon us very via was wasnt we were werent what whats when where whether which while who whom whose why will with
within without wont would wouldnt yet you your yours yourself
"""
# Every memory of a project is about it, whether or not it says so.
THIS_PROJECT = r"(?i)\b(?:this|our|my) (?:project|repo|repository|codebase)\b"
# Removed wherever they stand, so none may often be part of another word.
CHINESE_STOP_PHRASES = """
这个项目 我们的项目 我们项目 咱们项目 当前项目 这个仓库 这个代码库
为什么 为什麽 什么时候 什么地方 是谁 是什么 什么样 什么 什麽 甚么 怎么样 怎么办 怎么 怎样 如何 哪一个 哪些 哪个 哪里
哪儿 哪种 哪位 哪一 多少 是否 是不是 有没有 能不能 可不可以 可以 请问 帮我 帮忙 麻烦 一下 我们 你们 他们 她们 它们
咱们 这个 那个 这些 那些 这里 那里 这样 那样 一个 一些 应该 还是 或者 以及 因为 所以 但是 如果 然后 已经 关于 谁 哪 吗
呢 吧 啊 呀 嘛 啥
"""
# Characters that name nothing by themselves.
CHINESE_PARTICLES = "的了是在和与及或有我你他她它这那个都也就还把被给对从到请要会能为之于着过得地很又再"

# What people say to an agent whatever the project. These never make a prompt worth answering with a memory.
FILLER = """
absolutely actually afternoon agree ah ahead almost along already alright alternative always amazing another answer
anymore anyway apologies approve around ask away awesome back bad believe best better big bit bother brilliant bye
careful carefully carry certainly change cheers clear come complete concise confuse continue cool correct definitely
different easy enough entire even evening every everything exactly excellent expect fail fair far feel figure find fine
first forget forward further get give glad go gonna good got great guess happen happy hard hello help hey hi hm hmm
hold hope however huh idea ignore important indeed instead interesting keep kind know last later leave left less lets
lgtm like likely little long look lot lovely make many matter maybe mean mention mind mistake moment morning move need
never nevermind new next nice night nope nothing odd oh ok okay okey one ones oops others perfect please pls possible
pretty previous probably proceed put quick quickly quite rather ready real really reason remain rest right rush say
second see seem sense several small soon sorry sort sound still stop strange stuff suggest suggestion suppose sure take
talk tell thank thanks thing think third though three thx time today together tomorrow totally try turn twice two
understand wait want way weird well whatever whole wonder worry worse wow wrong yeah yep yes yesterday yup
好的 好了 好 行 可以 没问题 没事 谢谢 感谢 多谢 辛苦 你好 继续 接着 再试 试试 试 一次 一遍 再来 重来 重新 看看 看起来
看 不错 很好 太棒 不对 不行 不是 不要 不用 算了 等等 等 稍等 停 开始 明白 知道 收到 觉得 认为 意思 现在 刚才 刚刚 今天
下一步 上一步 第一 第二 同意 确认 嗯 哦 做 弄 搞 说 想 先 按 来 去 下 没 不 失败 这么 那么 一样 其他 其它 别的 剩下
所有 全部 一种 一步 一会 可能 好像 需要 感觉 真的 非常 有点 差不多 仔细 随便 麻烦 抱歉 对不起 不好意思 早上好 晚安
明天 之前 之后 上面 下面 前面 后面 原来 情况 东西 事情 办法 意见 建议 想法 效果 正确 清楚 理解 告诉 回答
办 换 并 快点 上一个 下一个 回到
"""
# Everyday chores. They count in a question ("how do I run the tests?") but not alone in an order ("run the tests").
CHORES = """
accept add address adjust amend analyse analyze apply approach attempt break bug call cancel check clean close code
comment commit create delete describe detail diff do double edit elaborate error example execute expand explain file
finish fix follow generate handle implement improve include investigate issue item job line list merge modify open
option output pass pause pick plan polish pr print problem progress pull push question read recheck redo refactor
remove repeat replace reply report rerun respond response result resume retry revert review rework rewrite run save
set ship short shorter show simple simpler simplify skip solution solve start status step submit summarise summarize
summary task test tidy tweak undo update use validate verify version work wrap write
提交 推送 合并 运行 执行 跑 测试 修复 修改 修 改 代码 文件 错误 报错 问题 检查 解释 总结 撤销 回滚 删除 删掉 保存 更新
完成 方案 计划 实现 重构 简化 简单 一点 结果 加 写 用 方法 方式 处理 解决 优化 调整 改进 整理 清理 分析 说明 介绍 举例
例子 详细 简短 跳过 取消 恢复 还原 生成 创建 添加 打开 关闭 显示 输出 验证 进度 任务 工作 内容 重试
"""

# The lists above are in simplified characters. Each is completed with its traditional forms and Taiwan's own words.
_TRADITIONAL = str.maketrans(
    "这个项们当仓库码为麽时谁样办没请问帮烦应该还经关吗给对从会着过题谢继续试来错开觉认现刚说败别点细随况"
    "东见议诉换运执测误报检释总结销滚删计实简单写处决调进绍举详创闭显输验证务内么里于与确后并种几复优儿划",
    "這個項們當倉庫碼為麼時誰樣辦沒請問幫煩應該還經關嗎給對從會著過題謝繼續試來錯開覺認現剛說敗別點細隨況"
    "東見議訴換運執測誤報檢釋總結銷滾刪計實簡單寫處決調進紹舉詳創閉顯輸驗證務內麼裡於與確後並種幾復優兒劃",
)


def _in_both_scripts(words: str, others: str = "") -> str:
    return " ".join(dict.fromkeys(f"{words} {words.translate(_TRADITIONAL)} {others}".split()))


CHINESE_STOP_PHRASES = _in_both_scripts(CHINESE_STOP_PHRASES, "這個專案 我們的專案 我們專案 喔")
CHINESE_PARTICLES = "".join(dict.fromkeys(CHINESE_PARTICLES + CHINESE_PARTICLES.translate(_TRADITIONAL)))
FILLER = _in_both_scripts(FILLER, "目前 早安 對了 好像 一直")
CHORES = _in_both_scripts(CHORES, "檔案 程式碼 程式 實作 新增 建立 儲存 開啟 計畫 產生")
