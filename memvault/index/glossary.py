"""Other names for the things that developers write about: abbreviations, Chinese, and well-known members of a kind."""

from functools import cache

from memvault.index.terms import stem

# Each word finds the others in its group.
_SYNONYMS = """
database,db,数据库 configuration,config,配置 authentication,auth,认证,鉴权 repository,repo,仓库 environment,env,环境
dependency,deps,依赖 documentation,docs,文档 production,prod,生产环境,线上 directory,folder,dir,目录,文件夹
kubernetes,k8s javascript,js typescript,ts postgres,postgresql,pg mongodb,mongo application,app,应用 library,lib
package,pkg parameter,param,参数 argument,arg variable,var,变量 function,func,函数 message,msg,消息
administrator,admin,管理员 specification,spec temporary,temp,tmp,临时 synchronize,sync,同步 asynchronous,async,异步
initialize,init,初始化 internationalization,i18n,国际化 accessibility,a11y,无障碍 performance,perf,性能
maximum,max,最大 minimum,min,最小 delete,remove,删除 deploy,部署 release,发布,发版 test,测试 cache,缓存 log,日志
queue,队列 branch,分支 commit,提交 merge,合并 rollback,revert,回滚 migration,迁移 backup,备份 frontend,前端
backend,后端 server,服务器 client,客户端 service,服务 api,endpoint,接口 framework,框架 language,语言 version,版本
port,端口 timeout,超时 retry,重试 error,错误,报错 exception,异常 permission,权限 login,signin,登录 password,密码
token,令牌 certificate,cert,证书 encrypt,加密 security,安全 monitoring,监控 alert,告警,报警 container,容器
image,镜像,图片 cluster,集群 build,构建 compile,编译 install,安装 upgrade,升级 script,脚本 command,命令 index,索引
query,查询 transaction,事务 storage,存储 memory,内存 disk,磁盘 network,网络 proxy,代理 gateway,网关 thread,线程
process,进程 concurrency,并发 component,组件 module,模块 plugin,插件 template,模板 route,路由 style,样式,风格
format,格式 indent,缩进 comment,注释 naming,命名 convention,规范,约定 architecture,架构 refactor,重构 debug,调试
review,评审,审查 payment,支付 order,订单 invoice,发票 billing,计费,账单 refund,退款 price,价格 email,邮件
notification,通知 upload,上传 download,下载 search,搜索 pagination,分页 timezone,时区 editor,编辑器 browser,浏览器
prefer,偏好 pipeline,流水线
"""
# The kind finds its members, but a member finds only itself.
_KINDS = """
database:postgres,postgresql,mysql,mariadb,sqlite,mongodb,dynamodb,cassandra,clickhouse,cockroachdb,tidb
language:python,typescript,javascript,java,kotlin,rust,golang,ruby,php,swift,scala,c++,c#
framework:django,flask,fastapi,rails,laravel,react,vue,angular,svelte,nestjs,next.js cache:redis,memcached,valkey
queue:kafka,rabbitmq,sqs,celery,sidekiq,rocketmq container:docker,podman,kubernetes
editor:vim,neovim,emacs,vscode,pycharm,intellij browser:chrome,chromium,firefox,safari cloud:aws,gcp,azure
linter:eslint,ruff,flake8,pylint,clippy,rubocop formatter:prettier,black,ruff,gofmt,rustfmt
bundler:webpack,vite,esbuild,rollup orm:sqlalchemy,prisma,drizzle,hibernate,typeorm,gorm,mybatis
test:pytest,jest,vitest,junit,rspec,cypress,playwright monitoring:prometheus,grafana,datadog,sentry
"""


def other_names(term: str) -> tuple[str, ...]:
    """The stems and Chinese words that can stand in for this stem or Chinese word."""
    return tuple(name for name in _groups().get(term, ()) if name != term)


@cache
def _groups() -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for entry in _SYNONYMS.split():
        names = [stem(name) for name in entry.split(",")]
        groups.update(dict.fromkeys(names, names))
    for entry in _KINDS.split():
        kind, _, members = entry.partition(":")
        groups.setdefault(stem(kind), []).extend(map(stem, members.split(",")))
    return groups
