package openai

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"

	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/sjson"

	"agentls/providers/model"
	"agentls/session/history"
	"agentls/session/state"
)

// Responses is a model behind the Responses API. Nothing is stored at the provider:
// each request carries the history, with the model's reasoning in encrypted form.
type Responses struct {
	target  model.Target
	history model.Encoded
	tools   encodedTools
	// custom names the tools whose input travels as bare text.
	custom []string
}

type outputItem = responses.ResponseOutputItemUnion

// NewResponses returns the model that target names.
func NewResponses(target model.Target) *Responses { return &Responses{target: target} }

// Reply implements model.Model.
func (r *Responses) Reply(ctx context.Context, request model.Request, show func(model.Delta)) (model.Reply, error) {
	r.chooseCustom(request.Tools)
	input, err := encodeHistory(&r.history, request.Messages, r.translate)
	if err != nil {
		return model.Reply{}, err
	}
	tools, err := r.tools.update(request.Tools, r.offer)
	if err != nil {
		return model.Reply{}, err
	}
	service := responses.NewResponseService(options(r.target.Endpoint)...)
	input = bytes.TrimPrefix(input, []byte(","))
	middleware := option.WithMiddleware(r.target.Middleware(tools, model.List{Field: "input", Parts: [][]byte{input}}))
	stream := service.NewStreaming(ctx, r.parameters(request), middleware).WithEventsMode()
	defer func() { _ = stream.Close() }()

	var items []outputItem
	var textGap, reasoningGap string // Each part after the first of its kind starts a paragraph.
	for stream.Next() {
		event := stream.Current()
		switch event.Type {
		case "response.output_text.delta", "response.refusal.delta":
			show(model.Delta{Text: event.Delta})
		case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
			show(model.Delta{Reasoning: event.Delta})
		case "response.reasoning_summary_part.added":
			show(model.Delta{Reasoning: reasoningGap})
			reasoningGap = "\n\n"
		case "response.content_part.added":
			if event.Part.Type == "output_text" {
				show(model.Delta{Text: textGap})
				textGap = "\n\n"
			}
		case "response.output_item.done":
			items = append(items, event.Item)
		case "response.completed", "response.incomplete":
			return r.finish(items, event.Response)
		case "response.failed":
			return model.Reply{}, r.target.Refused(event.Response.JSON.Error.Raw())
		case "error":
			return model.Reply{}, r.target.Refused(event.RawJSON())
		}
	}
	return model.Reply{}, r.target.Unfinished(ctx, stream.Err())
}

func (r *Responses) finish(items []outputItem, response responses.Response) (reply model.Reply, err error) {
	if response.IncompleteDetails.Reason == "content_filter" {
		return reply, r.target.Filtered()
	}
	usage := response.Usage
	reply.Usage = state.Usage{
		InputTokens:   usage.InputTokens,
		CachedTokens:  usage.InputTokensDetails.CachedTokens,
		OutputTokens:  usage.OutputTokens,
		ContextTokens: usage.InputTokens + usage.OutputTokens,
	}
	reply.CacheWrites = usage.InputTokensDetails.CacheWriteTokens
	reply.Truncated = response.Status == responses.ResponseStatusIncomplete

	var texts []string
	var made calls
	for _, item := range items {
		switch item.Type {
		case "message":
			for _, part := range item.Content {
				texts = append(texts, part.Text+part.Refusal)
			}
		case "function_call":
			whole := &call{id: item.CallID, name: item.Name}
			whole.arguments.WriteString(item.Arguments.OfString)
			made = append(made, whole)
		case "custom_tool_call":
			whole := &call{id: item.CallID, name: item.Name}
			whole.arguments.WriteString(customArguments(item.Input))
			made = append(made, whole)
		}
	}
	text := strings.Join(texts, "\n\n")
	reply.Message = history.Message{Role: history.RoleAssistant, Text: text, Calls: made.finish()}
	reply.Message.Reasoning, err = model.Keep(r.target.Provider, keepItems(items))
	return reply, err
}

// keptItems is the data of a history.Reasoning: a reply's items, which must go back
// in their order and with their ids. A call's arguments are in the message.
type keptItems struct {
	Items []json.RawMessage `json:"items,omitzero"`
}

func keepItems(items []outputItem) (kept keptItems) {
	// The API refuses reasoning that nothing follows.
	for len(items) > 0 && items[len(items)-1].Type == "reasoning" {
		items = items[:len(items)-1]
	}
	for _, item := range items {
		// It would look up reasoning without content among stored items, and we store none.
		if item.Type == "reasoning" && item.EncryptedContent == "" && len(item.Content) == 0 {
			return keptItems{}
		}
		raw, _ := sjson.Delete(item.RawJSON(), "arguments") // only a bad path fails
		raw, _ = sjson.Delete(raw, "input")
		kept.Items = append(kept.Items, json.RawMessage(raw))
	}
	return kept
}
