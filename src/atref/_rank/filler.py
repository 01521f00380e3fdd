"""Words that say how to answer, or nothing at all, and so do not point at any part of a source."""

ENGLISH = frozenset(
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
CHINESE = sorted(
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
