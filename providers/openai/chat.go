// Package openai speaks Chat Completions, to OpenAI and to the many servers that
// imitate it.
//
// The SDK makes the request and frames the events. Bodies and chunks are handled
// here: its types would encode the whole history at each step, and accept only
// what OpenAI itself sends.
package openai

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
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
	service sdk.ChatCompletionService
	history model.Encoded
	// effort is the reasoning effort that the server has insisted on, if any.
	effort string
}

// NewChat returns the model that target names.
func NewChat(target model.Target) *Chat {
	return &Chat{target: target, service: sdk.NewChatCompletionService(options(target.Endpoint)...)}
}

// options are given to a bare service, because the SDK's client would add the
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
	attempt, cancel := context.WithCancel(ctx)
	defer cancel()
	response, err := c.post(attempt, body)
	if err != nil {
		// Some of OpenAI's models take tools through this API only when they do not reason.
		if c.effort == "" && strings.Contains(err.Error(), "set reasoning_effort to 'none'") {
			c.effort = "none"
			return c.Reply(ctx, request, show)
		}
		return model.Reply{}, cmp.Or(ctx.Err(), err)
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := c.read(response, show)
	if err != nil {
		return model.Reply{}, cmp.Or(ctx.Err(), err)
	}
	model.Drain(response.Body, cancel)
	return reply, nil
}

func (c *Chat) post(ctx context.Context, body [][]byte) (*http.Response, error) {
	var response *http.Response
	_, err := c.service.New(ctx, sdk.ChatCompletionNewParams{},
		option.WithResponseBodyInto(&response),
		option.WithHeader("Accept", "text/event-stream"),
		option.WithMiddleware(func(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
			model.SetBody(request, body...)
			return next(request)
		}))
	switch {
	case response != nil && response.StatusCode >= http.StatusMultipleChoices:
		text, _ := io.ReadAll(response.Body) // the status alone will do
		_ = response.Body.Close()
		return nil, c.target.Refused(response.StatusCode, response.Header, text)
	case err != nil:
		return nil, c.target.Broken(err)
	}
	return response, nil
}

func (c *Chat) read(response *http.Response, show func(model.Delta)) (model.Reply, error) {
	var reply partial
	// The decoder drops a last event that no empty line follows.
	body := bufio.NewReader(io.MultiReader(response.Body, strings.NewReader("\n\n")))
	if first, _ := body.Peek(1); string(first) == "{" {
		return model.Reply{}, c.notAStream(body)
	}
	events, started := ssestream.NewDecoder(&http.Response{Body: io.NopCloser(body)}), false
	for events.Next() {
		data := strings.TrimSpace(string(events.Event().Data))
		chunk := gjson.Parse(data)
		switch {
		case data == "":
			continue
		case data == "[DONE]":
			return reply.finish(c.target)
		case events.Event().Type == "error" || chunk.Get("error").String() != "":
			return model.Reply{}, c.target.Refused(0, nil, []byte(data))
		case !gjson.Valid(data):
			return model.Reply{}, c.target.Broken(errors.New("a chunk is not JSON"))
		}
		started = true
		if delta := reply.add(chunk); delta != (model.Delta{}) {
			show(delta)
		}
	}
	kind := response.Header.Get("Content-Type")
	switch {
	case reply.finishReason != "":
		return reply.finish(c.target)
	case !started && events.Err() == nil && !strings.Contains(kind, "event-stream"):
		return model.Reply{}, c.target.NotAnAPI("it sent " + cmp.Or(kind, "nothing") + ", not a stream")
	default:
		return model.Reply{}, c.target.Broken(cmp.Or(events.Err(), errors.New("the reply was cut off")))
	}
}

// notAStream explains JSON that came with a status of 200, as some servers send their errors.
func (c *Chat) notAStream(body io.Reader) error {
	text, _ := io.ReadAll(io.LimitReader(body, 1<<20)) // a part will do
	if gjson.GetBytes(text, "error").String() != "" {
		return c.target.Refused(0, nil, text)
	}
	return c.target.NotAnAPI("it sent JSON, not a stream")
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
