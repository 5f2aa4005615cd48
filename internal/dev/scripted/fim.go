package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// Filler is a fill-in-the-middle server with the paths of llama.cpp, Ollama and Mistral. It has two models:
// Coder, and Model, which can only chat.
type Filler struct {
	// URL ends in /v1.
	URL string

	key    string
	script func(Gap) Reply
	mu     sync.Mutex
	gaps   []Gap
}

// Coder is the model that can fill a gap.
const Coder = "coder"

// Gap is one request, in no provider's format.
type Gap struct {
	Before, After string
	Path          string
	Body          []byte
	// Left is closed when the client has gone, or has its answer.
	Left <-chan struct{}
}

// ServeFiller starts one that lasts as long as a test. Of a reply it uses Text, Truncated, Status and Header.
// Where key is empty, none is needed.
func ServeFiller(t T, key string, script func(Gap) Reply) *Filler {
	f := &Filler{key: key, script: script}
	server := httptest.NewServer(f)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	f.URL = server.URL + "/v1"
	return f
}

// Gaps returns the requests that have reached the script.
func (f *Filler) Gaps() []Gap {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.gaps)
}

// fillFormat is one server's way to be asked.
type fillFormat struct {
	before, after, stop string
	// instead returns what the server says without running the model, or the status 0.
	instead func(body gjson.Result) (int, object)
	fault   func(status int, message string) object
	reply   func(text string, truncated bool) object
}

func (f *Filler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	format, known := map[string]func() fillFormat{
		"/infill": llamaFill, "/api/generate": ollamaFill, "/v1/fim/completions": mistralFill,
	}[r.URL.Path]
	raw, err := io.ReadAll(r.Body)
	if !known || err != nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	status, answer := f.answer(w, r, format(), raw)
	writeJSON(w, status, answer)
}

func (f *Filler) answer(w http.ResponseWriter, r *http.Request, format fillFormat, raw []byte) (int, object) {
	if f.key != "" && sentKey(r.Header) != f.key {
		return http.StatusUnauthorized, format.fault(http.StatusUnauthorized, "Unauthorized")
	}
	if !json.Valid(raw) {
		return http.StatusBadRequest, format.fault(http.StatusBadRequest, "the body is not JSON")
	}
	body := gjson.ParseBytes(raw)
	if status, answer := format.instead(body); status != 0 {
		return status, answer
	}
	gap := Gap{
		Before: body.Get(format.before).Str, After: body.Get(format.after).Str,
		Path: r.URL.Path, Body: raw, Left: r.Context().Done(),
	}
	f.mu.Lock()
	f.gaps = append(f.gaps, gap)
	f.mu.Unlock()
	reply := f.script(gap)
	for name := range reply.Header {
		w.Header().Set(name, reply.Header.Get(name))
	}
	if reply.Status != 0 {
		return reply.Status, format.fault(reply.Status, reply.Text)
	}
	for _, stop := range body.Get(format.stop).Array() {
		reply.Text, _, _ = strings.Cut(reply.Text, stop.Str)
	}
	return http.StatusOK, format.reply(reply.Text, reply.Truncated)
}

func llamaFill() fillFormat {
	fault := func(status int, message string) object {
		return object{"error": object{"code": status, "message": message}}
	}
	return fillFormat{
		before: "input_prefix", after: "input_suffix", stop: "stop", fault: fault,
		instead: func(body gjson.Result) (int, object) {
			if body.Get("model").Str == Model {
				const message = "Infill is not supported by this model: prefix token is missing. "
				return http.StatusNotImplemented, fault(http.StatusNotImplemented, message)
			}
			for _, name := range []string{"input_prefix", "input_suffix"} {
				if body.Get(name).Type != gjson.String {
					const status = http.StatusInternalServerError
					return status, fault(status, "key '"+name+"' not found")
				}
			}
			return 0, nil
		},
		reply: func(text string, truncated bool) object {
			return object{"content": text, "stop_type": map[bool]string{false: "eos", true: "limit"}[truncated]}
		},
	}
}

func ollamaFill() fillFormat {
	reply := func(text, reason string) object { return object{"response": text, "done": true, "done_reason": reason} }
	return fillFormat{
		before: "prompt", after: "suffix", stop: "options.stop",
		fault: func(_ int, message string) object { return object{"error": message} },
		instead: func(body gjson.Result) (int, object) {
			switch model := body.Get("model").Str; {
			case model != Coder && model != Model:
				return http.StatusNotFound, object{"error": fmt.Sprintf("model '%s' not found", model)}
			case model == Model && body.Get("suffix").Str != "":
				return http.StatusBadRequest, object{"error": model + " does not support insert"}
			case body.Get("prompt").Str == "":
				return http.StatusOK, reply("", "load")
			case body.Get("suffix").Str == "":
				return http.StatusOK, reply("That looks like code. How can I help?", "stop")
			case body.Get("stream").Type != gjson.False: // The first line of a stream.
				return http.StatusOK, object{"response": "", "done": false}
			}
			return 0, nil
		},
		reply: func(text string, truncated bool) object {
			return reply(text, map[bool]string{false: "stop", true: "length"}[truncated])
		},
	}
}

func mistralFill() fillFormat {
	fault := func(_ int, message string) object { return object{"object": "error", "message": message} }
	fields := strings.Fields(`model prompt suffix temperature top_p max_tokens min_tokens stream stop random_seed
		metadata prompt_cache_key`)
	return fillFormat{
		before: "prompt", after: "suffix", stop: "stop", fault: fault,
		instead: func(body gjson.Result) (int, object) {
			for name := range body.Map() {
				if !slices.Contains(fields, name) {
					return http.StatusUnprocessableEntity, fault(0, "extra_forbidden: "+name)
				}
			}
			switch model := body.Get("model").Str; {
			case body.Get("prompt").Type != gjson.String:
				return http.StatusUnprocessableEntity, fault(0, "Field required: prompt")
			case model == Model:
				return http.StatusBadRequest, fault(0, "FIM is not enabled for this model")
			case model != Coder:
				return http.StatusBadRequest, fault(0, "Invalid model: "+model)
			}
			return 0, nil
		},
		reply: func(text string, truncated bool) object {
			return object{"object": "chat.completion", "choices": []object{{
				"index": 0, "message": object{"role": "assistant", "content": text},
				"finish_reason": map[bool]string{false: "stop", true: "length"}[truncated],
			}}}
		},
	}
}
