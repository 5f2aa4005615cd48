// Package anthropic speaks Anthropic's Messages API.
//
// The SDK frames the events. The rest is done here: its types would encode the whole
// history at each step, and its client would add 12 MB to the binary and work to each start.
package anthropic

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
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
	body, err := m.encode(request)
	if err != nil {
		return model.Reply{}, err
	}
	return m.target.Exchange(ctx,
		func(ctx context.Context) (*http.Response, error) { return m.post(ctx, body) },
		func(response *http.Response) (model.Reply, error) { return m.read(response, show) })
}

func (m *Messages) post(ctx context.Context, body [][]byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(m.target.BaseURL, "/v1")+"/v1/messages", nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Anthropic-Version", "2023-06-01")
	if m.target.Key != "" {
		request.Header.Set("X-Api-Key", m.target.Key)
	}
	maps.Copy(request.Header, m.target.Header)
	return model.SendBody(body)(request, m.target.Client.Do)
}

func (m *Messages) read(response *http.Response, show func(model.Delta)) (model.Reply, error) {
	reply := partial{usage: map[string]int64{}}
	events, started := ssestream.NewDecoder(response), false
	for events.Next() {
		started = started || len(events.Event().Data) > 0
		switch event := gjson.Parse(string(events.Event().Data)); event.Get("type").Str {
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
			return model.Reply{}, m.target.Refused(0, nil, []byte(event.Raw))
		}
	}
	return model.Reply{}, m.target.Unfinished(response, started, events.Err())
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
	shown, last := model.Delta{Text: delta.Get("text").Str, Reasoning: delta.Get("thinking").Str}, p.blocks[len(p.blocks)-1]
	last.content.WriteString(shown.Text + shown.Reasoning + delta.Get("partial_json").Str)
	last.Signature += delta.Get("signature").Str
	return shown
}

func (p *partial) finish(target model.Target) (reply model.Reply, err error) {
	if p.stopReason == "refusal" {
		return reply, target.Filtered()
	}
	reply.Truncated = p.stopReason == "max_tokens" || p.stopReason == "model_context_window_exceeded"
	// input_tokens are only those after the last cache mark.
	cached, written, output := p.usage["cache_read_input_tokens"], p.usage["cache_creation_input_tokens"], p.usage["output_tokens"]
	input := p.usage["input_tokens"] + cached + written
	reply.Usage = state.Usage{InputTokens: input, CachedTokens: cached, OutputTokens: output, ContextTokens: input + output}
	reply.CacheWrites = written
	var kept keptBlocks
	reply.Message, kept = p.message()
	reply.Message.Reasoning, err = model.Keep(target.Provider, kept)
	return reply, err
}

func (p *partial) message() (history.Message, keptBlocks) {
	message, thought := history.Message{Role: history.RoleAssistant}, false
	var blocks []block
	// whole counts the blocks up to the last that is not thinking, which may not end a message.
	whole := 0
	for _, b := range p.blocks {
		switch content := b.content.String(); {
		case b.Type == "text" && strings.TrimSpace(content) != "":
			message.Text += content
			blocks = append(blocks, block{Type: b.Type, Text: content})
			whole = len(blocks)
		case b.Type == "tool_use":
			message.Calls = append(message.Calls, history.Call{ID: b.ID, Name: b.Name, Arguments: cmp.Or(strings.TrimSpace(content), "{}")})
			blocks = append(blocks, block{Type: b.Type})
			whole = len(blocks)
		case b.Type == "thinking" && b.Signature != "":
			b.Thinking = &content
			fallthrough
		case b.Type == "redacted_thinking":
			blocks, thought = append(blocks, b.block), true
		}
	}
	if !thought {
		return message, keptBlocks{}
	}
	return message, keptBlocks{Blocks: blocks[:whole]}
}
