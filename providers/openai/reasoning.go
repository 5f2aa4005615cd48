package openai

import (
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// thoughts are the fields in which servers send reasoning. Each goes back as it came.
type thoughts struct {
	Content string   `json:"reasoning_content,omitzero"`
	Plain   string   `json:"reasoning,omitzero"`
	Details []detail `json:"reasoning_details,omitzero"`
}

// detail is one of OpenRouter's blocks of reasoning.
type detail map[string]any

// reasoning is the data of a history.Reasoning.
type reasoning struct {
	thoughts
	// Signatures are Gemini's, by the id of the call that each came with.
	Signatures map[string]jsontext.Value `json:"signatures,omitzero"`
}

// addDetail joins the pieces of a block, whose signature is valid only for the whole.
func addDetail(details []detail, piece gjson.Result) []detail {
	fields, ok := piece.Value().(map[string]any)
	if !ok {
		return details
	}
	kind, last := piece.Get("type").String(), len(details)-1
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
