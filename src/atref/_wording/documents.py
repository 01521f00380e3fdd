"""Messages about PDF and Office files."""

MESSAGES = {
    "split_document": ("split it", "请先拆分文档"),
    "unpacks_too_large": ("unpacks to too much ({limit}); split it", "解压后太大（{limit}）；请先拆分文档"),
    "encrypted": ("encrypted; save a copy without the password", "文件已加密；请另存一份不带密码的副本"),
    "unknown_document": (
        "not a document that can be read; export it as PDF or docx",
        "无法识别这种文档；请导出为 PDF 或 docx",
    ),
    "no_document_text": ("it holds no text; mention its pictures as images", "文档中没有文字；请把其中的图片单独引用"),
    "pdf_only": (
        "only a PDF has pages; ask for lines, like {mention}:1-50",
        "只有 PDF 能按页选取；请按行选取，例如 {mention}:1-50",
    ),
    "page_past_end": (
        "page {page:,} is past the end; the last page is {total:,}",
        "第 {page:,} 页超出末尾；最后一页是第 {total:,} 页",
    ),
    "too_many_pages": ("too much text to read at once; {next}", "文字太多，无法一次读取；{next}"),
    "ask_for_pages": ("ask for some pages: {mention}#page=1-10", "请只取几页：{mention}#page=1-10"),
    "pages": ("pages: {count:,}", "共 {count:,} 页"),
    "pages_scanned": ("scanned, with no text: page {pages}", "第 {pages} 页是扫描图，没有文字"),
    "pages_blank": ("no text: page {pages}", "第 {pages} 页没有文字"),
    "pages_damaged": ("damaged: page {pages}", "第 {pages} 页已损坏"),
    "run_ocr": ("run OCR on it, or mention a screenshot", "请先做文字识别（OCR），或引用截图"),
    "cut_pages": ("pages {lines} cut to fit; {next}", "第 {lines} 页因预算被截去；{next}"),
    "cut_page_characters": (
        "{count:,} characters cut from page {line:,}; raise the budget to send it all",
        "第 {line:,} 页被截去 {count:,} 个字符；提高预算即可完整发送",
    ),
}
