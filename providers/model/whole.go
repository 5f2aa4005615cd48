package model

import (
	"bytes"
	"fmt"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// events is the text of a stream of server-sent events.
type events struct{ bytes.Buffer }

// add appends an event. Its arguments are JSON, which may be spread over lines.
func (e *events) add(format string, arguments ...any) {
	fmt.Fprintf(e, "data: %s\n\n", gjson.Get(fmt.Sprintf(format, arguments...), "@ugly").Raw)
}

// asStream returns the events that stand for a whole reply, which some gateways send though they were
// asked for a stream. It returns nil for JSON that is no API's reply.
func asStream(text string) *events {
	body := gjson.Parse(text)
	out := new(events)
	switch {
	case body.Get("choices.0.message").IsObject():
		out.completion(body)
	case body.Get("output").IsArray():
		out.response(body)
	case body.Get("content").IsArray():
		out.message(body)
	default:
		return nil
	}
	return out
}

// completion is for Chat Completions, where a message has the shape of a delta.
func (e *events) completion(body gjson.Result) {
	message := body.Get("choices.0.message")
	delta := message.Raw
	for i := range message.Get("tool_calls").Array() {
		delta, _ = sjson.Set(delta, fmt.Sprintf("tool_calls.%d.index", i), i) // only a bad path fails
	}
	e.add(`{"choices":[{"delta":%s,"finish_reason":%s}],"usage":%s}`,
		delta, field(body, "choices.0.finish_reason"), field(body, "usage"))
	e.WriteString("data: [DONE]\n\n")
}

// response is for Responses.
func (e *events) response(body gjson.Result) {
	for _, item := range body.Get("output").Array() {
		for _, part := range item.Get("summary").Array() {
			e.add(`{"type":"response.reasoning_summary_part.added"}`)
			e.add(`{"type":"response.reasoning_summary_text.delta","delta":%s}`, field(part, "text"))
		}
		for _, part := range item.Get("content").Array() {
			e.add(`{"type":"response.content_part.added","part":%s}`, part.Raw)
			e.add(`{"type":%q,"delta":%s}`, "response."+part.Get("type").Str+".delta", field(part, "[text,refusal].0"))
		}
		e.add(`{"type":"response.output_item.done","item":%s}`, item.Raw)
	}
	e.add(`{"type":"response.completed","response":%s}`, body.Raw)
}

// message is for Anthropic's Messages, where a block's start may hold all of it but a call's input.
func (e *events) message(body gjson.Result) {
	for _, block := range body.Get("content").Array() {
		e.add(`{"type":"content_block_start","content_block":%s}`, block.Raw)
		input, _ := sjson.Set("", "partial_json", block.Get("input|@ugly").Raw) // only a bad path fails
		e.add(`{"type":"content_block_delta","delta":%s}`, input)
	}
	e.add(`{"type":"message_delta","delta":{"stop_reason":%s},"usage":%s}`,
		field(body, "stop_reason"), field(body, "usage"))
	e.add(`{"type":"message_stop"}`)
}

// field returns the JSON at a path, which is null where there is none.
func field(object gjson.Result, path string) string {
	if value := object.Get(path); value.Exists() {
		return value.Raw
	}
	return "null"
}
