"""Messages about mentions, text, folders and the budget."""

MESSAGES = {
    # The receipt's frame
    "sent": (
        "Sent {sources}: {chars:,} chars, {tokens} ({percent}% of the {limit} budget)",
        "已发送 {sources}：{chars:,} 字符，{tokens}（预算 {limit}，已用 {percent}%）",
    ),
    "nothing_sent": ("No sources sent", "未发送任何来源"),
    "one_source": ("1 source", "1 个来源"),
    "sources": ("{count:,} sources", "{count:,} 个来源"),
    "chars": ("{count:,} chars", "{count:,} 字符"),
    "tokens": ("{count:,} tokens", "{count:,} token"),
    "about_tokens": ("about {count:,} tokens", "约 {count:,} token"),
    "token_limit": ("{limit:,}", "{limit:,}"),
    "char_limit": ("{limit:,}-character", "{limit:,} 字符"),
    "more_rows": (
        "… and {count:,} more ({parts}); the JSON lists all",
        "… 另有 {count:,} 项（{parts}）；完整列表见 JSON",
    ),
    "prose": ("· left as plain text: {names}", "· 按普通文字处理：{names}"),
    "pending": ("fetched when you send", "发送时再获取"),
    # Resolution
    "not_found": ("not found in {roots}; {next}", "在 {roots} 中未找到；{next}"),
    "did_you_mean": ("did you mean {names}?", "是不是 {names}？"),
    "check_spelling": ("check the spelling, or add its folder with --root", "请检查拼写，或用 --root 加入它所在的目录"),
    "ambiguous": (
        "{count:,} files have this name; write one out: {names}",
        "有 {count:,} 个同名文件，请写出其中之一：{names}",
    ),
    "search_cut": ("the tree is too large to be sure that it is the only one", "目录太大，无法确定没有同名文件"),
    "no_files": (
        "{roots} has no files that are not ignored; name a file or a folder, or check the ignore rules",
        "{roots} 中没有未被忽略的文件；请直接指定文件或文件夹，或检查忽略规则",
    ),
    "no_match": ("no file matches in {roots}; check the pattern", "在 {roots} 中没有匹配的文件；请检查通配符"),
    "only_alone": ("it cannot be one of a list; mention it alone", "不能放在列表里；请单独引用"),
    "unread_suffix": (
        "{suffix} was not understood, so it was left aside",
        "无法理解 {suffix}，已忽略",
    ),
    "in_markdown": (
        "not sent, as it stands in code or between underscores; move it out to send it",
        "位于代码或下划线之中，未发送；移到外面即可发送",
    ),
    "prose_but_near": ("left as plain text; did you mean {names}?", "按普通文字处理；是不是 {names}？"),
    "part_not_sent": ("{part} was not sent ({cause})", "{part} 未发送（{cause}）"),
    "vanished": ("it was moved or deleted while being read; try again", "读取时已被移动或删除；请重试"),
    "in_root": ("in {root}", "位于 {root}"),
    "read_from": ("found for {written}", "由 {written} 找到"),
    # The gate
    "outside": (
        "outside the roots; allow it with --allow-file, or add its folder with --root",
        "不在根目录内；可用 --allow-file 放行，或用 --root 加入它所在的目录",
    ),
    "denied": (
        "may hold secrets, so it was not read; --allow-file lifts that",
        "可能含有密钥，未读取；可用 --allow-file 放行",
    ),
    "policy": ("the host's policy does not allow this", "宿主程序的策略不允许读取"),
    "not_regular": (
        "a pipe, socket or device; save its output to a file",
        "这是管道、套接字或设备；请先把输出存为文件",
    ),
    "link_loop": ("its links lead in a circle; mention the real file", "链接形成了循环；请引用真实文件"),
    "unreadable": ("cannot be read ({cause}); check it and try again", "无法读取（{cause}）；请检查后重试"),
    "withheld": (
        "{count:,} withheld as secret, outside or special",
        "{count:,} 项因涉密、在根目录外或不是普通文件而未列出",
    ),
    "closed_folders": ("unreadable folders: {count:,}", "{count:,} 个目录无法读取"),
    # Limits
    "prompt_too_large": (
        "the prompt is over {limit}; save the long part to a file and mention it",
        "提示词超过 {limit}；请把长内容存为文件后再引用",
    ),
    "too_many_mentions": (
        "only the first {limit:,} mentions are read; put pasted text in a code fence",
        "只处理前 {limit:,} 个引用；请把粘贴的内容放进代码块",
    ),
    "reading_too_long": (
        "longer than {limit:,} characters; end it with a space",
        "超过 {limit:,} 个字符；请在引用后加空格",
    ),
    "too_many_matches": ("matches more than {limit:,} files; narrow it", "匹配超过 {limit:,} 个文件；请缩小范围"),
    "too_many_alternatives": (
        "more than {limit:,} brace alternatives; use * instead",
        "花括号展开超过 {limit:,} 项；请改用 *",
    ),
    "too_large": ("too large ({size}, limit {limit}); {next}", "太大（{size}，上限 {limit}）；{next}"),
    "tenfold": (
        "too large ({size:,}, over ten times the budget of {budget:,}); {next}",
        "太大（{size:,}，超过预算 {budget:,} 的十倍）；{next}",
    ),
    "attachment_too_large": (
        "over {limit}; pass less of it, such as its tail",
        "超过 {limit}；请只传入一部分，例如末尾",
    ),
    "too_much_together": (
        "the sources before it hold over {limit} together; mention less",
        "前面的来源合计已超过 {limit}；请减少引用",
    ),
    "too_much_work": (
        "the sources before it took all the reading that one prompt may do; mention less",
        "前面的来源已用完单次提问的读取额度；请减少引用",
    ),
    "fault": (
        "atref failed on it ({cause}); this is a bug, so please report it",
        "atref 处理时出错（{cause}）；这是程序缺陷，请反馈",
    ),
    "out_of_memory": ("reading it took more memory than there is; split it", "读取时内存不足；请先拆分"),
    "selection_too_large": ("these lines are far over the budget; ask for fewer", "所选的行远超预算；请缩小范围"),
    "ask_for_part": (
        "ask about words that are in it, or for part of it: {mention}:-200 or {mention}#/text/",
        "请用其中出现的词提问，或只取一部分：{mention}:-200 或 {mention}#/关键词/",
    ),
    "narrow_selection": ("ask for less of it", "请缩小范围"),
    "raise_budget": ("raise the budget to send it all", "提高预算即可完整发送"),
    # Text and folders
    "binary": (
        "binary, not text; convert it, or name its encoding with --encoding",
        "这是二进制文件；请先转成文本，或用 --encoding 指定编码",
    ),
    "empty": ("empty", "内容为空"),
    "encoding": ("read as {name}", "按 {name} 编码读取"),
    "replaced": ("undecodable bytes replaced: {count:,}", "{count:,} 处无法解码的字节已替换"),
    "some_undecoded": (
        "some bytes did not decode; --encoding names another encoding",
        "部分字节无法解码；可用 --encoding 指定编码",
    ),
    "lfs_pointer": (
        "only a Git LFS pointer to a file of {size}; fetch it with git lfs pull",
        "这只是 Git LFS 指针，实际文件有 {size}；请先运行 git lfs pull",
    ),
    "nuls_replaced": ("NUL bytes are shown as ␀", "NUL 字节显示为 ␀"),
    "controls_removed": ("colours and other terminal codes removed", "已去除颜色等终端控制码"),
    "redraws_removed": ("redrawn lines keep their last state", "反复刷新的行只保留最终状态"),
    "data_left_out": ("lines whose long data: address is left out: {count:,}", "{count:,} 行中过长的 data: 地址已省略"),
    "redacted_at_line": ("redacted {kind} at line {line}", "已隐去第 {line} 行的 {kind}"),
    "redacted_at_page": ("redacted {kind} on page {line}", "已隐去第 {line} 页的 {kind}"),
    "redacted_more": ("more places with something redacted: {count:,}", "另有 {count:,} 处内容已隐去"),
    "secret_in_prompt": (
        "your own words seem to hold a secret ({kind}, line {line}), and are sent as they are",
        "你的消息里似乎有密钥（{kind}，第 {line} 行），它会原样发送",
    ),
    "range_backwards": ("a range counts from 1 and runs forwards, like 5-9", "范围从 1 开始且须从小到大，例如 5-9"),
    "ends_at_line": ("it ends at line {total:,}", "到第 {total:,} 行为止"),
    "range_past_end": (
        "line {line:,} is past the end; the last line is {total:,}",
        "第 {line:,} 行超出末尾；最后一行是第 {total:,} 行",
    ),
    "folder_selector": ("a folder has no lines or symbols; name a file in it", "目录没有行或符号；请引用其中的文件"),
    "listing": ("listing of {count:,} entries", "目录列表，共 {count:,} 项"),
    "listing_cut": (
        "{count:,} entries listed, {left_out} left out; mention a subfolder",
        "列出 {count:,} 项，省略 {left_out} 项；可引用子目录",
    ),
    # The budget
    "cut_lines": ("lines {lines} cut to fit; {next}", "第 {lines} 行因预算被截去；{next}"),
    "cut_characters": (
        "{count:,} characters cut from line {line:,}; raise the budget to send it all",
        "第 {line:,} 行被截去 {count:,} 个字符；提高预算即可完整发送",
    ),
    "see": ("see {mention}", "见 {mention}"),
    "dropped": ("no room for it; raise the budget or mention less", "预算不足，未发送；请提高预算或减少引用"),
    "files_dropped": (
        "{count:,} of {total:,} files did not fit ({names}); narrow the glob or raise the budget",
        "{total:,} 个文件中有 {count:,} 个放不下（{names}）；请缩小范围或提高预算",
    ),
    "files_unread": (
        "{count:,} of {total:,} files were not read ({names}), as one prompt may read only so much; narrow the glob",
        "{total:,} 个文件中有 {count:,} 个未读取（{names}），已达单次提问的读取上限；请缩小范围",
    ),
    "misses": ("other files with no {selector}: {count:,}", "另有 {count:,} 个文件不含 {selector}"),
    "all_miss": (
        "no file has {selector} ({count:,} looked at); {next}",
        "没有文件含有 {selector}（已查看 {count:,} 个）；{next}",
    ),
    "marked": ("no room for its content, so the agent gets its path", "内容放不下，只把路径交给智能体"),
    "unchanged": ("unchanged since it was last sent", "自上次发送后没有变化"),
}
