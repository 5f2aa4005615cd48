// Package anthropic speaks Anthropic's Messages API.
//
// It does without Anthropic's SDK, whose client would add 12 MB to the binary and work to each start.
package anthropic

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"

	"agentls/providers/model"
	"agentls/session/history"
	"agentls/session/state"
)

// Messages is a model behind the Messages API.
type Messages struct {
	target  model.Target
	history model.Encoded
}

// New returns the model that target names.
func New(target model.Target) *Messages { return &Messages{target: target} }

// Reply implements model.Model.
func (m *Messages) Reply(ctx context.Context, request model.Request, show func(model.Delta)) (model.Reply, error) {
	parameters, err := model.Marshal(m.parameters(request))
	if err != nil {
		return model.Reply{}, err
	}
	messages, err := m.encode(request)
	if err != nil {
		return model.Reply{}, err
	}
	response, err := m.post(ctx, parameters, messages)
	if err != nil {
		return model.Reply{}, m.target.Unfinished(ctx, err)
	}
	defer func() { _ = response.Body.Close() }()

	reply := partial{usage: map[string]int64{}}
	events := ssestream.NewDecoder(response)
	for events.Next() {
		event := gjson.ParseBytes(events.Event().Data)
		switch event.Get("type").Str {
		case "message_start":
			reply.count(event.Get("message.usage"))
		case "content_block_start":
			show(reply.start(event.Get("content_block")))
		case "content_block_delta":
			show(reply.extend(event.Get("delta")))
		case "message_delta":
			reply.count(event.Get("usage"))
			reply.stopReason = event.Get("delta.stop_reason").Str
		case "message_stop":
			return reply.finish(m.target)
		case "error":
			return model.Reply{}, m.target.Refused(event.Raw)
		}
	}
	return model.Reply{}, m.target.Unfinished(ctx, events.Err())
}

func (m *Messages) post(ctx context.Context, parameters []byte, messages [][]byte) (*http.Response, error) {
	address := strings.TrimSuffix(m.target.BaseURL, "/v1") + "/v1/messages"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(parameters))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Anthropic-Version", "2023-06-01")
	maps.Copy(request.Header, m.target.Headers("X-Api-Key"))
	send := m.target.Middleware(model.List{Field: "messages", Parts: messages})
	return send(request, m.target.Client.Do)
}

// partial is a reply that is still arriving, one block after another.
type partial struct {
	blocks     []*arriving
	usage      map[string]int64
	stopReason string
}

type arriving struct {
	block
	// content is a block's text, thinking or input.
	content strings.Builder
}

// count takes in running totals, of which an event may have only some.
func (p *partial) count(usage gjson.Result) {
	for name, value := range usage.ForEach {
		p.usage[name.Str] = cmp.Or(value.Int(), p.usage[name.Str])
	}
}

func (p *partial) start(start gjson.Result) model.Delta {
	p.blocks = append(p.blocks, &arriving{block: block{
		Type: start.Get("type").Str, ID: start.Get("id").Str, Name: start.Get("name").Str, Data: start.Get("data").Str,
	}})
	return p.extend(start)
}

func (p *partial) extend(delta gjson.Result) model.Delta {
	if len(p.blocks) == 0 {
		return model.Delta{}
	}
	shown := model.Delta{Text: delta.Get("text").Str, Reasoning: delta.Get("thinking").Str}
	last := p.blocks[len(p.blocks)-1]
	last.content.WriteString(shown.Text + shown.Reasoning + delta.Get("partial_json").Str)
	last.Signature += delta.Get("signature").Str
	return shown
}

func (p *partial) finish(target model.Target) (reply model.Reply, err error) {
	if p.stopReason == "refusal" {
		return reply, target.Filtered()
	}
	reply.Truncated = p.stopReason == "max_tokens" || p.stopReason == "model_context_window_exceeded"
	cached := p.usage["cache_read_input_tokens"]
	reply.CacheWrites = p.usage["cache_creation_input_tokens"]
	input := p.usage["input_tokens"] + cached + reply.CacheWrites // input_tokens leaves out the other two.
	output := p.usage["output_tokens"]
	reply.Usage = state.Usage{
		InputTokens: input, CachedTokens: cached, OutputTokens: output, ContextTokens: input + output,
	}
	var kept keptBlocks
	reply.Message, kept = p.message()
	reply.Message.Reasoning, err = model.Keep(target.Provider, kept)
	return reply, err
}

func (p *partial) message() (history.Message, keptBlocks) {
	message := history.Message{Role: history.RoleAssistant}
	var blocks []block
	for _, b := range p.blocks {
		content := b.content.String()
		switch {
		case b.Type == "text" && strings.TrimSpace(content) != "":
			message.Text += content
			blocks = append(blocks, block{Type: b.Type, Text: content})
		case b.Type == "tool_use":
			arguments := cmp.Or(strings.TrimSpace(content), "{}")
			message.Calls = append(message.Calls, history.Call{ID: b.ID, Name: b.Name, Arguments: arguments})
			blocks = append(blocks, block{Type: b.Type})
		case b.Type == "thinking" && b.Signature != "":
			blocks = append(blocks, block{Type: b.Type, Thinking: &content, Signature: b.Signature})
		case b.Type == "redacted_thinking":
			blocks = append(blocks, b.block)
		}
	}
	// The API refuses a message that ends with thinking.
	for len(blocks) > 0 && isThinking(blocks[len(blocks)-1]) {
		blocks = blocks[:len(blocks)-1]
	}
	if !slices.ContainsFunc(blocks, isThinking) {
		return message, keptBlocks{}
	}
	return message, keptBlocks{Blocks: blocks}
}

func isThinking(b block) bool { return b.Type == "thinking" || b.Type == "redacted_thinking" }
