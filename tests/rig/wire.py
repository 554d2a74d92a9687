"""One model answer in each provider's format: a JSON document, or a list of stream events."""

import json
from dataclasses import dataclass

from tests.rig.steps import Call

OUTPUT_TOKENS = 8


@dataclass(frozen=True)
class Answer:
    serial: int
    text: str
    call: Call | None
    input_tokens: int


def anthropic(answer, request):
    blocks = [{"type": "text", "text": answer.text}] if answer.text else []
    if call := answer.call:
        blocks.append({"type": "tool_use", "id": f"toolu_{answer.serial}", "name": call.name, "input": call.input})
    ending = {"stop_reason": "tool_use" if call else "end_turn", "stop_sequence": None}
    usage = {"input_tokens": answer.input_tokens, "output_tokens": OUTPUT_TOKENS}
    head = {"type": "message", "id": f"msg_{answer.serial}", "role": "assistant", "usage": usage}
    head["model"] = request.body["model"]
    if not request.body.get("stream"):
        return head | ending | {"content": blocks}
    return [
        {"type": "message_start", "message": head | {"content": [], "stop_reason": None}},
        *(event for index, block in enumerate(blocks) for event in _anthropic_block(index, block)),
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def _anthropic_block(index, block):
    if block["type"] == "text":
        opening, delta = block | {"text": ""}, block | {"type": "text_delta"}
    else:
        opening = block | {"input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    return [
        {"type": "content_block_start", "index": index, "content_block": opening},
        {"type": "content_block_delta", "index": index, "delta": delta},
        {"type": "content_block_stop", "index": index},
    ]


def openai_responses(answer, request):
    items = []
    if answer.text:
        content = [{"type": "output_text", "text": answer.text}]
        items.append({"type": "message", "id": f"msg_{answer.serial}", "role": "assistant", "content": content})
    if call := answer.call:
        item = {"call_id": f"call_{answer.serial}", "name": call.name}
        if call.namespace:
            item["namespace"] = call.namespace
        if isinstance(call.input, str):
            items.append(item | {"type": "custom_tool_call", "input": call.input})
        else:
            items.append(item | {"type": "function_call", "arguments": json.dumps(call.input)})
    response = {"id": f"resp_{answer.serial}"}
    usage = _usage(answer, "input_tokens", "output_tokens", "total_tokens")
    return [
        {"type": "response.created", "response": response},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": response | {"usage": usage}},
    ]


def openai_chat(answer, request):
    message = {"role": "assistant", "content": answer.text or None}
    if call := answer.call:
        function = {"name": call.name, "arguments": json.dumps(call.input)}
        message["tool_calls"] = [{"type": "function", "id": f"call_{answer.serial}", "index": 0, "function": function}]
    ending = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
    head = {"id": f"chat-{answer.serial}", "model": request.body["model"], "created": 1}
    usage = {"usage": _usage(answer, "prompt_tokens", "completion_tokens", "total_tokens")}
    if not request.body.get("stream"):
        return head | usage | {"object": "chat.completion", "choices": [ending | {"message": message}]}
    head["object"] = "chat.completion.chunk"
    return [
        head | {"choices": [{"index": 0, "finish_reason": None, "delta": message}]},
        head | usage | {"choices": [ending | {"delta": {}}]},
        "[DONE]",
    ]


def gemini(answer, request):
    parts = [{"text": answer.text}] if answer.text else []
    if call := answer.call:
        parts.append({"functionCall": {"name": call.name, "args": call.input}})
    if request.body.get("generationConfig", {}).get("responseMimeType") == "application/json":
        # The host asks whose turn it is.
        parts = [{"text": json.dumps({"reasoning": "scripted", "next_speaker": "user"})}]
    document = {
        "candidates": [{"index": 0, "finishReason": "STOP", "content": {"role": "model", "parts": parts}}],
        "usageMetadata": _usage(answer, "promptTokenCount", "candidatesTokenCount", "totalTokenCount"),
    }
    return [document] if "stream" in request.path else document


def _usage(answer, read, written, total):
    return {read: answer.input_tokens, written: OUTPUT_TOKENS, total: answer.input_tokens + OUTPUT_TOKENS}


FORMAT_BY_PATH_END = {
    "/messages": anthropic,
    "/responses": openai_responses,
    "/chat/completions": openai_chat,
    ":generateContent": gemini,
    ":streamGenerateContent": gemini,
}


def event_stream(events):
    return "".join(_frame(event) for event in events)


def _frame(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
