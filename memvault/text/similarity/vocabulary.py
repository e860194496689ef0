"""The words that `tokeniser.words` reads as others. Chinese maps onto English, so one set of rules serves both.

They help to point out a pair, and never decide that a memory is repeated or replaced. Like the tokeniser, they must
not change.
"""


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {spelling: word for word, listed in table.items() for spelling in listed.split()}


def _numbers(listed: str) -> dict[str, str]:
    return {name: str(number) for number, name in enumerate(listed.split())}


# Each word, and the others that are read as it. Those read as "" carry no meaning of their own.
ENGLISH = _spellings(
    {
        "": "a an the we our ours us i my it its this that which these those do does please always really just "
        "simply basically very here there indeed definitely be been being kindly",
        "also": "additionally",
        "not": "never no cannot avoid without",
        "is": "are am equals",
        "was": "were",
        "has": "have",
        "must": "should shall",
        "now": "actually instead currently nowadays anymore correction",
        "because": "since",
        "postgres": "postgresql",
    }
) | _numbers("zero one two three four five six seven eight nine ten")
CHINESE = _spellings(
    {
        "": "的 了 吧 呢 啊 呀 我们 咱们 我 请 在 都 要 就 这个 本项目 这个项目 一律 统一 总是 始终 一直 一定 一下 "
        "记得 务必 进行",
        "not": "不 不要 不能 不可以 不得 不准 不许 不允许 不再 别 没 没有 勿 禁止 避免 未 无 非",
        "not must": "无需 不必",
        "not use": "而不是 而非",
        "is": "是 为 等于 设为 设置为",
        "now is": "改为 改成 换成 变为 变成 调整为 更新为",
        "now use": "改用 换用",
        "now": "现在 目前 其实 更正 已经",
        "use": "用 使用 采用",
        "must": "必须 需要 应该",
        "may": "允许 可以",
        "because": "因为 由于 原因是",
        "then": "再 然后",
        "before": "之前 早于",
        "after": "之后 晚于",
        "than": "比 优于 优先于",
        "and": "和 与 以及",
        "run": "运行 执行",
        "store": "存储 储存 保存 存放",
        "change": "修改 更改 改动",
        "delete": "删除 移除 删掉",
        "create": "创建 新建",
        "login": "登录 登陆",
        "account": "账号 帐号 账户 帐户",
        "all": "所有 全部",
        "every": "每次",
        "usually": "通常 一般",
        "support": "支持 兼容",
        "open": "开放",
        "include": "包括 包含",
        "like": "喜欢",
        "keep": "保留",
        "listen": "监听",
        "enable": "开启 启用 打开",
        "disable": "关闭 禁用 停用",
        "synchronous": "同步",
        "asynchronous": "异步",
        "port": "端口 端口号",
        "timeout": "超时",
        "version": "版本",
        "limit": "上限 限制 最多 至少",
        "default": "默认",
        "owner": "负责人",
        "url": "地址 域名",
        "deadline": "截止",
        "second": "秒",
        "minute": "分钟",
        "hour": "小时",
        "day": "天",
        "time": "次",
        "also": "也 还 另外 同时",
        "个": "个",
        "#": "第",
        "tab": "制表符",
        "space": "空格",
        "chinese": "中文",
        "english": "英文 英语",
        "monday": "周一 星期一",
        "tuesday": "周二 星期二",
        "wednesday": "周三 星期三",
        "thursday": "周四 星期四",
        "friday": "周五 星期五",
        "saturday": "周六 星期六",
        "sunday": "周日 星期日 星期天",
        "2": "两",
    }
) | _numbers("零 一 二 三 四 五 六 七 八 九 十")
# These hold a character listed above without its meaning.
CHINESE_WHOLE = frozenset(
    """用户 用例 应用 调用 费用 作用 引用 请求 申请 邀请 主要 重要 摘要 不同 不过 别名 区别 级别 分别 特别 类别 识别
    非常 未来 行为 作为 存在 在线 目的 还是 还原 比如 比例 成都 首都""".split()
)
