"""A model on loopback that follows a script, in the OpenAI and the Anthropic protocol."""

import json
import threading
from typing import NamedTuple


class Call(NamedTuple):
    name: str
    arguments: dict


class Error(NamedTuple):
    status: int
    message: str
    code: str | None = None


class Dropped(NamedTuple):
    """The connection closes after this text, or with `stall`, goes quiet."""

    text: str
    stall: bool = False


class Model:
    """`script` holds the coming answers. After it, every answer is `ok`. `requests` holds the bodies received."""

    def __init__(self, serve):
        self.script, self.requests, self.headers = [], [], []
        self.input_tokens = 100
        self.released = threading.Event()
        paths = ["/v1/chat/completions", "/v1/messages", "/v1/messages?beta=true"]
        self.url = serve(dict.fromkeys(paths, self._answer)).url

    def flags(self, protocol="openai"):
        if protocol == "openai":
            return ["--model", "scripted:1b", "--base-url", f"{self.url}/v1"]
        return ["--model", "anthropic:scripted", "--base-url", self.url]

    def sent(self, index=-1):
        """All the text in one request's messages."""

        def strings(value):
            if isinstance(value, dict):
                value = [one for key, one in value.items() if key != "type"]
            if isinstance(value, list):
                return [text for one in value for text in strings(one)]
            return [value] if isinstance(value, str) else []

        return "\n".join(strings([one for one in self.requests[index]["messages"] if one["role"] != "system"]))

    def _answer(self, handler):
        request = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        self.requests.append(request)
        self.headers.append(handler.headers)
        step = self.script.pop(0) if self.script else "ok"
        if isinstance(step, Error):
            error = {
                "type": "error",
                "error": {"type": "invalid_request_error", "message": step.message, "code": step.code},
            }
            return step.status, {"Content-Type": "application/json", "x-should-retry": "false"}, json.dumps(error)
        is_openai = "chat" in handler.path
        if not request.get("stream"):
            return 200, {"Content-Type": "application/json"}, json.dumps(self._whole(step, is_openai))
        handler.send_response(200)
        handler.send_header("Content-Type", "text/event-stream")
        handler.end_headers()
        for event in (self._openai if is_openai else self._anthropic)(step):
            name = "" if is_openai else f"event: {event['type']}\n"
            handler.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if isinstance(step, Dropped) and step.stall:
            self.released.wait(60)
        return None

    def _call(self, step, is_openai):
        name = f"call_{len(self.requests)}"
        if is_openai:
            return {
                "index": 0,
                "id": name,
                "type": "function",
                "function": {"name": step.name, "arguments": json.dumps(step.arguments)},
            }
        return {"type": "tool_use", "id": name, "name": step.name, "input": step.arguments}

    def _chunk(self, **fields):
        return {
            "id": f"r{len(self.requests)}",
            "object": "chat.completion.chunk",
            "created": 1,
            "model": "scripted",
            **fields,
        }

    def _message(self, **fields):
        cached = self.input_tokens // 10
        usage = {"input_tokens": self.input_tokens - cached, "cache_read_input_tokens": cached, "output_tokens": 7}
        return {
            "id": f"r{len(self.requests)}",
            "type": "message",
            "role": "assistant",
            "model": "scripted",
            "usage": usage,
            **fields,
        }

    def _usage(self):
        return {"prompt_tokens": self.input_tokens, "completion_tokens": 7, "total_tokens": self.input_tokens + 7}

    def _whole(self, step, is_openai):
        call = self._call(step, is_openai) if isinstance(step, Call) else None
        if not is_openai:
            return self._message(
                content=[call or {"type": "text", "text": step}], stop_reason="tool_use" if call else "end_turn"
            )
        message = {"role": "assistant", **({"tool_calls": [call]} if call else {"content": step})}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if call else "stop"}
        return self._chunk(object="chat.completion", choices=[choice], usage=self._usage())

    def _openai(self, step):
        is_call = isinstance(step, Call)
        deltas = (
            [{"tool_calls": [self._call(step, True)]}] if is_call else [{"content": piece} for piece in _pieces(step)]
        )
        for delta in deltas:
            yield self._chunk(choices=[{"index": 0, "delta": {"role": "assistant", **delta}}])
        if not isinstance(step, Dropped):
            yield self._chunk(choices=[{"index": 0, "delta": {}, "finish_reason": "tool_calls" if is_call else "stop"}])
            yield self._chunk(choices=[], usage=self._usage())

    def _anthropic(self, step):
        is_call = isinstance(step, Call)
        block = self._call(step, False) | {"input": {}} if is_call else {"type": "text", "text": ""}
        yield {"type": "message_start", "message": self._message(content=[])}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        for piece in [json.dumps(step.arguments)] if is_call else _pieces(step):
            delta = (
                {"type": "input_json_delta", "partial_json": piece}
                if is_call
                else {"type": "text_delta", "text": piece}
            )
            yield {"type": "content_block_delta", "index": 0, "delta": delta}
        if not isinstance(step, Dropped):
            yield {"type": "content_block_stop", "index": 0}
            yield {
                "type": "message_delta",
                "delta": {"stop_reason": "tool_use" if is_call else "end_turn"},
                "usage": {"output_tokens": 7},
            }
            yield {"type": "message_stop"}


def _pieces(step):
    text = step.text if isinstance(step, Dropped) else step
    return [text[start : start + 5] for start in range(0, len(text), 5)]
