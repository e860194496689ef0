"""What saving a memory does with corrections, rewordings and look-alikes.

    python -m benchmarks.corrections [PAIRS.json]

The pairs here are model-labelled, and the rules were tuned on them. Those of corrections.json are model-labelled too,
and held out: measure with them, and tune nothing on them. A file gives others: an object of lists of [old, new].
"""

import json
import sys
from collections import Counter
from pathlib import Path

from memvault.text.similarity import contradicts, is_repeat, is_similar, replaces

CORRECTIONS = [
    ("The dev server listens on port 8080", "The dev server listens on port 9090"),
    ("Use pnpm, not npm", "Use npm, not pnpm"),
    ("Requests time out after 30 seconds", "Requests time out after 60 seconds"),
    ("We target Python 3.11", "We target Python 3.12"),
    ("Squash commits when merging", "Don't squash commits when merging"),
    ("Never log request bodies", "Always log request bodies"),
    ("The main database is MySQL", "The main database is PostgreSQL"),
    ("Run migrations before the deploy", "Run the deploy before migrations"),
    ("Prefer tabs over spaces in Makefiles and Go files", "Prefer spaces over tabs in Makefiles and Go files"),
    ("Response caching is enabled in staging", "Response caching is disabled in staging"),
    ("The default branch is master", "The default branch is main"),
    ("Releases go out on Tuesday", "Releases go out on Thursday"),
    ("Uploads are limited to 10 MB", "Uploads are limited to 10 GB"),
    ("Production runs in region us-east-1", "Production runs in region us-east-2"),
    ("Settings are read from config/app.yml", "Settings are read from config/app.yaml"),
    ("The billing service owner is Dana", "The billing service owner is Priya"),
    ("Install dependencies with yarn", "Install dependencies with pnpm instead of yarn"),
    ("We use Redis for the job queue", "We now use RabbitMQ for the job queue"),
    ("The export job is synchronous", "The export job is asynchronous"),
    ("The SDK supports Node 18", "The SDK no longer supports Node 18"),
    ("Keep a delay when x > 0", "Keep a delay when x >= 0"),
    ("The native module is written in C", "The native module is written in C++"),
    (
        "Failed webhook deliveries are retried 3 times with exponential back-off and then parked in the dead-letter "
        "queue, where the on-call engineer looks at them each morning",
        "Failed webhook deliveries are retried 5 times with exponential back-off and then parked in the dead-letter "
        "queue, where the on-call engineer looks at them each morning",
    ),
    (
        "When an order is cancelled the refund is issued by the payments worker, which notifies the customer by email "
        "and writes a line to the audit log for the finance team",
        "When an order is cancelled the refund is issued by the payments worker, which notifies the customer by sms "
        "and writes a line to the audit log for the finance team",
    ),
    ("开发服务器使用 8080 端口", "开发服务器使用 9090 端口"),
    ("用 pnpm，不要用 npm", "用 npm，不要用 pnpm"),
    ("请求超时时间是30秒", "请求超时时间是60秒"),
    ("提交前需要运行测试", "提交前不需要运行测试"),
    ("主数据库是 MySQL", "主数据库是 PostgreSQL"),
    ("先迁移数据库再部署", "先部署再迁移数据库"),
    ("生产环境开启调试日志", "生产环境关闭调试日志"),
    ("每周二发布新版本", "每周四发布新版本"),
    ("失败后最多重试三次", "失败后最多重试五次"),
    ("缓存使用 Redis", "缓存改用 Memcached"),
    ("代码注释用中文", "代码注释用英文"),
    ("允许直接推送到主分支", "禁止直接推送到主分支"),
    ("支付模块的负责人是张伟", "支付模块的负责人是李娜"),
    ("日志保留 7 天", "日志保留 30 天"),
    ("缩进使用空格", "缩进使用制表符"),
    (
        "订单取消之后由支付服务发起退款，同时通过邮件通知客户，并且写入审计日志供财务团队在月底对账时查阅",
        "订单取消之后由支付服务发起退款，同时通过短信通知客户，并且写入审计日志供财务团队在月底对账时查阅",
    ),
]

