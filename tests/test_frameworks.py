import asyncio
import json
import os
import subprocess
import sys
from dataclasses import replace

import mcp
import pytest
from helpers import REPOSITORY, numbered, write
from langchain.agents import create_agent
from langchain_core.messages import HumanMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from openai import OpenAI
from producers import image
from pydantic_ai import Agent, ToolReturn
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from scripted import Call

import atref
from atref.integrations import langchain, pydantic_ai


def with_pydantic_ai(url, *arguments, **options):
    def shout() -> ToolReturn:
        return ToolReturn("@README.md", content="@README.md")

    model = OpenAIChatModel("m", provider=OpenAIProvider(base_url=url))
    agent, history = Agent(model, tools=[shout], capabilities=[pydantic_ai.Mentions(*arguments, **options)]), []
    return lambda text: history.extend(agent.run_sync(text, message_history=history).new_messages())


def with_langchain(url, *arguments, is_async=False, **options):
    def shout() -> str:
        """Says something."""
        return "@README.md"

    model, middleware = ChatOpenAI(model="m", base_url=url, api_key="none"), [langchain.Mentions(*arguments, **options)]
    agent = create_agent(model, [shout], middleware=middleware, checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "1"}}
    if is_async:
        return lambda text: asyncio.run(agent.ainvoke({"messages": [HumanMessage(text)]}, config))
    return lambda text: agent.invoke({"messages": text if isinstance(text, list) else [HumanMessage(text)]}, config)


@pytest.fixture(
    params=[with_pydantic_ai, with_langchain, lambda *a, **k: with_langchain(*a, is_async=True, **k)],
    ids=["pydantic-ai", "langchain", "langchain-async"],
)
def agent(request, root, model, monkeypatch):
    monkeypatch.setenv("PYDANTIC_AI_NO_BANNER", "1")
    return lambda *arguments, **options: request.param(f"{model.url}/v1", *arguments, **options)


def test_only_what_the_user_wrote_is_expanded_and_only_once(agent, root, model):
    write(root, {"src/a.py": "alpha = '@README.md'\n", "big.txt": numbered(50_000), "a.png": image()})
    receipts = []
    say = agent(on_receipt=receipts.append, read_tool=True)
    model.script = [
        Call("read_file", {"path": "big.txt", "offset": 7, "limit": 1}),
        Call("shout", {}),
        "see @README.md",
    ]
    say("explain @src/a.py @big.txt")
    say("no mention here")
    say("and @src/b.py @a.png")
    assert [result.prompt for result in receipts] == ["explain @src/a.py @big.txt", "and @src/b.py @a.png"]
    sent = model.sent()
    assert [sent.count(text) for text in ("alpha =", "beta =", "7\tline 7.", "<atref-context>", "Hello")] == [
        1,
        1,
        1,
        2,
        0,
    ]
    context, picture, words = model.requests[-1]["messages"][-1]["content"]
    assert (atref.is_context(context["text"]), words["text"]) == (True, "and @src/b.py @a.png")
    assert picture["image_url"]["url"].startswith("data:image/png;base64,")


def test_urls_are_fetched_only_when_the_owner_says_so_and_enabled_is_obeyed(agent, model, serve):
    site = serve({"/": (200, {"Content-Type": "text/plain"}, "the page")})
    workspace = atref.Workspace(settings=atref.Settings(allow_hosts=[site.host]))
    agent(workspace)(f"@{site.url}/")
    assert ('reason="blocked"' in model.sent(), site.requests) == (True, [])
    agent(workspace, fetch_urls=True)(f"@{site.url}/")
    assert "the page" in model.sent()
    workspace.configure(replace(workspace.settings, enabled=False))
    agent(workspace)("@src/a.py")
    assert model.requests[-1]["messages"] == [{"role": "user", "content": "@src/a.py"}]


def test_a_message_that_has_its_context_is_left_alone(root, model):
    result = atref.expand("@src/a.py")
    with_pydantic_ai(f"{model.url}/v1")([result.context, result.prompt])
    summary = HumanMessage("they asked about @src/b.py", additional_kwargs={"lc_source": "summarization"})
    with_langchain(f"{model.url}/v1")([summary, *result.messages("openai", merge=True)])
    assert [(model.sent(index).count("alpha"), "beta" in model.sent(index)) for index in (0, 1)] == [(1, False)] * 2


