package fim

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"agentls/session/inline"
)

// The APIs, as completion.api names them.
const (
	Llama   = "llamacpp"
	Ollama  = "ollama"
	Mistral = "mistral"
)

const (
	maxTokens = 128
	// maxWritingMs is when llama-server stops at the next end of a line. It takes that long to notice that a
	// client has left.
	maxWritingMs = 1000
)

type object = map[string]any

// api is one server's way to ask for the middle of a text.
type api struct {
	// address turns the provider's base URL, which ends in /v1, into that of the request.
	address func(base string) string
	request func(model string, gap inline.Gap) object
	// reply returns false for what is no answer of this API.
	reply func(body gjson.Result) (inline.Reply, bool)
}

var apis = map[string]api{
	Llama: {
		address: func(base string) string { return strings.TrimSuffix(base, "/v1") + "/infill" },
		request: func(model string, gap inline.Gap) object {
			return withStop(gap, object{
				"model":        model, // A server with several models routes by it.
				"input_prefix": gap.Before, "input_suffix": gap.After,
				"n_predict": maxTokens, "t_max_predict_ms": maxWritingMs, "temperature": 0, "cache_prompt": true,
				// The whole reply would repeat the prompt.
				"response_fields": []string{"content", "stop_type"},
			})
		},
		reply: func(body gjson.Result) (inline.Reply, bool) {
			text := body.Get("content")
			return inline.Reply{Text: text.Str, Truncated: body.Get("stop_type").Str == "limit"}, text.Exists()
		},
	},
	Ollama: {
		address: func(base string) string { return strings.TrimSuffix(base, "/v1") + "/api/generate" },
		request: func(model string, gap inline.Gap) object {
			return object{
				// Without a prompt Ollama only loads the model, and without a suffix it has the model chat.
				"model": model, "prompt": cmp.Or(gap.Before, "\n"), "suffix": cmp.Or(gap.After, "\n"),
				"stream": false, "think": false,
				"options": withStop(gap, object{"num_predict": maxTokens, "temperature": 0}),
			}
		},
		reply: func(body gjson.Result) (inline.Reply, bool) {
			text := body.Get("response")
			return inline.Reply{Text: text.Str, Truncated: body.Get("done_reason").Str == "length"}, text.Exists()
		},
	},
	Mistral: {
		address: func(base string) string { return base + "/fim/completions" },
		request: func(model string, gap inline.Gap) object {
			return withStop(gap, object{
				"model": model, "prompt": gap.Before, "suffix": gap.After, "max_tokens": maxTokens, "temperature": 0,
			})
		},
		reply: func(body gjson.Result) (inline.Reply, bool) {
			choice := body.Get("choices.0")
			// The other reason with that ending is model_length.
			reply := inline.Reply{Truncated: strings.HasSuffix(choice.Get("finish_reason").Str, "length")}
			content := choice.Get("message.content")
			reply.Text = content.Str
			for _, chunk := range content.Get(`#(type=="text")#.text`).Array() {
				reply.Text += chunk.Str
			}
			return reply, choice.Exists()
		},
	},
}

func withStop(gap inline.Gap, fields object) object {
	if gap.OneLine {
		fields["stop"] = []string{"\n"}
	}
	return fields
}
