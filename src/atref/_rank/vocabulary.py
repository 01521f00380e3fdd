"""The words of English and Chinese that a question is read with: those to pass over, and those to translate."""

from functools import cache

from atref._rank.words import stem

# Filler says how to answer, or nothing at all, and so does not point at any part of a source.
ENGLISH_FILLER = frozenset(
    """
    a about above across actually after again against all almost along already also although always am among an and
    another any anyone anything are aren around as at be became because become been before being below between both
    but by can cannot could couldn did didn do does doesn doing don done during each either else etc even ever every
    few for from further get gets getting got had hadn has hasn have haven having he her here hers him his how however
    i if in into is isn it its itself just ll many may maybe me might more most much must my myself neither no nor not
    now of off on once one only onto or other others our ours out over own per quite rather re really same shall she
    should shouldn since so some someone something still such than that the their theirs them then there these they
    thing things this those though through thus to too under until up upon us ve very via was wasn we well were weren
    what whatever when where whether which while who whom whose why will with within without won would wouldn yet you
    your yours

    hi hello please thanks thank ok okay sorry want wants need needs like let lets know think seem seems try
    explain explains explanation summarize summarise tell give look see say says said means happen happens happening
    work works going go way understand briefly brief quick quickly important given mentioned codebase
    """.split()  # noqa: SIM905
)
# These are most often part of the asking, as in "review this file", and now and then the subject. They help to rank,
# but a text that has only these does not match.
VAGUE = frozenset(
    """
    help describe description summary overview review show mean make makes analyze analyse main point points detail
    details part parts code file files document doc content contents text using used use fix wrong issue issues
    problem problems bug bugs change changes changed list
    """.split()  # noqa: SIM905
)

# The longer ones come first, since they are matched in this order.
CHINESE_FILLER = sorted(
    """
    请问 请你 请 帮我 帮忙 给我 告诉我 麻烦 谢谢 你好 一下 一些 一个 这个 那个 这些 那些 这里 那里 这份 这段 这篇 这是
    解释 总结 概括 概述 介绍 讲讲 讲解 说说 说明 描述 分析 看看 查看 看一下 审查 简要 简单 详细 大概 主要 要点 什么时候
    什么样 是什么 什么 为什么 为何 怎么样 怎么 怎样 如何 哪里 哪儿 哪个 哪些 哪一 多少 是否 是不是 有没有 能不能
    可不可以 可以 能否 应该 需要 想要 知道 意思 作用 内容 代码 文件 文档 里面 其中 问题 进行 以及 或者 还是 但是 因为
    所以 如果 然后 已经 我们 你们 他们 它们 吗 呢 吧 啊 呀 的 了 是 谁 我 你 它 这 那 把 被
    """.split(),  # noqa: SIM905
    key=len,
    reverse=True,
)
# A pair of characters with one of these in it may still be a word, but one of them alone is never the point.
CHINESE_PARTICLES = frozenset("在里中和与及或有就都也还又再很会能要对从到给让用看说讲上下个些做为以着过地得不没之其该")


