"""The words of an instruction, sorted into the routine ones of every project and those particular to it."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from memvault.capture.subjects import content_words
from memvault.index.terms import is_unspaced, normalise, stem

# Each line is one step or object of daily work. Its words count as the same, so 提交 repeats "commit".
_WORKFLOW = """
commit 提交
pull fetch 拉取
push 推送 推上去
pr prs mr 拉取请求 合并请求
branch 分支
merge rebase 合并 合併
conflict 冲突 衝突
review feedback 审查 審查
comment 评论 評論 留言 注释 註解
reply respond answer 回复 回覆 回答
test spec e2e 测试 測試 单测
lint linter
format fmt formatter 格式化
build compile rebuild 构建 建置 编译 編譯
deploy release publish ship 部署 发布 發布 上线 上線
issue ticket bug 工单
plan 计划 計畫 計劃
doc documentation 文档
ci pipeline
main master origin
"""
PRODUCTS = frozenset("commit pr branch review comment reply test issue plan doc".split())  # each can be made many ways
ERRANDS = frozenset("push merge conflict deploy".split())  # each is asked for when it is due, and never by default
# Words that any task is asked in, beside those that `content_words` leaves out.
_GENERAL = """
add address ahead back begin check code continue create edit error everything execute file finish fix following fresh
get give good great help implement latest launch look new next okay open pls proceed put quick raise really rest run see
send set show start still sure take thank thanks think time try update well write yeah yep 测试环境 測試環境
帮我 幫我 帮忙 幫忙 一下 我们 我們 这个 這個 那个 那個 一个 一個 继续 繼續 修复 修復 修改 修正
检查 檢查 看看 更新 运行 執行 执行 添加 新增 增加 创建 建立 代码 程式碼 文件 檔案 问题 問題
记得 記得 可以 需要 应该 應該 然后 然後 之前 之后 之後 以后 以後 时候 時候
不要 不用 使用 直接 现在 現在 一遍 一次 每次 谢谢 謝謝 完成 处理 處理 功能 实现 實作 實現
"""
_GENERAL_CHARACTERS = frozenset(
    "的了是在和与與及或有我你它这這那个個都也就还還把被给給对對从從到请請要会會能为為着著过過得很又再先"
    "别別不用跑改加写寫看做开開修好吧啊呢吗嗎喔哦啦完前后後时時上下里裡去来來成"
)
_REFERENCE = re.compile(r"(?<![A-Za-z\d])\d{2}|\d{3}|://")


class Words(NamedTuple):
    """An instruction's words. A run of Chinese gives its pairs of characters."""

    workflow: frozenset[str]
    particular: frozenset[str]
    has_reference: bool  # to one ticket, address or number

    @property
    def all(self) -> frozenset[str]:
        """Both kinds together."""
        return self.workflow | self.particular


@lru_cache(maxsize=4096)
def words_of(text: str) -> Words:
    """The words of a clause, without the general ones."""
    text = re.sub(r"(?i)\b(?:pull|merge) requests?\b", "PR", normalise(text)).replace("origin/", "")
    text = re.sub(r"(?<=[a-z])-(?=[a-z])", " ", text)
    if not text.isascii():
        text = _chinese_words().sub(lambda word: f" {_workflow().get(word[0], '')} ", text)
    said = content_words(text, _GENERAL_CHARACTERS)
    found = {_singular(word) for word in said if len(word) > 1 and not _REFERENCE.search(word)}
    workflow = frozenset(_workflow()[word] for word in found if word in _workflow())
    return Words(workflow, frozenset(found - _workflow().keys() - _general()), bool(_REFERENCE.search(text)))


def weight(words: frozenset[str]) -> float:
    """How many words these are. Pairs in a run of Chinese overlap, and a word has about two characters."""
    pairs = list(filter(is_unspaced, words))
    return len(words) - len(pairs) + len(set("".join(pairs))) / 2


def _singular(word: str) -> str:
    """The stemmer leaves the plural of an abbreviation, such as "SHAs", as it is."""
    return word.removesuffix("s") if len(word) > 3 else word


@cache
def _workflow() -> dict[str, str]:
    lines = [line.split() for line in _WORKFLOW.strip().splitlines()]
    return {_singular(stem(word)): line[0] for line in lines for word in line}


@cache
def _general() -> frozenset[str]:
    return frozenset(_singular(stem(word)) for word in _GENERAL.split())


@cache
def _chinese_words() -> re.Pattern[str]:
    words = (word for word in (*_WORKFLOW.split(), *_GENERAL.split()) if not word.isascii())
    return re.compile("|".join(sorted(words, key=len, reverse=True)))
