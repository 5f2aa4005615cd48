package openai

import (
	"cmp"
	"encoding/json"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/tidwall/gjson"

	"agentls/providers/model"
	"agentls/session/history"
	"agentls/session/state"
)

// partial is a reply that is still arriving. The SDK's accumulator will not do:
// it merges calls that have no index, and loses reasoning.
type partial struct {
	text, reasoningContent, reasoningPlain, reasoningTagged strings.Builder

	tags         model.ThinkTags
	details      []detail
	calls        calls
	usage        state.Usage
	cacheWrites  int64
	finishReason string
}

// add takes in a chunk, and returns what there is to show of it.
func (p *partial) add(chunk sdk.ChatCompletionChunk) model.Delta {
	if chunk.JSON.Usage.Valid() {
		p.usage = readUsage(chunk.Usage)
		p.cacheWrites = chunk.Usage.PromptTokensDetails.CacheWriteTokens
	}
	if len(chunk.Choices) == 0 {
		return model.Delta{}
	}
	p.finishReason = cmp.Or(chunk.Choices[0].FinishReason, p.finishReason)

	delta := chunk.Choices[0].Delta
	for _, piece := range delta.ToolCalls {
		p.calls.add(piece)
	}
	for _, piece := range extra(delta.JSON.ExtraFields, "reasoning_details").Array() {
		p.details = addDetail(p.details, piece)
	}
	text, thought := readContent(delta)
	shown := p.addText(p.tags.Split(text + delta.Refusal))
	content := extra(delta.JSON.ExtraFields, "reasoning_content").Str
	plain := extra(delta.JSON.ExtraFields, "reasoning").Str
	p.reasoningContent.WriteString(content)
	p.reasoningPlain.WriteString(plain)
	shown.Reasoning = cmp.Or(content, plain, thought, shown.Reasoning)
	return shown
}

func (p *partial) addText(sorted model.Delta) model.Delta {
	p.text.WriteString(sorted.Text)
	p.reasoningTagged.WriteString(sorted.Reasoning)
	return sorted
}

func (p *partial) finish(target model.Target) (model.Reply, error) {
	switch p.finishReason {
	case "content_filter":
		return model.Reply{}, target.Filtered()
	case "error", "abort", "aborted", "insufficient_system_resource": // as vLLM and DeepSeek give up
		return model.Reply{}, target.Abandoned(p.finishReason)
	}
	message := history.Message{Role: history.RoleAssistant, Text: p.text.String(), Calls: p.calls.finish()}
	kept := keptReasoning{
		Content: p.reasoningContent.String(), Plain: p.reasoningPlain.String(), Details: p.details,
		Tagged: p.reasoningTagged.String(),
	}
	for i, call := range p.calls {
		if call.signature == "" {
			continue
		}
		if kept.Signatures == nil {
			kept.Signatures = map[string]json.RawMessage{}
		}
		kept.Signatures[message.Calls[i].ID] = json.RawMessage(call.signature)
	}
	var err error
	message.Reasoning, err = model.Keep(target.Provider, kept)
	// Gemini says "function_call_filter: MALFORMED_FUNCTION_CALL".
	reason := strings.ToLower(p.finishReason)
	malformed := strings.Contains(reason, "malformed_function") || strings.Contains(reason, "unexpected_tool_call")
	return model.Reply{
		Message: message, Usage: p.usage, CacheWrites: p.cacheWrites,
		Truncated: reason == "length", Malformed: malformed,
	}, err
}

// readContent also reads the list of parts that some servers send, where the SDK expects a string.
// Mistral has its reasoning there.
func readContent(delta sdk.ChatCompletionChunkChoiceDelta) (text, thought string) {
	if delta.JSON.Content.Valid() {
		return delta.Content, ""
	}
	for _, part := range gjson.Parse(delta.JSON.Content.Raw()).Array() {
		text += cmp.Or(part.Str, part.Get("text").Str)
		for _, piece := range part.Get("thinking.#.text").Array() {
			thought += piece.Str
		}
	}
	return text, thought
}

func readUsage(usage sdk.CompletionUsage) state.Usage {
	input := usage.PromptTokens
	output := max(usage.CompletionTokens, usage.TotalTokens-input) // Gemini counts reasoning only in the total.
	return state.Usage{
		InputTokens: input, OutputTokens: output, ContextTokens: input + output,
		CachedTokens: usage.PromptTokensDetails.CachedTokens,
		Cost:         extra(usage.JSON.ExtraFields, "cost").Float(),
	}
}
