package anthropic

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"agentls/providers/model"
	"agentls/session/history"
)

// parameters are all of a request but its messages.
type parameters struct {
	Model     string   `json:"model"`
	MaxTokens int64    `json:"max_tokens"`
	Stream    bool     `json:"stream"`
	Thinking  thinking `json:"thinking,omitzero"`
	Output    struct {
		Effort string `json:"effort"`
	} `json:"output_config,omitzero"`
	Tools  []tool  `json:"tools,omitzero"`
	System []block `json:"system,omitzero"`
}

type thinking struct {
	Type    string `json:"type"`
	Budget  int64  `json:"budget_tokens,omitzero"`
	Display string `json:"display,omitzero"`
}

type tool struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitzero"`
	Schema      jsontext.Value `json:"input_schema"`
}

// block is a piece of a message, of any type.
type block struct {
	Type   string `json:"type"`
	Text   string `json:"text,omitzero"`
	Source source `json:"source,omitzero"`

	// Thinking is required even where the model left it empty.
	Thinking  *string `json:"thinking,omitzero"`
	Signature string  `json:"signature,omitzero"`
	Data      string  `json:"data,omitzero"`

	ID    string         `json:"id,omitzero"`
	Name  string         `json:"name,omitzero"`
	Input jsontext.Value `json:"input,omitzero"`

	CallID  string  `json:"tool_use_id,omitzero"`
	Content []block `json:"content,omitzero"`
	IsError bool    `json:"is_error,omitzero"`

	Cache jsontext.Value `json:"cache_control,omitzero"`
}

type source struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      string `json:"data"`
}

// keptBlocks is the data of a history.Reasoning: a reply's blocks, which must go back
// in their order. A call is kept as an empty block that marks its place.
type keptBlocks struct {
	Blocks []block `json:"blocks,omitzero"`
}

const cacheMark = `{"type":"ephemeral"}`

// encode returns the list of messages, in parts. The newest block is marked for the cache,
// like the system prompt, so that each step reads what the one before it wrote.
func (m *Messages) encode(request model.Request) ([][]byte, error) {
	text, err := m.history.Update(request.Messages, func(text []byte, i int) ([]byte, error) {
		return m.appendMessage(text, request.Messages, i)
	})
	// The end closes the newest block, its list and its message.
	end := `}]}`
	if len(request.Tools) > 0 { // Without tools, no step follows that would read the cache.
		end = `,"cache_control":` + cacheMark + end
	}
	return [][]byte{bytes.TrimSuffix(text, []byte("}")), []byte(end)}, err
}

// appendMessage leaves the list of blocks open, since results and prompts that follow
// each other are one message here.
func (m *Messages) appendMessage(text []byte, past []history.Message, i int) ([]byte, error) {
	list, err := model.Marshal(m.translate(past, i))
	if err != nil {
		return nil, err
	}
	start := `{"role":"` + role(past[i]) + `","content":[`
	if i > 0 && role(past[i]) == role(past[i-1]) {
		start = ","
	} else if i > 0 {
		start = "]}," + start
	}
	blocks := list[1 : len(list)-1]
	return append(append(text, start...), blocks...), nil
}

func role(m history.Message) string {
	if m.Role == history.RoleAssistant {
		return "assistant"
	}
	return "user"
}

// translate returns the blocks that stand for past[i], at least one.
func (m *Messages) translate(past []history.Message, i int) (blocks []block) {
	message := past[i]
	// Other providers' ids may hold any character, and recur in later replies.
	callID := func(id string) string { return model.CallID(past, i, id, strings.HasPrefix(id, "toolu_")) }
	switch message.Role {
	case history.RoleTool:
		failed := message.Failed && len(message.Images) == 0 // An error may hold only text.
		id := callID(message.CallID)
		return []block{{Type: "tool_result", CallID: id, Content: content(message), IsError: failed}}
	case history.RoleUser:
		return content(message)
	}
	blocks = model.Recall[keptBlocks](message, m.target.Provider).Blocks
	if len(blocks) == 0 && (len(message.Calls) == 0 || strings.TrimSpace(message.Text) != "") {
		blocks = content(message)
	}
	for _, call := range message.Calls {
		use := block{Type: "tool_use", ID: callID(call.ID), Name: call.Name, Input: jsontext.Value(call.Arguments)}
		place := slices.IndexFunc(blocks, func(b block) bool { return b.Type == use.Type && b.ID == "" })
		if place >= 0 {
			blocks[place] = use
		} else {
			blocks = append(blocks, use)
		}
	}
	return blocks
}

// content returns a message's images and text. Blank text is refused, and so is an empty list.
func content(m history.Message) (blocks []block) {
	for _, image := range m.Images {
		data := source{Type: "base64", MediaType: image.MimeType, Data: image.Data}
		blocks = append(blocks, block{Type: "image", Source: data})
	}
	switch {
	case strings.TrimSpace(m.Text) != "":
		return append(blocks, block{Type: "text", Text: m.Text})
	case blocks == nil:
		return []block{{Type: "text", Text: "(empty)"}}
	}
	return blocks
}

func (m *Messages) parameters(request model.Request) parameters {
	p := parameters{Model: m.target.ID, Stream: true, MaxTokens: cmp.Or(m.target.MaxOutput, 32_000)}
	effort := m.target.Effort
	switch {
	case effort == "none":
	case adaptive(m.target.Kind()):
		p.MaxTokens = cmp.Or(m.target.MaxOutput, 64_000)
		p.Thinking = thinking{Type: "adaptive", Display: "summarized"}
		p.Output.Effort = strings.Replace(effort, "minimal", "low", 1)
	case effort != "":
		// A budget is at least 1,024 tokens, and counts toward the reply's limit.
		budgets := map[string]int64{"minimal": 1024, "low": 4000, "medium": 10_000, "high": 16_000}
		if budget := min(cmp.Or(budgets[effort], 24_000), p.MaxTokens*3/4); budget >= 1024 {
			p.Thinking = thinking{Type: "enabled", Budget: budget}
		}
	}
	for _, t := range request.Tools {
		p.Tools = append(p.Tools, tool{Name: t.Name, Description: t.Description, Schema: jsontext.Value(t.Schema)})
	}
	if request.System != "" {
		p.System = []block{{Type: "text", Text: request.System, Cache: jsontext.Value(cacheMark)}}
	}
	return p
}

// adaptive reports whether a model decides for itself how long to think, as Claude does
// from 4.6 on. The others take a budget.
func adaptive(id string) bool {
	older := []string{"claude-3", "-4-0", "-4-1", "-4-2025", "-4-5"}
	isOlder := slices.ContainsFunc(older, func(mark string) bool { return strings.Contains(id, mark) })
	return strings.Contains(id, "claude") && !isOlder
}
