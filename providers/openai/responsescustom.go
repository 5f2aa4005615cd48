package openai

import (
	"encoding/json"
	"slices"

	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"agentls/providers/model"
	"agentls/session/history"
)

// A tool with a grammar is a custom tool here, which is how OpenAI's Codex offers apply_patch. The history has its
// calls as those of a function, so that any other model or API can go on with it.

// chooseCustom settles which tools are custom ones, in the history too.
func (r *Responses) chooseCustom(tools []model.Tool) {
	var custom []string
	for _, tool := range tools {
		if tool.Grammar != "" && !r.target.Quirks.Has(model.NoGrammars) {
			custom = append(custom, tool.Name)
		}
	}
	if !slices.Equal(custom, r.custom) {
		r.custom, r.history = custom, model.Encoded{}
	}
}

func (r *Responses) isCustom(name string) bool { return slices.Contains(r.custom, name) }

func customTool(tool model.Tool) json.Marshaler {
	offered := responses.ToolParamOfCustom(tool.Name)
	offered.OfCustom.Description = optional(tool.Description + " The input is bare text, not JSON.")
	offered.OfCustom.Format = shared.CustomToolInputFormatParamOfGrammar(tool.Grammar, "lark")
	return offered
}

func customArguments(input string) string {
	arguments, _ := sjson.Set("{}", "input", input) // Only a bad path fails.
	return arguments
}

func customResultItem(m history.Message, callID string) inputItem {
	return responses.ResponseInputItemParamOfCustomToolCallOutput(callID, m.Text)
}

// calledBy returns the name of the tool whose result past[i] is.
func calledBy(past []history.Message, i int) string {
	id := past[i].CallID
	for i > 0 && past[i].Role == history.RoleTool {
		i--
	}
	for _, call := range past[i].Calls {
		if call.ID == id {
			return call.Name
		}
	}
	return ""
}

func isCall(item json.RawMessage) bool {
	kind := gjson.GetBytes(item, "type").Str
	return kind == "function_call" || kind == "custom_tool_call"
}

// recall returns the items of a reply, unless one of its calls now goes back as the other type. The API would refuse
// that call's id, and the reasoning that led to it without that id.
func (r *Responses) recall(m history.Message) []json.RawMessage {
	items, calls := model.Recall[keptItems](m, r.target.Provider).Items, m.Calls
	for _, item := range items {
		if !isCall(item) || len(calls) == 0 {
			continue
		}
		if wasCustom := gjson.GetBytes(item, "type").Str == "custom_tool_call"; wasCustom != r.isCustom(calls[0].Name) {
			return nil
		}
		calls = calls[1:]
	}
	return items
}