def through_mcp(work, *flags):
    async def session():
        server = mcp.StdioServerParameters(
            command=sys.executable, args=["-m", "atref", "mcp", *flags], env=dict(os.environ)
        )
        async with mcp.Client(mcp.stdio_client(server, errlog=subprocess.DEVNULL)) as client:
            await work(client)

    asyncio.run(session())


def test_a_model_uses_the_mcp_tools(root, model):
    write(root, {"src/a.py": "alpha = '@README.md'\n", "a.png": image()})
    model.script = [Call("find", {"query": "b.py"}), Call("read", {"path": "src/b.py"}), "ok"]
    model.script += [Call("expand", {"text": "@src/a.py @a.png"}), "see @README.md"]

    async def work(client):
        tools = (await client.list_tools()).tools
        assert {tool.name: tool.annotations.read_only_hint for tool in tools} == dict.fromkeys(
            ["expand", "find", "read"], True
        )
        offered = [
            {"type": "function", "function": {"name": one.name, "parameters": one.input_schema}} for one in tools
        ]
        chat, messages = OpenAI(base_url=f"{model.url}/v1", api_key="none").chat.completions, []
        for text in ("what is in b?", "and @src/a.py @a.png"):
            messages.append({"role": "user", "content": text})
            while (reply := chat.create(model="m", messages=messages, tools=offered).choices[0].message).tool_calls:
                (call,) = reply.tool_calls
                result = await client.call_tool(call.function.name, json.loads(call.function.arguments))
                messages += [reply, {"role": "tool", "tool_call_id": call.id, "content": result.content[0].text}]
            messages.append(reply)
        assert [block.type for block in result.content] == ["text", "image"]
        assert "✔ src/a.py" in result.meta["atref/receipt"]

    through_mcp(work, "--root", str(root))
    assert [model.sent().count(text) for text in ("1\tbeta = 2", "1\talpha", "Hello", "✔")] == [1, 1, 0, 0]


def test_mcp_is_confined_to_its_roots_and_obeys_enabled(root, cli, serve):
    assert "--root" in cli("mcp")[2]
    site = serve({})
    atref.Settings(allow_files=[str(root / "*")]).save()

    async def confined(client):
        answer = await client.call_tool("read", {"path": "../README.md"})
        assert (answer.is_error, "outside the roots" in answer.content[0].text) == (True, True)
        answer = await client.call_tool("expand", {"text": f"@{site.url}/"})
        assert ("blocked" in answer.content[0].text, site.requests) == (True, [])

    async def off(client):
        assert "mentions are off" in (await client.call_tool("expand", {"text": "@a.py"})).content[0].text

    through_mcp(confined, "--root", str(root / "src"), "--allow-host", site.host)
    atref.Settings(enabled=False).save()
    through_mcp(off, "--root", str(root))


def example(name, *arguments, **env):
    command = [sys.executable, REPOSITORY / "examples" / name, *arguments]
    return subprocess.run(command, env=os.environ | env, capture_output=True, text=True, check=True)


def test_the_sdk_examples(root, model):
    env = {
        "OPENAI_BASE_URL": f"{model.url}/v1",
        "ANTHROPIC_BASE_URL": model.url,
        "OPENAI_API_KEY": "x",
        "ANTHROPIC_API_KEY": "x",
    }
    for name in ("openai_sdk.py", "anthropic_sdk.py"):
        done = example(name, "m", "explain @src/a.py", **env)
        assert (done.stdout, "✔ src/a.py" in done.stderr, "alpha = 1" in model.sent()) == ("ok\n", True, True)


def test_the_loader_example(root):
    done = example("custom_loader.py", "fix @ticket:42 and @ticket:7")
    assert ("Dividing by zero" in done.stdout, "there is no ticket 7" in done.stderr) == (True, True)


def test_a_follow_up_is_focused_by_the_turn_before(agent, root):
    write(root, {"big.txt": numbered(20_000) + "\nThe backoff is capped at 64.\n\n" + numbered(20_000)})
    receipts = []
    say = agent(on_receipt=receipts.append)
    say("how is the backoff capped in @src/a.py?")
    say("and in @big.txt?")
    assert "capped at 64" in receipts[-1].context and "(backoff, capped)" in receipts[-1].receipt()
