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
}