# Chinese words for what programs do, with the English that code calls it by. This is how a Chinese question finds
# English code with no model. The list is model-written, and knows nothing of any one project's own words.
_ENTRIES = """
用户 user, 账户 account, 账号 account, 帐号 account, 登录 login signin auth, 登陆 login, 登出 logout, 注销 logout,
注册 register signup, 密码 password, 口令 password, 认证 auth authenticate, 鉴权 auth permission, 授权 authorize grant,
身份 identity auth, 权限 permission access, 角色 role, 管理员 admin, 后台 admin background, 会话 session, 令牌 token,
凭据 credential, 凭证 credential, 密钥 key secret, 加密 encrypt cipher, 解密 decrypt, 签名 sign signature, 哈希 hash,
散列 hash, 摘要 summary digest, 证书 certificate cert, 安全 security safe, 验证码 captcha code, 跨域 cors origin,
验证 validate verify, 校验 validate check, 检查 check, 检测 detect, 断言 assert, 合法 valid, 有效 valid, 无效 invalid,
非法 invalid illegal, 必填 required, 可选 optional, 默认 default, 缺省 default, 自定义 custom, 内置 builtin,
请求 request, 响应 response, 路由 route router url, 中间件 middleware, 接口 interface api, 端点 endpoint,
客户端 client, 服务器 server, 服务端 server, 服务 service, 代理 proxy agent, 网关 gateway, 连接池 pool connection,
连接 connect join, 断开 disconnect close, 重连 reconnect, 超时 timeout, 重试 retry, 退避 backoff,
延迟 delay defer lazy, 限流 throttle limit rate, 节流 throttle, 防抖 debounce, 熔断 breaker circuit,
降级 fallback degrade, 回退 fallback, 负载 load payload, 均衡 balance, 心跳 heartbeat ping, 握手 handshake,
协议 protocol, 端口 port, 主机 host, 域名 domain host, 地址 address url, 网址 url, 链接 link, 网络 network,
套接字 socket, 请求头 header, 响应头 header, 头部 header, 正文 body, 状态码 status code, 重定向 redirect,
跳转 redirect jump, 上传 upload, 下载 download, 发送 send, 接收 receive, 转发 forward, 广播 broadcast,
监听 listen watch, 订阅 subscribe, 发布 publish release, 推送 push, 拉取 pull fetch, 轮询 poll, 通知 notify,
邮件 mail email, 消息 message, 事件 event, 信号 signal, 回调 callback, 钩子 hook, 触发 trigger emit, 分发 dispatch,
处理器 handler processor, 处理 handle process, 拦截 intercept, 过滤 filter, 筛选 filter, 排序 sort order, 分组 group,
分页 paginate page, 聚合 aggregate, 统计 count stats, 计数 count, 求和 sum, 总数 total count, 合计 total sum,
总计 total, 总价 total price, 平均 average mean, 最大 max, 最小 min, 上限 limit max ceiling cap, 下限 min floor,
阈值 threshold, 限制 limit, 范围 range scope, 数据库 database db, 数据 data, 查询集 queryset, 子查询 subquery,
查询 query lookup, 搜索 search, 查找 find lookup, 匹配 match, 索引 index, 字段 field column, 主键 primary key pk,
外键 foreign key, 唯一 unique, 约束 constraint, 关联 related relation, 关系 relation, 多对多 many m2m, 一对一 one,
事务 transaction atomic, 提交 commit submit, 回滚 rollback roll, 迁移 migration migrate, 模型 model, 实体 entity,
记录 record log, 表格 table, 表名 table, 数据表 table, 表单 form, 视图 view, 控制器 controller, 游标 cursor,
批量 bulk batch, 插入 insert, 更新 update, 删除 delete remove, 移除 remove, 创建 create, 新建 create new, 添加 add,
新增 add, 追加 append, 修改 change modify edit, 更改 change, 编辑 edit, 保存 save, 存储 store storage, 持久 persist,
读取 read, 写入 write, 加载 load, 卸载 unload unmount, 获取 get fetch, 导入 import, 导出 export, 备份 backup,
恢复 restore recover, 复制 copy clone, 拷贝 copy, 克隆 clone, 移动 move, 重命名 rename, 合并 merge combine, 拆分 split,
分割 split, 拼接 concat join, 替换 replace, 覆盖 override overwrite, 清空 clear, 清除 clear, 清理 clean cleanup,
重置 reset, 刷新 refresh flush, 同步 sync, 异步 async, 并发 concurrent, 并行 parallel, 线程 thread, 进程 process,
协程 coroutine, 死锁 deadlock, 加锁 lock, 互斥 mutex, 锁 lock, 队列 queue, 任务 task job, 调度 schedule,
定时 timer schedule cron, 等待 wait, 阻塞 block, 取消 cancel, 中断 interrupt abort, 暂停 pause, 停止 stop, 启动 start,
重启 restart, 关闭 close shutdown, 打开 open, 退出 exit quit, 运行 run, 执行 execute run, 初始化 init initialize,
销毁 destroy dispose, 释放 release free, 分配 allocate, 回收 collect gc, 内存 memory, 泄漏 leak, 缓存 cache,
缓冲 buffer, 过期 expire, 失效 invalidate expire, 淘汰 evict, 命中 hit, 性能 performance, 优化 optimize,
配置 config settings, 设置 settings set, 选项 option, 参数 parameter argument param, 环境变量 env environ,
环境 environment, 变量 variable var, 常量 constant const, 函数 function func, 方法 method, 属性 attribute property,
对象 object, 实例 instance, 子类 subclass, 父类 parent base, 基类 base, 继承 inherit, 抽象 abstract,
构造 constructor build, 类型 type, 泛型 generic, 枚举 enum, 结构体 struct, 模块 module, 插件 plugin,
扩展名 extension suffix, 扩展 extension, 依赖 dependency depend, 注入 inject, 装饰器 decorator,
注解 annotation annotate, 注释 comment, 迭代 iterate iter, 生成器 generator, 生成 generate, 递归 recursive,
循环 loop cycle circular, 遍历 walk traverse, 条件 condition, 表达式 expression, 正则 regex pattern, 运算符 operator,
操作符 operator, 操作 operation action, 返回 return, 调用 call invoke, 字符串 string str, 字符 char, 字节 byte,
整数 integer int, 小数 decimal, 浮点 float, 数字 number digit, 布尔 bool boolean, 数组 array, 列表 list, 字典 dict,
集合 set collection, 元组 tuple, 映射 map mapping, 节点 node, 指针 pointer, 引用 reference ref, 空值 null none,
为空 empty null, 空白 blank whitespace, 空格 space whitespace, 换行 newline, 缩进 indent, 引号 quote, 前缀 prefix,
后缀 suffix, 大小写 case, 大写 upper, 小写 lower, 长度 length, 大小 size, 数量 count quantity, 重复 duplicate repeat,
去重 distinct unique dedupe, 顺序 order, 反向 reverse, 嵌套 nested, 深度 depth, 层级 level, 优先级 priority,
权重 weight, 解析 parse resolve, 编译 compile, 构建 build, 打包 bundle package, 部署 deploy, 安装 install,
版本 version, 升级 upgrade, 兼容 compatible compat, 弃用 deprecate, 序列化 serialize marshal,
反序列化 deserialize unmarshal, 编码 encode encoding, 解码 decode, 转义 escape, 转换 convert transform, 格式化 format,
格式 format, 压缩 compress minify, 解压 decompress extract, 提取 extract, 截断 truncate, 规范化 normalize,
归一化 normalize, 比较 compare, 相等 equal, 差异 diff, 计算 calculate compute, 随机 random, 舍入 round, 四舍五入 round,
精度 precision, 溢出 overflow, 除法 divide, 除以 divide, 除零 divide zero, 错误 error, 报错 error,
异常 exception error, 抛出 raise throw, 捕获 catch except, 崩溃 crash panic, 失败 fail, 成功 success,
警告 warning warn, 日志 log logger, 调试 debug, 跟踪 trace, 追踪 trace, 堆栈 stack traceback, 监控 monitor,
指标 metric, 测试 test, 模拟 mock, 忽略 ignore, 跳过 skip, 排除 exclude, 包含 include contain, 缺少 missing,
缺失 missing, 丢失 lost missing, 存在 exist, 启用 enable, 禁用 disable, 允许 allow, 拒绝 deny reject refuse,
隐藏 hidden hide, 显示 show display, 只读 readonly, 路径 path, 目录 directory dir, 文件夹 folder directory,
文件名 filename, 临时 temp temporary, 静态 static, 资源 resource asset, 图片 image, 图像 image, 缩略图 thumbnail,
缩放 resize scale, 裁剪 crop, 视频 video, 音频 audio, 附件 attachment, 模板 template, 渲染 render, 布局 layout,
主题 theme topic, 样式 style css, 颜色 color, 字体 font, 组件 component widget, 控件 widget, 页面 page, 按钮 button,
菜单 menu, 弹窗 modal dialog, 对话框 dialog, 输入 input, 输出 output, 点击 click, 滚动 scroll, 拖拽 drag,
选择 select choice, 焦点 focus, 动画 animation, 宽度 width, 高度 height, 标题 title heading, 标签 tag label,
分类 category taxonomy classify, 名称 name, 别名 alias, 评论 comment, 草稿 draft, 预览 preview, 状态 state status,
上下文 context, 命名空间 namespace, 作用域 scope, 全局 global, 本地 local, 远程 remote, 元数据 metadata meta,
时间戳 timestamp, 时区 timezone tz, 时间 time, 日期 date, 时长 duration, 间隔 interval, 语言 language lang,
翻译 translate, 国际化 i18n, 本地化 locale localize, 命令行 cli command, 命令 command, 脚本 script, 终端 terminal,
分支 branch, 仓库 repository repo, 订单 order, 购物车 cart, 商品 product item, 价格 price, 金额 amount, 折扣 discount,
优惠券 coupon, 税 tax, 支付 pay payment, 退款 refund, 发票 invoice, 账单 bill, 余额 balance, 库存 stock inventory,
货币 currency, 运费 shipping, 客户 customer, 训练 train fit, 预测 predict, 特征 feature, 样本 sample, 矩阵 matrix,
向量 vector, 稀疏 sparse, 梯度 gradient, 损失 loss, 聚类 cluster, 回归 regression, 评分 score, 距离 distance,
概率 probability proba, 维度 dimension shape, 管道 pipeline pipe, 预算 budget, 进度 progress, 历史 history,
撤销 undo revoke, 快照 snapshot, 策略 policy strategy, 规则 rule, 驱动 driver
"""

