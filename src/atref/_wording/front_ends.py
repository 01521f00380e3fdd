"""Messages of the command line, the chat and the adapters."""

MESSAGES = {
    # The command line
    "no_prompt": (
        'give a prompt, such as: atref expand "explain @README.md"',
        '请给出提示词，例如：atref expand "解释 @README.md"',
    ),
    "pipe_unused": ("Piped input was not used: mention it as @stdin.", "管道输入未被使用：请用 @stdin 引用它。"),
    "no_pipe": ("@stdin stands for piped input, and nothing was piped in.", "@stdin 代表管道输入，但没有内容传入。"),
    "indexing": ("Indexing… {count:,} entries", "正在建立索引… {count:,} 项"),
    "index_capped": (
        "Only the {count:,} shallowest entries are indexed: raise max_indexed.",
        "只索引了最浅的 {count:,} 项：请调高 max_indexed。",
    ),
}
