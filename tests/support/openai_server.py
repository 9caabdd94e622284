"""A loopback server that speaks OpenAI's chat and Responses protocols, plain and streamed.

It first calls all the tools that it is offered, at once, and gives each the prompt's last word. Then it
repeats all that it was told, so that a test can see this run's dates and ids come back.
"""

import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CHAT_USAGE = {"prompt_tokens": 9, "completion_tokens": 9, "total_tokens": 18}
USAGE = {
    "input_tokens": 9,
    "output_tokens": 9,
    "total_tokens": 18,
    "input_tokens_details": {"cached_tokens": 0},
    "output_tokens_details": {"reasoning_tokens": 0},
}


def new_id(prefix):
    return prefix + secrets.token_hex(12)


def text_of(item):
    content = item.get("content") or item.get("output") or ""
    return content if isinstance(content, str) else " ".join(part.get("text", "") for part in content)


def decide(request):
    """Return the calls to make, as (name, arguments), or else the text of the answer."""
    items = request.get("messages") or request["input"]
    tools = [tool.get("function", tool) for tool in request.get("tools") or ()]
    if tools and items[-1].get("role") == "user":
        word = text_of(items[-1]).split()[-1]
        names = [(tool["name"], tool["parameters"].get("properties", ())) for tool in tools]
        return [(name, json.dumps(dict.fromkeys(parameters, word))) for name, parameters in names], None
    told = [
        request.get("instructions"),
        *(text_of(each) for each in items if each.get("role") != "assistant"),
    ]
    return [], "You said: " + " | ".join(filter(None, told))


def pieces(text):
    """Cut a text as a model's tokens would: through the middle of dates and ids."""
    return [text[at : at + 7] for at in range(0, len(text or ""), 7)]


def chat(request):
    calls, text = decide(request)
    head = {"id": new_id("chatcmpl-"), "created": int(time.time()), "model": request["model"]}
    reason = "tool_calls" if calls else "stop"
    calls = [
        {"id": new_id("call_"), "type": "function", "function": {"name": name, "arguments": arguments}}
        for name, arguments in calls
    ]
    if not request.get("stream"):
        message = {"role": "assistant", "content": text, "tool_calls": calls or None}
        choices = [{"index": 0, "message": message, "finish_reason": reason}]
        return {**head, "object": "chat.completion", "choices": choices, "usage": CHAT_USAGE}
    deltas = [{"role": "assistant"}, *({"content": piece} for piece in pieces(text))]
    for index, call in enumerate(calls):
        parts = [{**call, "function": {**call["function"], "arguments": ""}}]
        parts += ({"function": {"arguments": piece}} for piece in pieces(call["function"]["arguments"]))
        deltas += ({"tool_calls": [{"index": index, **part}]} for part in parts)
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
    choices.append({"index": 0, "delta": {}, "finish_reason": reason})
    chunks = ({**head, "object": "chat.completion.chunk", "choices": [choice]} for choice in choices)
    return [*(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks), "data: [DONE]\n\n"]


def responses(request):
    calls, text = decide(request)
    part = {"type": "output_text", "text": text, "annotations": []}
    output = [
        {
            "type": "function_call",
            "id": new_id("fc_"),
            "call_id": new_id("call_"),
            "name": name,
            "arguments": given,
        }
        for name, given in calls
    ] or [{"type": "message", "id": new_id("msg_"), "role": "assistant", "content": [part]}]
    output = [{**item, "status": "completed"} for item in output]
    whole = {"id": new_id("resp_"), "object": "response", "created_at": int(time.time()), "usage": USAGE}
    whole |= {"model": request["model"], "status": "completed", "output": output, "tools": []}
    whole |= {"tool_choice": "auto", "parallel_tool_calls": True}
    if not request.get("stream"):
        return whole
    events = [("created", {"response": {**whole, "status": "in_progress", "output": [], "usage": None}})]
    for index, item in enumerate(output):
        at = {"output_index": index, "item_id": item["id"], "content_index": 0}
        empty = {"arguments": ""} if calls else {"content": []}
        events.append(("output_item.added", {**at, "item": {**item, **empty}}))
        name, streamed = ("function_call_arguments", item["arguments"]) if calls else ("output_text", text)
        events += ((f"{name}.delta", {**at, "delta": piece, "logprobs": []}) for piece in pieces(streamed))
        events.append(("output_item.done", {**at, "item": item}))
    events.append(("completed", {"response": whole}))
    sent = (
        {"type": f"response.{name}", "sequence_number": at, **data} for at, (name, data) in enumerate(events)
    )
    return [f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in sent]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        answer = (responses if self.path.endswith("/responses") else chat)(request)
        is_stream = isinstance(answer, list)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.end_headers()
        for piece in answer if is_stream else [json.dumps(answer)]:
            self.wfile.write(piece.encode())

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()
