package openai

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"agentls/providers/model"
	"agentls/session/history"
	"agentls/session/state"
)

// partial is a reply that is still arriving. Chunks are read loosely, because
// servers agree on the names of fields but not on their types.
type partial struct {
	text, reasoningContent, reasoningPlain strings.Builder

	details      []detail
	calls        calls
	usage        state.Usage
	finishReason string
}

// add takes in a chunk, and returns what there is to show of it.
func (p *partial) add(chunk gjson.Result) model.Delta {
	if usage := chunk.Get("usage"); usage.IsObject() {
		p.usage = readUsage(usage)
	}
	choice := chunk.Get("choices.0")
	p.finishReason = cmp.Or(choice.Get("finish_reason").String(), p.finishReason)

	delta := choice.Get("delta")
	for _, piece := range delta.Get("tool_calls").Array() {
		p.calls.add(piece)
	}
	for _, piece := range delta.Get("reasoning_details").Array() {
		p.details = addDetail(p.details, piece)
	}
	text := readContent(delta.Get("content")) + delta.Get("refusal").Str
	content, plain := delta.Get("reasoning_content").Str, delta.Get("reasoning").Str
	p.text.WriteString(text)
	p.reasoningContent.WriteString(content)
	p.reasoningPlain.WriteString(plain)
	return model.Delta{Text: text, Reasoning: cmp.Or(content, plain)}
}

func (p *partial) finish(target model.Target) (model.Reply, error) {
	switch p.finishReason {
	case "content_filter":
		return model.Reply{}, target.Filtered()
	case "error", "abort", "aborted", "insufficient_system_resource": // vLLM's two, and DeepSeek's
		return model.Reply{}, target.Abandoned(p.finishReason)
	}
	message := history.Message{Role: history.RoleAssistant, Text: p.text.String(), Calls: p.calls.finish()}
	r := reasoning{thoughts: thoughts{Content: p.reasoningContent.String(), Plain: p.reasoningPlain.String(), Details: p.details}}
	for i, call := range p.calls {
		if call.signature == "" {
			continue
		}
		if r.Signatures == nil {
			r.Signatures = map[string]jsontext.Value{}
		}
		r.Signatures[message.Calls[i].ID] = jsontext.Value(call.signature)
	}
	var err error
	message.Reasoning, err = model.Keep(target.Provider, r)
	return model.Reply{Message: message, Usage: p.usage, Truncated: p.finishReason == "length"}, err
}

// readContent reads a string, or the text of a list of parts.
func readContent(content gjson.Result) string {
	var text strings.Builder
	for _, part := range content.Array() {
		text.WriteString(cmp.Or(part.Str, part.Get("text").Str))
	}
	return text.String()
}

func readUsage(usage gjson.Result) state.Usage {
	input := usage.Get("prompt_tokens").Int()
	// Gemini counts reasoning in the total alone.
	output := max(usage.Get("completion_tokens").Int(), usage.Get("total_tokens").Int()-input)
	return state.Usage{
		InputTokens: input, OutputTokens: output, ContextTokens: input + output,
		CachedTokens: usage.Get("prompt_tokens_details.cached_tokens").Int(),
		Cost:         usage.Get("cost").Float(),
	}
}