# The same for everyday English, and as general.
_EVERYDAY = """
wait timeout delay sleep, slow timeout, hang timeout block, crash error exception panic, fail error exception,
mistake error invalid, complain error warn, typo suggest similar, misspell suggest similar, forget missing required,
folder dir directory path, address url host, link url href, website url host, site url host, page html,
option flag arg, switch flag, setting config option, preference config, argument arg param, input arg param,
password auth credential, login auth credential, permission auth access, secret token key, secure tls ssl,
visitor request client, reply response, answer response, browser client agent, talk connect send,
remember cache store, reuse cache pool, save write store, keep store cache, load read parse, throw raise exception,
skip ignore exclude filter, hide hidden ignore, leave skip omit, omit skip exclude, allow permit enable,
prevent check guard deny, stop abort cancel limit, reject invalid deny, refuse invalid deny, check validate verify,
big size max limit, large size max limit, huge size max limit, long length max, deep depth limit, small size min,
shorten truncate trim, shrink compress, zip compress gzip, unpack decode decompress, garble encoding charset,
language locale lang, letter char case, character char, capital upper case, space whitespace trim, blank empty,
number int numeric, date time datetime, decide select resolve, choose select resolve, pick select match,
guess detect infer, recognize detect match, figure detect resolve, find search lookup, combine merge join,
join concat merge, split parse separator, turn convert, convert serialize parse, copy clone, remove delete,
print write format, display render format, colour color style, order sort, repeat retry loop, resend retry,
move redirect, simultaneous concurrent parallel thread, parallel thread worker, start init main, finish close done,
name identifier key, nickname alias, shortcut alias shorthand, kind type, empty null none, fake mock stub
"""

LONGEST_IN_GLOSSARY = 4


@cache
def glossary() -> dict[str, list[str]]:
    entries = (entry.split() for entry in _ENTRIES.split(","))
    return {chinese: english for chinese, *english in entries}


@cache
def code_words() -> dict[str, list[str]]:
    """By the stem of an everyday word."""
    entries = (entry.split() for entry in _EVERYDAY.split(","))
    return {stem(everyday): in_code for everyday, *in_code in entries}
