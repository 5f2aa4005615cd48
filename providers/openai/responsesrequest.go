package openai

import (
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"

	"agentls/providers/model"
	"agentls/session/history"
)

type inputItem = responses.ResponseInputItemUnionParam

// maxCallID is the length of the longest call id that the API takes.
const maxCallID = 64

// parameters returns all of a request but its input and tools.
func (r *Responses) parameters(request model.Request) responses.ResponseNewParams {
	p := responses.ResponseNewParams{
		Model:           r.target.ID,
		Instructions:    optional(request.System),
		MaxOutputTokens: optional(r.target.MaxOutput),
		Store:           sdk.Bool(false),
	}
	if reasons(r.target.Kind()) {
		p.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
		p.Reasoning.Effort = sdk.ReasoningEffort(r.target.Effort)
		if !r.target.Quirks.Has(model.NoSummaries) {
			p.Reasoning.Summary = sdk.ReasoningSummaryAuto
		}
	}
	return p
}

func (r *Responses) offer(tool model.Tool) json.Marshaler {
	if r.isCustom(tool.Name) {
		return customTool(tool)
	}
	// A strict tool would have every parameter required.
	offered := responses.ToolParamOfFunction(tool.Name, schema(tool), false)
	offered.OfFunction.Description = optional(tool.Description)
	return offered
}

// reasons reports whether a model takes the parameters of reasoning. Only old ones refuse them.
func reasons(id string) bool {
	old := []string{"gpt-3", "gpt-4", "-chat"}
	return !slices.ContainsFunc(old, func(mark string) bool { return strings.Contains(id, mark) })
}

// translate returns the items that stand for past[i].
func (r *Responses) translate(past []history.Message, i int) (items []inputItem) {
	m := past[i]
	callID := func(id string) string { return model.CallID(past, i, id, len(id) <= maxCallID) }
	switch m.Role {
	case history.RoleUser:
		return []inputItem{messageItem(m)}
	case history.RoleTool:
		if r.isCustom(calledBy(past, i)) {
			return []inputItem{customResultItem(m, callID(m.CallID))}
		}
		return []inputItem{resultItem(m, callID(m.CallID))}
	}
	calls := m.Calls
	addCall := func(itemID string) {
		items = append(items, r.callItem(calls[0], callID(calls[0].ID), itemID))
		calls = calls[1:]
	}
	for _, kept := range r.recall(m) {
		if !isCall(kept) {
			items = append(items, param.Override[inputItem](kept))
		} else if len(calls) > 0 {
			addCall(gjson.GetBytes(kept, "id").Str)
		}
	}
	if items == nil && m.Text != "" {
		items = append(items, messageItem(m))
	}
	for len(calls) > 0 {
		addCall("")
	}
	return items
}

func (r *Responses) callItem(call history.Call, callID, itemID string) inputItem {
	if r.isCustom(call.Name) {
		input := gjson.Get(call.Arguments, "input").Str
		item := responses.ResponseInputItemParamOfCustomToolCall(callID, input, call.Name)
		item.OfCustomToolCall.ID = optional(itemID)
		return item
	}
	item := responses.ResponseInputItemParamOfFunctionCall(call.Arguments, callID, call.Name)
	item.OfFunctionCall.ID = optional(itemID)
	return item
}

func messageItem(m history.Message) inputItem {
	message := responses.EasyInputMessageParam{Type: "message", Role: responses.EasyInputMessageRole(m.Role)}
	if len(m.Images) == 0 {
		message.Content.OfString = sdk.String(m.Text)
	} else {
		message.Content.OfInputItemContentList = inputParts(m)
	}
	return inputItem{OfMessage: &message}
}

func resultItem(m history.Message, callID string) inputItem {
	item := responses.ResponseInputItemParamOfFunctionCallOutput(m.Text)
	item.OfFunctionCallOutput.CallID = sdk.String(callID)
	if len(m.Images) > 0 {
		// The SDK has a second set of types for the parts of a result, with the same JSON.
		item.OfFunctionCallOutput.SetExtraFields(map[string]any{"output": inputParts(m)})
	}
	return item
}

func inputParts(m history.Message) (parts responses.ResponseInputMessageContentListParam) {
	if m.Text != "" {
		parts = append(parts, responses.ResponseInputContentParamOfInputText(m.Text))
	}
	for _, image := range m.Images {
		part := responses.ResponseInputContentParamOfInputImage(responses.ResponseInputImageDetailAuto)
		part.OfInputImage.ImageURL = sdk.String(dataURL(image))
		parts = append(parts, part)
	}
	return parts
}
