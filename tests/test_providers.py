"""What servers refuse, cut, filter and delay. The errors are in each server's own words."""

import asyncio
import json
import random
import re
from contextlib import aclosing
from dataclasses import replace

import pytest
from helpers import numbered, write
from PIL import Image
from producers import image, saved
from scripted import SIGNATURE, Call, Declined, Dropped, Ended, Error, Reasoned

import atref
from atref._chat import recovery
from atref._chat.conversation import Conversation
from atref._chat.turn import Delta, Done, Notice, TurnFailed
from atref._limits import Limits

PROTOCOLS = ["openai", "anthropic", "responses"]
every_protocol = pytest.mark.parametrize("chat", PROTOCOLS, indirect=True)


class Chat:
    def __init__(self, model, runner, protocol):
        self.model, self.runner = model, runner
        self.workspace = atref.Workspace()
        self.conversation = Conversation(self.workspace)
        self.events = []
        self.use(protocol)

    def set(self, **settings):
        self.workspace.configure(replace(self.workspace.settings, **settings))

    def use(self, protocol, name="gpt-6.1-sol"):
        if protocol == "responses":
            self.set(model=f"openai:{name}", base_url=None)
        else:
            _, prefix, _, url = self.model.flags(protocol)
            self.set(model=f"{prefix}-{name}", base_url=url)

    async def sending(self, text, stop_at=(), **options):
        self.events = []
        async with aclosing(self.conversation.send(text, **options)) as events:
            async for event in events:
                self.events.append(event)
                if isinstance(event, stop_at):
                    break

    def send(self, text, **options):
        self.runner.run(self.sending(text, **options))
        return "".join(self.shown(Delta))

    def fail(self, text, **options):
        with pytest.raises(TurnFailed) as failure:
            self.send(text, **options)
        return str(failure.value)

    def shown(self, kind=Notice):
        return [event.text for event in self.events if isinstance(event, kind)]


