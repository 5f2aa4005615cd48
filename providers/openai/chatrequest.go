package openai

import (
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"

	"agentls/providers/model"
	"agentls/session/history"
)

type (
	chatMessage = sdk.ChatCompletionMessageParamUnion
	chatCall    = sdk.ChatCompletionMessageToolCallUnionParam
)

// foreignSignature is what Gemini takes in place of a signature on a call that another model made.
const foreignSignature = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

// parameters returns all of a request but its messages and tools.
func (c *Chat) parameters(tools []model.Tool) sdk.ChatCompletionNewParams {
	p := sdk.ChatCompletionNewParams{
		Model:           c.target.ID,
		ReasoningEffort: sdk.ReasoningEffort(c.target.Effort),
		StreamOptions:   sdk.ChatCompletionStreamOptionsParam{IncludeUsage: sdk.Bool(true)},
	}
	// OpenAI's reasoning models refuse the old name, and many other servers know only that.
	if c.target.Vendor == "openai" {
		p.MaxCompletionTokens = optional(c.target.MaxOutput)
	} else {
		p.MaxTokens = optional(c.target.MaxOutput)
	}
	// Claude caches only when asked to. Without tools, no step follows that would read the cache.
	if c.target.Vendor == "openrouter" && strings.Contains(c.target.ID, "anthropic/") && len(tools) > 0 {
		p.SetExtraFields(map[string]any{"cache_control": map[string]string{"type": "ephemeral"}})
	}
	return p
}

func chatTool(tool model.Tool) json.Marshaler {
	return sdk.ChatCompletionFunctionTool(sdk.FunctionDefinitionParam{
		Name: tool.Name, Description: optional(tool.Description), Parameters: schema(tool),
	})
}

// translate returns the messages that stand for past[i].
func (c *Chat) translate(past []history.Message, i int) []chatMessage {
	m := past[i]
	switch m.Role {
	case history.RoleAssistant:
		return []chatMessage{c.assistant(m)}
	case history.RoleTool:
		messages := []chatMessage{sdk.ToolMessage(m.Text, m.CallID)}
		// A result cannot hold an image, and nothing may stand between results. So their images follow the last.
		if i+1 == len(past) || past[i+1].Role != history.RoleTool {
			if images := resultImages(past[:i+1]); images != nil {
				messages = append(messages, user("The images from those tool results:", images))
			}
		}
		return messages
	default:
		return []chatMessage{user(m.Text, m.Images)}
	}
}

// resultImages returns the images of the tool results at the end of past.
func resultImages(past []history.Message) (images []history.Image) {
	for _, m := range slices.Backward(past) {
		if m.Role != history.RoleTool {
			break
		}
		images = slices.Concat(m.Images, images)
	}
	return images
}

func user(text string, images []history.Image) chatMessage {
	if len(images) == 0 {
		return sdk.UserMessage(text)
	}
	var parts []sdk.ChatCompletionContentPartUnionParam
	if text != "" {
		parts = append(parts, sdk.TextContentPart(text))
	}
	for _, image := range images {
		url := sdk.ChatCompletionContentPartImageImageURLParam{URL: dataURL(image)}
		parts = append(parts, sdk.ImageContentPart(url))
	}
	return sdk.UserMessage(parts)
}

func (c *Chat) assistant(m history.Message) chatMessage {
	kept := model.Recall[keptReasoning](m, c.target.Provider)
	message := sdk.AssistantMessage(m.Text)
	assistant := message.OfAssistant
	assistant.SetExtraFields(kept.fields())
	if m.Text == "" && len(m.Calls) > 0 {
		assistant.Content.OfString = param.Null[string]()
	}
	for i, call := range m.Calls {
		sent := sdk.ChatCompletionMessageFunctionToolCallParam{ID: call.ID}
		sent.Function.Name = call.Name
		sent.Function.Arguments = call.Arguments
		signature := kept.Signatures[call.ID]
		// Gemini refuses a step whose first call has no signature.
		if i == 0 && c.target.Vendor == "gemini" && len(kept.Signatures) == 0 {
			signature = json.RawMessage(foreignSignature)
		}
		if signature != nil {
			sent.SetExtraFields(map[string]any{"extra_content": signature})
		}
		assistant.ToolCalls = append(assistant.ToolCalls, chatCall{OfFunction: &sent})
	}
	return message
}
