package openai

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"

	"agentls/internal/base/lazy"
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
	quirks := c.target.Quirks
	p := sdk.ChatCompletionNewParams{Model: c.target.ID}
	switch {
	case quirks.Has(model.EffortNone):
		p.ReasoningEffort = sdk.ReasoningEffortNone
	case !quirks.Has(model.NoEffort):
		p.ReasoningEffort = sdk.ReasoningEffort(c.target.Effort)
	}
	if !quirks.Has(model.NoStreamOptions) {
		p.StreamOptions.IncludeUsage = sdk.Bool(true)
	}
	if quirks.Has(model.MaxCompletionTokens) {
		p.MaxCompletionTokens = optional(c.target.MaxOutput)
	} else {
		p.MaxTokens = optional(c.target.MaxOutput)
	}
	// Without tools, no step follows that would read the cache.
	if quirks.Has(model.CachesOnRequest) && len(tools) > 0 {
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
		messages := []chatMessage{sdk.ToolMessage(m.Text, c.callID(m.CallID))}
		if images := model.ImagesAfter(past, i); images != nil {
			messages = append(messages, user(model.ImagesHeading, images))
		}
		return messages
	default:
		return []chatMessage{user(m.Text, m.Images)}
	}
}

var shortID = lazy.Regexp(`^[a-zA-Z0-9]{9}$`)

func (c *Chat) callID(id string) string {
	if !c.target.Quirks.Has(model.ShortCallIDs) || shortID().MatchString(id) {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:])[:9]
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
	text := model.Tagged(kept.Tagged, m.Text)
	message := sdk.AssistantMessage(text)
	assistant := message.OfAssistant
	fields := kept.fields()
	if c.target.Quirks.Has(model.NeedsReasoning) {
		fields["reasoning_content"] = kept.Content
	}
	if !c.target.Quirks.Has(model.NoReasoning) {
		assistant.SetExtraFields(fields)
	}
	if text == "" && len(m.Calls) > 0 {
		assistant.Content.OfString = param.Null[string]()
	}
	for i, call := range m.Calls {
		sent := sdk.ChatCompletionMessageFunctionToolCallParam{ID: c.callID(call.ID)}
		sent.Function.Name = call.Name
		sent.Function.Arguments = call.Arguments
		signature := kept.Signatures[call.ID]
		if i == 0 && c.target.Quirks.Has(model.SignsCalls) && len(kept.Signatures) == 0 {
			signature = json.RawMessage(foreignSignature)
		}
		if signature != nil {
			sent.SetExtraFields(map[string]any{"extra_content": signature})
		}
		assistant.ToolCalls = append(assistant.ToolCalls, chatCall{OfFunction: &sent})
	}
	return message
}
