package openai

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentls/providers/model"
	"agentls/session/history"
)

// responsesParameters are all of a request to the Responses API but its input.
type responsesParameters struct {
	Model           string   `json:"model"`
	Instructions    string   `json:"instructions,omitzero"`
	Stream          bool     `json:"stream"`
	Store           bool     `json:"store"`
	Include         []string `json:"include,omitzero"`
	MaxOutputTokens int64    `json:"max_output_tokens,omitzero"`
	Reasoning       struct {
		Effort  string `json:"effort,omitzero"`
		Summary string `json:"summary,omitzero"`
	} `json:"reasoning,omitzero"`
	Tools []responsesTool `json:"tools,omitzero"`
}

type responsesTool struct {
	Type string `json:"type"`
	function
	// Strict is on by default, and would make every parameter required.
	Strict bool `json:"strict"`
}

// item is a message, a call or a call's result.
type item struct {
	Type    string       `json:"type"`
	ID      string       `json:"id,omitzero"`
	Role    history.Role `json:"role,omitzero"`
	Content any          `json:"content,omitzero"`
	CallID  string       `json:"call_id,omitzero"`
	function
	Output any `json:"output,omitzero"`
}

type inputPart struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitzero"`
	ImageURL string `json:"image_url,omitzero"`
	Detail   string `json:"detail,omitzero"`
}

// encode returns the parts of a request's body.
func (r *Responses) encode(request model.Request) ([][]byte, error) {
	head, err := model.Marshal(r.parameters(request))
	if err != nil {
		return nil, err
	}
	input, err := r.history.Update(request.Messages, func(text []byte, i int) ([]byte, error) {
		return model.AppendJSON(text, r.translate(request.Messages, i)...)
	})
	return [][]byte{head[:len(head)-1], []byte(`,"input":[`), input[min(1, len(input)):], []byte("]}")}, err
}

func (r *Responses) parameters(request model.Request) responsesParameters {
	p := responsesParameters{Model: r.target.ID, Instructions: request.System, Stream: true, MaxOutputTokens: r.target.MaxOutput}
	if reasons(r.target.ID) {
		p.Include, p.Reasoning.Effort = []string{"reasoning.encrypted_content"}, r.target.Effort
		if !r.noSummaries {
			p.Reasoning.Summary = "auto"
		}
	}
	for _, t := range request.Tools {
		p.Tools = append(p.Tools, responsesTool{Type: "function", function: offer(t)})
	}
	return p
}

// reasons tells whether a model takes the parameters of reasoning. Only old ones refuse them.
func reasons(id string) bool {
	return !slices.ContainsFunc([]string{"gpt-3", "gpt-4", "-chat"}, func(mark string) bool { return strings.Contains(id, mark) })
}

// translate returns the items that stand for history[i].
func (r *Responses) translate(past []history.Message, i int) (items []any) {
	m := past[i]
	callID := func(id string) string { return model.CallID(past, i, id, len(id) <= 64) }
	switch m.Role {
	case history.RoleUser:
		return []any{item{Type: "message", Role: m.Role, Content: inputContent(m)}}
	case history.RoleTool:
		return []any{item{Type: "function_call_output", CallID: callID(m.CallID), Output: inputContent(m)}}
	}
	calls := m.Calls
	addCall := func(itemID string) {
		called := function{Name: calls[0].Name, Arguments: calls[0].Arguments}
		items, calls = append(items, item{Type: "function_call", ID: itemID, CallID: callID(calls[0].ID), function: called}), calls[1:]
	}
	for _, kept := range model.Recall[keptItems](m, r.target.Provider).Items {
		if gjson.GetBytes(kept, "type").Str != "function_call" {
			items = append(items, kept)
		} else if len(calls) > 0 {
			addCall(gjson.GetBytes(kept, "id").Str)
		}
	}
	if items == nil && m.Text != "" {
		items = append(items, item{Type: "message", Role: m.Role, Content: m.Text})
	}
	for len(calls) > 0 {
		addCall("")
	}
	return items
}

// inputContent returns a string, or a list of parts where there are images.
func inputContent(m history.Message) any {
	if len(m.Images) == 0 {
		return m.Text
	}
	var parts []inputPart
	if m.Text != "" {
		parts = append(parts, inputPart{Type: "input_text", Text: m.Text})
	}
	for _, image := range m.Images {
		parts = append(parts, inputPart{Type: "input_image", ImageURL: dataURL(image), Detail: "auto"})
	}
	return parts
}
