package openai

import (
	"encoding/json"
	"maps"

	"github.com/openai/openai-go/v3/packages/param"
	"github.com/tidwall/gjson"
)

// keptReasoning is the data of a history.Reasoning from Chat Completions. OpenAI sends none there, so the SDK
// has no types for it. Other servers use these fields, and each goes back as it came.
type keptReasoning struct {
	Content string   `json:"reasoning_content,omitzero"`
	Plain   string   `json:"reasoning,omitzero"`
	Details []detail `json:"reasoning_details,omitzero"`
	// Tagged stood between <think> tags at the start of the text.
	Tagged string `json:"tagged,omitzero"`
	// Signatures are Gemini's, by the id of the call that each came with.
	Signatures map[string]json.RawMessage `json:"signatures,omitzero"`
}

// fields returns what goes back in the assistant's message.
func (k keptReasoning) fields() map[string]any {
	fields := map[string]any{"reasoning_content": k.Content, "reasoning": k.Plain, "reasoning_details": k.Details}
	maps.DeleteFunc(fields, func(_ string, value any) bool { return param.IsOmitted(value) })
	return fields
}

// detail is one of OpenRouter's blocks of reasoning.
type detail map[string]any

// addDetail joins the pieces of a block, whose signature is valid only for the whole.
func addDetail(details []detail, piece gjson.Result) []detail {
	fields, ok := piece.Value().(map[string]any)
	if !ok {
		return details
	}
	kind := piece.Get("type").String()
	last := len(details) - 1
	if last < 0 || kind == "reasoning.encrypted" || details[last]["type"] != kind || !sameIndex(details[last], fields) {
		return append(details, fields)
	}
	for name, value := range fields {
		before, _ := details[last][name].(string)
		if text, ok := value.(string); ok && (name == "text" || name == "summary") {
			value = before + text
		}
		if value != nil && value != "" {
			details[last][name] = value
		}
	}
	return details
}

func sameIndex(a, b detail) bool {
	i, _ := a["index"].(float64)
	j, _ := b["index"].(float64)
	return i == j
}
