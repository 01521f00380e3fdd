"""Messages about the ways to point without a path: exclusions, symbols, traces, git's history, and their menu."""

MESSAGES = {
    # Exclusions
    "excluded": ("files left out: {count:,}", "已排除 {count:,} 个文件"),
    "excluded_nothing": (
        "left nothing out; it acts on globs, diffs and @codebase, and never on what is named",
        "没有排除任何文件；它只作用于通配符、差异和 @codebase，不影响点名引用的来源",
    ),
    "exclusion_selector": ("left nothing out; only whole files can be", "没有排除任何文件；只能排除整个文件"),
    "all_excluded": ("@! leaves out every match ({count:,})", "匹配的 {count:,} 个文件都被 @! 排除了"),
    "too_many_exclusions": (
        "too many exclusions for so many files; use fewer patterns",
        "排除项和文件都太多；请减少排除项",
    ),
    # Git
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
