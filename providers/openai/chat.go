// Package openai speaks OpenAI's Responses API, and Chat Completions to the many
// servers that imitate that.
//
// The SDK makes the request and frames the events. Bodies and chunks are handled
// here: its types would encode the whole history at each step, and accept only
// what OpenAI itself sends.
package openai

import (
	"context"
	"errors"
	"net/http"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"

	"agentls/providers/model"
)

// Chat is a model behind Chat Completions.
type Chat struct {
	target  model.Target
	history model.Encoded
}

// NewChat returns the model that target names.
func NewChat(target model.Target) *Chat { return &Chat{target: target} }

// options are given to a bare client, because the SDK's NewClient would add the
// daemon's own OPENAI_API_KEY, whatever the server.
func options(endpoint model.Endpoint) []option.RequestOption {
	all := []option.RequestOption{
		option.WithBaseURL(endpoint.BaseURL),
		option.WithHTTPClient(endpoint.Client),
		option.WithMaxRetries(0),
	}
	if endpoint.Key != "" {
		all = append(all, option.WithAPIKey(endpoint.Key))
	}
	for name := range endpoint.Header {
		all = append(all, option.WithHeader(name, endpoint.Header.Get(name)))
	}
	return all
}

// Reply implements model.Model.
func (c *Chat) Reply(ctx context.Context, request model.Request, show func(model.Delta)) (model.Reply, error) {
	body, err := c.encode(request)
	if err != nil {
		return model.Reply{}, err
	}
	reply, err := c.target.Exchange(ctx, post(c.target.Endpoint, "chat/completions", body), //nolint:bodyclose // Exchange closes it.
		func(response *http.Response) (model.Reply, error) { return c.read(response, show) })
	// Some of OpenAI's models take tools through this API only when they do not reason.
	if err != nil && c.target.Effort != "none" && strings.Contains(err.Error(), "set reasoning_effort to 'none'") {
		c.target.Effort = "none"
		return c.Reply(ctx, request, show)
	}
	return reply, err
}

// post returns the function that sends a body to an API's path. The services differ in
// nothing else that is used here, and each would link its thousands of types in.
func post(endpoint model.Endpoint, path string, body [][]byte) func(context.Context) (*http.Response, error) {
	return func(ctx context.Context) (response *http.Response, err error) {
		client := sdk.Client{Options: options(endpoint)}
		err = client.Post(ctx, path, nil, &response, option.WithResponseInto(&response), option.WithMiddleware(model.SendBody(body)),
			option.WithHeader("Accept", "text/event-stream"), option.WithHeader("Content-Type", "application/json"))
		return response, err
	}
}

func (c *Chat) read(response *http.Response, show func(model.Delta)) (model.Reply, error) {
	var reply partial
	events, started := ssestream.NewDecoder(response), false
	for events.Next() {
		data := strings.TrimSpace(string(events.Event().Data))
		chunk := gjson.Parse(data)
		switch {
		case data == "":
			continue
		case data == "[DONE]":
			return reply.finish(c.target)
		case events.Event().Type == "error" || isError(chunk):
			return model.Reply{}, c.target.Refused(0, nil, []byte(data))
		case !isJSON(data):
			return model.Reply{}, c.target.Broken(errors.New("a chunk is not JSON"))
		}
		started = true
		if delta := reply.add(chunk); delta != (model.Delta{}) {
			show(delta)
		}
	}
	if reply.finishReason != "" {
		return reply.finish(c.target)
	}
	return model.Reply{}, c.target.Unfinished(response, started, events.Err())
}

// isError reports whether a chunk holds an error, or is one.
func isError(chunk gjson.Result) bool {
	return chunk.Get("error").String() != "" || strings.HasPrefix(chunk.Raw, `{"object":"error"`)
}

// Listed is a model that a server offers.
type Listed struct {
	ID string
	// ContextWindow is 0 unless the server tells it, as llama-server does.
	ContextWindow int64
}

// ListModels returns the models that a server offers.
func ListModels(ctx context.Context, endpoint model.Endpoint) ([]Listed, error) {
	service := sdk.NewModelService(options(endpoint)...)
	page, err := service.List(ctx)
	if err != nil {
		return nil, err
	}
	var all []Listed
	for _, m := range page.Data {
		all = append(all, Listed{ID: m.ID, ContextWindow: gjson.Get(m.RawJSON(), "meta.n_ctx").Int()})
	}
	return all, nil
}
