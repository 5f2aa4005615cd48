package openai

import (
	"context"
	"errors"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"agentls/providers/model"
)

// Chat is a model behind Chat Completions.
type Chat struct {
	target  model.Target
	history model.Encoded
	tools   encodedTools
}

// NewChat returns the model that target names.
func NewChat(target model.Target) *Chat { return &Chat{target: target} }

// Reply implements model.Model.
func (c *Chat) Reply(ctx context.Context, request model.Request, show func(model.Delta)) (model.Reply, error) {
	if c.target.Quirks.Has(model.Alternates) {
		request.Messages = model.Alternate(request.Messages)
	}
	system, err := sdk.SystemMessage(request.System).MarshalJSON()
	if err != nil {
		return model.Reply{}, err
	}
	rest, err := encodeHistory(&c.history, request.Messages, c.translate)
	if err != nil {
		return model.Reply{}, err
	}
	tools, err := c.tools.update(request.Tools, chatTool)
	if err != nil {
		return model.Reply{}, err
	}
	service := sdk.NewChatCompletionService(options(c.target.Endpoint)...)
	messages := model.List{Field: "messages", Parts: [][]byte{system, rest}}
	middleware := option.WithMiddleware(c.target.Middleware(tools, messages))
	// Outside its events mode, the SDK fails at a chunk with `"error": null`.
	stream := service.NewStreaming(ctx, c.parameters(request.Tools), middleware).WithEventsMode()
	defer func() { _ = stream.Close() }()

	var reply partial
	for stream.Next() {
		chunk := stream.Current()
		if chunk.Object == "error" || extra(chunk.JSON.ExtraFields, "error").String() != "" {
			return model.Reply{}, c.target.Refused(chunk.RawJSON())
		}
		if delta := reply.add(chunk); delta != (model.Delta{}) {
			show(delta)
		}
	}
	// Some servers hang up after the finish reason, without `[DONE]`.
	_, refused := errors.AsType[*model.Fault](stream.Err())
	if refused || stream.Err() != nil && reply.finishReason == "" {
		return model.Reply{}, c.target.Unfinished(ctx, stream.Err())
	}
	if rest := reply.addText(reply.tags.Rest()); rest != (model.Delta{}) {
		show(rest)
	}
	return reply.finish(c.target)
}