@pytest.fixture
def chat(request, root, model, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{model.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "the-real-key")
    monkeypatch.setattr("atref._chat.failures.BACKOFF_S", (0.01, 0.02, 0.04))
    write(root, {f"{number}.png": image(colour=(number, 0, 0)) for number in range(24)})
    with asyncio.Runner() as runner:
        yield Chat(model, runner, getattr(request, "param", "openai"))


def images_in(request):
    return json.dumps(request).count("image/png")


def is_continued(model):
    """Whether the last request starts with all of the one before, apart from where it asks for the cache."""
    before, after = (
        json.loads(json.dumps(request), object_hook=lambda one: {k: v for k, v in one.items() if "cache" not in k})
        for request in model.requests[-2:]
    )
    key = "input" if "input" in before else "messages"
    return before == after | {key: after[key][: len(before[key])]}


def with_a_window(model, tokens, words="request exceeds the available context size ({} tokens), try increasing it"):
    model.input_tokens = 0
    model.rule = lambda _: Error(400, words.format(tokens)) if atref.estimate_tokens(model.sent()) > tokens else None


# Refusals


@pytest.mark.parametrize(
    ("status", "words", "off"),
    [
        (400, "this model does not support image input (ref: b8bd630e)", "images"),
        (400, "Multimodal data provided, but model does not support multimodal requests.", "images"),
        (500, "this model is missing data required for image input", "images"),
        (500, "image input is not supported - hint: you may need to provide the mmproj", "images"),
        (400, "Qwen3-8B is not a multimodal model", "images"),
        (400, "At most 0 image(s) may be provided in one prompt.", "images"),
        (400, "Model does not support images. Please use a model that does.", "images"),
        (400, "Invalid content type. image_url is only supported by certain models.", "images"),
        (400, "messages[1]: unknown variant `image_url`, expected `text` at line 1", "images"),
        (400, "registry.ollama.ai/library/llama3.2-vision:11b does not support tools", "tools"),
        (400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set', "tools"),
        (500, "tools param requires --jinja flag", "tools"),
        (400, "deepseek-reasoner does not support Function Calling", "tools"),
        (404, "model 'llama3.2-vision' not found", None),
        (400, "At most 1 image(s) may be provided in one prompt.", None),
        (400, "messages.0.content.1.image.source.base64: image exceeds 5 MB maximum", None),
        (400, "this model does not support images over 2000 pixels", None),
        (400, "Animated images are not supported.", None),
        (400, "Thinking mode does not support this tool_choice", None),
        (500, "error parsing tool call: invalid character", None),
    ],
)
def test_only_a_clear_refusal_turns_a_feature_off_and_the_servers_words_are_shown(chat, model, status, words, off):
    chat.set(mode="auto")
    model.script = [Error(status, words)]
    assert f"HTTP {status}: {words.rstrip('.')}. " in chat.fail("@0.png")
    chat.send("@0.png")
    assert images_in(model.requests[-1]) == (off != "images")
    assert ("tools" in model.requests[-1]) == (off != "tools")
    assert chat.workspace.settings.mode == ("inject" if off == "tools" else "auto")


@pytest.mark.parametrize("key", ["the-real-key", "sk-proj-********************wxyz", "****wxyz"])
def test_a_refused_key_is_masked_even_in_part(chat, model, key):
    model.script = [Error(401, f"Incorrect API key provided: {key}. See your account.")]
    assert "HTTP 401: Incorrect API key provided: [key]. See your account. It refused the key" in chat.fail("hi")


FLAGGED = 'openai/gpt-5 requires moderation on OpenAI. Your input was flagged for "violence"'
MODERATION = {"reasons": ["violence"], "flagged_input": "kill the process", "provider_name": "OpenAI"}


def passed_on(raw, code=400):
    metadata = {"raw": raw, "provider_name": "Anthropic"}
    return Error(code, "", body={"error": {"message": "Provider returned error", "code": code, "metadata": metadata}})


@pytest.mark.parametrize(
    ("error", "says"),
    [
        (Error(403, "", body={"error": {"message": "Refused", "code": 403, "metadata": MODERATION}}), "Reword"),
        (Error(403, FLAGGED), '"violence"). Reword'),
        (Error(403, "Key limit exceeded"), "It refused the key"),
        (passed_on('{"error": {"message": "bad the-real-key"}}'), "Provider returned error: bad [key]. "),
        (passed_on("m is temporarily rate-limited upstream", 429), "rate-limited upstream. Rate limit reached"),
        (passed_on({"detail": "it does not support tools"}), "takes no tools"),
        (Error(429, "Rate limit reached for gpt-4o on tokens per min (TPM): Limit 30000, Used 29000"), "wait, then"),
    ],
)
def test_a_gateways_error_is_told_by_what_lies_behind_it(chat, model, error, says):
    model.script = [error]
    assert says in chat.fail("hi")


def test_both_halves_of_a_failure_are_in_the_persons_language(chat, model):
    chat.set(lang="zh")
    model.script = [Error(404, "no such model")]
    assert chat.fail("hi") == "提供方返回 HTTP 404：no such model。请检查模型名称和 base URL。"


def test_earlier_tool_calls_stay_out_once_tools_are_off_and_another_model_gets_tools_again(chat, model):
    model.script = [Call("glob", {"pattern": "*.md"}), "found", Error(400, "it does not support tools")]
    chat.send("look")
    chat.fail("more")
    chat.send("more")
    assert ("found" in model.sent(), "README.md" in model.sent()) == (True, False)
    chat.use("openai", "another")
    chat.send("again")
    assert model.requests[-1]["tools"] and "README.md" in model.sent()


# Images in the history


@every_protocol
@pytest.mark.parametrize(
    ("error", "failures"),
    [
        (Error(400, "this model does not support image input"), 1),
        (Error(400, "messages.0.content.1.image.source: Could not process image"), 1),
        (Error(413, "Request exceeds the maximum size"), 1),
        (Error(500, "the runner has stopped"), 2),
        (Ended("", "content_filter"), 2),
    ],
)
def test_an_image_in_an_earlier_turn_does_not_fail_every_later_one(chat, model, error, failures):
    chat.send("@0.png @src/a.py")
    model.rule = lambda request: error if images_in(request) else None
    for _ in range(failures):
        assert "Send again" in chat.fail("and now?") or failures == 2
    assert chat.send("and now?") == "ok"
    assert "0.png" in chat.shown()[0]
    assert "alpha = 1" in model.sent() and "<image " not in model.sent()
    assert (chat.send("and then?"), chat.shown()) == ("ok", [])


def test_a_retry_with_an_attached_image_works_once_images_are_off(chat, model):
    model.rule = lambda request: Error(400, "Model does not support images.") if images_in(request) else None
    chat.fail("see @shot", attachments={"shot": image()})
    assert chat.send("see @shot") == "ok"
    (source,) = chat.conversation.journal.turns[-1].expansion.sources
    assert (source.target, source.status) == ("shot", "refused")


def test_a_servers_own_limit_on_images_is_learned(chat, model):
    refusal = Error(400, "At most 1 image(s) may be provided in one prompt.")
    model.rule = lambda request: refusal if images_in(request) > 1 else None
    chat.send("@0.png")
    assert "Older images give way" in chat.fail("@1.png")
    for number in (1, 2, 0):
        assert chat.send(f"@{number}.png") == "ok"
        assert re.findall(r'<image path="(\d+)', model.sent()) == [str(number)]
    assert "at most 1 in a message" in chat.fail("@3.png @4.png")


def test_the_oldest_images_give_way_and_come_back_when_mentioned(chat, model):
    assert (Limits().prompt_images, Limits().prompt_image_bytes) == (recovery.MAX_IMAGES, recovery.MAX_IMAGE_BYTES)
    model.input_tokens = 0
    chat.send("@0.png")
    chat.send(" ".join(f"@{number}.png" for number in range(1, 20)))
    assert (images_in(model.requests[-1]), chat.shown()) == (20, [])
    chat.send("@20.png")
    assert (images_in(model.requests[-1]), "no longer sees 0.png, 1.png" in chat.shown()[0]) == (10, True)
    chat.send("@21.png")
    assert (images_in(model.requests[-1]), chat.shown(), is_continued(model)) == (11, [], True)
    chat.send("back to @0.png")
    assert (images_in(model.requests[-1]), chat.shown()) == (12, [])
    assert '<image path="0.png"' in model.sent()


def test_the_bytes_of_earlier_images_count_too(chat, root, model):
    noise = Image.frombytes("RGB", (1000, 1000), random.Random(0).randbytes(3_000_000))
    write(root, {f"noise{number}.png": saved(noise, "PNG", compress_level=0) for number in range(5)})
    chat.send("@noise[012].png")
    chat.send("@noise[34].png")
    assert re.findall(r'<image path="noise(\d)', model.sent()) == ["3", "4"]


# Overflow

LLAMA_CPP = {"code": 400, "message": "the request is too big", "type": "exceed_context_size_error", "n_ctx": 4096}
LM_STUDIO = "Trying to keep the first 9000 tokens when context the overflows. However, the model is loaded with "
PER_MINUTE = (
    "Request too large for gpt-4o in organization org-abc on tokens per min (TPM): Limit 4096, Requested 9000. "
    "The input or output tokens must be reduced in order to run successfully."
)
GROQ = (
    "Request too large for model `qwen/qwen3-32b` in organization `org_1` service tier `on_demand` on tokens per "
    "minute (TPM): Limit 4096, Requested 9000, please reduce your message size and try again."
)
GEMINI = "The input token count (9000) exceeds the maximum number of tokens allowed (4096)."
XAI = "This model's maximum prompt length is 4096 but the request contains 9000 tokens."
CLAUDE = "prompt is too long: 9000 tokens > 4096 maximum"


@pytest.mark.parametrize(
    ("error", "limit"),
    [
        (Error(413, GROQ), 4096),
        (Error(400, "", body=[{"error": {"code": 400, "message": GEMINI, "status": "INVALID_ARGUMENT"}}]), 4096),
        (Error(400, "", body={"code": "Client specified an invalid argument", "error": XAI}), 4096),
        (Error(400, "Invalid request: Your request exceeded model token limit: 4096 (requested: 9000)"), 4096),
        (Error(400, "<400> InternalError.Algo.InvalidParameter: Range of input length should be [1, 4096]"), 4096),
        (Error(400, "Prompt exceeds max length", "1261"), None),
        (Error(400, "Prompt 超长", "1261"), None),
        (Error(400, "The input (9000 tokens) is longer than the model's context length (4096 tokens)."), 4096),
        (Error(422, "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096. Given: 9000"), 4096),
        (Error(400, "invalid params, context window exceeds limit"), None),
        (Error(400, "prompt token count of 9000 exceeds the limit of 4096"), 4096),
        (Error(400, CLAUDE), 4096),
        (Error(400, "Input is too long for requested model."), None),
        (passed_on(json.dumps({"type": "error", "error": {"type": "invalid_request_error", "message": CLAUDE}})), 4096),
    ],
)
def test_too_long_is_understood_in_each_providers_words_with_the_window_that_it_names(chat, root, model, error, limit):
    write(root, {"big.txt": numbered(2000)})
    model.script = [error]
    line = chat.fail("@big.txt")
    assert "Too long for this model. Room was made" in line and "{" not in line
    assert (chat.workspace.settings.budget < 4096) == bool(limit)


@pytest.mark.parametrize(
    ("chat", "error"),
    [
        ("openai", Error(400, "", body={"error": LLAMA_CPP})),
        ("openai", Error(200, "request (9000 tokens) exceeds the available context size (4096 tokens)")),
        ("openai", Error(400, "The decoder prompt (length 9000) is longer than the maximum model length of 4096.")),
        ("openai", Error(400, "This model's maximum context length is 4096 tokens. However, you requested 9000")),
        ("openai", Error(400, "", body={"error": LM_STUDIO + "context length of only 4096 tokens"})),
        ("openai", Error(400, "Cannot truncate prompt with n_keep (9000) >= n_ctx (4096)")),
        ("anthropic", Error(400, CLAUDE)),
        ("openai", Error(429, PER_MINUTE, "rate_limit_exceeded", headers={})),
        ("responses", Error(429, PER_MINUTE, "rate_limit_exceeded", headers={})),
        ("responses", Error(200, PER_MINUTE, "rate_limit_exceeded")),
        ("responses", Error(400, "Your input exceeds the context window of this model.", "context_length_exceeded")),
    ],
    indirect=["chat"],
)
def test_a_first_message_that_overflows_fits_when_it_is_sent_again(chat, root, model, error):
    write(root, {"big.txt": numbered(1000)})
    model.rule = lambda _: error if atref.estimate_tokens(model.sent()) > 4096 else None
    line = chat.fail("@big.txt")
    assert len(model.requests) == 1
    assert f"Too long for this model. Room was made: the budget is {chat.workspace.settings.budget:,} now" in line
    assert chat.send("@big.txt") == "ok"
    assert "line 1." in model.sent() and atref.estimate_tokens(model.sent()) > 2000


def test_a_named_window_takes_one_try_however_far_over_the_message_is(chat, root, model):
    write(root, {"big.txt": numbered(4000)})
    with_a_window(model, 4096)
    model.script = ["an early reply"]
    chat.send("hello @src/a.py")
    chat.fail("@big.txt")
    assert chat.send("@big.txt") == "ok"
    assert "an early reply" in model.sent() and "alpha = 1" in model.sent()


def test_old_context_gives_way_before_the_budget_and_later_turns_stay_within_the_window(chat, root, model):
    write(root, {f"{name}.txt": numbered(150, name) for name in "abcdefghij"})
    with_a_window(model, 4096)
    failures = []
    for name in "abcdefghij":
        try:
            chat.send(f"@{name}.txt")
        except TurnFailed as failure:
            failures.append(str(failure))
            chat.send(f"@{name}.txt")
        assert f"{name} 150." in model.sent()
    assert ["old context was set aside" in line for line in failures] == [True]
    assert chat.workspace.settings.budget == 32_000


def test_words_that_alone_overflow_cost_nothing_else_and_say_what_to_do(chat, model):
    with_a_window(model, 4096)
    chat.send("@src/a.py")
    assert "write a shorter message" in chat.fail(numbered(2000))
    assert (chat.send("short"), "alpha = 1" in model.sent(), chat.workspace.settings.budget) == ("ok", True, 32_000)


def test_with_no_window_named_and_nothing_to_give_way_it_says_what_to_do(chat, model):
    with_a_window(model, 4096, "the input length exceeds the context length")
    assert "write a shorter message" in chat.fail(numbered(2000))


def test_the_oldest_turns_go_when_the_persons_own_words_fill_the_window(chat, model):
    with_a_window(model, 4096)
    for name in ("first", "second", "third"):
        chat.send(numbered(310, name))
    assert "oldest turns are left out" in chat.fail(numbered(310, "fourth"))
    assert chat.send(numbered(310, "fourth")) == "ok"
    assert ("first 1." in model.sent(), "third 1." in model.sent()) == (False, True)
    assert any("are left out" in notice for notice in chat.shown())


def test_a_tools_answer_that_overflows_is_cut_the_next_time(chat, root, model):
    write(root, {"big.txt": numbered(2000)})
    with_a_window(model, 4096)
    model.script = [Call("read_file", {"path": "big.txt", "limit": 2000})] * 2
    assert "a tool's answer is cut" in chat.fail("read it")
    assert chat.send("read it") == "ok"
    assert "line 100." in model.sent() and "ask for a smaller part" in model.sent()


# Endings


@every_protocol
@pytest.mark.parametrize(
    ("answer", "says"),
    [
        (Ended("half a rep", "content_filter"), "filter stopped the reply"),
        (Declined("I cannot help with that"), "declined (I cannot help with that)"),
        (Dropped("half a rep"), "No whole reply"),
        (Ended("", "length"), "before it wrote a reply"),
    ],
)
def test_a_reply_that_is_not_whole_does_not_pass_as_one(chat, model, answer, says):
    model.script = [answer]
    assert says in chat.fail("hi")
    assert (len(model.requests), chat.shown(Done)) == (1, [])
    assert (chat.send("next"), "half a rep" in model.sent()) == ("ok", False)


@every_protocol
def test_a_reply_at_the_length_limit_is_kept_with_a_notice(chat, model):
    model.script = [Ended("so far", "length")]
    assert (chat.send("hi"), chat.shown()) == ("so far", ["The reply stopped at the model's length limit."])


# Waiting


@every_protocol
def test_each_wait_is_announced_with_its_delay(chat, model):
    model.script = [Error(429, "slow down", headers={"Retry-After-Ms": "30"}), Error(503, "loading", headers={})]
    assert chat.send("hi") == "ok"
    assert chat.shown() == [
        "The provider answered HTTP 429: slow down. Trying again in 0.03 s (1 of 3).",
        "The provider answered HTTP 503: loading. Trying again in 0.02 s (2 of 3).",
    ]
    assert model.requests == [model.requests[0]] * 3


@every_protocol
def test_the_tries_are_bounded(chat, model):
    model.rule = lambda _: Error(429, "slow down", headers={})
    assert "Rate limit reached" in chat.fail("hi")
    assert (len(chat.shown()), len(model.requests)) == (3, 4)


@pytest.mark.parametrize(
    ("error", "says"),
    [
        (Error(429, "slow down", headers={"Retry-After": "120"}), "wait 120 s"),
        (Error(429, "You exceeded your current quota", "insufficient_quota", headers={}), "quota is used up"),
        (Error(500, "tools param requires --jinja flag", headers={}), "takes no tools"),
    ],
)
def test_what_a_short_wait_cannot_mend_fails_at_once(chat, model, error, says):
    model.script = [error]
    assert says in chat.fail("hi")
    assert (chat.shown(), len(model.requests)) == ([], 1)


def test_a_connection_that_closes_before_any_answer_is_tried_again(chat, serve):
    server = serve({"/v1/chat/completions": lambda handler: None})
    chat.set(base_url=f"{server.url}/v1")
    assert "No whole reply" in chat.fail("hi")
    assert (len(server.requests), chat.shown()[0].startswith("The connection failed")) == (4, True)


def test_a_wait_can_be_stopped(chat, model):
    model.script = [Error(429, "slow down", headers={"Retry-After": "25"})]

    async def stop_while_waiting():
        task = asyncio.create_task(chat.sending("hi"))
        while not (chat.shown() or task.done()):
            await asyncio.sleep(0.01)
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled()

    assert chat.runner.run(stop_while_waiting())
    assert "in 25 s" in chat.shown()[0]
    assert (len(model.requests), chat.conversation.journal.turns[-1].state) == (1, "stopped")


# Caching


@pytest.mark.parametrize("chat", ["anthropic"], indirect=True)
def test_anthropic_is_asked_to_cache_and_cached_tokens_are_shown(chat, model, monkeypatch):
    chat.send("@src/a.py")
    request = model.requests[-1]
    assert "cache_control" not in request and request["messages"][-1]["content"][-1]["cache_control"]
    assert re.search(r"100 tokens in \(.*\), 10 of them from the cache, 7 out", chat.shown(Done)[0])
    monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "a-key")
    chat.set(base_url=None)
    chat.send("and?")
    assert model.requests[-1]["cache_control"]["type"] == "ephemeral"


def test_no_cache_is_asked_of_a_compatible_server_or_for_a_single_request(chat, model, cli):
    chat.set(model="gpt-6.1-sol")
    assert "takes no tools" in chat.fail("hi")
    chat.send("hi")
    for flags in (["--no-tools"], []):
        cli("ask", "hi", *flags, *model.flags("anthropic"))
    assert ["cache" in json.dumps(request) for request in model.requests] == [False, False, True]


@every_protocol
def test_each_request_starts_with_the_last_until_the_history_gives_way_in_a_large_step(chat, root, model):
    write(root, {f"{number}.txt": numbered(100, f"file{number}") for number in range(16)})
    chat.set(history_budget=8 * chat.workspace.expand("@0.txt").tokens)
    model.input_tokens, model.script = 0, [Call("glob", {"pattern": "*.md"}), Reasoned("found")]
    chat.send("look at @0.png")
    changes = [not is_continued(model)]
    for number in range(16):
        chat.send(f"@{number}.txt")
        changes.append(not is_continued(model))
        assert changes[-1] == bool(chat.shown())
    assert 1 <= sum(changes) <= 3


@pytest.mark.parametrize("chat", ["anthropic"], indirect=True)
@pytest.mark.parametrize("change", [{"history_budget": 300}, {"images": False}])
def test_signed_reasoning_is_left_out_once_what_came_before_it_has_changed(chat, root, model, change):
    write(root, {"big.txt": numbered(300)})
    model.input_tokens, model.rule = 0, lambda _: Reasoned("a reply")
    signed = []
    for number, text in enumerate(["hello", "@big.txt @0.png", "and?", "then?", "so?"]):
        if number == 3:
            chat.set(**change)
        chat.send(text)
        replies = [one for one in model.requests[-1]["messages"] if one["role"] == "assistant"]
        signed.append([SIGNATURE in json.dumps(reply) for reply in replies])
    assert signed[2:] == [[True, True], [True, False, False], [True, False, False, True]]


# Counts


def price(chat):
    return chat.runner.run(chat.conversation.preview("@other.txt")).tokens


@pytest.mark.parametrize(("lines", "counted"), [(4000, 4096), (4000, 5000), (750, 4095)])
def test_a_count_far_below_what_was_sent_is_a_warning_and_teaches_nothing(chat, root, model, lines, counted):
    write(root, {"big.txt": numbered(lines), "other.txt": numbered(300)})
    before, model.input_tokens = price(chat), counted
    for text in ("@big.txt", "and?"):
        chat.send(text)
        (warning,) = chat.shown()
        assert f"counted {counted:,} tokens" in warning and "probably cut the prompt" in warning
    assert price(chat) == before


def test_a_server_that_leaves_out_cached_tokens_is_remarked_on_once(chat, root, model):
    write(root, {**{f"{name}.txt": numbered(600, name) for name in "abcd"}, "other.txt": numbered(300)})
    notices, prices = [], []
    for name in "abcd":
        model.input_tokens = chat.workspace.expand(f"@{name}.txt").tokens + (400 if name == "a" else 0)
        chat.send(f"@{name}.txt")
        notices += chat.shown()
        prices.append(price(chat))
    assert ["does not count cached tokens" in notice for notice in notices] == [True]
    assert len(set(prices)) == 1


def test_a_model_with_cheap_images_is_not_taken_to_have_cut_the_prompt(chat, root, model):
    write(root, {"big.png": image((1500, 1500)), "other.txt": numbered(300)})
    before, model.input_tokens = price(chat), 700
    chat.send("@big.png")
    assert (chat.shown(), price(chat)) == ([], before)


# OpenAI's Responses, and histories that another process or model wrote


@pytest.mark.parametrize("chat", ["responses"], indirect=True)
def test_the_responses_protocol_carries_text_images_and_tool_calls(chat, model):
    model.script = [Call("read_file", {"path": "src/b.py"}), "beta is two"]
    assert chat.send("@src/a.py @0.png and b?") == "beta is two"
    assert chat.shown(Done)[0].startswith("tool calls: read_file ×1; 200 tokens in")
    question, call, answer = model.requests[-1]["input"]
    context, picture, words = question["content"]
    assert ("alpha = 1" in context["text"], words["text"]) == (True, "@src/a.py @0.png and b?")
    assert (picture["type"], picture["detail"]) == ("input_image", "high")
    assert picture["image_url"].startswith("data:image/png;base64,")
    assert (call["type"], call["call_id"]) == ("function_call", answer["call_id"])
    assert "beta = 2" in answer["output"]


def call_ids(request):
    """Those of the calls, and those of the answers."""
    calls, answers = [], []
    for message in request.get("messages") or request["input"]:
        blocks = message["content"] if isinstance(message.get("content"), list) else []
        for item in [message, *blocks, *message.get("tool_calls", [])]:
            if item.get("type") in ("function", "function_call", "tool_use"):
                calls.append(item.get("call_id") or item["id"])
            else:
                answers += [item[key] for key in ("call_id", "tool_call_id", "tool_use_id") if key in item]
    return calls, answers


def hold_a_conversation(chat, model):
    call = Call("glob", {"pattern": "*.md"}, id="functions.glob:0")
    model.script = [call, Reasoned("a whole reply"), call, Dropped("cut off", stall=True)]
    chat.send("first @0.png")
    chat.send("second", stop_at=Delta)
    chat.send("third @src/a.py", stop_at=tuple)
    assert [turn.state for turn in chat.conversation.journal.turns] == ["done", "stopped", "stopped"]


def check_the_history(model):
    request, sent = model.requests[-1], model.sent()
    calls, answers = call_ids(request)
    assert calls == answers and len(set(calls)) == 2 and all(re.fullmatch("[a-z0-9]{9}", one) for one in calls)
    assert all(text in sent for text in ("a whole reply", "cut o\n\n[The reply was stopped here.]", "alpha = 1"))
    assert (sent.count("README.md"), sent.count("stopped here"), images_in(request)) == (2, 2, 1)
    assert not re.search(rf'{SIGNATURE}|"(rs|fc|msg)_\d', json.dumps(request))


@every_protocol
def test_a_history_without_the_providers_own_messages_is_sent_whole(chat, model):
    hold_a_conversation(chat, model)
    for turn in chat.conversation.journal.turns:
        for step in turn.steps:
            step.native = None
    assert chat.send("continue") == "ok"
    check_the_history(model)


@every_protocol
@pytest.mark.parametrize("then", PROTOCOLS)
def test_another_model_gets_nothing_that_only_the_first_could_read(chat, model, then):
    hold_a_conversation(chat, model)
    chat.use(then, "gpt-6.1-terra")
    assert chat.send("continue") == "ok"
    check_the_history(model)


@every_protocol
def test_the_same_model_gets_its_reasoning_back(chat, model):
    model.script = [Reasoned("a reply")]
    chat.send("first")
    chat.send("second")
    assert SIGNATURE in json.dumps(model.requests[-1])
