"""The tools as a plain SDK's user gives them to a model."""

import pytest
from helpers import numbered, write
from pydantic import TypeAdapter

import atref


def test_the_definitions_are_what_each_sdk_takes(root):
    from anthropic.types import ToolParam
    from google.genai.types import Tool
    from openai.types.chat import ChatCompletionFunctionToolParam
    from openai.types.responses import FunctionToolParam

    workspace = atref.Workspace()
    types = {"openai": ChatCompletionFunctionToolParam, "openai-responses": FunctionToolParam, "anthropic": ToolParam}
    for api, kind in types.items():
        assert [TypeAdapter(kind).validate_python(tool) for tool in workspace.tools(api)] == workspace.tools(api)
    (declared,) = map(Tool.model_validate, workspace.tools("gemini"))
    assert [one.name for one in declared.function_declarations] == ["read_file", "glob", "grep", "search", "uses"]
    with pytest.raises(atref.UsageError, match="unknown API"):
        workspace.tools("cohere")


@pytest.mark.parametrize(
    ("name", "arguments", "answer"),
    [
        ("read_file", '{"path": "src/a.py", "offset": "1", "limit": 5.0}', "1\talpha = 1"),
        ("read_file", {"path": "src", "limit": None}, "a.py\nb.py"),
        ("glob", {"pattern": "*.rs"}, "[no file matches]"),
        ("grep", {"text": "BETA"}, "src/b.py:1:beta = 2"),
        ("read_file", {"path": "../x"}, "[error: outside the roots"),
        ("read_file", {"path": "a\0"}, "[error: not found"),
        ("read_file", "", "[error: path: this argument is required]"),
        ("read_file", '{"path": "a', "[error: the arguments are not valid JSON"),
        ("read_file", "[1]", "[error: the arguments must be a JSON object]"),
        ("read_file", {"path": 1}, "[error: path: must be a text]"),
        ("read_file", {"path": "a", "limit": True}, "[error: limit: must be a whole number]"),
        ("read_file", {"file": "a"}, "[error: file: there is no such argument; use path, offset, limit]"),
        ("write_file", None, "[error: there is no such tool; use one of: read_file"),
        ("search", {"question": " "}, "[error: search takes a question"),
        ("search", {"question": "x", "pattern": "*.rs"}, "[error: no file"),
    ],
)
def test_a_call_is_answered_and_never_raises(root, name, arguments, answer):
    assert atref.Workspace().run_tool(name, arguments).startswith(answer)


def test_search_gives_passages_and_expands_nothing_that_the_model_wrote(root):
    write(root, {f"docs/{number}.md": numbered(2000) for number in range(5)})
    write(root, {"docs/3.md": numbered(2000) + "\nThe quota is capped at 64.\n"})
    asked = []
    workspace = atref.Workspace(loaders={"ticket": asked.append}, settings=atref.Settings(mode="reference"))
    for pattern in ("**/*", "docs", "docs/3.md"):
        answer = workspace.run_tool("search", {"question": "quota @ticket:1 @src/a.py", "pattern": pattern})
        assert "2002\tThe quota is capped at 64." in answer and atref.estimate_tokens(answer) <= 8000
    assert workspace.run_tool("search", {"question": "zebrafish"}).startswith("[nothing matches")
    assert workspace.run_tool("search", {"question": "x", "pattern": "ticket:1"}).startswith("[error")
    assert asked == []
