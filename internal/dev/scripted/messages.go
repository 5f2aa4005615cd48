package scripted

import (
	"fmt"
	"iter"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// messagesFormat is Anthropic's Messages API, streamed.
type messagesFormat struct{}

type messagesRequest struct {
	Model    string      `json:"model"`
	Stream   bool        `json:"stream"`
	System   chatContent `json:"system"`
	Messages []struct {
		Role    string         `json:"role"`
		Content jsontext.Value `json:"content"`
	} `json:"messages"`
	Tools []messagesBlock `json:"tools"`
}

type messagesBlock struct {
	Type     string         `json:"type"`
	Text     string         `json:"text"`
	Thinking string         `json:"thinking"`
	ID       string         `json:"id"`
	Name     string         `json:"name"`
	Input    jsontext.Value `json:"input"`
	CallID   string         `json:"tool_use_id"`
	Content  chatContent    `json:"content"`
}

func (messagesFormat) serves(path string) bool { return strings.HasSuffix(path, "/messages") }

func (messagesFormat) parse(request *Request) error {
	var body messagesRequest
	if err := json.Unmarshal(request.Body, &body); err != nil {
		return err
	}
	request.Model = body.Model
	request.Stream = body.Stream
	request.System = body.System.text
	for _, tool := range body.Tools {
		request.Tools = append(request.Tools, tool.Name)
	}
	for _, m := range body.Messages {
		blocks := []messagesBlock{{Type: "text"}}
		if json.Unmarshal(m.Content, &blocks[0].Text) != nil {
			if err := json.Unmarshal(m.Content, &blocks); err != nil {
				return err
			}
		}
		message := Message{Role: m.Role}
		for _, block := range blocks {
			message.Text += block.Text
			message.Reasoning += block.Thinking
			switch block.Type {
			case "image":
				message.Images++
			case "tool_use":
				call := Call{ID: block.ID, Name: block.Name, Arguments: string(block.Input)}
				message.Calls = append(message.Calls, call)
			case "tool_result":
				request.addResult(block.CallID, block.Content.text)
			}
		}
		request.add(message)
	}
	return checkMessages(request)
}

func (messagesFormat) fault(_ int, message string) any {
	return object{"type": "error", "error": object{"type": "invalid_request_error", "message": message}}
}

func (messagesFormat) begin(out *stream, request Request) encoder {
	prefixes := boundPrefixes(&request)
	e := &messagesEncoder{out: out, thought: prefixes[len(prefixes)-1]}
	e.event("message_start", object{"message": object{
		"id": fmt.Sprint("msg_", request.Index), "type": "message", "role": "assistant", "model": request.Model,
		"content": []object{}, "usage": object{"input_tokens": 0, "output_tokens": 0},
	}})
	return e
}

type messagesEncoder struct {
	out     *stream
	index   int
	open    string // The type of the block that is being sent.
	thought string // What the signature covers.
}

func (e *messagesEncoder) reasoning(piece string) {
	e.write("thinking", piece)
	e.thought += piece
}

func (e *messagesEncoder) text(piece string) { e.write("text", piece) }

func (e *messagesEncoder) write(kind, piece string) {
	if e.open != kind {
		e.start(kind, object{kind: ""})
	}
	e.delta(object{"type": kind + "_delta", kind: piece})
}

func (e *messagesEncoder) call(_ int, call Call, pieces iter.Seq[string]) {
	e.start("tool_use", object{"id": call.ID, "name": call.Name, "input": object{}})
	for piece := range pieces {
		e.delta(object{"type": "input_json_delta", "partial_json": piece})
	}
}

func (e *messagesEncoder) finish(reply Reply) {
	e.stop()
	reason := "end_turn"
	if reply.Truncated {
		reason = "max_tokens"
	} else if len(reply.Calls) > 0 {
		reason = "tool_use"
	}
	e.event("message_delta", object{"delta": object{"stop_reason": reason}, "usage": object{
		"input_tokens": reply.Usage.Input - reply.Usage.Cached, "cache_read_input_tokens": reply.Usage.Cached,
		"output_tokens": reply.Usage.Output,
	}})
	e.event("message_stop", object{})
}

func (e *messagesEncoder) start(kind string, block object) {
	e.stop()
	e.open = kind
	block["type"] = kind
	e.event("content_block_start", object{"index": e.index, "content_block": block})
}

func (e *messagesEncoder) delta(delta object) {
	e.event("content_block_delta", object{"index": e.index, "delta": delta})
}

func (e *messagesEncoder) stop() {
	if e.open == "thinking" {
		e.delta(object{"type": "signature_delta", "signature": sign(e.thought)})
	}
	if e.open != "" {
		e.event("content_block_stop", object{"index": e.index})
		e.open = ""
		e.index++
	}
}

func (e *messagesEncoder) event(name string, body object) {
	body["type"] = name
	e.out.event(name, body)
}
