package scripted

import (
	"cmp"
	"fmt"
	"iter"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// chatFormat is OpenAI's Chat Completions.
type chatFormat struct{}

type chatRequest struct {
	Model    string `json:"model"`
	Stream   bool   `json:"stream"`
	Messages []struct {
		Role      string      `json:"role"`
		Content   chatContent `json:"content"`
		Reasoning string      `json:"reasoning_content"`
		Calls     []chatCall  `json:"tool_calls"`
		CallID    string      `json:"tool_call_id"`
	} `json:"messages"`
	Tools []chatCall `json:"tools"`
}

type chatCall struct {
	ID       string `json:"id"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

// chatContent is a string or a list of parts.
type chatContent struct {
	text   string
	images int
}

func (c *chatContent) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() != '[' {
		return json.UnmarshalDecode(in, &c.text)
	}
	var parts []struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	err := json.UnmarshalDecode(in, &parts)
	for _, part := range parts {
		c.text += part.Text
		if part.Type == "image_url" {
			c.images++
		}
	}
	return err
}

func (chatFormat) serves(path string) bool { return strings.HasSuffix(path, "/chat/completions") }

func (chatFormat) parse(request *Request) error {
	var body chatRequest
	if err := json.Unmarshal(request.Body, &body); err != nil {
		return err
	}
	request.Model = body.Model
	request.Stream = body.Stream
	for _, tool := range body.Tools {
		request.Tools = append(request.Tools, tool.Function.Name)
	}
	for _, m := range body.Messages {
		if m.Role == "system" || m.Role == "developer" {
			request.System += m.Content.text
			continue
		}
		message := Message{
			Role: m.Role, Text: m.Content.text, Images: m.Content.images, Reasoning: m.Reasoning, CallID: m.CallID,
		}
		for _, call := range m.Calls {
			made := Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments}
			if made.ID == "" || made.Name == "" || !jsontext.Value(made.Arguments).IsValid() {
				return fmt.Errorf("a tool call needs an id, a name and JSON arguments: %+v", call)
			}
			message.Calls = append(message.Calls, made)
		}
		request.Messages = append(request.Messages, message)
	}
	return cmp.Or(checkSignatures(request), checkVendor(request))
}

func (chatFormat) fault(status int, message string) any {
	kind := "invalid_request_error"
	if status >= http.StatusInternalServerError {
		kind = "server_error"
	}
	return object{"error": object{"message": message, "type": kind, "param": nil, "code": nil}}
}

func (chatFormat) begin(out *stream, request Request) encoder {
	return &chatEncoder{out: out, request: request}
}

type chatEncoder struct {
	out     *stream
	request Request
	started bool
}

func (e *chatEncoder) reasoning(piece string) { e.delta(object{"reasoning_content": piece}) }

func (e *chatEncoder) text(piece string) { e.delta(object{"content": piece}) }

func (e *chatEncoder) call(index int, call Call, pieces iter.Seq[string]) {
	call.Arguments = ""
	start := chatCallObject(index, call)
	if index == 0 && signsCalls(e.request.Model) {
		start["extra_content"] = object{"google": object{"thought_signature": sign(call.ID)}}
	}
	e.delta(object{"tool_calls": []object{start}})
	for piece := range pieces {
		e.delta(object{"tool_calls": []object{{"index": index, "function": object{"arguments": piece}}}})
	}
}

func (e *chatEncoder) finish(reply Reply) {
	choice := object{"index": 0, "finish_reason": "stop"}
	switch {
	case reply.Truncated:
		choice["finish_reason"] = "length"
	case reply.Malformed:
		choice["finish_reason"] = "function_call_filter: MALFORMED_FUNCTION_CALL"
	case len(reply.Calls) > 0:
		choice["finish_reason"] = "tool_calls"
	}
	last := e.envelope(choice)
	last["usage"] = object{
		"prompt_tokens": reply.Usage.Input, "completion_tokens": reply.Usage.Output,
		"total_tokens":          reply.Usage.Input + reply.Usage.Output,
		"prompt_tokens_details": object{"cached_tokens": reply.Usage.Cached},
	}
	if e.request.Stream {
		choice["delta"] = object{}
		e.out.event("", last)
		e.out.write("data: [DONE]\n\n")
		return
	}
	var calls []object
	for i, call := range reply.Calls {
		calls = append(calls, chatCallObject(i, call))
	}
	last["object"] = "chat.completion"
	choice["message"] = object{"role": "assistant", "content": reply.Text, "tool_calls": calls}
	writeJSON(e.out.w, http.StatusOK, last)
}

func (e *chatEncoder) delta(delta object) {
	if !e.request.Stream {
		return
	}
	if !e.started {
		e.started = true
		delta["role"] = "assistant"
	}
	e.out.event("", e.envelope(object{"index": 0, "delta": delta, "finish_reason": nil}))
}

func (e *chatEncoder) envelope(choice object) object {
	return object{
		"id": fmt.Sprint("chatcmpl-", e.request.Index), "object": "chat.completion.chunk",
		"created": e.request.Received.Unix(), "model": e.request.Model, "choices": []object{choice},
	}
}

func chatCallObject(index int, call Call) object {
	function := object{"name": call.Name, "arguments": call.Arguments}
	return object{"index": index, "id": call.ID, "type": "function", "function": function}
}