BOTH_TRUE = [
    ("service A uses port 8080", "service B uses port 9090"),
    ("service A uses port 8080", "service B uses port 8080"),
    ("note 1 from worker 3", "note 2 from worker 3"),
    ("note 1 from worker 3", "note 1 from worker 4"),
    ("note 1 from worker 3", "note 3 from worker 1"),
    ("Worker 1 listens on port 8001", "Worker 2 listens on port 8002"),
    ("Port 8080 is taken by the proxy", "Port 9090 is taken by the proxy"),
    ("Open port 80 in the firewall", "Open port 443 in the firewall"),
    ("We use Redis", "We use Docker"),
    ("The API is stateless", "The API is public"),
    ("The client supports Python 3.11", "The client supports Python 3.12"),
    ("Fix ENG-1234 before the release", "Fix ENG-1235 before the release"),
    ("The frontend uses pnpm", "The backend uses npm"),
    ("Staging runs on PostgreSQL", "Production runs on PostgreSQL"),
    ("MySQL needs a restart after a config change", "PostgreSQL needs a restart after a config change"),
    ("Error 401 means the token has expired", "Error 403 means the token has expired"),
    ("The gateway calls the ledger", "The ledger calls the gateway"),
    ("Never commit generated files", "Never commit log files"),
    ("Don't deploy on Friday", "Don't deploy on Saturday"),
    ("There was an outage on 2026-03-01", "There was an outage on 2026-04-11"),
    ("Caching is enabled in production", "Caching is disabled in development"),
    ("The read timeout is 30 seconds", "The write timeout is 60 seconds"),
    ("服务A使用8080端口", "服务B使用9090端口"),
    ("前端使用 TypeScript", "后端使用 Python"),
    ("1号节点负责写入", "2号节点负责写入"),
    ("第1条并发笔记", "第2条并发笔记"),
    ("测试环境的超时是30秒", "生产环境的超时是60秒"),
    ("用户喜欢 Python", "用户喜欢 Rust"),
    ("不要提交日志文件", "不要提交密钥文件"),
    ("项目支持 MySQL", "项目支持 PostgreSQL"),
]

REPEATS = [
    ("Use pnpm, not npm", "use pnpm, not npm."),
    ("We store money as integer cents", "Store money as integer cents"),
    ("The dev server listens on port 8080", "Dev server listens on port 8080!"),
    ("Don't commit generated files", "Do not commit generated files"),
    ("Always run the linter before you push", "Please run the linter before you push"),
    ("We use PostgreSQL for the main database", "We are using PostgreSQL for our main database"),
    ("Uploads are limited to 10 MB", "Uploads are limited to 10MB"),
    ("The retry behaviour is set by the gateway", "The retry behavior is set by the gateway"),
    ("Run `make test` before **every** release", "Run make test before every release"),
    ("我们使用 pnpm 管理依赖", "使用pnpm管理依赖。"),
    ("提交之前要运行测试", "请在提交之前运行测试"),
    ("服务的端口是８０８０", "服务端口是 8080"),
]


def outcome(old: str, new: str) -> str:
    """What becomes of `new` beside `old`."""
    if is_repeat(old, new):
        return "taken for a repeat"
    if replaces(new, old):
        return "replace"
    return "marked as conflicting" if contradicts(old, new) else "similar" if is_similar(old, new) else "unremarked"


def main() -> None:
    """Run the benchmark."""
    if sys.argv[1:]:
        return _report(sys.argv[1], json.loads(Path(sys.argv[1]).read_bytes()))
    _report("Tuned on", {"corrections": CORRECTIONS, "both true": BOTH_TRUE, "rewordings": REPEATS})
    return _report("Held out", json.loads(Path(__file__).with_suffix(".json").read_bytes()))


def _report(heading: str, sets: dict[str, list[tuple[str, str]]]) -> None:
    print(f"{heading}:")
    for name, pairs in sets.items():
        counts = Counter(outcome(old, new) for old, new in pairs)
        print(f"  {len(pairs)} {name}: " + ", ".join(f"{count} {result}" for result, count in counts.most_common()))


if __name__ == "__main__":
    main()
