"""Messages about what a host program plugs in: its storage, buffers, policy and loaders."""

MESSAGES = {
    "storage_failed": ("{root} failed ({cause}); check it and try again", "{root} 出错（{cause}）；请检查后重试"),
    "storage_stalled": ("{root} gave no answer in time; try again", "{root} 未及时响应；请重试"),
    "storage_changed": ("it changed while it was being read; try again", "读取期间内容有变；请重试"),
    "storage_short": (
        "only {got:,} of its {size:,} bytes came; try again",
        "应有 {size:,} 字节，只收到 {got:,} 字节；请重试",
    ),
    "search_failed": ("not every folder could be searched: {cause}", "有的目录未能查找：{cause}"),
    "git_needs_disk": (
        "git needs a repository on this machine's disk, and {root} is not there; attach the diff instead",
        "git 只能读本机磁盘上的仓库，而 {root} 不在本机；请改用附件提供差异",
    ),
    "unsaved": ("unsaved, as it is in the editor", "尚未保存，取自编辑器"),
    "buffers_not_in_diff": (
        "shown as saved, without the editor's changes: {names}",
        "以下文件按已保存的内容比较，不含编辑器中的改动：{names}",
    ),
    "policy_stalled": ("the host's policy gave no answer in time; try again", "宿主程序的策略未及时答复；请重试"),
    "part_of": ("part of {origin}", "属于 {origin}"),
    "item_too_large": ("over {limit}; ask for a part of it", "超过 {limit}；请只取其中一部分"),
    "children_not_followed": (
        "its own {count:,} parts were not fetched; mention one, as in {names}",
        "它下面的 {count:,} 项未获取；可直接引用，例如 {names}",
    ),
    "children_left_out": (
        "only its first {limit:,} parts were looked at, and not the other {count:,}",
        "只查看了它的前 {limit:,} 项，其余 {count:,} 项未查看",
    ),
    "no_argument": ("write what to load after {prefix}:", "请在 {prefix}: 后写明要加载的内容"),
    "loader_failed": ("the {prefix} loader failed ({cause}); try again", "{prefix} 加载器出错（{cause}）；请重试"),
}
