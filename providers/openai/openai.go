// Package openai speaks OpenAI's Responses API, and Chat Completions to the many
// servers that imitate that. Both go through openai-go, behind model.Target.Middleware.
package openai

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/packages/respjson"
	"github.com/tidwall/gjson"

	"agentls/providers/model"
	"agentls/session/history"
)

// options are for a bare service: the SDK's NewClient would send the daemon's own OPENAI_API_KEY to any server.
func options(endpoint model.Endpoint) []option.RequestOption {
	all := []option.RequestOption{
		option.WithBaseURL(endpoint.BaseURL),
		option.WithHTTPClient(endpoint.Client),
		option.WithMaxRetries(0), // The SDK retries in silence, even when the credit is used up.
	}
	header := endpoint.Headers("Authorization")
	for name := range header {
		all = append(all, option.WithHeader(name, header.Get(name)))
	}
	return all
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
		all = append(all, Listed{ID: m.ID, ContextWindow: extra(m.JSON.ExtraFields, "meta").Get("n_ctx").Int()})
	}
	return all, nil
}

// extra reads a field that other servers add to one of OpenAI's types.
func extra(fields map[string]respjson.Field, name string) gjson.Result {
	return gjson.Parse(fields[name].Raw())
}

// optional leaves a zero value out of a request.
func optional[T comparable](value T) param.Opt[T] {
	if value == *new(T) {
		return param.Opt[T]{}
	}
	return param.NewOpt(value)
}

// encodeHistory returns the JSON of all that translate makes of past, each value after a comma.
func encodeHistory[T json.Marshaler](
	cache *model.Encoded, past []history.Message, translate func(past []history.Message, i int) []T,
) ([]byte, error) {
	return cache.Update(past, func(text []byte, i int) ([]byte, error) {
		for _, value := range translate(past, i) {
			encoded, err := value.MarshalJSON()
			if err != nil {
				return nil, err
			}
			text = append(append(text, ','), encoded...)
		}
		return text, nil
	})
}

// encodedTools keeps the tools' JSON from one step to the next.
type encodedTools struct {
	tools []model.Tool
	list  model.List
}

func (e *encodedTools) update(tools []model.Tool, translate func(model.Tool) json.Marshaler) (model.List, error) {
	same := func(a, b model.Tool) bool {
		return a.Name == b.Name && a.Description == b.Description && bytes.Equal(a.Schema, b.Schema)
	}
	if slices.EqualFunc(tools, e.tools, same) {
		return e.list, nil
	}
	encoded := make([][]byte, len(tools))
	for i, tool := range tools {
		var err error
		if encoded[i], err = translate(tool).MarshalJSON(); err != nil {
			return model.List{}, err
		}
	}
	*e = encodedTools{tools: slices.Clone(tools)}
	if len(tools) > 0 {
		e.list = model.List{Field: "tools", Parts: [][]byte{bytes.Join(encoded, []byte(","))}}
	}
	return e.list, nil
}

// schema returns a tool's schema as the map that the SDK takes. Its values stay
// encoded, without white space, so that the model sees the parameters in their author's order.
func schema(tool model.Tool) map[string]any {
	fields := map[string]any{}
	for name, value := range gjson.ParseBytes(tool.Schema).ForEach {
		fields[name.Str] = json.RawMessage(value.Get("@ugly").Raw)
	}
	return fields
}

func dataURL(image history.Image) string { return "data:" + image.MimeType + ";base64," + image.Data }
