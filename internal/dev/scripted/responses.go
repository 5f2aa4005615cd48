package scripted

import (
	"cmp"
	"fmt"
	"iter"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"
)

// responsesFormat is OpenAI's Responses API, with the history sent whole each time.
type responsesFormat struct{ chatFormat }

type responsesRequest struct {
	Model        string          `json:"model"`
	Stream       bool            `json:"stream"`
	Instructions string          `json:"instructions"`
	Input        []responsesItem `json:"input"`
	Tools        []struct {
		Type string `json:"type"`
		Name string `json:"name"`
	} `json:"tools"`
}

type responsesItem struct {
	Type      string      `json:"type"`
	Role      string      `json:"role"`
	Content   chatContent `json:"content"`
	CallID    string      `json:"call_id"`
	Name      string      `json:"name"`
	Namespace string      `json:"namespace"`
	Arguments string      `json:"arguments"`
	Input     string      `json:"input"`
	Output    chatContent `json:"output"`
	Summary   chatContent `json:"summary"`
}

func (responsesFormat) serves(path string) bool { return strings.HasSuffix(path, "/responses") }

func (responsesFormat) parse(request *Request) error {
	var body responsesRequest
	if err := json.Unmarshal(request.Body, &body); err != nil {
		return err
	}
	request.Model = body.Model
	request.Stream = body.Stream
	request.System = body.Instructions
	for _, tool := range body.Tools {
		request.Tools = append(request.Tools, cmp.Or(tool.Name, tool.Type))
	}
	for _, item := range body.Input {
		item.addTo(request)
	}
	return checkResponses(request)
}

func (item responsesItem) addTo(request *Request) {
	switch {
	case item.Type == "reasoning":
		request.Messages = append(request.Messages, Message{Role: "assistant", Reasoning: item.Summary.text})
	case item.Role == "assistant" && len(request.Messages) > 0 && request.Last().Reasoning != "":
		request.Messages[len(request.Messages)-1].Text += item.Content.text
	case item.Type == "function_call" || item.Type == "custom_tool_call":
		if len(request.Messages) == 0 || request.Last().Role != "assistant" {
			request.Messages = append(request.Messages, Message{Role: "assistant"})
		}
		last := &request.Messages[len(request.Messages)-1]
		arguments := cmp.Or(item.Arguments, item.Input)
		call := Call{ID: item.CallID, Name: item.Name, Namespace: item.Namespace, Arguments: arguments}
		last.Calls = append(last.Calls, call)
	case item.Type == "function_call_output" || item.Type == "custom_tool_call_output":
		request.addResult(item.CallID, item.Output.text)
	case item.Role == "system" || item.Role == "developer":
		request.System += item.Content.text
	case item.Role != "":
		request.Messages = append(request.Messages, Message{Role: item.Role, Text: item.Content.text})
	}
}

func (responsesFormat) begin(out *stream, request Request) encoder {
	e := &responsesEncoder{out: out, request: request}
	e.event("response.created", object{"response": e.response("in_progress")})
	return e
}

type responsesEncoder struct {
	out     *stream
	request Request
	done    []object
	// open is the type of the item that is streaming, and sent is its text so far.
	open string
	sent strings.Builder
}

func (e *responsesEncoder) reasoning(piece string) {
	e.extend("reasoning", piece)
	e.event("response.reasoning_summary_text.delta", e.at(object{"summary_index": 0, "delta": piece}))
}

func (e *responsesEncoder) text(piece string) {
	e.extend("message", piece)
	e.event("response.output_text.delta", e.at(object{"content_index": 0, "delta": piece}))
}

func (e *responsesEncoder) call(_ int, call Call, pieces iter.Seq[string]) {
	e.closeText()
	if offersAsCustom(e.request, call.Name) {
		e.customCall(call)
		return
	}
	item := object{"type": "function_call", "id": "fc_" + e.itemID(), "call_id": call.ID, "name": call.Name}
	item["arguments"] = ""
	if call.Namespace != "" {
		item["namespace"] = call.Namespace
	}
	e.event("response.output_item.added", e.at(object{"item": item}))
	for piece := range pieces {
		e.event("response.function_call_arguments.delta", e.at(object{"delta": piece, "item_id": item["id"]}))
	}
	item["arguments"] = call.Arguments
	e.complete(item)
}

func offersAsCustom(request Request, name string) bool {
	return gjson.GetBytes(request.Body, fmt.Sprintf(`tools.#(name==%q).type`, name)).Str == "custom"
}

// customCall sends the argument "input" as bare text, or else all of the arguments.
func (e *responsesEncoder) customCall(call Call) {
	input := call.Arguments
	if gjson.Valid(input) {
		input = cmp.Or(gjson.Get(input, "input").Str, input)
	}
	item := object{"type": "custom_tool_call", "id": "ctc_" + e.itemID(), "call_id": call.ID, "name": call.Name}
	item["input"] = ""
	e.event("response.output_item.added", e.at(object{"item": item}))
	e.event("response.custom_tool_call_input.delta", e.at(object{"delta": input, "item_id": item["id"]}))
	item["input"] = input
	e.complete(item)
}

func (e *responsesEncoder) finish(reply Reply) {
	e.closeText()
	response := e.response("completed")
	if reply.Truncated {
		response["status"] = "incomplete"
		response["incomplete_details"] = object{"reason": "max_output_tokens"}
	}
	response["usage"] = object{
		"input_tokens": reply.Usage.Input, "output_tokens": reply.Usage.Output,
		"total_tokens":         reply.Usage.Input + reply.Usage.Output,
		"input_tokens_details": object{"cached_tokens": reply.Usage.Cached},
	}
	e.event(fmt.Sprint("response.", response["status"]), object{"response": response})
	if !e.request.Stream {
		writeJSON(e.out.w, http.StatusOK, response)
	}
}

// extend adds a piece to the open item of this type, which it opens if need be.
func (e *responsesEncoder) extend(kind, piece string) {
	if e.open != kind {
		e.closeText()
		e.open = kind
		e.event("response.output_item.added", e.at(object{"item": e.textItem()}))
	}
	e.sent.WriteString(piece)
}

func (e *responsesEncoder) closeText() {
	if e.open != "" {
		e.complete(e.textItem())
		e.open = ""
		e.sent.Reset()
	}
}

func (e *responsesEncoder) textItem() object {
	if e.open == "reasoning" {
		return object{
			"type": e.open, "id": e.itemID(), "encrypted_content": sign(e.sent.String()),
			"summary": []object{{"type": "summary_text", "text": e.sent.String()}},
		}
	}
	content := []object{{"type": "output_text", "text": e.sent.String()}}
	return object{"type": e.open, "id": e.itemID(), "role": "assistant", "content": content}
}

func (e *responsesEncoder) complete(item object) {
	e.event("response.output_item.done", e.at(object{"item": item}))
	e.done = append(e.done, item)
}

func (e *responsesEncoder) itemID() string {
	return fmt.Sprintf("item_%d_%d", e.request.Index, len(e.done))
}

// at marks an event as being about the current item.
func (e *responsesEncoder) at(event object) object {
	event["output_index"] = len(e.done)
	if event["item_id"] == nil {
		event["item_id"] = e.itemID()
	}
	return event
}

func (e *responsesEncoder) response(status string) object {
	return object{
		"id": fmt.Sprint("resp_", e.request.Index), "object": "response", "status": status,
		"created_at": e.request.Received.Unix(), "model": e.request.Model, "output": append([]object{}, e.done...),
	}
}

func (e *responsesEncoder) event(name string, event object) {
	if e.request.Stream {
		event["type"] = name
		e.out.event(name, event)
	}
}
