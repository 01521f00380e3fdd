"""Messages about fetching a URL and reading its page."""

MESSAGES = {
    "offline": ("fetching URLs is off; paste the text instead", "未开启网址获取；请直接粘贴内容"),
    "blocked": (
        "{host} is not a public address; allow it with --allow-host {host}",
        "{host} 不是公网地址；可用 --allow-host {host} 放行",
    ),
    "fake_ip": (
        "{host} resolves to a proxy's fake address (198.18.0.0/15); set HTTPS_PROXY and HTTP_PROXY to that proxy",
        "{host} 解析到代理的虚拟地址（198.18.0.0/15，fake-ip）；请把 HTTPS_PROXY 和 HTTP_PROXY 设为该代理",
    ),
    "no_such_host": ("cannot look up {host}; check the address and the network", "无法解析 {host}；请检查网址和网络"),
    "not_http": ("{url} is not a web address; check it", "{url} 不是有效的网址；请检查"),
    "timed_out": ("no answer in time; try again, or paste the text", "等待超时；请重试，或直接粘贴内容"),
    "fetch_error": (
        "could not be fetched ({cause}); check it, or paste the text",
        "获取失败（{cause}）；请检查，或直接粘贴内容",
    ),
    "bad_proxy": (
        "the proxy in {variable} or ALL_PROXY is not usable; write it as http://HOST:PORT or socks5://HOST:PORT",
        "{variable} 或 ALL_PROXY 中的代理无法使用；请写成 http://主机:端口 或 socks5://主机:端口",
    ),
    "proxy_failed": (
        "could not be fetched through the proxy {proxy} ({cause}); check the proxy, or list the host in NO_PROXY",
        "通过代理 {proxy} 获取失败（{cause}）；请检查代理，或把该主机加入 NO_PROXY",
    ),
    "no_linked_file": (
        "no such file (HTTP 404), or its repository is private; check the link, or paste the text",
        "文件不存在（HTTP 404），或仓库是私有的；请检查链接，或直接粘贴内容",
    ),
    "page_for_file": (
        "the site sent a page in place of the file, and may want a login; paste the text",
        "网站返回的是网页而不是文件，可能需要登录；请直接粘贴内容",
    ),
    "unknown_fragment": (
        "{fragment} picks no part of the file, and was not applied",
        "{fragment} 未指向文件的任何部分，已忽略",
    ),
    "no_lines_in_page": (
        "{fragment} was not applied: only a file link of GitHub or GitLab has numbered lines",
        "已忽略 {fragment}：只有 GitHub 或 GitLab 的文件链接才有行号",
    ),
    "redirect_loop": (
        "more than {limit} redirects; mention the final address",
        "重定向超过 {limit} 次；请引用最终的网址",
    ),
    "http": ("the server answered HTTP {status}; check the address", "服务器返回 HTTP {status}；请检查网址"),
    "http_login": (
        "the server answered HTTP {status}, and may want a login; paste the text",
        "服务器返回 HTTP {status}，可能需要登录；请直接粘贴内容",
    ),
    "page_too_large": ("over {limit}; save it and mention a part", "超过 {limit}；请下载后引用其中一部分"),
    "content_type": ("its type, {type}, cannot be sent; save it and convert it", "无法发送 {type} 类型；请下载后转换"),
    "no_page_text": (
        "no text: the page is probably drawn by script; paste it",
        "没有文字，页面可能由脚本生成；请直接粘贴内容",
    ),
    "only_article": (
        "the article only: {count:,} characters of menus, comments and asides left out; #{fragment} brings all",
        "仅含正文：已略去菜单、评论、边栏等 {count:,} 个字符；加上 #{fragment} 可获取整页",
    ),
    "no_frame": (
        "{count:,} characters of menus, sidebars and footers left out; #{fragment} brings all",
        "已略去菜单、边栏、页脚等 {count:,} 个字符；加上 #{fragment} 可获取整页",
    ),
    "no_link_addresses": ("the addresses of its many links left out", "已略去其中大量链接的网址"),
    "page_media": ("pictures, videos and frames not sent: {count:,}", "未发送 {count:,} 个图片、视频或内嵌框架"),
    "page_wants_script": (
        "script may draw more of this page; if text is missing, paste it",
        "页面可能还有由脚本生成的内容；如有缺失，请直接粘贴",
    ),
    "page_forwards": ("this page only forwards to {url}; mention that", "此页面只是跳转到 {url}；请引用该网址"),
}
