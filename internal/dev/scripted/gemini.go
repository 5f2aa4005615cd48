package scripted

import (
	"cmp"
	"encoding/json"
	"iter"
	"net/http"
	"path"
	"strings"
)

// geminiFormat is Google's generateContent.
type geminiFormat struct{}

type geminiContent struct {
	Role  string
	Parts []struct {
		Text                           string
		InlineData                     *struct{}
		FunctionCall, FunctionResponse *struct {
			ID, Name       string
			Args, Response json.RawMessage
		}
	}
}

func (geminiFormat) serves(path string) bool {
	return strings.HasSuffix(path, ":streamGenerateContent") || strings.HasSuffix(path, ":generateContent")
}

func (geminiFormat) parse(request *Request) error {
	var body struct {
		SystemInstruction geminiContent
		Contents          []geminiContent
		Tools             []struct{ FunctionDeclarations []struct{ Name string } }
	}
	if err := json.Unmarshal(request.Body, &body); err != nil {
		return err
	}
	model, method, _ := strings.Cut(path.Base(request.Path), ":")
	request.Model = model
	request.Stream = method == "streamGenerateContent"
	for _, part := range body.SystemInstruction.Parts {
		request.System += part.Text
	}
	for _, group := range body.Tools {
		for _, tool := range group.FunctionDeclarations {
			request.Tools = append(request.Tools, tool.Name)
		}
	}
	for _, content := range body.Contents {
		content.addTo(request)
	}
	return nil
}

// addTo pairs calls and results by name, since their ids are optional.
func (c geminiContent) addTo(request *Request) {
	message := Message{Role: strings.Replace(cmp.Or(c.Role, "user"), "model", "assistant", 1)}
	for _, part := range c.Parts {
		message.Text += part.Text
		switch {
		case part.InlineData != nil:
			message.Images++
		case part.FunctionCall != nil:
			call := part.FunctionCall
			message.Calls = append(message.Calls, Call{ID: call.Name, Name: call.Name, Arguments: string(call.Args)})
		case part.FunctionResponse != nil:
			request.addResult(part.FunctionResponse.Name, string(part.FunctionResponse.Response))
		}
	}
	request.add(message)
}

func (geminiFormat) fault(status int, message string) any {
	return object{"error": object{"code": status, "message": message}}
}

func (geminiFormat) begin(out *stream, request Request) encoder {
	return &geminiEncoder{out: out, streamed: request.Stream}
}

type geminiEncoder struct {
	out      *stream
	streamed bool
	held     []object // The parts that go with the ending.
}

func (e *geminiEncoder) reasoning(piece string) { e.part(object{"text": piece, "thought": true}) }

func (e *geminiEncoder) text(piece string) { e.part(object{"text": piece}) }

func (e *geminiEncoder) part(part object) {
	if e.streamed {
		e.out.event("", object{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}}}})
	} else {
		e.held = append(e.held, part)
	}
}

func (e *geminiEncoder) call(_ int, call Call, _ iter.Seq[string]) {
	function := object{"id": call.ID, "name": call.Name, "args": json.RawMessage(call.Arguments)}
	e.held = append(e.held, object{"functionCall": function})
}

func (e *geminiEncoder) finish(reply Reply) {
	content := object{"role": "model", "parts": append([]object{}, e.held...)}
	candidate := object{"content": content, "finishReason": "STOP"}
	if reply.Truncated {
		candidate["finishReason"] = "MAX_TOKENS"
	}
	last := object{"candidates": []object{candidate}, "usageMetadata": object{
		"promptTokenCount": reply.Usage.Input, "cachedContentTokenCount": reply.Usage.Cached,
		"candidatesTokenCount": reply.Usage.Output, "totalTokenCount": reply.Usage.Input + reply.Usage.Output,
	}}
	if e.streamed {
		e.out.event("", last)
	} else {
		writeJSON(e.out.w, http.StatusOK, last)
	}
}
