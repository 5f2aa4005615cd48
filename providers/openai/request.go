package openai

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"agentls/providers/model"
	"agentls/session/history"
)

// parameters are all of a request but its messages.
type parameters struct {
	Model         string `json:"model"`
	Stream        bool   `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	MaxTokens           int64  `json:"max_tokens,omitzero"`
	MaxCompletionTokens int64  `json:"max_completion_tokens,omitzero"`
	ReasoningEffort     string `json:"reasoning_effort,omitzero"`
	Tools               []tool `json:"tools,omitzero"`

	Cache jsontext.Value `json:"cache_control,omitzero"`
}

// tool is a tool on offer, or a call of one.
type tool struct {
	ID       string         `json:"id,omitzero"`
	Type     string         `json:"type"`
	Function function       `json:"function"`
	Extra    jsontext.Value `json:"extra_content,omitzero"`
}

type function struct {
	Name        string         `json:"name,omitzero"`
	Description string         `json:"description,omitzero"`
	Parameters  jsontext.Value `json:"parameters,omitzero"`
	Arguments   string         `json:"arguments,omitzero"`
}

type message struct {
	Role history.Role `json:"role"`
	// Content is a string, a list of parts, or nil beside calls.
	Content any    `json:"content"`
	Calls   []tool `json:"tool_calls,omitzero"`
	CallID  string `json:"tool_call_id,omitzero"`
	thoughts
}

type part struct {
	Type  string `json:"type"`
	Text  string `json:"text,omitzero"`
	Image struct {
		URL string `json:"url"`
	} `json:"image_url,omitzero"`
}

// encode returns the parts of a request's body.
func (c *Chat) encode(request model.Request) ([][]byte, error) {
	head, err := model.Marshal(c.parameters(request.Tools))
	if err != nil {
		return nil, err
	}
	system, err := model.Marshal(message{Role: "system", Content: request.System})
	if err != nil {
		return nil, err
	}
	history, err := c.history.Update(request.Messages, func(text []byte, i int) ([]byte, error) {
		return model.AppendJSON(text, c.translate(request.Messages, i)...)
	})
	return [][]byte{head[:len(head)-1], []byte(`,"messages":[`), system, history, []byte("]}")}, err
}

func (c *Chat) parameters(tools []model.Tool) parameters {
	p := parameters{Model: c.target.ID, Stream: true, ReasoningEffort: c.target.Effort}
	p.StreamOptions.IncludeUsage = true
	// OpenAI's reasoning models refuse the old name, and many others know no other.
	if c.target.Vendor == "openai" {
		p.MaxCompletionTokens = c.target.MaxOutput
	} else {
		p.MaxTokens = c.target.MaxOutput
	}
	// Claude caches only where asked. Without tools no step follows that would read the cache.
	if c.target.Vendor == "openrouter" && strings.Contains(c.target.ID, "anthropic/") && len(tools) > 0 {
		p.Cache = jsontext.Value(`{"type":"ephemeral"}`)
	}
	for _, t := range tools {
		p.Tools = append(p.Tools, tool{Type: "function", Function: offer(t)})
	}
	return p
}

func offer(t model.Tool) function {
	return function{Name: t.Name, Description: t.Description, Parameters: jsontext.Value(t.Schema)}
}

func dataURL(image history.Image) string { return "data:" + image.MimeType + ";base64," + image.Data }

// translate returns what stands for history[i].
func (c *Chat) translate(past []history.Message, i int) []message {
	switch m := past[i]; m.Role {
	case history.RoleAssistant:
		return []message{c.assistant(m)}
	case history.RoleTool:
		result := []message{{Role: m.Role, Content: m.Text, CallID: m.CallID}}
		// A result cannot hold an image, and nothing may stand between results.
		if i+1 == len(past) || past[i+1].Role != history.RoleTool {
			if images := resultImages(past[:i+1]); images != nil {
				result = append(result, user("The images from those tool results:", images))
			}
		}
		return result
	default:
		return []message{user(m.Text, m.Images)}
	}
}

// resultImages returns the images of the tool results with which history ends.
func resultImages(past []history.Message) (images []history.Image) {
	for _, m := range slices.Backward(past) {
		if m.Role != history.RoleTool {
			break
		}
		images = slices.Concat(m.Images, images)
	}
	return images
}

func user(text string, images []history.Image) message {
	if len(images) == 0 {
		return message{Role: history.RoleUser, Content: text}
	}
	var parts []part
	if text != "" {
		parts = append(parts, part{Type: "text", Text: text})
	}
	for _, image := range images {
		p := part{Type: "image_url"}
		p.Image.URL = dataURL(image)
		parts = append(parts, p)
	}
	return message{Role: history.RoleUser, Content: parts}
}

func (c *Chat) assistant(m history.Message) message {
	kept := model.Recall[reasoning](m, c.target.Provider)
	out := message{Role: m.Role, thoughts: kept.thoughts}
	if m.Text != "" || len(m.Calls) == 0 {
		out.Content = m.Text
	}
	for _, call := range m.Calls {
		called := function{Name: call.Name, Arguments: call.Arguments}
		out.Calls = append(out.Calls, tool{ID: call.ID, Type: "function", Function: called, Extra: kept.Signatures[call.ID]})
	}
	// Gemini refuses a step whose first call has no signature. This one stands for another model's.
	if c.target.Vendor == "gemini" && len(out.Calls) > 0 && len(kept.Signatures) == 0 {
		out.Calls[0].Extra = jsontext.Value(`{"google":{"thought_signature":"skip_thought_signature_validator"}}`)
	}
	return out
}
