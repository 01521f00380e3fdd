"""Messages about a model's answer, and about what its provider refused."""

MESSAGES = {
    "no_model": (
        "No model is set, so nothing was sent. Use --model provider:name, or store one with: atref config model NAME",
        "未设置模型，因此没有发送。请加上 --model 提供方:名称，或保存一个：atref config model 名称",
    ),
    "bad_model": (
        "Cannot use {model}: {cause}. A model is provider:name, or a name with --base-url.",
        "无法使用 {model}：{cause}。模型应写成 提供方:名称，或写名称并加上 --base-url。",
    ),
    "failed": ("{what}. {next}", "{what}。{next}"),
    "provider_said": ("The provider answered HTTP {status}: {cause}", "提供方返回 HTTP {status}：{cause}"),
    "connection_lost": ("No whole reply arrived ({cause})", "没有收到完整的回复（{cause}）"),
    "no_connection": ("The connection failed ({cause})", "连接失败（{cause}）"),
    "reply_filtered": (
        "The provider's filter stopped the reply, or the model declined ({cause})",
        "回复被提供方的过滤器中止，或模型拒绝回答（{cause}）",
    ),
    "retrying": (
        "{what}. Trying again in {seconds} s ({number} of {of}).",
        "{what}。{seconds} 秒后重试（第 {number} 次，最多 {of} 次）。",
    ),
    "wrong_key": (
        "It refused the key: check its API key variable, such as OPENAI_API_KEY.",
        "密钥被拒绝：请检查对应的环境变量，例如 OPENAI_API_KEY。",
    ),
    "rate_limit": ("Rate limit reached: wait, then send again.", "已触发限流。请稍后重发。"),
    "wait_as_asked": (
        "It asks you to wait {seconds:,} s. Send again after that.",
        "提供方要求等待 {seconds:,} 秒，请届时重发。",
    ),
    "no_quota": (
        "The quota is used up. Check the account's balance, or use another model.",
        "额度已用完。请检查账户余额，或换一个模型。",
    ),
    "reword": ("Reword the message, or leave out what it mentions.", "请改写消息，或去掉其中的引用。"),
    "check_model_name": ("Check the model's name and the base URL.", "请检查模型名称和 base URL。"),
    "check_server": ("Check the server and the network, then send again.", "请检查服务器和网络后重发。"),
    "too_long_for_model": ("Too long for this model. {next}", "内容超出模型的长度上限。{next}"),
    "made_room": ("Room was made: {changes}. Send again.", "已腾出空间：{changes}。请重发。"),
    "set_aside_context": ("old context was set aside", "已收起较早的上下文"),
    "set_aside_turns": ("the oldest turns are left out", "最早的几轮对话不再发送"),
    "lowered_budget": ("the budget is {budget:,} now", "预算已调低为 {budget:,}"),
    "shortened_answers": (
        "a tool's answer is cut at {chars:,} characters now",
        "工具的结果现在最多保留 {chars:,} 个字符",
    ),
    "shorten_message": (
        "Nothing else can give way: write a shorter message, attach a long text anew so that it can be cut, or "
        "give the model a larger context window.",
        "已没有可收起的内容：请缩短消息，或重新附上长文本以便裁剪，或加大模型的上下文窗口。",
    ),
    "turns_left_out": (
        "The oldest turns ({count}) are left out, since this model has no room for them.",
        "模型容纳不下，最早的 {count} 轮对话未发送。",
    ),
    "refuses_images": (
        "The server takes no images, so they are off now. Send again, or store it: atref config images false",
        "服务器不接受图片，现已关闭图片。请重发，或保存此设置：atref config images false",
    ),
    "refuses_tools": (
        "The server takes no tools, so they are off now. Send again, or use --no-tools.",
        "服务器不支持工具，现已关闭工具。请重发，或加上 --no-tools。",
    ),
    "mention_fewer_images": (
        "Mention fewer images: at most {limit} in a message.",
        "请减少图片：每条消息最多 {limit} 张。",
    ),
    "older_images_give_way": (
        "Older images give way now, so that a request has at most {limit}. Send again.",
        "较早的图片将不再发送，每次请求最多 {limit} 张。请重发。",
    ),
    "earlier_images_set_aside": (
        "An image of an earlier turn may be the cause, so those are left out now. Send again.",
        "原因可能是之前某一轮的图片，这些图片现已不再发送。请重发。",
    ),
    "bad_image": (
        "Send the message with fewer or smaller images, or with none.",
        "请减少、缩小或去掉消息中的图片后重发。",
    ),
    "images_left_out": (
        "Earlier images gave way, so the model no longer sees {names}. Mention one to bring it back.",
        "较早的图片已收起，模型看不到 {names} 了。再次引用即可恢复。",
    ),
    "images_left_out_while_off": (
        "Images are off, so the model does not see {names}. To turn them on: atref config images true",
        "图片已关闭，模型看不到 {names}。如需开启：atref config images true",
    ),
    "prompt_cut": (
        "The server counted {counted:,} tokens of about {sent:,} sent, so it probably cut the prompt. Give it a "
        "larger context window (in Ollama, OLLAMA_CONTEXT_LENGTH), or lower budget and history_budget.",
        "发送了约 {sent:,} token，服务器只计了 {counted:,}，很可能截断了提示。"
        "请加大它的上下文窗口（Ollama 用 OLLAMA_CONTEXT_LENGTH），或调低 budget 和 history_budget。",
    ),
    "prompt_cut_or_cached": (
        "The server counted {counted:,} tokens of about {sent:,} sent. Either it does not count cached tokens, or "
        "it left part out. If the reply misses something, give it a larger context window.",
        "发送了约 {sent:,} token，服务器只计了 {counted:,}。"
        "它可能不统计缓存的 token，也可能略去了部分内容。若回复有遗漏，请加大它的上下文窗口。",
    ),
    "no_room_to_reply": (
        "The model reached its length limit before it wrote a reply. Lower the budget, or give it a larger context"
        " window.",
        "模型还没写出回复就达到了长度上限。请调低预算，或加大它的上下文窗口。",
    ),
    "empty_reply": ("The model answered with nothing. Send again.", "模型没有给出回复。请重发。"),
    "too_many_requests": (
        "The model was still calling tools after {limit} requests. Mention the files that it needs.",
        "模型在 {limit} 次请求后仍在调用工具。请直接引用它需要的文件。",
    ),
    "reply_cut_short": ("The reply stopped at the model's length limit.", "回复达到模型的长度上限，已中止。"),
    "shrunk_context": ("The history is full: old context became markers.", "历史记录已满：较早的上下文已换成标记。"),
    "sources_gave_way": (
        "The model no longer has {names}. Mention one to bring it back.",
        "模型已看不到 {names}。再次引用即可重新发送。",
    ),
    "shrunk_tool_calls": (
        "The history is full: old context became markers, and old tool calls were left out.",
        "历史记录已满：较早的上下文已换成标记，较早的工具调用已省略。",
    ),
    "shrunk_replies": (
        "The history is full: old context, tool calls and replies were left out. Your own words stay.",
        "历史记录已满：较早的上下文、工具调用和回复已省略，你写的话都保留。",
    ),
    "tool_calls": ("tool calls: {names}", "工具调用：{names}"),
    "no_tool_calls": ("no tool calls", "未调用工具"),
    "usage": (
        "{counted:,} tokens in (we estimated {ours:,}), {output:,} out",
        "输入 {counted:,} token（估计 {ours:,}），输出 {output:,}",
    ),
    "usage_with_cache": (
        "{counted:,} tokens in (we estimated {ours:,}), {cached:,} of them from the cache, {output:,} out",
        "输入 {counted:,} token（估计 {ours:,}），其中 {cached:,} 来自缓存，输出 {output:,}",
    ),
    "no_usage": ("about {ours:,} tokens in; the provider gave no count", "输入约 {ours:,} token；提供方未返回用量"),
}
