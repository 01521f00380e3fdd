"""Messages about git."""

MESSAGES = {
    "no_git": (
        "needs git 2.31 or later; install it, or pipe a diff in as @stdin",
        "需要 git 2.31 或更新版本；请安装，或用管道传入并引用 @stdin",
    ),
    "no_repository": (
        "no root is in a git repository ({cause}); add one with --root",
        "根目录都不在 git 仓库中（{cause}）；请用 --root 加入",
    ),
    "no_revision": (
        "not a commit; write @git:diff, @git:staged, @git:log, @git:BRANCH... or a commit's name",
        "这不是一个提交；请写 @git:diff、@git:staged、@git:log、@git:分支... 或提交名",
    ),
    "no_merge_base": ("the two have no common ancestor; fetch more history", "两者没有共同祖先；请拉取更多历史"),
    "git_failed": ("git failed ({cause}); check the repository", "git 出错（{cause}）；请检查仓库"),
    "git_slow": ("git took over {limit} s; mention fewer changes", "git 超过 {limit} 秒仍未完成；请缩小范围"),
    "diff_too_large": ("the diff is over {limit}; mention the files themselves", "差异超过 {limit}；请直接引用文件"),
    "changed_files": ("files changed: {count:,}", "{count:,} 个文件有改动"),
    "untracked": ("untracked: {count:,}", "{count:,} 个文件未跟踪"),
    "changes_outside": ("left out as outside the roots: {count:,}", "{count:,} 个在根目录外，未包含"),
    "changes_unlisted": (
        "left out past the limit of {limit:,} files: {count:,}",
        "超过 {limit:,} 个文件的上限，另有 {count:,} 个未包含",
    ),
    "change": ("{counts} in {origin}", "{origin}：{counts}"),
    "git_selector": (
        "only a file at one commit has lines or symbols, like @git:HEAD:a.py#main",
        "只有某次提交中的文件才能选取行或符号，例如 @git:HEAD:a.py#main",
    ),
    "no_change_matches": ("no changed file is in {path}; check the path", "{path} 中没有改动过的文件；请检查路径"),
    "not_in_commit": ("that commit has no such file; see {mention}", "该提交中没有这个文件；可查看 {mention}"),
    "found_at": ("it is {path}", "即 {path}"),
    "link_in_history": (
        "a link at that commit; name the file that it leads to",
        "在该提交中是链接；请引用它指向的文件",
    ),
    "not_fetched": (
        "this partial clone lacks its content; fetch it with git show",
        "这是部分克隆，缺少该文件的内容；请先用 git show 获取",
    ),
    "save_from_history": ("save it with git show, and mention that file", "请用 git show 存为文件后再引用"),
    "no_commits": ("there is no commit yet", "还没有任何提交"),
    "no_commits_match": ("no commit matches; check the path or the branch", "没有匹配的提交；请检查路径或分支名"),
    "commits": ("commits: {count:,}", "共 {count:,} 个提交"),
    "latest_commits": ("the latest {count:,} commits", "最近 {count:,} 个提交"),
    "new_in": ("new in {origin}", "{origin}：新文件"),
    "untracked_named": (
        "of those, only named as links, repositories or past the limit: {count:,}",
        "其中 {count:,} 个是链接、仓库或超出上限，只列出名字",
    ),
    "untracked_held_back": (
        "new files left out as secret or on the skip list: {count:,}",
        "{count:,} 个新文件因涉密或在跳过列表中而未包含",
    ),
}
