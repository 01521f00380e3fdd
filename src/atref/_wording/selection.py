"""Messages about images, symbols, focus and searches."""

MESSAGES = {
    "missing_extra": (
        "needs the {extra} extra; in atref's folder, run: pip install '.[{extra}]'",
        "需要 {extra} 扩展；请在 atref 目录运行：pip install '.[{extra}]'",
    ),
    "damaged": ("damaged ({cause}); save or export it again", "文件已损坏（{cause}）；请重新保存或导出"),
    # Images
    "image": ("{format} image, {size}", "{format} 图片，{size}"),
    "image_scaled": ("{format} image, scaled from {before} to {size}", "{format} 图片，已从 {before} 缩小为 {size}"),
    "image_enlarged": (
        "enlarged to {size}, since some providers refuse a very short side",
        "已放大到 {size}，因为有的提供方不接受过短的边",
    ),
    "too_many_images": (
        "one prompt carries at most {limit} images, since providers refuse more; mention it in another message",
        "一条提示最多携带 {limit} 张图片，再多会被提供方拒绝；请在另一条消息中引用",
    ),
    "too_many_image_bytes": (
        "one prompt carries at most {limit} of images, since providers refuse more; mention it in another message",
        "一条提示最多携带 {limit} 的图片，再多会被提供方拒绝；请在另一条消息中引用",
    ),
    "image_turned": ("turned upright", "已转正方向"),
    "first_frame": ("first frame only", "仅第一帧"),
    "images_off": (
        "plain text and text-only models carry no image; use a message --format, with images on",
        "纯文本输出和纯文本模型无法携带图片；请用 --format 选消息格式，并开启 images",
    ),
    "image_format": (
        "{format} images cannot be sent; save it as PNG or JPEG",
        "无法发送 {format} 图片；请另存为 PNG 或 JPEG",
    ),
    "image_selector": ("an image has no lines or pages; mention it alone", "图片没有行或页；请直接引用图片"),
    "too_many_pixels": (
        "too large ({size} pixels, limit {limit} megapixels); crop it or scale it down",
        "太大（{size} 像素，上限 {limit} 百万像素）；请裁剪或缩小",
    ),
    "read_image": ("an image has no text to read; it must be mentioned with @", "图片没有可读的文字；需要用 @ 引用"),
    "shrink_image": ("scale it down", "请先缩小图片"),
    # Symbols and outlines
    "no_symbol": ("nothing is named {name}; {next}", "没有名为 {name} 的定义或标题；{next}"),
    "try_search": ("search for it: {mention}#/{name}/", "可改用搜索：{mention}#/{name}/"),
    "no_grammar": ("symbols are not known for this kind of file", "不支持这类文件的符号"),
    "not_parsed": ("it does not parse ({cause})", "无法解析（{cause}）"),
    "too_large_to_parse": (
        "too large to find symbols in ({size}, limit {limit})",
        "太大，无法查找符号（{size}，上限 {limit}）",
    ),
    "too_many_lines": ("symbols are looked for in up to {limit:,} lines", "只在不超过 {limit:,} 行的文件中查找符号"),
    "definitions": ("{count:,} definitions", "{count:,} 处定义"),
    "outlined": ("no room for its content, so the agent gets its outline", "内容放不下，只把大纲交给智能体"),
    "outline": ("outline of {count:,} definitions or headings", "大纲，共 {count:,} 处定义或标题"),
    "no_outline": ("it has no outline; {next}", "它没有大纲；{next}"),
    # Focus and digests
    "focused": ("{passages} chosen by the question ({words}), {share}", "按问题（{words}）选出 {passages}，{share}"),
    "unfocused": ("{passages} chosen for the room that was left, {share}", "用剩余空间发送了 {passages}，{share}"),
    "more_match": ("{count:,} more match as well", "另有 {count:,} 条同样匹配"),
    "more_may_match": ("at least {count:,} more match as well", "至少另有 {count:,} 条同样匹配"),
    "one_passage": ("1 passage", "1 个片段"),
    "passages": ("{count:,} passages", "{count:,} 个片段"),
    "share": ("{percent}% of it", "占全文 {percent}%"),
    "tiny_share": ("under 1% of it", "不到全文的 1%"),
    "files_not_chosen": (
        "{count:,} of {total:,} files were not chosen by the question (next: {names})",
        "{total:,} 个文件中有 {count:,} 个未被问题选中（其次是：{names}）",
    ),
    "too_much_to_rank": (
        "they hold over {limit}, too much for the question to choose from",
        "合计超过 {limit}，太大，无法按问题挑选",
    ),
    "no_fts5": (
        "the question cannot rank files, since this Python's SQLite lacks FTS5 ({cause})",
        "当前 Python 的 SQLite 不含 FTS5（{cause}），无法按问题给文件排序",
    ),
    "ranked_by_start": (
        "files ranked by their first {limit} only: {count:,}",
        "{count:,} 个文件只按开头的 {limit} 参与排序",
    ),
    "index_unfinished": (
        "{count:,} files are not indexed yet, so the question did not see them; ask again soon",
        "还有 {count:,} 个文件尚未建立索引，本次未参与挑选；请稍后再问",
    ),
    "table_digest": (
        "a sample of its {rows:,} rows of {columns:,} columns; ask about a value to get its rows",
        "共 {rows:,} 行 {columns:,} 列，只发送了样本；在问题中写出某个值即可取到对应的行",
    ),
    "sheets_digest": (
        "a sample of each table ({count:,}, with {rows:,} rows); ask about a value to get its rows",
        "共 {count:,} 个表 {rows:,} 行，只发送了样本；在问题中写出某个值即可取到对应的行",
    ),
    "json_digest": ("only its shape; add #a.b.0 for a value", "只发送了结构；加上 #a.b.0 可取某个值"),
    "log_digest": (
        "the distinct errors ({count:,}) and the end of its {lines:,} lines",
        "共 {lines:,} 行，只发送了不重复的错误（{count:,} 种）和末尾",
    ),
    "digest_cut": ("entries shortened or left out to fit: {count:,}", "{count:,} 项因预算被截短或省略"),
    # Searches
    "hits_folded": (
        "{count:,} matching records, folded into the {distinct:,} that differ in more than numbers",
        "{count:,} 条匹配记录，仅数字不同的已合并，共 {distinct:,} 种",
    ),
    "no_hits": ("no line holds {text}; try a shorter text", "没有包含 {text} 的行；请换个更短的关键词"),
    "hits": ("matching lines: {count:,}", "{count:,} 行匹配"),
    "hits_cut": (
        "the newest {count:,} matching lines sent, {left_out:,} left out; narrow the search or raise the budget",
        "已发送最新的 {count:,} 个匹配行，省略 {left_out:,} 个；请缩小搜索范围或提高预算",
    ),
    "long_lines": ("long lines shortened; ask for one by its number", "过长的行已截短；可按行号单独引用"),
}
