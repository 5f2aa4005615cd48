package scripted

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/tidwall/gjson"
)

// Ollama makes a server Ollama, with one model. As the real one does, it drops the oldest
// messages in silence if a request outgrows the window, unless it is told not to.
type Ollama struct {
	// Default is the window of a request that names none, and Trained the most that the model has.
	Default, Trained int64
	Capabilities     []string

	loaded atomic.Int64
}

// serve answers the requests that are not for the script, and reports whether r was one.
func (o *Ollama) serve(w http.ResponseWriter, r *http.Request) bool {
	switch r.URL.Path {
	case "/":
		_, _ = io.WriteString(w, "Ollama is running")
	case "/api/show":
		info := object{"general.architecture": "llama", "llama.context_length": o.Trained}
		writeJSON(w, http.StatusOK, object{"model_info": info, "capabilities": o.Capabilities})
	case "/api/ps":
		models := []object{}
		if window := o.loaded.Load(); window > 0 {
			models = append(models, object{"name": Model + ":latest", "context_length": window})
		}
		writeJSON(w, http.StatusOK, object{"models": models})
	default:
		return false
	}
	return true
}

// admit loads the model for a request in any format, and fits the request to the window.
func (o *Ollama) admit(request *Request) error {
	body := gjson.ParseBytes(request.Body)
	think := body.Get("[think,reasoning_effort].0").String()
	if !slices.Contains([]string{"", "false", "none"}, think) && !slices.Contains(o.Capabilities, "thinking") {
		return fmt.Errorf("%q does not support thinking", request.Model)
	}
	window := min(cmp.Or(body.Get("options.num_ctx").Int(), o.Default), o.Trained)
	o.loaded.Store(window)
	excess := len(request.Body) - 4*int(window)
	if excess > 0 && body.Get("truncate").Type == gjson.False {
		return wording("the input length exceeds the context length")
	}
	for ; excess > 0 && len(request.Messages) > 1; request.Messages = request.Messages[1:] {
		excess -= len(request.Messages[0].Text)
	}
	return nil
}

// ollamaFormat is Ollama's own chat API, streamed.
type ollamaFormat struct{}

func (ollamaFormat) serves(path string) bool { return path == "/api/chat" }

// loads reports whether a request only asks for the model to be loaded.
func (f ollamaFormat) loads(request Request) bool {
	return f.serves(request.Path) && len(request.Messages) == 0
}

func (ollamaFormat) parse(request *Request) error {
	body := gjson.ParseBytes(request.Body)
	request.Model, request.Stream = body.Get("model").Str, true
	for _, name := range body.Get("tools.#.function.name").Array() {
		request.Tools = append(request.Tools, name.Str)
	}
	for _, m := range body.Get("messages").Array() {
		message := Message{
			Role: m.Get("role").Str, Text: m.Get("content").Str, Reasoning: m.Get("thinking").Str,
			Images: int(m.Get("images.#").Int()), CallID: m.Get("tool_call_id").Str,
		}
		for _, call := range m.Get("tool_calls").Array() {
			arguments := call.Get("function.arguments")
			if !arguments.IsObject() {
				return wording("json: cannot unmarshal string into Go struct field ChatRequest.messages.tool_calls")
			}
			made := Call{ID: call.Get("id").Str, Name: call.Get("function.name").Str, Arguments: arguments.Raw}
			message.Calls = append(message.Calls, made)
		}
		if message.Role == "tool" {
			request.addResult(message.CallID, message.Text)
		} else {
			request.add(message)
		}
	}
	return nil
}

func (ollamaFormat) fault(_ int, message string) any { return object{"error": message} }

func (ollamaFormat) begin(out *stream, _ Request) encoder { return ollamaEncoder{out} }

type ollamaEncoder struct{ out *stream }

func (e ollamaEncoder) reasoning(piece string) { e.line(object{"message": object{"thinking": piece}}) }

func (e ollamaEncoder) text(piece string) { e.line(object{"message": object{"content": piece}}) }

func (e ollamaEncoder) call(_ int, call Call, _ iter.Seq[string]) {
	function := object{"name": call.Name, "arguments": json.RawMessage(call.Arguments)}
	e.line(object{"message": object{"tool_calls": []object{{"id": call.ID, "function": function}}}})
}

func (e ollamaEncoder) finish(reply Reply) {
	reason := "stop"
	if reply.Truncated {
		reason = "length"
	}
	e.line(object{
		"done": true, "done_reason": reason, "prompt_eval_count": reply.Usage.Input, "eval_count": reply.Usage.Output,
	})
}

func (e ollamaEncoder) line(value object) {
	e.out.w.Header().Set("Content-Type", "application/x-ndjson")
	_ = json.NewEncoder(e.out.w).Encode(value) // a client that left cancels ctx
	_ = http.NewResponseController(e.out.w).Flush()
}
