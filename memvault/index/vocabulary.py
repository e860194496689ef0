"""Word lists: irregular English forms, and the words that say nothing about what a query is after."""

_IRREGULAR = """
begin:began,begun break:broke,broken bring:brought build:built,rebuilt buy:bought catch:caught child:children
choose:chose,chosen come:came deal:dealt draw:drew,drawn drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed
feel:felt fight:fought find:found fly:flew,flown forbid:forbade,forbidden forget:forgot,forgotten freeze:froze,frozen
get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held
index:indices keep:kept know:knew,known lead:led learn:learnt lose:lost make:made man:men mean:meant meet:met
mouse:mice override:overrode,overridden overwrite:overwrote,overwritten pay:paid person:people rewrite:rewrote,rewritten
ride:rode,ridden run:ran say:said see:saw,seen seek:sought sell:sold send:sent show:shown sing:sang,sung sit:sat
sleep:slept speak:spoke,spoken spend:spent stand:stood steal:stole,stolen stick:stuck swim:swam take:took,taken
teach:taught tell:told think:thought throw:threw,thrown understand:understood wake:woke wear:wore,worn win:won
woman:women write:wrote,written
"""
IRREGULAR_FORMS = {
    form: entry.partition(":")[0] for entry in _IRREGULAR.split() for form in entry.partition(":")[2].split(",")
}

ENGLISH_STOPWORDS = """
a about above after again against all also am an and any anyone anything are arent as at be because been before being
below between both but by can cannot cant could couldnt did didnt do does doesnt doing done dont down during each either
else ever few for from further had hadnt has hasnt have havent having he her here hers herself him himself his how i if
im in into is isnt it its itself ive just let may me might more most much must my myself no nor not now of off on once
only onto or other our ours ourselves out over own please same shall she should shouldnt so some someone something such
than that the their theirs them themselves then there these they this those through to too under until up upon us very
via was wasnt we were werent what whats when where whether which while who whom whose why will with within without wont
would wouldnt yet you your yours yourself
"""
# Removed wherever they stand, so none may often be part of another word.
CHINESE_STOP_PHRASES = """
为什么 为什麽 是什么 什么样 什么 什麽 甚么 怎么样 怎么办 怎么 怎样 如何 哪一个 哪些 哪个 哪里 哪儿 哪种 哪位 哪一 多少 是否 是不是
有没有 能不能 可不可以 可以 请问 帮我 帮忙 麻烦 一下 我们 你们 他们 她们 它们 咱们 这个 那个 这些 那些 这里 那里 这样 那样 一个 一些
应该 还是 或者 以及 因为 所以 但是 如果 然后 已经 关于 谁 哪 吗 呢 吧 啊 呀 嘛 啥
"""
# These are also parts of words (目的, 了解, 在线), so only pairs that hold one are searched for, and count for less.
CHINESE_PARTICLES = "的了是在和与及或有我你他她它这那个都也就还把被给对从到请要会能为之于着过得地很又再"

# What people say to an agent whatever the project. These never make a prompt worth answering with a memory.
FILLER = """
actually agree ah ahead alright already amazing anyway approve awesome back bad better bit bye carry cheers continue
cool correct exactly excellent fine first get give go good gonna got great guess happen hello help hey hi hm hmm idea instead
keep kind last later lgtm like little look lot make matter maybe mean mind moment morning need never nevermind next nice nope
nothing oh ok okay one oops option perfect please pls proceed quick quickly ready really rest resume retry right say second see
seem sense sorry sound still stop stuff sure take tell thank thanks thing think though thx time today try two understand wait
want way well wow wrong yeah yep yes yup
好的 好了 好 行 可以 没问题 没事 谢谢 感谢 多谢 辛苦 你好 继续 接着 重试 再试 试试 试 一次 一遍 再来 重来 重新 看看 看起来 看 不错 很好 太棒 不对 不行
不是 不要 不用 算了 等等 等 稍等 停 开始 明白 知道 收到 觉得 认为 意思 现在 刚才 刚刚 今天 下一步 上一步 第一 第二 同意 确认 嗯 哦 做 弄 搞 说 想 先 按 来 去 下 没 不
"""
# Everyday chores. They count in a real question ("how do I run the tests?") but not alone in an order ("run the tests").
CHORES = """
add apply break change check clean code comment commit delete detail do edit error everything explain fail file finish fix
implement issue line merge output plan pr problem push read redo refactor remove rerun result revert review run save short shorter
show simple simpler simplify start step summarize summarise summary task test undo update use work write
提交 推送 合并 运行 执行 跑 测试 修复 修改 修 改 代码 文件 错误 报错 问题 检查 解释 总结 撤销 回滚 删除 删掉 保存 更新 完成 方案 计划 实现 重构 简化 简单 一点 结果 失败 加 写 用
"""
