package ollama

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"agentls/providers/model"
	"agentls/session/history"
	"agentls/session/state"
)

// chat makes the requests of a Model.
type chat struct {
	target  model.Target
	prepare func(context.Context) (card, error)
	history model.Encoded
}

// parameters are all of a request but its messages.
type parameters struct {
	Model   string `json:"model"`
	Tools   []tool `json:"tools,omitzero"`
	Think   any    `json:"think,omitzero"`
	Options struct {
		Window    int64 `json:"num_ctx,omitzero"`
		MaxOutput int64 `json:"num_predict,omitzero"`
	} `json:"options"`
	// Truncate and Shift stay false, so that a full window is an error and no message is lost.
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
}

// tool is a tool on offer, or a call of one.
type tool struct {
	Type     string   `json:"type,omitzero"`
	ID       string   `json:"id,omitzero"`
	Function function `json:"function"`
}

type function struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitzero"`
	Parameters  jsontext.Value `json:"parameters,omitzero"`
	Arguments   jsontext.Value `json:"arguments,omitzero"`
}

type message struct {
	Role     string   `json:"role"`
	Content  string   `json:"content"`
	Thinking string   `json:"thinking,omitzero"`
	Images   []string `json:"images,omitzero"`
	Calls    []tool   `json:"tool_calls,omitzero"`
	CallID   string   `json:"tool_call_id,omitzero"`
	ToolName string   `json:"tool_name,omitzero"`
}

// keptThinking is the data of a history.Reasoning. Its names are those that Chat Completions
// has for Ollama's reasoning, so a session may go from one API to the other.
type keptThinking struct {
	Thinking string `json:"reasoning,omitzero"`
	Tagged   string `json:"tagged,omitzero"`
}

func (c *chat) Reply(ctx context.Context, request model.Request, show func(model.Delta)) (model.Reply, error) {
	card, err := c.prepare(ctx)
	if err != nil {
		return model.Reply{}, err
	}
	// Ollama may ignore images that the model cannot see, which would then guess at them.
	if !card.sees && slices.ContainsFunc(request.Messages, func(m history.Message) bool { return len(m.Images) > 0 }) {
		return model.Reply{}, c.target.Blind()
	}
	body, err := model.Marshal(c.parameters(card, request.Tools))
	if err != nil {
		return model.Reply{}, err
	}
	messages, err := c.encode(request)
	if err != nil {
		return model.Reply{}, err
	}
	var reply partial
	for line, err := range c.target.Lines(newRequest(ctx, c.target.Endpoint, "/api/chat", body), messages) {
		switch {
		case err != nil:
			return model.Reply{}, explain(c.target, c.target.Unfinished(ctx, err))
		case line.Get("error").Exists():
			return model.Reply{}, explain(c.target, c.target.Refused(line.Raw))
		}
		show(reply.add(line.Get("message")))
		if line.Get("done").Bool() {
			show(reply.addText(reply.tags.Rest()))
			return reply.finish(c.target, line)
		}
	}
	return model.Reply{}, c.target.Unfinished(ctx, nil)
}

func (c *chat) parameters(card card, tools []model.Tool) parameters {
	p := parameters{Model: c.target.ID}
	p.Options.MaxOutput = c.target.MaxOutput
	if !card.remote {
		p.Options.Window = card.window
	}
	if card.thinks && !c.target.Quirks.Has(model.NoEffort) {
		p.Think = map[string]any{
			"none": false, "minimal": "low", "low": "low", "medium": "medium", "high": "high",
			"xhigh": "high", "max": "high",
		}[c.target.Effort]
	}
	for _, t := range tools {
		offered := function{Name: t.Name, Description: t.Description, Parameters: jsontext.Value(t.Schema)}
		p.Tools = append(p.Tools, tool{Type: "function", Function: offered})
	}
	return p
}

func (c *chat) encode(request model.Request) (model.List, error) {
	past := request.Messages
	if c.target.Quirks.Has(model.Alternates) {
		past = model.Alternate(past)
	}
	system, err := model.Marshal(message{Role: "system", Content: request.System})
	if err != nil {
		return model.List{}, err
	}
	rest, err := c.history.Update(past, func(text []byte, i int) ([]byte, error) {
		encoded, err := model.Marshal(c.translate(past, i))
		return append(append(text, ','), encoded...), err
	})
	return model.List{Field: "messages", Parts: [][]byte{system, rest}}, err
}

// translate returns the message that stands for past[i].
func (c *chat) translate(past []history.Message, i int) message {
	m := past[i]
	kept := model.Recall[keptThinking](m, c.target.Provider)
	sent := message{
		Role: string(m.Role), Content: model.Tagged(kept.Tagged, m.Text), Thinking: kept.Thinking, CallID: m.CallID,
	}
	for _, image := range m.Images {
		sent.Images = append(sent.Images, image.Data)
	}
	for _, call := range m.Calls {
		made := function{Name: call.Name, Arguments: jsontext.Value(call.Arguments)}
		sent.Calls = append(sent.Calls, tool{ID: call.ID, Function: made})
	}
	// Templates know a result by its tool's name.
	for i > 0 && past[i].Role == history.RoleTool {
		i--
	}
	for _, call := range past[i].Calls {
		if call.ID == m.CallID {
			sent.ToolName = call.Name
		}
	}
	return sent
}

// partial is a reply that is still arriving. Its calls come whole.
type partial struct {
	text, thinking, tagged strings.Builder

	tags  model.ThinkTags
	calls []history.Call
}

func (p *partial) add(piece gjson.Result) model.Delta {
	for _, call := range piece.Get("tool_calls").Array() {
		p.calls = append(p.calls, history.Call{
			ID:   cmp.Or(call.Get("id").Str, "call_"+rand.Text()),
			Name: call.Get("function.name").Str, Arguments: cmp.Or(call.Get("function.arguments").String(), "{}"),
		})
	}
	thinking := piece.Get("thinking").Str
	p.thinking.WriteString(thinking)
	shown := p.addText(p.tags.Split(piece.Get("content").Str))
	shown.Reasoning = thinking + shown.Reasoning
	return shown
}

func (p *partial) addText(sorted model.Delta) model.Delta {
	p.text.WriteString(sorted.Text)
	p.tagged.WriteString(sorted.Reasoning)
	return sorted
}

func (p *partial) finish(target model.Target, last gjson.Result) (reply model.Reply, err error) {
	input, output := last.Get("prompt_eval_count").Int(), last.Get("eval_count").Int()
	reply.Usage = state.Usage{InputTokens: input, OutputTokens: output, ContextTokens: input + output}
	reply.Truncated = last.Get("done_reason").Str == "length"
	reply.Message = history.Message{Role: history.RoleAssistant, Text: p.text.String(), Calls: p.calls}
	kept := keptThinking{Thinking: p.thinking.String(), Tagged: p.tagged.String()}
	reply.Message.Reasoning, err = model.Keep(target.Provider, kept)
	return reply, err
}
