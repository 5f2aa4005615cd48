package openai

import (
	"context"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"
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
	// noSummaries tells that the account may not have summaries of reasoning.
	noSummaries bool
}

// NewResponses returns the model that target names.
func NewResponses(target model.Target) *Responses { return &Responses{target: target} }

// Reply implements model.Model.
func (r *Responses) Reply(ctx context.Context, request model.Request, show func(model.Delta)) (model.Reply, error) {
	body, err := r.encode(request)
	if err != nil {
		return model.Reply{}, err
	}
	reply, err := r.target.Exchange(ctx, post(r.target.Endpoint, "responses", body), //nolint:bodyclose // Exchange closes it.
		func(response *http.Response) (model.Reply, error) { return r.read(response, show) })
	if err != nil && !r.noSummaries && strings.Contains(err.Error(), "reasoning summar") {
		r.noSummaries = true
		return r.Reply(ctx, request, show)
	}
	return reply, err
}

func (r *Responses) read(response *http.Response, show func(model.Delta)) (model.Reply, error) {
	var items []gjson.Result
	events, started, shown := ssestream.NewDecoder(response), false, map[string]bool{}
	// A reply may have several parts of each kind, which are paragraphs.
	gap := func(kind string) string {
		defer func() { shown[kind] = true }()
		if shown[kind] {
			return "\n\n"
		}
		return ""
	}
	for events.Next() {
		started = started || len(events.Event().Data) > 0
		switch event := gjson.Parse(string(events.Event().Data)); event.Get("type").Str {
		case "response.output_text.delta", "response.refusal.delta":
			show(model.Delta{Text: event.Get("delta").Str})
		case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
			show(model.Delta{Reasoning: event.Get("delta").Str})
		case "response.reasoning_summary_part.added":
			show(model.Delta{Reasoning: gap("reasoning")})
		case "response.content_part.added":
			if event.Get("part.type").Str == "output_text" {
				show(model.Delta{Text: gap("text")})
			}
		case "response.output_item.done":
			items = append(items, event.Get("item"))
		case "response.completed", "response.incomplete":
			return r.finish(items, event.Get("response"))
		case "response.failed":
			return model.Reply{}, r.target.Refused(0, nil, []byte(event.Get("response.error").Raw))
		case "error":
			return model.Reply{}, r.target.Refused(0, nil, []byte(event.Raw))
		}
	}
	return model.Reply{}, r.target.Unfinished(response, started, events.Err())
}

func (r *Responses) finish(items []gjson.Result, response gjson.Result) (reply model.Reply, err error) {
	if response.Get("incomplete_details.reason").Str == "content_filter" {
		return reply, r.target.Filtered()
	}
	usage := response.Get("usage")
	input, output := usage.Get("input_tokens").Int(), usage.Get("output_tokens").Int()
	reply.Usage = state.Usage{
		InputTokens: input, OutputTokens: output, ContextTokens: input + output,
		CachedTokens: usage.Get("input_tokens_details.cached_tokens").Int(),
	}
	reply.CacheWrites = usage.Get("input_tokens_details.cache_write_tokens").Int()
	reply.Truncated = response.Get("status").Str == "incomplete"

	var texts []string
	var made calls
	for _, item := range items {
		switch item.Get("type").Str {
		case "message":
			for _, part := range item.Get("content").Array() {
				texts = append(texts, part.Get("text").Str+part.Get("refusal").Str)
			}
		case "function_call":
			made = append(made, &call{id: item.Get("call_id").Str, name: item.Get("name").Str})
			made[len(made)-1].arguments.WriteString(item.Get("arguments").Str)
		}
	}
	reply.Message = history.Message{Role: history.RoleAssistant, Text: strings.Join(texts, "\n\n"), Calls: made.finish()}
	reply.Message.Reasoning, err = model.Keep(r.target.Provider, keepItems(items))
	return reply, err
}

// keptItems is the data of a history.Reasoning: a reply's items, which must go back
// in their order and with their ids. A call's arguments are in the message.
type keptItems struct {
	Items []jsontext.Value `json:"items,omitzero"`
}

func keepItems(items []gjson.Result) (kept keptItems) {
	// Reasoning that nothing follows is refused.
	for len(items) > 0 && items[len(items)-1].Get("type").Str == "reasoning" {
		items = items[:len(items)-1]
	}
	for _, item := range items {
		// So is reasoning that is not in the item, as if the provider had stored it.
		if item.Get("type").Str == "reasoning" && item.Get("encrypted_content").Str == "" && !item.Get("content.0").Exists() {
			return keptItems{}
		}
		raw, _ := sjson.Delete(item.Raw, "arguments") // only a bad path fails
		kept.Items = append(kept.Items, jsontext.Value(raw))
	}
	return kept
}
